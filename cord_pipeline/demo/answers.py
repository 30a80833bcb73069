"""Generated answers: the labels, with the mistakes that a real reader makes."""

import json
import string
from collections.abc import Mapping
from pathlib import Path
from random import Random

from cord_pipeline.demo.receipts import BOXES_FILE
from cord_pipeline.files import write_atomically
from cord_pipeline.formats.labels import read_labels
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import Box, Prediction, Region, answer_record
from cord_pipeline.model.tree import Tree, tree_values

_LOOK_ALIKES = dict(
    zip(
        "0123456789aceghilmnorstuACEGHIMNORSTU",
        "8778163130oecqbliruanzfvRGFCNLNHDPBIV",
        strict=True,
    )
)
_OMITTED, _REWRITTEN = 0.15, 0.15  # shares of the mistakes; the rest are misread
_CONFIDENTLY_WRONG = 0.2  # share of the misread words
_DOUBTFULLY_RIGHT = 0.04  # share of the right ones


def write_answers(labels_path: Path, out_path: Path, *, damage: float, seed: int) -> Path:
    """Write keyed answers in which about the share `damage` of the values is wrong or left out.

    With one seed, more damage keeps the mistakes of less. Answers to generated receipts get boxes.
    """
    if not 0 <= damage <= 1:
        raise InputError(f"damage is a share from 0 to 1, not {damage}.")
    boxes_path = labels_path.with_name(BOXES_FILE)
    boxes = json.loads(boxes_path.read_bytes()) if boxes_path.is_file() else {}
    answers = (
        _answer(document, boxes.get(document.id, {}), damage, seed)
        for document in read_labels(labels_path)
    )
    lines = (json.dumps(answer_record(answer), ensure_ascii=False) + "\n" for answer in answers)
    write_atomically(out_path, "".join(lines).encode())
    return out_path


def _answer(document: Document, boxes: Mapping[str, Box], damage: float, seed: int) -> Prediction:
    labels = iter(tree_values(document.labels))
    kept: list[tuple[tuple[float, ...], Box | None]] = []

    def copy(tree: Tree) -> Tree:
        copied = {key: list(filter(None, map(copy_item, items))) for key, items in tree.items()}
        return {key: items for key, items in copied.items() if items}

    def copy_item(item: str | Tree) -> str | Tree:
        if not isinstance(item, str):
            return copy(item)
        path = next(labels).path
        random = Random(f"{seed}/{document.id}/{path}")
        text, confidences = _read_badly(item, random) if random.random() < damage else (item, ())
        if text:
            kept.append((confidences or _sure(text, random), boxes.get(path)))
        return text

    tree = copy(document.labels)
    # A value that is left out can move the paths of those after it.
    by_path = dict(zip((value.path for value in tree_values(tree)), kept, strict=True))
    return Prediction(
        document.id,
        document.input_path,
        tree,
        confidences={path: confidences for path, (confidences, _) in by_path.items()},
        boxes={path: Region(box) for path, (_, box) in by_path.items() if box},
    )


def _read_badly(text: str, random: Random) -> tuple[str, tuple[float, ...]]:
    """The wrong text, empty if it is left out, and its words' confidences."""
    mistake = random.random()
    places = [place for place, character in enumerate(text) if character in _LOOK_ALIKES]
    if mistake < _OMITTED or not places:
        return "", ()
    if mistake < _OMITTED + _REWRITTEN and (rewritten := _rewrite(text)) != text:
        return rewritten, _sure(rewritten, random)
    place = random.choice(places)
    misread = text[:place] + _LOOK_ALIKES[text[place]] + text[place + 1 :]
    confidences = list(_sure(misread, random))
    if random.random() >= _CONFIDENTLY_WRONG:
        confidences[len(misread[: place + 1].split()) - 1] = round(random.uniform(0.45, 0.84), 3)
    return misread, tuple(confidences)


def _rewrite(text: str) -> str:
    """The same content in another form: other separators, or other case."""
    if text[-1] in string.digits:
        return text.translate(str.maketrans(".,", ",."))
    return text.title() if text.isupper() else text.upper()


def _sure(text: str, random: Random) -> tuple[float, ...]:
    return tuple(
        round(
            random.uniform(*((0.72, 0.9) if random.random() < _DOUBTFULLY_RIGHT else (0.93, 1))), 3
        )
        for _ in text.split()
    )
