"""Reads a long page in overlapping tiles, because shrinking it to fit would blur its letters."""

import math
from collections.abc import Callable, Iterator, Sequence

from PIL import Image

from cord_pipeline.formats.pages.text_page import enclose
from cord_pipeline.model.predictions import Block, Box, Word

TILE_SIDE = 2000  # RapidOCR's own limit, past which it scales a picture down

_TILE_SHAPE = 1.5  # a wide page's tile is this long for its width
_BEARABLE_SHRINKING = 1.25
_OVERLAP = 0.2  # of a tile; a word up to this long is whole in at least one of two tiles


def read_in_tiles(image: Image.Image, read: Callable[[Image.Image], list[Block]]) -> list[Block]:
    """The lines that `read` finds, in the page's pixels, with every word once."""
    axis = int(image.height > image.width)
    spans = tile_spans(image.size[axis], image.size[1 - axis])
    if len(spans) == 1:
        return read(image)
    lines: list[Block] = []
    before: list[Word] = []
    for number, (start, end) in enumerate(spans):
        x, y = (0, start) if axis else (start, 0)
        tile = image.crop((x, y, image.width, end) if axis else (x, y, end, image.height))
        # A tile answers for the words up to the middle of each overlap. It begins a little
        # early, because two tiles may place one word on different sides of that middle.
        low = (start + spans[number - 1][1]) / 2 if number else -math.inf
        high = (end + spans[number + 1][0]) / 2 if number + 1 < len(spans) else math.inf
        low -= (end - start) * _OVERLAP / 8
        found = []
        for line in read(tile):
            words = [
                word
                for word in _moved(line.words, x, y)
                if low <= _centre(word)[axis] < high
                and not any(_covers(other, word) for other in before)
            ]
            if words:
                text, box = " ".join(word.text for word in words), enclose(map(_box, words))
                found.append(line._replace(text=text, box=box, words=tuple(words)))
        before = [word for line in found for word in line.words]
        lines += found
    return lines


def tile_spans(length: int, breadth: int) -> list[tuple[int, int]]:
    """Where each tile starts and ends along the page's longer side."""
    longest = max(TILE_SIDE, _TILE_SHAPE * breadth)
    if length <= _BEARABLE_SHRINKING * longest:
        return [(0, length)]
    overlap = _OVERLAP * longest
    count = math.ceil((length - overlap) / (longest - overlap))
    step = (length - overlap) / count
    return [(round(n * step), round((n + 1) * step + overlap)) for n in range(count)]


def _moved(words: Sequence[Word], x: int, y: int) -> Iterator[Word]:
    for word in words:
        left, top, right, bottom = _box(word)
        yield word._replace(box=(left + x, top + y, right + x, bottom + y))


def _covers(one: Word, other: Word) -> bool:
    (left, top, right, bottom), (x, y) = _box(one), _centre(other)
    return left <= x <= right and top <= y <= bottom


def _centre(word: Word) -> tuple[float, float]:
    left, top, right, bottom = _box(word)
    return (left + right) / 2, (top + bottom) / 2


def _box(word: Word) -> Box:
    assert word.box is not None, "the engine boxes every word"
    return word.box
