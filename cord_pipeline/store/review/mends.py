"""A person's decisions on labels that look wrong. A frozen version itself never changes."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Literal

from cord_pipeline.model.tree import listed_tree, tree_values
from cord_pipeline.store.database import Database

Decision = Literal["accepted", "rejected"]


@dataclass(frozen=True)
class Mend:
    input_path: str
    idx: str
    path: str
    label: str  # as frozen; empty where the mend adds it
    decision: Decision | None  # None takes the one before back
    mended: str | None  # where accepted; empty removes the label
    reviewer: str
    decided_at: datetime


def add_mend(db: Database, version: str, mend: Mend) -> None:
    sequence = db.value("SELECT coalesce(max(sequence), 0) + 1 FROM label_mends")
    db.insert("label_mends", [{"sequence": sequence, "version": version, **asdict(mend)}])


def load_mends(db: Database, version: str) -> list[Mend]:
    """List the decision that holds on each label, oldest first.

    A rejection in an earlier version holds too, while the document's file and that label are
    the same.
    """
    rows = db.rows(
        """
        SELECT m.* EXCLUDE (sequence, version),
            CASE WHEN m.version <> asked.version THEN d.labels END AS labels
        FROM versions asked
        JOIN versions v ON v.benchmark = asked.benchmark AND v.number <= asked.number
        JOIN label_mends m ON m.version = v.version
        JOIN documents d ON (d.version, d.input_path, d.idx) = (asked.version, m.input_path, m.idx)
        JOIN documents o ON (o.version, o.input_path, o.idx) = (m.version, m.input_path, m.idx)
        WHERE asked.version = ? AND o.source_hash IS NOT DISTINCT FROM d.source_hash
        QUALIFY 1 = row_number() OVER (
            PARTITION BY m.input_path, m.idx, m.path ORDER BY v.number DESC, sequence DESC
        ) AND (decision = 'rejected' OR decision = 'accepted' AND m.version = asked.version)
        ORDER BY sequence
        """,
        [version],
    )
    mends = []
    for row in rows:
        labels, mend = row.pop("labels"), Mend(**row)
        texts = {value.path: value.text for value in tree_values(listed_tree(labels or {}))}
        if labels is None or texts.get(mend.path, "") == mend.label:
            mends.append(mend)
    return mends
