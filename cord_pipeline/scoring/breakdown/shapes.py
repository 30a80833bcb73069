"""What a printed text is by its own shape: an amount, a caption, or a caption with its value."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files

from cord_pipeline.scoring.breakdown import dictionary
from cord_pipeline.scoring.protocols.kinds import read_amount

LONGEST_LINE = 300

_CURRENCY = r"(?:rm|rp|rs|usd|eur|krw|[$€£₩¥])\.? ?"
# An amount may be followed by its unit, or by the code of its tax rate.
_CLOSING_NUMBER = re.compile(
    rf"(?<![\d.,/-])(?P<amount>[-(]? ?(?:(?<![a-z]){_CURRENCY})?-?"
    r"(?P<number>\d*[.,]?\d(?:[\d.,]*\d)?)[-)]?)(?: ?(?:[a-z]{1,3}|[원€*#]))?$",
    re.IGNORECASE,
)
_MONEY = re.compile(r"\d{0,7}[.,]\d\d|\d{1,3}(?:[.,]\d{3})+(?:[.,]\d\d)?")
_TAX_CODE = re.compile(r"[a-z]{0,3}[ =@(]*%?\)?", re.IGNORECASE)
_LONGEST_CAPTION_WORDS = 6


@cache
def rule_2_words(name: str) -> tuple[str, ...]:
    file = files(__package__) / "label_dictionary" / "rule_2.toml"
    return tuple(tomllib.loads(file.read_text(encoding="utf-8"))[name])


@lru_cache(maxsize=8192)
def split_amount(text: str) -> tuple[str, str]:
    """Split `CASH RM 50.00` before its amount, which is empty unless the text ends in a number."""
    found = _CLOSING_NUMBER.search(text) if len(text) <= LONGEST_LINE else None
    if found is None or read_amount(found["number"]) is None:
        return text, ""
    return text[: found.start()].strip(), found["amount"].strip()


def is_money(amount: str) -> bool:
    """Tell cents or grouped thousands from a count, a code or a house number."""
    return bool(_MONEY.fullmatch(re.sub(r"^\D*?(?=[.,]?\d)|\D*$", "", amount)))


def is_tax_code(text: str) -> bool:
    """Recognise `SR`, `@ 6%` and `A = 19%`, which head the lines of a tax table."""
    return bool(_TAX_CODE.fullmatch(dictionary.RATE.sub("", text).strip()))


def is_short(text: str) -> bool:
    return len(text) <= LONGEST_LINE and len(text.split()) <= _LONGEST_CAPTION_WORDS


def ends_as_caption(text: str) -> bool:
    """Recognise a few words before a colon, in any language."""
    words = text.rstrip(" :：")
    return (
        words != text.rstrip()
        and is_short(words)
        and sum(map(str.isalpha, words)) > 1
        and not any(map(str.isdigit, dictionary.RATE.sub("", words)))
    )


def opens_with_caption(text: str, added: tuple[str, ...]) -> bool:
    """Recognise `Cashier: Ann` and `Invoice No 4711`."""
    if len(text) > LONGEST_LINE:
        return False
    head, colon, rest = text.replace("：", ":").partition(":")
    if rest.strip() and ends_as_caption(head + colon):
        return True
    head, number = re.split(r"(?=\S*\d)|\Z", text, maxsplit=1)
    terms = dictionary.caption_terms(head, added) if number else ()
    return not dictionary.built_in().identifiers.isdisjoint(terms)


@lru_cache(maxsize=8192)
def payment_lines_named(caption: str, added: tuple[str, ...], *, loosely: bool) -> frozenset[str]:
    """List the payment lines of a caption. `loosely`, any one of its words may name one."""
    known = dictionary.built_in()
    terms = dictionary.caption_terms(caption, added)
    if not terms and loosely and is_short(caption):
        words = dictionary.folded(caption).split()
        terms = tuple(term for word in words for term in dictionary.caption_terms(word, added))
    counts = set(map(dictionary.squeezed, rule_2_words("counts")))
    if not counts.isdisjoint(terms):
        return frozenset({"count"})
    if not (loosely or known.identifiers.isdisjoint(terms)):
        return frozenset()
    return frozenset(n for n, names in known.payment_lines.items() if not names.isdisjoint(terms))
