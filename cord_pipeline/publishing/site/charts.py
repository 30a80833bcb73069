"""Where the marks of the charts go.

Across, places are percentages, and down, pixels. So a chart fills any width while its text
keeps its size, which a scaled `viewBox` would shrink on a phone.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from cord_pipeline.model.scores import Total
from cord_pipeline.publishing.site.content import ShownEvaluation, ShownRound

TOP, BOTTOM = 20, 190
_LABEL_HEIGHT = 15
_LETTER_WIDTH = 2.6  # percent, on a phone
_LONGEST_LABEL = 20
_MOST_NAMED = 4


class Tick(NamedTuple):
    place: float
    text: str


class Dot(NamedTuple):
    name: str
    system: str
    total: Total
    x: float
    y: float
    low: float  # the ends of its interval
    high: float
    label_y: float
    label: str = ""


class Plot(NamedTuple):
    dots: list[Dot]
    across: list[Tick]
    down: list[Tick]
    lines: Sequence[tuple[Dot, Dot]] = ()


def rounds_plot(rounds: Sequence[ShownRound]) -> Plot:
    """A line joins a round to its system's last one or its parent, never unrelated systems."""
    marks = [
        (shown_round.name, shown_round.system, shown_round.total, 100 * (index + 0.5) / len(rounds))
        for index, shown_round in enumerate(rounds)
    ]
    dots, down = _place(marks)
    earlier: dict[str | None, Dot] = {}
    lines = []
    for shown_round, dot in zip(rounds, dots, strict=True):
        if before := earlier.get(shown_round.system) or earlier.get(shown_round.parent):
            lines.append((before, dot))
        earlier[shown_round.system] = earlier[shown_round.name] = dot
    every = math.ceil(len(dots) / 12)
    across = [Tick(dot.x, str(number)) for number, dot in enumerate(dots, 1)][::every]
    return Plot(dots, across, down, lines)


def speed_plot(entries: Sequence[ShownEvaluation], measure: str) -> Plot | None:
    """The headline score against a field of `Speed`, for the entries that have both.

    A few dots are labelled by name; more, by their entry's number.
    """
    known = [
        (entry, total, x)
        for entry in entries
        if (total := entry.headline) and total.value is not None
        if (x := getattr(entry.speed, measure)) is not None
    ]
    if not known:
        return None
    ticks = round_ticks(0, 1.1 * max(x for _, _, x in known) or 1)
    dots, down = _place([(e.name, e.system, total, 100 * x / ticks[-1]) for e, total, x in known])
    numbers = {entry.name: str(number) for number, entry in enumerate(entries, 1)}
    label = _shortened if len(dots) <= _MOST_NAMED else numbers.__getitem__
    dots = [dot._replace(label=label(dot.name)) for dot in dots]
    return Plot(_labels_apart(dots), [Tick(100 * t / ticks[-1], f"{t:,g}") for t in ticks], down)


def round_ticks(low: float, high: float) -> list[float]:
    """A few multiples of 1, 2 or 5 that reach from `low` or below to `high` or above."""
    unit = 10.0 ** math.floor(math.log10((high - low) / 4))
    step = next(
        unit * multiple for multiple in (1, 2, 5, 10) if (high - low) / (unit * multiple) <= 4
    )
    first, last = math.floor(round(low / step, 9)), math.ceil(round(high / step, 9))
    return [round(step * index, 12) for index in range(first, last + 1)]


def _place(marks: Sequence[tuple[str, str, Total, float]]) -> tuple[list[Dot], list[Tick]]:
    spans = [(t.value or 0, *(t.interval or (t.value or 0,) * 2)) for _, _, t, _ in marks]
    low, high = 100 * min(map(min, spans)), 100 * max(map(max, spans))
    ticks = round_ticks(max(0, low - 1), min(100, high + 1))

    def down(points: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (points - ticks[0]) / (ticks[-1] - ticks[0]), 1)

    dots = []
    for mark, span in zip(marks, spans, strict=True):
        y, lower, upper = (down(100 * figure) for figure in span)
        dots.append(Dot(*mark, y, lower, upper, label_y=y))
    return dots, [Tick(down(tick), f"{tick:g}") for tick in ticks]


def _shortened(name: str) -> str:
    """Checkpoints' names differ at their ends."""
    return name if len(name) <= _LONGEST_LABEL else "…" + name[1 - _LONGEST_LABEL :]


def _labels_apart(dots: Sequence[Dot]) -> list[Dot]:
    width = _LETTER_WIDTH * (1 + max(len(dot.label) for dot in dots))
    placed: list[Dot] = []
    for dot in sorted(dots, key=lambda dot: dot.y):
        near = (other_label for other_label in placed if abs(other_label.x - dot.x) < width)
        lowest = max((other_label.label_y + _LABEL_HEIGHT for other_label in near), default=0)
        placed.append(dot._replace(label_y=max(dot.y, lowest)))
    return placed
