"""Tesseract, which reads the lines whose letters RapidOCR's model lacks."""

import math
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageOps

from cord_pipeline.model.errors import InputError
from cord_pipeline.systems.interface import SystemUnavailable

_LINE_HEIGHT = 48
_MARGIN = 12


class Reading(NamedTuple):
    """A word, with its two ends from 0 to 1 along its line."""

    text: str
    confidence: float
    start: float
    end: float


@cache
def installed_models() -> frozenset[str]:
    if not shutil.which("tesseract"):
        return frozenset()
    return frozenset(_run("--list-langs").splitlines()[1:])


def describe_installation() -> str:
    """The release and the models, which decide the answers; empty without Tesseract."""
    if not installed_models():
        return ""
    return " ".join([_run("--version").partition("\n")[0], *sorted(installed_models())])


def require_model(model: str, why: str) -> None:
    if model not in installed_models():
        raise SystemUnavailable(
            f"{why}, which the built-in OCR reads with Tesseract's '{model}' model. Install it "
            f"with: apt install tesseract-ocr-{model} (Debian, Ubuntu) or brew install "
            "tesseract-lang (macOS)."
        )


def read_lines(strips: Sequence[Image.Image], model: str) -> list[list[Reading]]:
    """The words of each picture of one line. Latin letters among them are read too."""
    if not strips:
        return []
    first, *rest = pictures = [_framed(strip) for strip in strips]
    models = f"{model}+eng" if "eng" in installed_models() and model != "vie" else model
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "lines")
        first.save(f"{out}.tiff", save_all=True, append_images=rest)
        one_line = ("--psm", "7", "--dpi", "300", "-c", "preserve_interword_spaces=1")
        formats = ("-c", "tessedit_create_txt=1", "-c", "tessedit_create_tsv=1")
        _run(f"{out}.tiff", str(out), "-l", models, *one_line, *formats)
        texts = out.with_suffix(".txt").read_text("utf-8").split("\f")
        table = out.with_suffix(".tsv").read_text("utf-8")
    pieces: list[list[Reading]] = [[] for _ in pictures]
    for row in table.rstrip("\n").split("\n")[1:]:
        _, number, *_, left, _, width, _, confidence, text = row.split("\t")
        if text.strip():
            length = pictures[int(number) - 1].width - 2 * _MARGIN
            start, end = ((int(left) + n - _MARGIN) / length for n in (0, int(width)))
            pieces[int(number) - 1].append(Reading(text, float(confidence) / 100, start, end))
    return [list(_words(text, line)) for text, line in zip(texts, pieces, strict=False)]


def _words(text: str, pieces: Sequence[Reading]) -> Iterator[Reading]:
    """The table breaks Korean into syllables, so only the text knows where words end."""
    letters = [piece for piece in pieces for _ in "".join(piece.text.split())]
    for word in text.replace("\u200e", "").replace("\u200f", "").split():
        parts, letters = letters[: len(word)] or list(pieces), letters[len(word) :]
        confidence = round(min(part.confidence for part in parts), 4)
        yield Reading(word, confidence, min(p.start for p in parts), max(p.end for p in parts))


def _framed(strip: Image.Image) -> Image.Image:
    """At the size that the models know, with a margin in the paper's colour."""
    width = min(math.ceil(strip.width * _LINE_HEIGHT / strip.height), 30_000)
    grey = strip.convert("L").resize((width, _LINE_HEIGHT), Image.Resampling.LANCZOS)
    paper = sorted(grey.tobytes())[width * _LINE_HEIGHT // 2]
    return ImageOps.expand(grey, _MARGIN, paper)


def _run(*arguments: str) -> str:
    environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}  # its threads only slow short lines
    done = subprocess.run(
        ["tesseract", *arguments], capture_output=True, encoding="utf-8", env=environment
    )
    if done.returncode:
        raise InputError(f"Tesseract failed: {done.stderr.strip()[-300:]}")
    return done.stdout
