"""The steps that made a version's sample, in order. Published folders hold them as they are."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias


@dataclass(frozen=True)
class Taken:
    """A source's documents, in its order."""

    split: str | None = None
    first: int | None = None  # None for all
    kind: Literal["taken"] = "taken"


@dataclass(frozen=True)
class Filtered:
    """Those that have, for every attribute, one of its values."""

    slices: Mapping[str, tuple[str, ...]]
    kind: Literal["filtered"] = "filtered"


@dataclass(frozen=True)
class Stated:
    """A selection that is known only as a sentence, as format 1 stored it."""

    text: str
    kind: Literal["stated"] = "stated"


@dataclass(frozen=True)
class Grown:
    """More documents, drawn from another source and added to the version `base`."""

    base: str
    count: int
    seed: int
    source: str
    selection: tuple[Taken | Filtered | Stated, ...]  # what they were drawn from
    kind: Literal["grown"] = "grown"


@dataclass(frozen=True)
class LabelChange:
    input_path: str
    id: str
    path: str
    label: str  # empty where the mend adds it
    mended: str  # empty where the mend removes it


@dataclass(frozen=True)
class Mended:
    """Labels that were changed after an audit of the version `base`."""

    base: str
    changes: tuple[LabelChange, ...]
    kind: Literal["mended"] = "mended"


SelectionStep: TypeAlias = Taken | Filtered | Stated | Grown | Mended


def mended_steps(selection: Iterable[SelectionStep]) -> list[Mended]:
    return [step for step in selection if isinstance(step, Mended)]
