"""One document's labels, each beside what the two rounds answered."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Literal, NamedTuple

from cord_pipeline.model.scores import Judgement

Change = Literal[
    "broken", "fixed", "still wrong", "right", "new extra", "extra gone", "still extra"
]

_CHANGES: dict[tuple[bool, bool], Change] = {
    (True, False): "broken",
    (False, True): "fixed",
    (False, False): "still wrong",
    (True, True): "right",
}
"""By whether the baseline has a label right, and whether the candidate has."""
_EXTRAS: dict[tuple[bool, bool], Change] = {
    (True, False): "new extra",
    (False, True): "extra gone",
    (False, False): "still extra",
}
"""The same for a value that no label has, where a round is right to leave it out."""


class Answer(NamedTuple):
    text: str | None = None  # None where the round has nothing in this place
    path: str | None = None  # in the round's own answer
    right: bool = True
    cause: str | None = None


class Line(NamedTuple):
    change: Change
    key: str
    path: str  # among the labels; for an extra value, where its label would go, if that is known
    label: str | None  # None for an extra value
    baseline: Answer
    candidate: Answer

    @property
    def causes(self) -> tuple[str, ...]:
        return tuple(sorted({a.cause for a in (self.baseline, self.candidate) if a.cause}))


def document_lines(baseline: Sequence[Judgement], candidate: Sequence[Judgement]) -> list[Line]:
    """List the labels in their order, then the answers' values that stand against no label."""
    now = {judgement.path: judgement for judgement in candidate if judgement.side == "label"}
    lines = [
        Line(_CHANGES[old.matched, new.matched], old.key, old.path, old.text, *_answers(old, new))
        for old in baseline
        if old.side == "label" and (new := now.get(old.path))
    ]
    extras: dict[tuple[str, str, str], tuple[list[Answer], ...]] = defaultdict(lambda: ([], []))
    for side, judgements in enumerate((baseline, candidate)):
        for path, extra in _extras(judgements):
            answer = Answer(extra.text, extra.path, False, extra.cause)
            extras[extra.key, path, "" if path else extra.text][side].append(answer)
    for (key, path, _), sides in extras.items():
        for before, after in zip_longest(*sides, fillvalue=Answer()):
            lines.append(Line(_EXTRAS[before.right, after.right], key, path, None, before, after))
    return lines


def _answers(*labels: Judgement) -> list[Answer]:
    return [Answer(j.other_text, j.other_path, j.matched, j.cause) for j in labels]


def _extras(judgements: Sequence[Judgement]) -> Iterator[tuple[str, Judgement]]:
    """Yield each with its path among the labels, whose rows may be in another order."""
    labels = [judgement for judgement in judgements if judgement.side == "label"]
    beside_labels = {label.other_path for label in labels}
    parents = {_parent(j.other_path): _parent(j.path) for j in labels if j.matched and j.other_path}
    for judgement in judgements:
        if judgement.side == "label" or judgement.matched or judgement.path in beside_labels:
            continue
        parent = _parent(judgement.path)
        if not judgement.key or (parent and parent not in parents):
            yield "", judgement
        else:
            yield (parent and parents[parent]) + judgement.path.removeprefix(parent), judgement


def _parent(path: str) -> str:
    """`menu[1].` of `menu[1].nm`; empty at the top level."""
    return path[: path.rindex("].") + 2] if "]." in path else ""
