"""A result's tables as DataFrames. Columns are nullable, so that undefined is never NaN."""

from collections.abc import Sequence
from dataclasses import replace

import pandas

from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.scores import DocumentScore, Summary, averaging_of
from cord_pipeline.scoring.breakdown.losses import Cause, KeyScore

_COUNTS = dict.fromkeys(("gt_n", "our_n", "hit", "supported"), "Int64")
_FIGURES = dict.fromkeys(("precision", "recall", "f1"), "Float64")


def totals_frame(summary: Summary) -> pandas.DataFrame:
    rows = [
        (
            total.protocol,
            figure,
            value,
            *((figure == total.main and total.interval) or (None, None)),
            str(replace(summary.signature(total), averaging=averaging_of(figure))),
        )
        for total in summary.totals
        for figure, value in total.figures.items()
    ]
    figures = dict.fromkeys(("value", "low", "high"), "Float64")
    types = {"protocol": "string", "figure": "string", **figures, "signature": "string"}
    return pandas.DataFrame(rows, columns=list(types), dtype=object).astype(types)


def documents_frame(
    scores: Sequence[DocumentScore], predictions: Sequence[Prediction]
) -> pandas.DataFrame:
    names = {"id": "string", "protocol": "string", "score": "Float64"}
    frame = _frame(scores, names | _FIGURES | _COUNTS | {"partial": "Int64", "edits": "Int64"})
    statuses = {prediction.id: prediction.status for prediction in predictions}
    frame.insert(2, "status", frame["id"].map(statuses).astype("string"))
    return frame


def keys_frame(keys: Sequence[KeyScore]) -> pandas.DataFrame:
    return _frame(keys, {"protocol": "string", "key": "string"} | _FIGURES | _COUNTS)


def causes_frame(causes: Sequence[Cause]) -> pandas.DataFrame:
    types = {"protocol": "string", "cause": "string", "points": "Float64", "unmatched": "Int64"}
    return _frame(causes, types)


def _frame(rows: Sequence[object], types: dict[str, str]) -> pandas.DataFrame:
    return pandas.DataFrame(
        {
            name: pandas.Series([getattr(row, name) for row in rows], dtype=kind)
            for name, kind in types.items()
        }
    )
