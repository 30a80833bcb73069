"""Small cases and seeded random trees for the scoring tests."""

import random
from itertools import product

from cord_pipeline import score
from cord_pipeline.formats.records.trees import read_tree
from cord_pipeline.model.config import KeyRule, ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.scoring.protocols.registry import find_protocol

KEYED = ("fields", "tree", "rows", "anls", "normalized")
KEYS = ("a", "b", "nm", "cnt", "price")
TEXTS = ("1", "2", "12", "1,200", "1.200", "tea", "Tea", "tee", "iced tea", "iced", "pie", "파이")
_KINDS = {"a.price": "amount", "b.price": "amount", "price": "amount"}
_PATHS = [".".join(path) for depth in (1, 2, 3) for path in product(KEYS, repeat=depth)]
AMOUNTS = ScoringConfig(kinds=_KINDS, keys={key: KeyRule(_KINDS.get(key)) for key in _PATHS})


def score_one(labels, answer, **options):
    return score([{"id": "d", "labels": labels}], [{"id": "d", "prediction": answer}], **options)


def figure(protocol, labels, answer, **options):
    return score_one(labels, answer, protocols=protocol, **options).headline


def pair(labels, answer):
    return Document("d", read_tree(labels)), Prediction("d", tree=read_tree(answer))


def count(protocol, labels, answer):
    return find_protocol(protocol).count(*pair(labels, answer), AMOUNTS)


def random_tree(draw, depth=2, texts=TEXTS):
    def item():
        nested = depth and draw.random() < 0.35 * depth
        return random_tree(draw, min(depth - 1, 2), texts) if nested else draw.choice(texts)

    keys = draw.sample(KEYS, draw.randint(1, 3))
    return {key: [item() for _ in range(draw.choice((1, 1, 1, 2, 3)))] for key in keys}


def damaged(draw, tree, texts=TEXTS):
    """A copy with some values changed, lost, doubled or moved to another key."""
    copy = {}
    for key, items in tree.items():
        for item in items:
            for _ in range(draw.choice((1,) * 8 + (0, 2))):
                if isinstance(item, dict):
                    changed = damaged(draw, item, texts)
                else:
                    changed = draw.choice(texts) if draw.random() < 0.3 else item
                copy.setdefault(draw.choice(KEYS) if draw.random() < 0.1 else key, []).append(
                    changed
                )
    return copy


def random_pairs(number, depth=2, texts=TEXTS):
    """Trees beside damaged copies, and every fourth beside an unrelated tree."""
    for seed in range(number):
        draw = random.Random(seed)
        labels = random_tree(draw, depth, texts)
        other = damaged(draw, labels, texts) if seed % 4 else random_tree(draw, depth, texts)
        yield read_tree(labels), read_tree(other)


def shuffled(draw, tree, rows=False):
    """The same tree with its keys, and if asked its lists, in another order."""
    copy = {}
    for key in draw.sample(list(tree), len(tree)):
        items = draw.sample(tree[key], len(tree[key])) if rows else tree[key]
        copy[key] = [
            each if isinstance(each, str) else shuffled(draw, each, rows) for each in items
        ]
    return copy
