"""Values of labels and of an answer, in paired rows, while they are being judged."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from cord_pipeline.model.documents import Document
from cord_pipeline.model.scores import Judgement, judgement_of
from cord_pipeline.model.tree import Value

_NO_VALUE = (None,) * len(Value._fields)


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
        idx, found = document.id, []
        for side, entries in (("label", self.labels), ("prediction", self.predicted)):
            for entry in entries:
                text, key, path, _, _ = entry.value
                other, _, other_path, _, _ = entry.other.value if entry.other else _NO_VALUE
                parts = (
                    idx,
                    protocol,
                    side,
                    path,
                    key,
                    text,
                    entry.matched,
                    other_path,
                    other,
                    entry.cause,
                )
                found.append(judgement_of(parts))
        return found


content_of: Callable[[AlignedValue], tuple[str, ...]] = attrgetter("value.text", "value.key")
"""What values are sorted by, so that their written order decides no tie."""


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
