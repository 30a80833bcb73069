"""Amounts, read from the ways that documents and programs write them."""

import re
import unicodedata
from decimal import Context, Decimal
from functools import lru_cache
from typing import NamedTuple

from cord_pipeline.model.config import Separator
from cord_pipeline.model.tree import Number
from cord_pipeline.scoring.protocols.kinds import (
    close_up,
    has_digit,
    is_plain_amount,
    without_marks,
)
from cord_pipeline.scoring.protocols.normalized.currencies import split_currencies

SIGNIFICANT_DIGITS = 12
PERCENT = frozenset("%")

_LONGEST = 80  # characters
_EXACT = Context(prec=2000)  # holds every digit of the longest amount, at any exponent allowed
_PARTS = re.compile(r"(\D*?)([.,]?\d(?:[\d.,'’ ٫٬]*\d)?)(e[-+]?\d{1,3})?(\D*)")
_GROUPED = re.compile(r"\d*|\d+[.,_]\d{3,}|\d{1,3}(?:[.,_]\d{2,3})+[.,_]\d{3}")
_SPACED_GROUP = re.compile(r"(?<=\d)[ '’٬](?=\d{3}(?!\d))")
_LAST_MARK = re.compile(r"(.*)([.,٫])(\d+)")
_CODE = re.compile(r"0\d{2,}")
_PLAIN = str.maketrans("−–—‐△▲٪", "------%", "\u200e\u200f\u061c\u202a\u202b\u202c")
_RAISED_AFTER_DIGIT = re.compile(r"(?<=\d)(?=[⁰¹²³⁴-⁹])")
_NO_CENTS = re.compile(r"^ ?(?:[.,:]-+|/ ?[-=]|[.,])")  # `60.000,-`, `1,500/-`
_SIDE = re.compile(r"(?<![a-z])(cr|dr)\b\.?")
_TAX_CLASS = re.compile(r"(?<= )[a-fnt]$")
_FORMAL = re.compile(r"^(?:일?금|金) ?|(?<=[원円元圆]) ?[정整也]| only$")  # `금 50,000원정`
_FILLERS = re.compile(r"[@x×* ]")
_CLOSED_BY_DASH = frozenset({"JPY", "KRW", "CNY", "INR"})  # `¥10,000-` is positive


class Amount(NamedTuple):
    value: Decimal
    unit: frozenset[str] | None = None  # the currencies that it can be in, or `%`
    side: str | None = None  # `cr` or `dr`, either of which can be a minus
    tax_class: str | None = None  # the letter of `1,99 A`


class Marks(NamedTuple):
    """What the digits of an amount show about the points and commas between them."""

    decimal: str | None = None
    grouping: str | None = None
    unsure: str | None = None  # one mark before three digits: `1.459`
    last_digits: str = ""  # after the decimal or unsure mark
    is_ungrouped: bool = False  # four or more digits stand together before a decimal mark


class _Parts(NamedTuple):
    before: str
    digits: str  # as written, with their points and commas
    exponent: str
    after: str
    whole: str  # the digits before a decimal or unsure mark, with spaces in them as `_`
    marks: Marks


def plain_characters(text: str) -> str:
    """NFKC, except that `10²` becomes `10^2` and not `102`."""
    return unicodedata.normalize("NFKC", _RAISED_AFTER_DIGIT.sub("^", text))


def read_amount(text: str, decimal_separator: Separator | None = None) -> Amount | None:
    """Reads an amount. The separator settles `1.459`, which is otherwise thousands."""
    if is_plain_amount(text):
        return Amount(Decimal(text))
    if isinstance(text, Number):
        return _read_typed(str(text))
    return _read(text, decimal_separator)


@lru_cache(maxsize=1 << 14, typed=True)
def amount_marks(text: str) -> Marks:
    """Tells how an amount uses points and commas."""
    if is_plain_amount(text):
        whole, _, cents = text.partition(".")
        return Marks(".", None, None, cents, len(whole) > 3) if cents else Marks()
    if not (parts := _split(text)):
        return Marks()
    if parts.marks.unsure == "." and (parts.exponent or isinstance(text, Number)):
        return parts.marks._replace(decimal=".", unsure=None)
    return parts.marks


@lru_cache(maxsize=1 << 14)
def magnitude(value: Decimal) -> Decimal:
    """Drops the sign and a float's noise. Whole digits and cents are never rounded away."""
    places = max(2, SIGNIFICANT_DIGITS - 1 - value.adjusted())
    return value.copy_abs().quantize(Decimal((0, (1,), -places)), context=_EXACT)


def distance(one: Amount, other: Amount) -> Decimal | None:
    """Measures how far apart two amounts are. None where their marks tell them apart."""
    if one.unit and other.unit and one.unit.isdisjoint(other.unit):
        return None
    for mark, other_mark in ((one.side, other.side), (one.tax_class, other.tax_class)):
        if mark and other_mark and mark != other_mark:
            return None
    sizes = magnitude(one.value), magnitude(other.value)
    opposite = (one.value < 0) != (other.value < 0) and not (one.side or other.side)
    return (_EXACT.add if opposite else _EXACT.subtract)(*sizes).copy_abs()


@lru_cache(maxsize=1 << 14)
def _read_typed(text: str) -> Amount | None:
    """A numeric cell keeps its value whatever unit its format adds: `1.500 kg`."""
    if (amount := _read(text, ".")) or not (parts := _split(text)):
        return amount
    return _read("-" * text.startswith("-") + parts.digits + parts.exponent, ".")


@lru_cache(maxsize=1 << 14)
def _split(text: str) -> _Parts | None:
    if len(text) > _LONGEST:
        return None
    if not text.isascii():
        plain = plain_characters(text).casefold().translate(_PLAIN)
    elif has_digit(text):
        plain = text.lower()
    else:
        return None
    if not (parts := _PARTS.fullmatch(" ".join(plain.split()))):
        return None
    before, written, exponent, after = parts.groups("")
    if written[0] in ".," and before[-1:].isalpha():  # the full stop of `Rp.500`
        written = written[1:]
    return _Parts(before, written, exponent, after, *_split_digits(written))


@lru_cache(maxsize=1 << 14)
def _read(text: str, decimal_separator: Separator | None) -> Amount | None:
    if not (parts := _split(text)) or _CODE.fullmatch(parts.digits):  # the zeros of `007` matter
        return None
    before, _, exponent, after, whole, marks = parts
    if not _GROUPED.fullmatch(whole):
        return None
    is_thousands = marks.unsure not in (None, decimal_separator) and not exponent
    digits = without_marks(whole) + "." * bool(marks.last_digits and not is_thousands)
    value = Decimal(f"0{digits}{marks.last_digits}{exponent}")
    if not (before or after):
        return Amount(value)
    if not (marked := _read_marks(before, after, "." in digits)):
        return None
    return Amount(value.copy_sign(marked.value), *marked[1:])


def _split_digits(written: str) -> tuple[str, Marks]:
    written = close_up(written, _SPACED_GROUP)
    if not (last := _LAST_MARK.fullmatch(written)):
        return written, Marks()
    whole, mark, rest = last.groups()
    if len(rest) == 3 and mark != "٫":
        if mark in whole:
            return written, Marks(grouping=mark)
        if len(whole) <= 3 and whole.isdecimal() and int(whole[0]):
            return whole, Marks(unsure=mark, last_digits=rest)
    if len(rest) > 3 and mark in whole:
        return written, Marks()  # such as `1.234.5678`, which is no number
    is_ungrouped = len(whole) > 3 and whole.isdecimal()
    return whole, Marks(decimal=mark, last_digits=rest, is_ungrouped=is_ungrouped)


@lru_cache(maxsize=1 << 10)
def _read_marks(before: str, after: str, has_cents: bool) -> Amount | None:
    """Reads what stands around the digits, as an amount of 1 or -1."""
    value = Decimal(1)
    after = _NO_CENTS.sub("", after)
    tax_class = _TAX_CLASS.search(after) if has_cents else None
    after = after[: tax_class.start()] if tax_class else after
    if len(after.strip()) == 1 and after.strip().isascii() and after.strip() not in "-)x%$*@":
        return None  # `5K` and `2 L` are not kyat and lei
    around = _FORMAL.sub("", f"{before}0{after}")
    side = _SIDE.search(around)
    around, units = split_currencies(_SIDE.sub("", around, count=1))
    if "%" in around:
        around, units = around.replace("%", "", 1), [*units, PERCENT]
    unit = frozenset.intersection(*units) if units else None
    signs = _FILLERS.sub("", around)
    if unit == frozenset() or around.count("x") > 1:
        return None
    if signs == "0-" and unit and unit & _CLOSED_BY_DASH and not has_cents:
        signs = "0"
    if signs in ("-0", "0-", "(0)", "(-0)"):
        # `(19%)` is a remark more often than a negative rate.
        value = value if (signs, unit) == ("(0)", PERCENT) else value.copy_negate()
    elif signs not in ("0", "+0"):
        return None
    return Amount(value, unit, side[1] if side else None, tax_class[0] if tax_class else None)
