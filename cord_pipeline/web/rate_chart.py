"""Where the parts of the weekly chart go."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from cord_pipeline.store.review.rates import CorrectionRate

WIDTH, HEIGHT = 680, 230
LEFT, TOP, BOTTOM = 44, 22, 26
WEEKS_SHOWN = 12

_FEWEST_WEEKS = 6
_TICK_STEPS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25)
_TICKS = 4


@dataclass(frozen=True)
class Column:
    monday: date
    x: float  # its middle
    rate: CorrectionRate | None  # None for a week in which nothing was finished
    parts: list[tuple[str, float, float]]  # outcome, top and height, stacked upwards
    top: float


@dataclass(frozen=True)
class Chart:
    columns: list[Column]
    ticks: list[tuple[str, float]]  # label and y
    width: int = WIDTH
    height: int = HEIGHT
    left: int = LEFT


def weekly_chart(rates: Sequence[CorrectionRate]) -> Chart:
    """The latest weeks on an even time axis, so that a gap shows as one."""
    by_monday = {date.fromisoformat(f"{rate.name}-1"): rate for rate in rates}
    first, last = min(by_monday), max(by_monday)
    count = min(WEEKS_SHOWN, max(_FEWEST_WEEKS, (last - first).days // 7 + 1))
    mondays = [last - timedelta(weeks=back) for back in reversed(range(count))]
    highest = max(by_monday[monday].rate or 0 for monday in mondays if monday in by_monday)
    step = next(step for step in _TICK_STEPS if step * _TICKS >= highest)
    floor, scale = HEIGHT - BOTTOM, (HEIGHT - BOTTOM - TOP) / (step * _TICKS)
    columns = []
    for place, monday in enumerate(mondays):
        rate, top, parts = by_monday.get(monday), float(floor), []
        for outcome in ("edited", "deleted", "added"):
            if rate and (fields := getattr(rate, outcome)):
                height = scale * fields / rate.fields
                top -= height
                parts.append((outcome, round(top, 1), round(height, 1)))
        x = round(LEFT + (place + 0.5) * (WIDTH - LEFT) / count, 1)
        columns.append(Column(monday, x, rate, parts, round(top, 1)))
    levels = (step * n for n in range(_TICKS + 1))
    return Chart(columns, [(f"{100 * at:g}%", round(floor - scale * at, 1)) for at in levels])
