"""Groups the lines of a page into rows, table cells and text blocks."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from cord_pipeline.formats.pages.text_page import enclose
from cord_pipeline.model.predictions import Block, Box, Word
from cord_pipeline.scoring.breakdown.dictionary import is_column_title

_ROW_TOLERANCE = 0.5  # of a line's height
_COLUMN_GAP = 1.0  # likewise
_LONGEST_WRAP = 3  # rows of one piece, such as an item's name, that a table may hold in a run


def group(lines: Sequence[Block], first_row: int = 0) -> tuple[list[Block], list[Block]]:
    """One page's cells and text blocks. The cells' rows count on from `first_row`."""
    rows = [[piece for line in row for piece in _pieces(line)] for row in rows_of(lines)]
    in_table = _table_rows(rows)
    cells: list[Block] = []
    for number, index in enumerate(sorted(in_table), first_row):
        header = index + 1 in in_table and _holds_column_titles(rows[index])
        cells += [piece._replace(row=number, header=header) for piece in rows[index]]
    text_blocks = [line for index, row in enumerate(rows) if index not in in_table for line in row]
    return cells, text_blocks


def rows_of(lines: Sequence[Block]) -> list[list[Block]]:
    """Lines at one height once the page's tilt is taken out, each row from left to right."""
    tilt = _tilt(lines)

    def level(line: Block) -> float:
        x, y = _centre(_box(line))
        return y - tilt * x

    rows: list[list[Block]] = []
    for line in sorted(lines, key=level):
        row = rows[-1] if rows else []
        if (
            row
            and level(line) - level(row[-1]) < _ROW_TOLERANCE * min(map(_height, (line, row[-1])))
            and not any(_stacked(line, other) for other in row)
        ):
            row.append(line)
        else:
            rows.append([line])
    return [sorted(row, key=_box) for row in rows]


def segment_boxes(words: Sequence[Word]) -> list[Box]:
    """For each word, the box of its run of words along one line and within one column."""
    runs: list[list[Box]] = []
    for box in map(_box, words):
        if not (runs and _follows(runs[-1][-1], box)):
            runs.append([])
        runs[-1].append(box)
    return [whole for run in runs for whole in [enclose(run)] * len(run)]


def _follows(before: Box, box: Box) -> bool:
    height = min(before[3] - before[1], box[3] - box[1])
    is_level = abs(_centre(box)[1] - _centre(before)[1]) < _ROW_TOLERANCE * height
    return is_level and max(box[0] - before[2], before[0] - box[2]) <= _COLUMN_GAP * height


def _tilt(lines: Sequence[Block]) -> float:
    """The median slope from a line's first word to its last."""
    slopes = []
    for line in lines:
        if len(line.words) > 1:
            (x0, y0), (x1, y1) = _centre(_box(line.words[0])), _centre(_box(line.words[-1]))
            if x1 - x0 > 2 * abs(y1 - y0):
                slopes.append((y1 - y0) / (x1 - x0))
    return median(slopes) if slopes else 0


def _pieces(line: Block) -> list[Block]:
    """The line, cut where its words stand as far apart as columns do."""
    if len(line.words) < 2:
        return [line]
    runs = [[line.words[0]]]
    for before, word in pairwise(line.words):
        (left, _, right, _), (next_left, _, next_right, _) = _box(before), _box(word)
        # Either way round, since Arabic and Hebrew run to the left.
        if max(next_left - right, left - next_right) > _COLUMN_GAP * _height(line):
            runs.append([])
        runs[-1].append(word)
    return [_block_of(run, line.page) for run in runs]


def _table_rows(rows: Sequence[Sequence[Block]]) -> set[int]:
    """Rows of several pieces with a number or column titles, and short runs between two such."""
    anchors = [
        index
        for index, row in enumerate(rows)
        if len(row) > 1 and (_has_digit(row) or _holds_column_titles(row))
    ]
    found = set(anchors)
    for above, below in pairwise(anchors):
        if below - above - 1 <= _LONGEST_WRAP:
            found.update(range(above, below))
    return found


def _holds_column_titles(row: Sequence[Block]) -> bool:
    """A header excuses its cells in the breakdown, so a row of plain words is not enough."""
    titles = sum(is_column_title(piece.text) for piece in row)
    return titles >= 2 and 2 * titles > len(row) and not _has_digit(row)


def _has_digit(row: Sequence[Block]) -> bool:
    return any(character.isdigit() for piece in row for character in piece.text)


def _block_of(words: Sequence[Word], page: int) -> Block:
    box = enclose(map(_box, words))
    return Block(" ".join(word.text for word in words), box, page, words=tuple(words))


def _stacked(one: Block, other: Block) -> bool:
    (left, _, right, _), (other_left, _, other_right, _) = _box(one), _box(other)
    shared = min(right, other_right) - max(left, other_left)
    return shared > 0.5 * min(right - left, other_right - other_left)


def _height(line: Block) -> float:
    """By its lowest word, because a tilted line's box is taller than its letters."""
    return min(_box(part)[3] - _box(part)[1] for part in line.words or (line,))


def _centre(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def _box(part: Block | Word) -> Box:
    assert part.box is not None, "the engine boxes every line and word"
    return part.box
