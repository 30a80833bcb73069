"""Finds the disputes of one document, by aligning two answers as normalized/2 would."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from cord_pipeline.model.config import KeyRule, ScoringConfig
from cord_pipeline.model.disputes import Cells, Dispute, Question
from cord_pipeline.model.documents import Document
from cord_pipeline.model.fingerprints import digest
from cord_pipeline.model.keys import fold_key
from cord_pipeline.model.tree import Tree, tree_types
from cord_pipeline.scoring.protocols.alignment import AlignedValue, Alignment, Row
from cord_pipeline.scoring.protocols.normalized.inference import infer_rules
from cord_pipeline.scoring.protocols.normalized.matching import align_trees
from cord_pipeline.scoring.protocols.normalized.reading import ValueReader, fold_text


class _Difference(NamedTuple):
    key: str
    sides: tuple[Row, Row]
    row: Cells
    beside: Cells
    copies: int = 0  # of the same value or row, that both rounds have


def config_from_answers(frozen: ScoringConfig, *rounds: Sequence[Tree]) -> ScoringConfig:
    """Fill in from the rounds' answers what labels would show: the keys and their kinds."""
    answers = [[Document("", tree) for tree in trees] for trees in rounds]
    rules = infer_rules([answer for listed in answers for answer in listed], frozen)
    if not frozen.only_keys and len(set(map(fold_key, _prefixes(rules)))) < len(_prefixes(rules)):
        used = [_prefixes(infer_rules(listed, frozen)) for listed in answers]
        rules = _spelt_one_way(rules, used, _prefixes(frozen.keys))
    return replace(frozen, keys=rules, label_types="answers")


def _prefixes(rules: Iterable[str]) -> set[str]:
    return {key[: end.start()] for key in rules for end in re.finditer(r"\.|\Z", key)}


def _spelt_one_way(
    rules: dict[str, KeyRule], used: Sequence[set[str]], configured: set[str]
) -> dict[str, KeyRule]:
    """Make `Total` of one round and `total` of the other one key, unless a round has both."""
    distinct = {fold for keys in used for fold, n in Counter(map(fold_key, keys)).items() if n > 1}
    spellings = {fold_key(key): key for key in configured}
    merged: dict[str, KeyRule] = {}
    for key in sorted(rules, key=lambda key: (key not in configured, key)):
        spelt = ""
        for name in key.split("."):
            spelt = f"{spelt}.{name}" if spelt else name
            if fold_key(spelt) not in distinct:
                spelt = spellings.setdefault(fold_key(spelt), spelt)
        merged.setdefault(spelt, rules[key])
    return merged


def align_answers(document: Document, one: Tree, other: Tree, config: ScoringConfig) -> Alignment:
    """Align two answers, with the first in the place of the labels."""
    return align_trees(one, other, ValueReader(config, replace(document, labels=one)))


def find_disputes(
    document: Document, baseline: Tree, candidate: Tree, config: ScoringConfig
) -> tuple[list[Dispute], Counter[str]]:
    """Return the disputes in reading order, and by key the values on which the rounds agree."""
    # Ordered by content, so that swapping the rounds changes no dispute.
    swapped = _content(candidate) < _content(baseline)
    trees = (candidate, baseline) if swapped else (baseline, candidate)
    alignment = align_answers(document, *trees, config)
    agreed = Counter(entry.value.key for entry in alignment.labels if entry.matched)
    if agreed.total() == len(alignment.labels) == len(alignment.predicted):
        return [], agreed
    places = {e: n for side in alignment[1:] for n, e in enumerate(side)}
    found = sorted(
        _differences(alignment), key=lambda d: min(places[e] for s in d.sides for e in s)
    )
    asked: Counter[Question] = Counter()
    disputes = []
    for key, sides, row, beside, copies in found:
        old, new = sides[::-1] if swapped else sides
        alike = Question(key, min(map(_cells, sides)), max(map(_cells, sides)), row)
        question = alike._replace(copy=copies + asked[alike])
        asked[alike] += 1
        drawn = digest([document.id, document.source_hash, question])
        if int(drawn[-1], 16) % 2:
            question = question._replace(a=question.b, b=question.a)
        paths = tuple(e.value.path for e in old), tuple(e.value.path for e in new)
        # The letter keeps a spreadsheet from reading an id such as 12e345 as a number.
        name, is_a = "d" + drawn[:15], question.a == _cells(new)
        disputes.append(Dispute(name, document.id, question, beside, "a" if is_a else "b", paths))
    return disputes, agreed


def _content(tree: Tree) -> str:
    return repr((tree, tree_types(tree)))


def _cells(row: Row) -> Cells:
    return tuple(sorted((entry.value.key, str(entry.value.text)) for entry in row))


def _agreed(row: Row) -> Cells:
    """List a row's matched values, each in the one of its two spellings that sorts first."""
    matched = ((entry.value, entry.other.value) for entry in row if entry.other)
    return tuple(sorted((one.key, str(min(one.text, other.text))) for one, other in matched))


def _list_key(entry: AlignedValue) -> str:
    return re.sub(r"\[\d+\]", "", entry.value.row)


def _differences(alignment: Alignment) -> Iterator[_Difference]:
    pairs = alignment.pairs
    lists = [fold_key(_list_key((one or other)[0])) for one, other in pairs]
    lengths = Counter(lists)
    # By side and path, what tells each row from the others of its list.
    marks = {
        (side, row[0].value.row): _agreed(pair[0])
        for pair, name in zip(pairs, lists, strict=True)
        for side, row in enumerate(pair)
        if row and lengths[name] > 1
    }
    shared = Counter(_folded(row) for pair in pairs if all(pair) for row in _distinct(pair))
    for pair in pairs:
        if all(entry.matched for row in pair for entry in row):
            continue
        side = 0 if pair[0] else 1
        first = pair[side][0]
        path = first.value.row
        ancestors = (path[: end.end()] for end in re.finditer(r"\]", path))
        mark = tuple(cell for above in ancestors for cell in marks.get((side, above), ()))
        if path and not all(pair):
            key = first.value.key if len(pair[side]) == 1 else _parent_key(pair[side])
            yield _Difference(key, pair, mark, mark, shared[_folded(pair[side])])
        else:
            yield from _value_differences(pair, mark, is_row=bool(path))


def _parent_key(row: Row) -> str:
    return min((entry.value.key.rpartition(".")[0] for entry in row), key=len) or "(row)"


def _folded(row: Row) -> Cells:
    return tuple((key, fold_text(text)) for key, text in _cells(row))


def _distinct(pair: tuple[Row, Row]) -> Sequence[Row]:
    return pair[:1] if _folded(pair[0]) == _folded(pair[1]) else pair


def _value_differences(
    pair: tuple[Row, Row], mark: Cells, *, is_row: bool
) -> Iterator[_Difference]:
    unmatched: dict[str, tuple[Row, Row]] = defaultdict(lambda: ([], []))
    for side, row in enumerate(pair):
        for entry in row:
            if not entry.matched:
                unmatched[entry.value.key][side].append(entry)
    shared = Counter(_folded([entry]) for entry in pair[0] if entry.matched)
    agreed = mark or (_agreed(pair[0]) if is_row else ())
    # A row whose name is disputed too could not be found on the page by its agreed values alone.
    readings = [(key, _either(sides)) for key, sides in sorted(unmatched.items()) if is_row]
    for key, (ours, theirs) in unmatched.items():
        has_several = max(len(ours), len(theirs)) > 1
        beside = (*agreed, *(cell for cell in readings if has_several or cell[0] != key))
        for one, other in zip_longest(ours, theirs):
            sides = [one] if one else [], [other] if other else []
            yield _Difference(key, sides, mark, beside, sum(shared[_folded(s)] for s in sides))


def _either(sides: tuple[Row, Row]) -> str:
    """Write what the two rounds have in one place, in an order that tells nothing of either."""
    texts = sorted(", ".join(text for _, text in _cells(side)) for side in sides if side)
    return " or ".join([*texts, "nothing"][:2])
