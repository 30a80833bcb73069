"""What `threshold` prints."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from cord_pipeline.review.thresholds import wording
from cord_pipeline.review.thresholds.advice import Advice, Passes
from cord_pipeline.review.thresholds.wording import percent, rounded_up

_POINTS_SHOWN = 8


def advice_view(advice: Advice, hint: str | None) -> RenderableType:
    reasons = Table.grid(padding=(0, 2))
    reasons.add_column(no_wrap=True)
    for title, text in wording.details(advice):
        reasons.add_row(title, Text(text))
    if hint and advice.errors_in_lowest_fifth is not None:
        reasons.add_row("", Text(hint))
    return Group(Text(wording.answer(advice), "bold"), "", reasons)


def details_view(advice: Advice) -> RenderableType:
    bands = _table("Scores", "Values", "Mean score", "Right")
    for band in advice.calibration:
        edges = f"{band.lowest} to {band.highest}"
        bands.add_row(edges, f"{band.values:,}", f"{band.mean_score:.1f}", percent(band.right))
    curves = _curve("Values", advice.values), _curve("Documents", advice.documents)
    return Group(*(part for table in (*curves, bands) if table.rows for part in ("", table)))


def _curve(title: str, passes: Passes) -> Table:
    table = _table(f"{title} from the score", "Pass", "Wrong", "At most")
    step = len(passes.curve) // _POINTS_SHOWN + 1
    for place, point in enumerate(passes.curve, 1):
        if (place - 1) % step == 0 or place == len(passes.curve) or point == passes.chosen:
            shares = point.share, point.error, rounded_up(point.bound)
            style = "bold" if point == passes.chosen else None
            table.add_row(f"{point.threshold:.1f}", *map(percent, shares), style=style)
    return table


def _table(*titles: str) -> Table:
    table = Table(box=None, pad_edge=False)
    for title in titles:
        table.add_column(title, justify="right")
    return table
