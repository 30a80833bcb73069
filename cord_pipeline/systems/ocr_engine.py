"""RapidOCR, as lines of whole words with boxes and confidences."""

import os
import re
import threading
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from PIL import Image

from cord_pipeline.extras import require
from cord_pipeline.model.predictions import Block, Box, Word
from cord_pipeline.systems.ocr_layout import rows_of

Corners = Sequence[Sequence[float]]
"""A line's four corners, clockwise from the top left."""

_UPRIGHT_RATIO = 1.5  # RapidOCR reads a line from top to bottom once it is this tall for its width
_LONGEST_SIDE = 2000  # RapidOCR's own limit, past which it scales the page down
_SHORTEST_SIDE = 250
_ENGINE_LOCK = threading.Lock()


def recognise(image: Image.Image, page: int = 0) -> list[Block]:
    """The lines of one page, row by row and from left to right."""
    with _ENGINE_LOCK:  # one page already keeps every core busy
        found = load_engine()(_padded(image.convert("RGB")))
    if not getattr(found, "txts", None):
        return []
    lines = []
    for text, corners, reading in zip(found.txts, found.boxes, found.word_results, strict=True):
        places = [
            (column + 0.5) / reading.line_txt_len
            for columns in reading.word_cols
            for column in columns
        ]
        lines.append(line_of(text, corners.tolist(), places, reading.confs, page))
    return [line for row in rows_of(lines) for line in row]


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
        words.append(Word(text[start:end], confidence, _stretch(corners, left, right), page))
        first = last + 1
    line = " ".join(word.text for word in words)
    return Block(line, _stretch(corners, 0, 1), page, words=tuple(words))


@cache
def load_engine() -> Any:
    """The engine with the models that its package brings, so nothing is downloaded."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    require("onnxruntime", "ocr").disable_telemetry_events()
    threads = os.environ.get("OMP_NUM_THREADS", "")  # which onnxruntime itself ignores
    engine = require("rapidocr", "ocr").RapidOCR(
        params={
            "Global.log_level": "error",
            "Global.return_word_box": True,
            "Global.max_side_len": _LONGEST_SIDE,
            "EngineConfig.onnxruntime.intra_op_num_threads": (
                int(threads) if threads.isdecimal() else -1
            ),
        }
    )
    # RapidOCR's own words break at wide letter spacing, fall into letters beside any Chinese
    # character, and give the nth word the confidence of the nth character. Keep the characters.
    engine.calc_word_boxes = lambda _crops, _boxes, recognised: recognised.word_results
    return engine


def _padded(image: Image.Image) -> Image.Image:
    """White below or beside a strip, which the detector would else enlarge to gigabytes."""
    least = min(_SHORTEST_SIDE * max(1, max(image.size) // _LONGEST_SIDE), max(image.size))
    if min(image.size) >= least:
        return image
    canvas = Image.new("RGB", (max(image.width, least), max(image.height, least)), "white")
    canvas.paste(image)
    return canvas


def _stretch(corners: Corners, start: float, end: float) -> Box:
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
