"""A comparison's tables as DataFrames. Columns are nullable, so that undefined is never NaN."""

from typing import TYPE_CHECKING, Any

import pandas

from cord_pipeline.comparison.report import contrast_json, finding_json
from cord_pipeline.comparison.values import ChangedValue
from cord_pipeline.model.errors import InputError, suggest

if TYPE_CHECKING:
    from cord_pipeline.comparison.result import Comparison

_TESTED = {"documents": "Int64"} | dict.fromkeys(("before", "after", "change", "p"), "Float64")
_COLUMNS = {
    "tests": dict.fromkeys(("part", "name", "protocol", "against"), "string")
    | _TESTED
    | {"adjusted_p": "Float64", "verdict": "string"},
    "protocols": {"protocol": "string"} | _TESTED | {"verdict": "string"},
    "values": dict.fromkeys(("change", *ChangedValue._fields), "string"),
}


def comparison_frame(comparison: "Comparison", table: str) -> pandas.DataFrame:
    if table not in _COLUMNS:
        raise InputError(f"A comparison has no table '{table}'. {suggest(table, _COLUMNS)}")
    types = _COLUMNS[table]
    frame = pandas.DataFrame(_rows(comparison, table), columns=list(types), dtype=object)
    return frame.astype(types)


def _rows(comparison: "Comparison", table: str) -> list[dict[str, Any]]:
    if table == "tests":
        return [finding_json(found, comparison.baseline.name) for found in comparison.gate.findings]
    if table == "protocols":
        tested = comparison.protocols.items()
        return [{"protocol": name, **contrast_json(found)} for name, found in tested if found]
    values = comparison.values
    changes = {"broken": values.broken, "fixed": values.fixed} if values else {}
    return [{"change": word, **value._asdict()} for word in changes for value in changes[word]]
