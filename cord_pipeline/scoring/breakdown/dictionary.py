"""The label dictionary: what receipts and invoices print around their values."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import accumulate
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

LANGUAGES = ("english", "indonesian", "vietnamese", "spanish", "korean")
RATE = re.compile(r"(?<!\d)(?<!\d[.,])(?:100|\d{1,2})(?:[.,]\d{1,3})? ?%")

_LONGEST_CAPTION = 120
_SHORTEST_MENDED = 6  # below this, one wrong letter makes another word: `bayam` is no `bayar`
_WORD = re.compile(r"[^\W_]+")
_ACCENT = re.compile("[\u0300-\u036f]")


@dataclass(frozen=True)
class Dictionary:
    """The lists of all languages. Terms are `squeezed`; phrases are `folded`."""

    column_titles: frozenset[str]
    captions: frozenset[str]  # with the column titles and the payment lines
    modifiers: frozenset[str]  # part of a caption only beside one
    identifiers: frozenset[str]  # `VAT ID` and `Card No` stand before no amount
    payment_lines: Mapping[str, frozenset[str]]
    key_stems: Mapping[str, frozenset[str]]  # by payment line
    phrases: Mapping[str, tuple[str, ...]]  # greetings, streets, telephones, shops, months


def folded(text: str) -> str:
    """The words in lower case, without accents or punctuation, one space apart."""
    if not text.isascii():
        bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
        text = unicodedata.normalize("NFC", bare).replace("đ", "d")
    return " ".join(_WORD.findall(text.lower()))


@lru_cache(maxsize=1 << 14)
def squeezed(text: str) -> str:
    """The letters and digits alone, because readers lose and invent spaces."""
    return folded(text).replace(" ", "")


@cache
def built_in() -> Dictionary:
    languages = [_read(name) for name in LANGUAGES]

    def terms(name: str) -> frozenset[str]:
        return frozenset(squeezed(term) for language in languages for term in language[name])

    stems = _read("keys")
    lines = {
        line: frozenset(
            squeezed(t) for language in languages for t in language["payment_lines"][line]
        )
        for line in stems
    }
    return Dictionary(
        column_titles=terms("column_titles"),
        captions=terms("captions").union(terms("column_titles"), *lines.values()),
        modifiers=terms("modifiers"),
        identifiers=terms("identifiers"),
        payment_lines=lines,
        key_stems={line: lines[line].union(map(squeezed, stems[line])) for line in stems},
        phrases={
            name: tuple(folded(phrase) for language in languages for phrase in language[name])
            for name in ("greetings", "streets", "telephones", "shops", "months")
        },
    )


@lru_cache(maxsize=8192)
def caption_terms(text: str, added: tuple[str, ...] = ()) -> tuple[str, ...]:
    """The dictionary's terms that make up the whole text but for a rate; empty if none do."""
    captions, known = _vocabulary(added)
    words = folded(RATE.sub(" ", text)).split()
    if (letters := "".join(words)) in captions:
        return (letters,)
    terms = _segment(words, known) if len(letters) <= _LONGEST_CAPTION else ()
    return () if captions.isdisjoint(terms) else terms


@lru_cache(maxsize=8192)
def is_misspelt_caption(text: str, added: tuple[str, ...] = ()) -> bool:
    """Whether one changed letter, in the whole text or in one long word, makes it a caption."""
    if len(text) > _LONGEST_CAPTION:
        return False
    words = folded(RATE.sub(" ", text)).split()
    return _mended("".join(words), added) is not None or any(
        caption_terms(" ".join((*words[:index], mended, *words[index + 1 :])), added)
        for index, word in enumerate(words)
        if (mended := _mended(word, added))
    )


def is_column_title(text: str) -> bool:
    return not built_in().column_titles.isdisjoint(caption_terms(text))


def payment_lines_of(caption: str) -> set[str]:
    """The payment lines that a caption names: `Cash` one, `Total discount` two, `Qty` none."""
    terms = caption_terms(caption)
    if not built_in().identifiers.isdisjoint(terms):
        return set()
    return {line for line, names in built_in().payment_lines.items() if not names.isdisjoint(terms)}


@lru_cache(maxsize=256)
def payment_lines_in(keys: frozenset[str]) -> frozenset[str]:
    """The payment lines for which one of these keys could be the field."""
    names = " ".join(map(squeezed, keys))
    return frozenset(
        line
        for line, stems in built_in().key_stems.items()
        # Two Latin letters turn up inside any word: `cc` in `account`.
        if any(stem in names for stem in stems if len(stem) > 2 or not stem.isascii())
    )


def mentions(list_name: str, text: str) -> bool:
    """Whether the text holds a phrase of the list, such as `greetings`."""
    return _phrase_pattern(list_name).search(folded(text)) is not None


@cache
def _phrase_pattern(list_name: str) -> re.Pattern[str]:
    # Only Latin letters bound a phrase: Korean joins its words, and `Tel021` is a telephone.
    phrases = "|".join(phrase.replace(" ", " ?") for phrase in built_in().phrases[list_name])
    return re.compile(f"(?<![a-z])(?:{phrases})(?![a-z])")


@lru_cache(maxsize=16)
def _vocabulary(added: tuple[str, ...]) -> tuple[frozenset[str], frozenset[str]]:
    """The captions, and all that a caption may be made of."""
    captions = built_in().captions.union(squeezed(RATE.sub("", addition)) for addition in added) - {
        ""
    }
    return captions, captions | built_in().modifiers


@lru_cache(maxsize=16)
def _long_captions(added: tuple[str, ...]) -> list[str]:
    return sorted(term for term in _vocabulary(added)[0] if len(term) >= _SHORTEST_MENDED)


def _mended(word: str, added: tuple[str, ...]) -> str | None:
    if len(word) < _SHORTEST_MENDED or not word.isalpha():
        return None
    nearest = process.extractOne(
        word, _long_captions(added), scorer=Levenshtein.distance, score_cutoff=1
    )
    return nearest[0] if nearest else None


def _segment(words: Sequence[str], known: frozenset[str]) -> tuple[str, ...]:
    """Known terms that spell the words, longer ones first. Two Latin letters must stand alone."""
    letters, breaks = "".join(words), {0, *accumulate(map(len, words))}
    spelt: dict[int, tuple[str, ...]] = {0: ()}
    for start in range(len(letters)):
        for end in range(start + 1, len(letters) + 1) if start in spelt else ():
            term = letters[start:end]
            if term in known and (len(term) > 2 or not term.isascii() or {start, end} <= breaks):
                spelt.setdefault(end, (*spelt[start], term))
    return spelt.get(len(letters), ())


def _read(name: str) -> dict[str, Any]:
    file = files(__package__) / "label_dictionary" / f"{name}.toml"
    return tomllib.loads(file.read_text(encoding="utf-8"))
