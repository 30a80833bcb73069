"""Where a prediction's values stand: by their boxes, else by their rows and their order."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property

from cord_pipeline.model.predictions import Box, Prediction
from cord_pipeline.model.tree import Value

Level = tuple[int, float]
"""The sheet and the height on it. A sheet is a page; without boxes, the cells or the blocks."""

_CAPTION_REACH = 2  # a rate or a currency may stand between a caption and its amount


class Page:
    """Answers by a value's index in `Prediction.values()`. A field has no place on the page."""

    def __init__(
        self, prediction: Prediction, values: Sequence[Value], in_body: Callable[[str], bool]
    ) -> None:
        blocks = (*prediction.cells, *prediction.text_blocks)
        self._blocks = dict(enumerate(blocks, len(values) - len(blocks)))
        self._values = values
        self._in_body = in_body

    def is_header(self, index: int) -> bool:
        """Marked as one, in a row that holds no label: a line item is no row of titles."""
        return index in self._blocks and self._blocks[index].header and not self._by_label(index)

    def is_outside_body(self, index: int) -> bool:
        sheet, height = self._levels[index]
        top, bottom = self._bodies.get(sheet, (1, 0))
        return not top <= height <= bottom and not self._by_label(index)

    def texts_under_top_line(self, index: int, lines: int) -> list[str]:
        """For one of a sheet's first `lines` values, the texts between it and the body."""
        sheet, height = self._levels[index]
        if index not in self._sheets[sheet][:lines]:
            return []
        top = self._bodies.get(sheet, (float("inf"),))[0]
        below = (other for other in self._sheets[sheet] if height < self._levels[other][1] < top)
        return [self._blocks[other].text for other in below]

    def texts_before(self, index: int) -> list[str]:
        """What may be the value's caption, nearest first."""
        if row := self._rows.get(index):
            before = row[: row.index(index)][-_CAPTION_REACH:]
            return [self._blocks[other].text for other in reversed(before)]
        follows = index > 0 and self._values[index - 1].source == self._values[index].source
        return [self._values[index - 1].text] if follows else []

    def rows_by_sheet(self, follows_caption: Callable[[str], bool]) -> Iterator[list[list[int]]]:
        """Yield each sheet's rows from the top. With no places, an amount joins the text before."""
        for sheet in self._sheets.values():
            rows: dict[int, list[int]] = {}
            for index in sheet:
                row = self._rows.get(index, [index])
                if index not in self._rows and rows and follows_caption(self._blocks[index].text):
                    rows[next(reversed(rows))].append(index)
                else:
                    rows.setdefault(row[0], list(row))
            yield list(rows.values())

    def _by_label(self, index: int) -> bool:
        return not self._anchors.isdisjoint(self._rows.get(index, ()))

    @cached_property
    def _boxes(self) -> dict[int, Box]:
        """Empty unless every value has one."""
        boxes = {index: block.box for index, block in self._blocks.items() if block.box}
        return boxes if len(boxes) == len(self._blocks) else {}

    @cached_property
    def _levels(self) -> dict[int, Level]:
        if self._boxes:
            return {
                index: (self._blocks[index].page, (top + bottom) / 2)
                for index, (_, top, _, bottom) in self._boxes.items()
            }
        return {index: (self._values[index].source == "cell", index) for index in self._blocks}

    @cached_property
    def _sheets(self) -> dict[int, list[int]]:
        """Each sheet's values from the top."""
        sheets = defaultdict(list)
        for index in sorted(self._blocks, key=self._levels.__getitem__):
            sheets[self._levels[index][0]].append(index)
        return sheets

    @cached_property
    def _rows(self) -> dict[int, list[int]]:
        """Each value's row from left to right: the one that it names, or that its box is in."""
        rows: dict[Hashable, list[int]] = defaultdict(list)
        for sheet in self._sheets.values():
            first = None
            for index in sheet:
                block = self._blocks[index]
                if block.row is not None:
                    rows[block.page, block.row].append(index)
                elif self._boxes:
                    if first is None or not _are_level(self._boxes[first], self._boxes[index]):
                        first = index
                    rows[first].append(index)
        for row in rows.values() if self._boxes else ():
            row.sort(key=self._boxes.__getitem__)
        return {index: row for row in rows.values() for index in row}

    @cached_property
    def _anchors(self) -> set[int]:
        return {index for index, block in self._blocks.items() if self._in_body(block.text)}

    @cached_property
    def _bodies(self) -> dict[int, tuple[float, float]]:
        """From a sheet's first label to its last. Each has its own, as a letterhead repeats."""
        spans: dict[int, tuple[float, float]] = {}
        for sheet, height in sorted(self._levels[index] for index in self._anchors):
            spans[sheet] = (spans.get(sheet, (height,))[0], height)
        return spans


def _are_level(one: Box, other: Box) -> bool:
    shared = min(one[3], other[3]) - max(one[1], other[1])
    return 2 * shared > min(one[3] - one[1], other[3] - other[1])
