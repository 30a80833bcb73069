"""Which Tesseract model a page needs: by its language, or by what RapidOCR made of it."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from cord_pipeline.model.errors import InputError
from cord_pipeline.systems.ocr.engine import Line
from cord_pipeline.systems.ocr.tesseract import (
    Reading,
    installed_models,
    read_lines,
    require_model,
)

SURE = 0.9  # a confidence that either engine seldom gives to a misreading

_HANGUL = re.compile("[가-힣]")
_DROPPED_VIETNAMESE = re.compile("[\u1ea0-\u1ef9]")
_ONLY_VIETNAMESE = re.compile("[ơư]", re.IGNORECASE)
_MAYBE_VIETNAMESE = re.compile(r"[àáâãèéêìíòóôõùúýăđ]|\btng\b", re.IGNORECASE)  # tổng: total
_FEWEST_SYLLABLES = 2
_FEWEST_UNREAD = 3
_UNREAD_SHARE = 0.3
_UNREAD_SCORE = 0.75  # Hangul comes out as nothing, or as Chinese characters below this
_SHARP_SCORE = 0.98


def model_for(language: str | None) -> str | None:
    """`kor` for `ko`, `ko-KR` or `Korean`; None where RapidOCR has the language's letters."""
    names = re.findall(r"[^-_+,;/\s()]+(?:[-_]\w+)*", _fold(language or ""))
    models = (_models().get(re.split("[-_]", name)[0]) for name in names)
    return next(filter(None, models), None)


def detect_model(lines: Sequence[Line]) -> str | None:
    """The model for Hangul or Vietnamese letters that RapidOCR has dropped from these lines."""
    doubted = [line for line in lines if line.score < SURE or line.has_gap]
    if "kor" in installed_models():
        found = (word for line in _second_reading(doubted, "kor") for word in line)
        if any(
            w.confidence >= SURE and len(_HANGUL.findall(w.text)) >= _FEWEST_SYLLABLES
            for w in found
        ):
            return "kor"
    if any(_ONLY_VIETNAMESE.search(line.block.text) for line in lines):
        require_model("vie", "A document is in Vietnamese")
        return "vie"
    accented = [line for line in lines if _MAYBE_VIETNAMESE.search(line.block.text)]
    if "vie" in installed_models():
        for line, words in zip(accented, _second_reading(accented, "vie"), strict=True):
            if any(_was_dropped_from(word, line) for word in words):
                return "vie"
    return None


def check_readable(lines: Sequence[Line]) -> None:
    """Refuse a page that is sharp, as its sure lines show, and yet largely unread."""
    unread = sum(line.score < _UNREAD_SCORE for line in lines)
    blank = sum(not line.block.text for line in lines)
    is_sharp = any(line.score >= _SHARP_SCORE for line in lines)
    if is_sharp and blank and unread >= max(_FEWEST_UNREAD, _UNREAD_SHARE * len(lines)):
        raise InputError(
            f"{unread} of a page's {len(lines)} lines are in letters that the built-in OCR cannot "
            "read, such as Hangul. Name the document's language in its `language` slice, or as "
            'language = "ko" under [run]. With "en", such lines are left out.'
        )


def _second_reading(lines: Sequence[Line], model: str) -> list[list[Reading]]:
    return read_lines([line.strip for line in lines], model)


def _was_dropped_from(word: Reading, line: Line) -> bool:
    rest = _DROPPED_VIETNAMESE.sub("", word.text)
    return word.confidence >= SURE and rest != word.text and rest in line.block.text.split()


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


@cache
def _models() -> dict[str, str]:
    text = files(__package__).joinpath("languages.txt").read_text("utf-8")
    rows = (line.split() for line in text.splitlines() if not line.startswith("#"))
    return {_fold(name): row[0] for row in rows for name in row}
