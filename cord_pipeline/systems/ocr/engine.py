"""RapidOCR, as lines of whole words with boxes and confidences."""

import os
import re
import threading
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from PIL import Image

from cord_pipeline.extras import require
from cord_pipeline.model.predictions import Block, Box, Word
from cord_pipeline.systems.ocr.tiles import TILE_SIDE

Corners = Sequence[Sequence[float]]
"""A line's four corners, clockwise from the top left."""

_UPRIGHT_RATIO = 1.5  # RapidOCR reads a line from top to bottom once it is this tall for its width
_SHORTEST_SIDE = 250
_UNREAD = "\ufffd"
_WIDEST_GAP = 1.0  # of a line's height; a longer stretch without a character may hide letters
_ENGINE_LOCK = threading.Lock()


class Line(NamedTuple):
    """A line that the detector found. Its text is empty where no character was read."""

    block: Block
    score: float
    corners: Corners
    strip: Image.Image  # its picture, straightened
    has_gap: bool


def find_lines(image: Image.Image, page: int = 0) -> list[Line]:
    with _ENGINE_LOCK:  # one page already keeps every core busy
        found = load_engine()(_padded(image.convert("RGB")))
    if not getattr(found, "txts", None):
        return []
    lines = []
    for text, score, box, (reading, crop) in zip(
        found.txts, found.scores, found.boxes, found.word_results, strict=True
    ):
        places = [
            (column + 0.5) / reading.line_txt_len
            for columns in reading.word_cols
            for column in columns
        ]
        corners, strip = box.tolist(), Image.fromarray(crop[:, :, ::-1])
        block = line_of("" if text == _UNREAD else text, corners, places, reading.confs, page)
        gap = max(after - before for before, after in pairwise([0, *places, 1]))
        has_gap = gap * strip.width > _WIDEST_GAP * strip.height
        lines.append(Line(block, score if block.text else 0, corners, strip, has_gap))
    return lines


def line_of(
    text: str, corners: Corners, places: Sequence[float], confidences: Sequence[float], page: int
) -> Block:
    """A line, with a word for each run of characters between spaces.

    `places` has the centre of each character but the spaces, from 0 to 1 along the line.
    `confidences` has one for every character; a word takes its least.
    """
    spans = [found.span() for found in re.finditer(r"\S+", text)]
    steps = sorted(after - before for before, after in pairwise(places))
    half = steps[len(steps) // 2] / 2 if steps else 0.5
    words, first = [], 0
    for number, (start, end) in enumerate(spans, 1):
        last = first + end - start - 1
        left = 0 if number == 1 else places[first] - half
        right = 1 if number == len(spans) else places[last] + half
        confidence = round(min(confidences[start:end]), 4)
        words.append(Word(text[start:end], confidence, part_of_line(corners, left, right), page))
        first = last + 1
    line = " ".join(word.text for word in words)
    return Block(line, part_of_line(corners, 0, 1), page, words=tuple(words))


@cache
def load_engine() -> Any:
    """The engine with the models that its package brings, so nothing is downloaded."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    require("onnxruntime", "ocr").disable_telemetry_events()
    threads = os.environ.get("OMP_NUM_THREADS", "")  # which onnxruntime itself ignores
    engine = require("rapidocr", "ocr").RapidOCR(
        params={
            "Global.log_level": "error",
            "Global.text_score": 0,
            "Global.return_word_box": True,
            "Global.max_side_len": TILE_SIDE,
            "EngineConfig.onnxruntime.intra_op_num_threads": (
                int(threads) if threads.isdecimal() else -1
            ),
        }
    )
    # RapidOCR's own words break at wide letter spacing, fall into letters beside any Chinese
    # character, and give the nth word the confidence of the nth character. Keep the characters.
    engine.calc_word_boxes = lambda crops, _boxes, recognised: list(
        zip(recognised.word_results, crops, strict=True)
    )
    recognise_crops = engine.recognize_txt

    def keeping_unread_lines(crops: object) -> Any:
        recognised = recognise_crops(crops)
        recognised.txts = tuple(text if text.strip() else _UNREAD for text in recognised.txts)
        return recognised

    engine.recognize_txt = keeping_unread_lines  # it would drop a line of Hangul without a trace
    return engine


def _padded(image: Image.Image) -> Image.Image:
    """White below or beside a strip, which the detector would else enlarge to gigabytes."""
    least = min(_SHORTEST_SIDE * max(1, max(image.size) // TILE_SIDE), max(image.size))
    if min(image.size) >= least:
        return image
    canvas = Image.new("RGB", (max(image.width, least), max(image.height, least)), "white")
    canvas.paste(image)
    return canvas


def part_of_line(corners: Corners, start: float, end: float) -> Box:
    """The box around the part of a line from `start` to `end` of its length."""
    top_left, top_right, bottom_right, bottom_left = corners
    if bottom_left[1] - top_left[1] >= _UPRIGHT_RATIO * (top_right[0] - top_left[0]):
        edges = ((top_left, bottom_left), (top_right, bottom_right))
    else:
        edges = ((top_left, top_right), (bottom_left, bottom_right))
    shares = [min(max(share, 0), 1) for share in (start, end)]
    xs = [round(a[0] + (b[0] - a[0]) * share) for a, b in edges for share in shares]
    ys = [round(a[1] + (b[1] - a[1]) * share) for a, b in edges for share in shares]
    return (min(xs), min(ys), max(xs), max(ys))
