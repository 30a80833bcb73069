"""Disputes between two rounds' answers, and what judges say about them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple, get_args

Side = Literal["a", "b"]
Choice = Literal["a", "b", "both", "neither", "skip"]
CHOICES: tuple[Choice, ...] = get_args(Choice)

Cells = tuple[tuple[str, str], ...]
"""Values, each as its dotted key and its text."""


class Question(NamedTuple):
    """What a judge is asked about a document. Nothing in it depends on which round said what."""

    key: str  # of the value, or of the list in which only one round has this row
    a: Cells  # one value, a whole row, or nothing
    b: Cells
    row: Cells = ()  # the agreed values that tell its row from the others; none for a lone row
    copy: int = 0  # how many alike come before it

    @property
    def weight(self) -> int:
        """The corrections at stake."""
        return max(len(self.a), len(self.b))

    @property
    def repeat_note(self) -> str:
        """Warn the judge, who would otherwise find a doubled row on the page and call it right."""
        if not self.copy:
            return ""
        if self.a and self.b:
            return f"A repeat: judge it after {self.copy} like it on the page."
        return f"A repeat: right only if the page has it {self.copy + 1} times or more."

    def text(self, side: Side) -> str:
        """Write one side in a line: `12.50`, or `name: Tea | price: 3.00` for a row."""
        cells = self.a if side == "a" else self.b
        return cells[0][1] if len(cells) == 1 else cells_text(cells)


def cells_text(cells: Cells) -> str:
    return " | ".join(f"{key.rpartition('.')[2]}: {text}" for key, text in cells)


@dataclass(frozen=True, slots=True)
class Dispute:
    """A place where two rounds differ. Only the last two fields tell the rounds apart."""

    id: str
    document: str
    question: Question
    beside: Cells  # the rest of its row, with both readings of a value that is disputed too
    candidate_side: Side
    paths: tuple[tuple[str, ...], tuple[str, ...]]  # in the baseline's answer, and the candidate's


@dataclass(frozen=True, slots=True)
class Ruling:
    """A fact about a document. It carries its question, so that it outlives the two rounds."""

    dispute: str
    document: str
    question: Question
    choice: Choice
    judge: str
    ruled_at: datetime  # UTC
    right_value: str | None = None  # with `neither`, where the judge gave it
    by_model: bool = False  # model-labelled: shown, but never part of a verdict
