"""The columns of speed and cost that stand beside accuracy."""

import math

from cord_pipeline.model.versions import Evaluation, Speed


def speed_cells(evaluation: Evaluation, speed: Speed) -> dict[str, str]:
    """Column titles and their texts. What is unknown is blank."""
    return {
        "Hardware": evaluation.hardware or "",
        "Median s": _figure(speed.median_sec),
        "p95 s": _figure(speed.p95_sec),
        "Docs/hour": _figure(speed.documents_per_hour),
        "Cost/1,000": _figure(speed.cost_per_1000),
    }


def _figure(number: float | None) -> str:
    """At least three significant digits, so that a small cost never reads as free."""
    if number is None:
        return ""
    if number <= 0:
        return "0"
    decimals = max(0, 2 - math.floor(math.log10(float(f"{number:.3g}"))))
    return f"{number:,.{decimals}f}"
