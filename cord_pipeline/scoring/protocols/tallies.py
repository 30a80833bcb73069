"""The labels of one key, counted so that what kind they are is found with few readings."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from cord_pipeline.model.documents import Document
from cord_pipeline.model.tree import Number, texts_by_key
from cord_pipeline.scoring.protocols.kinds import could_be_date

Tally = list[tuple[str, int]]

_AS_ONES = bytes.maketrans(b"23456789", b"11111111")


class LabelTallies(NamedTuple):
    """Both have every labelled key."""

    written: dict[str, Tally]
    present: dict[str, Tally]  # without the texts that stand for no value


def tally_labels(documents: Iterable[Document], absent: frozenset[str]) -> LabelTallies:
    """Counts each key's labels by their shape: `A-2049` and `A-7015` both count as `A-1011`.

    Whether a text is an amount or a code, and how it uses points and commas, depends on which
    digits are zeros and on no others. What could be a date stays whole. Numbers count apart.
    """
    tallies = LabelTallies({}, {})
    for key, texts in texts_by_key(document.labels for document in documents).items():
        spellings = zip(texts, map(type, texts), strict=True)
        counts = Counter(spellings) if len(texts) > 1 else dict.fromkeys(spellings, 1)
        shapes: dict[tuple[str, type], int] = {}
        absences = []
        for (text, kind), times in counts.items():
            if text.casefold() in absent:
                absences.append((text, times))
                continue
            shape = _shape(text)
            shapes[shape, kind] = shapes.get((shape, kind), 0) + times
        present = [(Number(s) if kind is Number else s, n) for (s, kind), n in shapes.items()]
        tallies.present[key], tallies.written[key] = present, present + absences
    return tallies


def _shape(text: str) -> str:
    is_kept = not text.isascii() or could_be_date(text)
    return text if is_kept else text.encode().translate(_AS_ONES).decode()


def holds_for_most(tally: Tally, test: Callable[[str], object]) -> bool:
    """Stops as soon as more than half have passed, or can no longer."""
    lead, left = 0, sum([times for _, times in tally])
    for text, times in tally:
        lead += times if test(text) else -times
        left -= times
        if lead > left or -lead >= left:
            break
    return lead > 0
