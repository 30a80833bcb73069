"""Where the parts of the chart of errors against the share that passes go."""

from dataclasses import dataclass

from cord_pipeline.review.thresholds.advice import Passes
from cord_pipeline.review.thresholds.curve import Point

WIDTH, HEIGHT = 520, 280
LEFT, RIGHT, TOP, BOTTOM = 56, 496, 14, 234

_TICK_STEPS = (0.0025, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)
_TICKS = 5


@dataclass(frozen=True)
class Mark:
    point: Point
    x: float
    error_y: float
    bound_y: float


@dataclass(frozen=True)
class Chart:
    marks: list[Mark]
    allowed_y: float
    x_ticks: list[tuple[str, float]]
    y_ticks: list[tuple[str, float]]
    width: int = WIDTH
    height: int = HEIGHT
    left: int = LEFT
    right: int = RIGHT
    top: int = TOP
    bottom: int = BOTTOM


def error_chart(passes: Passes, max_error: float) -> Chart:
    highest = max([max_error, *(point.bound for point in passes.curve)])
    step = next(step for step in _TICK_STEPS if step * _TICKS >= highest)

    def x(share: float) -> float:
        return round(LEFT + share * (RIGHT - LEFT), 1)

    def y(error: float) -> float:
        return round(BOTTOM - error / (step * _TICKS) * (BOTTOM - TOP), 1)

    return Chart(
        [Mark(point, x(point.share), y(point.error), y(point.bound)) for point in passes.curve],
        y(max_error),
        [(f"{25 * n}%", x(n / 4)) for n in range(5)],
        [(f"{100 * step * n:g}%", y(step * n)) for n in range(_TICKS + 1)],
    )
