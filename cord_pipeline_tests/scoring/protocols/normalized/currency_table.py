"""The marks and codes of currencies as Babel has them. Run it to print that part of the table."""

import json
import unicodedata
from collections import defaultdict
from datetime import date

from babel import Locale, localedata, numbers
from babel.core import get_global

IN_USE_SINCE = date(2015, 1, 1)
_DIRECTION_MARKS = dict.fromkeys(map(ord, "\u200e\u200f\u061c"))


def babel_marks(locales):
    """By currency code: the code, `$` for a dollar or peso, and its symbol in each locale."""
    codes = {
        code
        for territory in get_global("territory_currencies")
        for code in numbers.get_territory_currencies(territory, IN_USE_SINCE, date(2026, 1, 1))
    }
    marks = defaultdict(set)
    for code in codes:
        marks[code].add(code.lower())
        if {"dollar", "peso"} & set(numbers.get_currency_name(code, locale="en").lower().split()):
            marks[code].add("$")
    for name in locales:
        for code, symbol in Locale.parse(name).currency_symbols.items():
            mark = unicodedata.normalize("NFKC", symbol).casefold().translate(_DIRECTION_MARKS)
            mark = mark.strip().removesuffix(".")
            is_a_code = mark.upper() in codes and mark.upper() != code
            if code in codes and mark not in ("$", "cr", "dr", "kg", "\u200b") and not is_a_code:
                marks[code].update([mark] if mark and " " not in mark else [])
    return marks


if __name__ == "__main__":
    for code, marks in sorted(babel_marks(localedata.locale_identifiers()).items()):
        print(code, "=", json.dumps(" ".join(sorted(marks)), ensure_ascii=False))
