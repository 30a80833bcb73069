"""Values of labels and of an answer, in paired rows, while they are being judged."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from cord_pipeline.model.documents import Document
from cord_pipeline.model.scores import Judgement
from cord_pipeline.model.tree import Value


@dataclass(slots=True, eq=False)
class AlignedValue:
    """A value while it is being judged."""

    value: Value
    form: tuple[str, Hashable]  # the key, and what `Compare` gave
    pair: int = 0  # the number of its pair of rows
    matched: bool = False
    other: "AlignedValue | None" = None
    cause: str | None = None


Row = list[AlignedValue]


class Alignment(NamedTuple):
    pairs: list[tuple[Row, Row]]  # a row without a partner stands beside an empty one
    labels: list[AlignedValue]  # as written
    predicted: list[AlignedValue]

    def judgements(self, document: Document, protocol: str) -> list[Judgement]:
        return [
            *(_judgement(document, protocol, "label", entry) for entry in self.labels),
            *(_judgement(document, protocol, "prediction", entry) for entry in self.predicted),
        ]


def content_of(entry: AlignedValue) -> tuple[str, ...]:
    """Return what values are sorted by, so that their written order decides no tie."""
    return entry.value[:2]


def match(labels: Row, predicted: Row, identity: Callable[[AlignedValue], Hashable]) -> None:
    """Match the values that are still free and have the same identity, one to one."""
    free = defaultdict(list)
    for entry in reversed(predicted):
        if not entry.matched:
            free[identity(entry)].append(entry)
    for entry in labels:
        if not entry.matched and (equals := free.get(identity(entry))):
            other = equals.pop()
            entry.other, other.other = other, entry
            entry.matched = other.matched = True


def _judgement(
    document: Document, protocol: str, side: Literal["label", "prediction"], entry: AlignedValue
) -> Judgement:
    text, key, path, _, _ = entry.value
    other = entry.other.value if entry.other else None
    other_path, other_text = (other.path, other.text) if other else (None, None)
    return Judgement(
        document.id,
        protocol,
        side,
        path,
        key,
        text,
        entry.matched,
        other_path,
        other_text,
        entry.cause,
    )
