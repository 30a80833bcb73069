"""The judgements of two evaluations side by side, counted in SQL so that they fit in memory."""

from collections.abc import Sequence
from typing import NamedTuple

from cord_pipeline.model.versions import Evaluation
from cord_pipeline.store.database import Database
from cord_pipeline.store.evaluations import OF_EVALUATION, key_of

_JUDGED = f"judgements WHERE {OF_EVALUATION} AND input_path = ? AND protocol = ?"
_CHANGED = (
    f"(SELECT * FROM {_JUDGED} AND side = 'label') AS old "
    f"JOIN (SELECT * FROM {_JUDGED} AND side = 'label') AS new USING (idx, path) "
    "WHERE old.matched <> new.matched"
)


class KeyCount(NamedTuple):
    id: str
    key: str
    gt_n: int
    our_n: int
    hit: int
    supported: int


class KeyChange(NamedTuple):
    key: str
    fixed: int
    broken: int


class ChangedValue(NamedTuple):
    """A label value that just one of two systems got right, and what each answered."""

    id: str
    path: str
    label: str
    baseline: str | None
    candidate: str | None
    baseline_path: str | None
    candidate_path: str | None


class ValueChanges(NamedTuple):
    protocol: str
    by_key: list[KeyChange]  # the most broken first
    fixed: list[ChangedValue]  # the first few
    broken: list[ChangedValue]
    unsupported: tuple[int, int]  # predicted values that match no label: baseline, candidate

    @property
    def fixed_count(self) -> int:
        return sum(each.fixed for each in self.by_key)

    @property
    def broken_count(self) -> int:
        return sum(each.broken for each in self.by_key)


def load_key_counts(
    db: Database, evaluation: Evaluation, input_path: str, protocol: str, keys: Sequence[str]
) -> list[KeyCount]:
    rows = db.stream(
        "SELECT idx, key, count(*) FILTER (side = 'label') AS gt_n, "
        "count(*) FILTER (side = 'prediction') AS our_n, "
        "count(*) FILTER (side = 'label' AND matched) AS hit, "
        "count(*) FILTER (side = 'prediction' AND matched) AS supported "
        f"FROM {_JUDGED} AND list_contains(?, key) GROUP BY idx, key",
        [*key_of(evaluation), input_path, protocol, list(keys)],
    )
    return [KeyCount(*row.values()) for row in rows]


def load_value_changes(
    db: Database,
    baseline: Evaluation,
    candidate: Evaluation,
    input_path: str,
    protocol: str,
    limit: int,
) -> ValueChanges:
    old, new = ([*key_of(each), input_path, protocol] for each in (baseline, candidate))

    def values(*, fixed: bool) -> list[ChangedValue]:
        rows = db.stream(
            "SELECT idx, path, old.value, old.other_value AS was, new.other_value AS now, "
            "old.other_path AS was_at, new.other_path AS now_at "
            f"FROM {_CHANGED} AND new.matched = ? ORDER BY old.position LIMIT ?",
            [*old, *new, fixed, limit],
        )
        return [ChangedValue(*row.values()) for row in rows]

    by_key = db.rows(
        "SELECT old.key, count(*) FILTER (new.matched) AS fixed, "
        f"count(*) FILTER (old.matched) AS broken FROM {_CHANGED} "
        "GROUP BY old.key ORDER BY broken DESC, fixed DESC, old.key",
        [*old, *new],
    )
    unsupported = f"SELECT count(*) FROM {_JUDGED} AND side = 'prediction' AND NOT matched"
    return ValueChanges(
        protocol,
        [KeyChange(*row.values()) for row in by_key],
        values(fixed=True),
        values(fixed=False),
        (db.value(unsupported, old), db.value(unsupported, new)),
    )
