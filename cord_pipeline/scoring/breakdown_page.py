"""Where a prediction's values stand: by their boxes, else by their rows and their order."""

from collections.abc import Callable, Sequence
from functools import cached_property

from cord_pipeline.model.predictions import Block, Prediction
from cord_pipeline.model.tree import Value

Level = tuple[int, float]
"""The page and the height on it; without boxes, the list and the place in it."""


class Page:
    """Answers by a value's index in `Prediction.values()`. A field has no place on the page."""

    def __init__(
        self, prediction: Prediction, values: Sequence[Value], in_body: Callable[[str], bool]
    ) -> None:
        blocks = (*prediction.cells, *prediction.text_blocks)
        self._blocks = dict(enumerate(blocks, len(values) - len(blocks)))
        self._values = values
        self._in_body = in_body
        self._boxed = all(block.box for block in blocks)

    def is_header(self, index: int) -> bool:
        """Marked as one, in a row that holds no label: a line item is no row of titles."""
        block = self._blocks.get(index)
        return bool(
            block
            and block.header
            and not any(self._in_body(self._values[other].text) for other in self._row(index))
        )

    def is_outside_body(self, index: int) -> bool:
        level = self._level(index)
        span = self._body(level)
        return (span is None or not span[0] <= level <= span[1]) and not any(
            other in self._anchors for other in self._row(index)
        )

    def between_it_and_body(self, index: int) -> list[str]:
        """The texts below this value and above the body; none if it is not above the body."""
        level = self._level(index)
        span = self._body(level)
        return [
            block.text
            for other, block in self._blocks.items()
            if self._level(other)[0] == level[0]
            and level < self._level(other)
            and (span is None or self._level(other) < span[0])
        ]

    def is_at_top(self, index: int, lines: int) -> bool:
        return index in self._from_the_top[self._level(index)[0]][:lines]

    def text_before(self, index: int) -> list[str]:
        """What stands to the left of the value in its row, nearest first."""
        block = self._blocks[index]
        if block.box is None or not self._boxed:
            before = self._blocks.get(index - 1)
            same_list = self._level(index - 1)[0] == self._level(index)[0] if before else False
            return [before.text] if before and same_list and before.row == block.row else []
        lefts = [(_left(self._blocks[other]), other) for other in self._row(index)]
        return [self._blocks[i].text for x, i in sorted(lefts, reverse=True) if x < block.box[0]]

    def _row(self, index: int) -> list[int]:
        """The other values of its row."""
        block = self._blocks[index]
        return [
            other
            for other, beside in self._blocks.items()
            if other != index and _share_row(block, beside)
        ]

    def _level(self, index: int) -> Level:
        block = self._blocks[index]
        if self._boxed and block.box:
            return block.page, (block.box[1] + block.box[3]) / 2
        return self._values[index].source == "text_block", index

    def _body(self, level: Level) -> tuple[Level, Level] | None:
        """Each page has its own, since a letterhead repeats."""
        return self._bodies.get(level[0])

    @cached_property
    def _anchors(self) -> set[int]:
        return {index for index, block in self._blocks.items() if self._in_body(block.text)}

    @cached_property
    def _bodies(self) -> dict[int, tuple[Level, Level]]:
        spans: dict[int, tuple[Level, Level]] = {}
        for level in sorted(map(self._level, self._anchors)):
            spans[level[0]] = (spans.get(level[0], (level,))[0], level)
        return spans

    @cached_property
    def _from_the_top(self) -> dict[int, list[int]]:
        pages: dict[int, list[int]] = {}
        for index in sorted(self._blocks, key=self._level):
            pages.setdefault(self._level(index)[0], []).append(index)
        return pages


def _share_row(one: Block, other: Block) -> bool:
    if one.page != other.page:
        return False
    if one.row is not None and other.row is not None:
        return one.row == other.row
    if one.box and other.box:
        shared = min(one.box[3], other.box[3]) - max(one.box[1], other.box[1])
        return 2 * shared > min(one.box[3] - one.box[1], other.box[3] - other.box[1])
    return False


def _left(block: Block) -> float:
    return block.box[0] if block.box else 0
