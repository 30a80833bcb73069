"""Applies a change from a screen once, however often it arrives."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from cord_pipeline.model.errors import InputError
from cord_pipeline.store.database import Database
from cord_pipeline.store.tables import now


class Difference(NamedTuple):
    """One place that holds something other than what the sender of a change saw there."""

    sent_id: str  # the place as the change names it
    stored_id: str  # another id only where the change would add what is there already
    theirs: str | None
    by: str


class ConflictError(InputError):
    """A change that only its sender can settle, by confirming or discarding it."""

    def __init__(self, message: str, differences: Sequence[Difference] = ()) -> None:
        super().__init__(message)
        self.differences = differences


class Receipt(NamedTuple):
    outcome: Literal["saved", "conflict", "refused"]
    message: str | None = None
    differences: Sequence[Difference] = ()


def apply_once(db: Database, change_id: str, apply: Callable[[Database], object]) -> Receipt:
    """Run `apply` unless this id has a receipt. Call it first in a transaction of `writing`.

    A conflict or refusal is remembered too. Otherwise a late copy of the request could apply a
    change that its sender has since discarded.
    """
    for row in db.rows("SELECT * FROM change_receipts WHERE change_id = ?", [change_id]):
        differences = tuple(Difference(**stored) for stored in row["differences"])
        return Receipt(row["outcome"], row["message"], differences)
    try:
        apply(db)
        receipt = Receipt("saved")
    except InputError as error:
        db.execute("ROLLBACK; BEGIN")
        if isinstance(error, ConflictError):
            receipt = Receipt("conflict", str(error), tuple(error.differences))
        else:
            receipt = Receipt("refused", str(error))
    row = {"change_id": change_id, "received_at": now(), **receipt_json(receipt)}
    db.insert("change_receipts", [row])
    return receipt


def receipt_json(receipt: Receipt) -> dict[str, object]:
    differences = [difference._asdict() for difference in receipt.differences]
    return {**receipt._asdict(), "differences": differences}
