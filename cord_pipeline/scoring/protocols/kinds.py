"""Values read as amounts, dates or text by the first protocols and the breakdown. Frozen."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import cache, lru_cache
from itertools import filterfalse
from pathlib import Path

from cord_pipeline.model.config import DayOrder, ScoringConfig

Comparable = Decimal | date | str

_LONGEST = 80  # characters; no amount or date is longer
_NUMBER = re.compile(r"(\D*?)([.,]?\d(?:[\d.,'’ ]*\d)?)(\D*)")
_GROUPED = re.compile(r"\d*|\d+[.,]\d{3,}|\d{1,3}(?:[.,]\d{2,3})+[.,]\d{3}")
_SPACED_GROUP = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
_SPACED_MARK = re.compile(" ?([.,]) ?")
_LAST_MARK = re.compile(r"([.,])(\d+)$")
_CODE = re.compile(r"0\d{2,}")
_MINUS = str.maketrans("−–—‐△▲", "------")
_TIME = re.compile(
    r"(?:t|\b(?:at|um|a|오전|오후) )?(?<!\d)\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?"
    r" ?(?:[ap]\.?m\.?|uhr)? ?(?:z|utc|gmt|[+-]\d\d:?\d\d$)?"
)
_YEAR_AND_DAY = re.compile(r"\d\D+\d|\d{8}")
_PRICE = re.compile(r"-?\d+[.,]\d+")
_DATE_PART = re.compile(r"\d+|[^\W\d_]+|[^\s.,/()'°-]")
_UNITS: dict[str, DayOrder] = {"년": "ymd", "年": "ymd", "tháng": "dmy"}  # these fix the order
_ORDERS: tuple[DayOrder, ...] = ("dmy", "mdy", "ymd")

# Most amounts are as simple as `12` or `1234.50`, and need none of the rules for reading one.
is_plain_amount = re.compile(r"(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{1,2})?").fullmatch
has_digit = re.compile("[0-9]").search


def comparable(text: str, key: str, config: ScoringConfig) -> Comparable:
    """What `normalized/1` compares: the value as its key's kind, or else as folded text."""
    kind = config.kinds.get(key)
    read: Comparable | None = None
    if kind == "amount":
        read = read_amount(text, config.decimal_separator)
    elif kind == "date":
        read = read_date(text, config.day_order)
    return fold_text(text) if read is None else read


def fold_text(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


@lru_cache(maxsize=1 << 14)
def read_amount(text: str, decimal_separator: str | None = None) -> Decimal | None:
    """The number with its sign, or None. `007` is a code, whose zeros matter, and no amount."""
    if is_plain_amount(text):
        return Decimal(text)
    if len(text) > _LONGEST or (text.isascii() and not has_digit(text)):
        return None
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().translate(_MINUS).split())
    if not (parts := _NUMBER.fullmatch(plain)) or _CODE.fullmatch(parts[2]):
        return None
    before, written, after = parts.groups()
    if written[0] in ".," and before[-1:].isalpha():  # the full stop of `Rp.500`
        written = written[1:]
    number = _read_number(written, decimal_separator)
    if number is None or not (before or after):
        return number
    after = re.sub(r"^[.,]-*", "", after)  # `60.000,-` has no cents, and no sign
    signs = _marks().sub("", before) + "0" + _marks().sub("", after)
    signs = "".join(char for char in signs if unicodedata.category(char) != "Sc")
    if signs in ("0", "+0"):
        return number
    in_accounting_brackets = signs in ("(0)", "(-0)") and not plain[1:-1].isdecimal()
    return number.copy_negate() if signs in ("-0", "0-") or in_accounting_brackets else None


def _read_number(written: str, decimal_separator: str | None) -> Decimal | None:
    written = close_up(written, _SPACED_GROUP)
    whole, fraction = written, ""
    if last := _LAST_MARK.search(written):
        declared = last[1] == decimal_separator and written.count(last[1]) == 1
        if len(last[2]) <= 2 or declared:
            whole, fraction = written[: last.start()], last[2]
    if not _GROUPED.fullmatch(whole.replace("_", ",")):
        return None
    return Decimal(f"0{without_marks(whole)}" + (f".{fraction}" if fraction else ""))


def close_up(digits: str, spaced_group: re.Pattern[str]) -> str:
    """Drops the spaces around points and commas, and writes those between thousands as `_`."""
    return spaced_group.sub("_", _SPACED_MARK.sub(r"\1", digits) if " " in digits else digits)


def without_marks(digits: str) -> str:
    return digits.replace(",", "").replace(".", "").replace("_", "")


@cache
def _marks() -> re.Pattern[str]:
    lines = Path(__file__).with_name("currencies.txt").read_text("utf-8").splitlines()
    words = [word for line in lines if not line.startswith("#") for word in line.split()]
    longest_first = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    return re.compile(rf"(?:{longest_first})\.?|[@x×* \\]")  # Korean fonts print \ as ₩


def read_date(text: str, day_order: DayOrder | None = None) -> date | None:
    """The day, or None where the text is no date or could be more than one day."""
    days = possible_days(text)
    if day_order in days:
        return days[day_order]
    distinct = set(days.values())
    return distinct.pop() if len(distinct) == 1 else None


def could_be_date(text: str) -> bool:
    """Rules out most texts cheaply: a date has a year and a day, apart or in eight digits."""
    if not 6 <= len(text) <= _LONGEST:
        return False
    return not text.isascii() or bool(_YEAR_AND_DAY.search(text) and not _PRICE.fullmatch(text))


@lru_cache(maxsize=1 << 14)
def possible_days(text: str) -> dict[DayOrder, date]:
    """The day that the text names in each order of day, month and year that fits it."""
    parts = _date_parts(text) if could_be_date(text) else []
    if len(parts) == 1 and re.fullmatch(r"(19|20)\d{6}", parts[0]):
        parts = [parts[0][:4], parts[0][4:6], parts[0][6:]]
    if len(parts) != 3:
        return {}
    months = _calendar()[0]
    days: dict[DayOrder, date] = {}
    for order in [order for unit, order in _UNITS.items() if unit in text.lower()] or _ORDERS:
        year, month, day = (parts[order.index(letter)] for letter in "ymd")
        if len(year) in (2, 4) and len(day) <= 2 and (len(month) <= 2 or month in months):
            with suppress(ValueError):
                days[order] = date(_full_year(year), months.get(month) or int(month), int(day))
    return days


def _full_year(written: str) -> int:
    year = int(written)
    if len(written) == 2:
        return year + (2000 if year < 69 else 1900)  # as POSIX has it
    return year if 1800 <= year < 2200 else 0


def _date_parts(text: str) -> list[str]:
    bare = unicodedata.normalize("NFKD", text).casefold()
    if not bare.isascii():
        bare = unicodedata.normalize("NFC", "".join(filterfalse(unicodedata.combining, bare)))
    parts = _DATE_PART.findall(_TIME.sub(" ", bare) if ":" in bare else bare)
    fillers = _calendar()[1]
    return [part for part in parts if part not in fillers]


@cache
def _calendar() -> tuple[dict[str, int], frozenset[str]]:
    """The months by name or abbreviation, and the words to pass over."""
    words = tomllib.loads(Path(__file__).with_name("calendar.toml").read_text("utf-8"))
    meanings = defaultdict(set)
    for number, names in enumerate(words["months"], 1):
        for name in names.split():
            for length in range(3, len(name) + 1):
                meanings[name[:length]].add(number)
    months = {name: min(numbers) for name, numbers in meanings.items() if len(numbers) == 1}
    return months, frozenset(words["fillers"].split())
