"""Recognises what a document prints above and below its body."""

import re
from functools import lru_cache

from cord_pipeline.scoring.breakdown.dictionary import folded, mentions

_LONGEST_LINE = 300
_DATE = re.compile(
    r"(?<![\d.,])(?:(?:19|20)\d\d([-/.])[01]?\d\1[0-3]?\d"
    r"|[0-3]?\d([-/.])[0-3]?\d\2(?:19|20)?\d\d)(?![\d.,]\d{2}(?!:))"
    r"|\d\s*년\s*\d+\s*월"
)
_TIME = re.compile(r"(?<![\d:])(?:[01]?\d|2[0-3]):[0-5]\d(?!\d)")
_YEAR = re.compile(r"(?<![\d.,])(?:19|20)\d\d(?!\d)")
_DIALLED = re.compile(r"(?:\+\d|\(0?\d{2,4}\)|(?<![\d.,])0\d{1,3}[ -])[\d ()-]{6,}\d")
_HYPHENATED = re.compile(r"(?<![\d-])\d{3}-\d{3}-\d{4}(?![\d-])")
_SEVEN_DIGITS = re.compile(r"(?:\d[ ().-]{0,2}){7}")
_ONLINE = re.compile(r"www\.\w|https?://|\w@[\w-]+\.[a-z]{2}", re.IGNORECASE)
_KOREAN_STREET = re.compile(r"[가-힣]+[시군구] +[가-힣\d]+[로길동] *\d")


@lru_cache(maxsize=4096)
def is_letterhead(text: str) -> bool:
    """An address, a telephone number, a date or a greeting."""
    return len(text) <= _LONGEST_LINE and (
        mentions("greetings", text) or _is_address(text) or _is_telephone(text) or _is_date(text)
    )


def could_be_name(text: str) -> bool:
    letters = sum(map(str.isalpha, text))
    return len(text) <= _LONGEST_LINE and letters >= 2 and letters > 3 * sum(map(str.isdigit, text))


def _is_address(text: str) -> bool:
    if _ONLINE.search(text) or _KOREAN_STREET.search(text):
        return True
    words = folded(text).split()
    # Without a number, a street word counts only where one leads or ends an address.
    searched = text if any(map(str.isdigit, text)) else " ".join(words[:1] + words[-1:])
    return len(words) > 1 and mentions("streets", searched)


def _is_telephone(text: str) -> bool:
    if _DIALLED.search(text) or _HYPHENATED.search(text):
        return True
    return bool(_SEVEN_DIGITS.search(text)) and mentions("telephones", text)


def _is_date(text: str) -> bool:
    if _DATE.search(text) or _TIME.search(text):
        return True
    return bool(_YEAR.search(text)) and mentions("months", text)
