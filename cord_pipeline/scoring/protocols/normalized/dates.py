"""Dates, with the time of day that may stand beside them."""

import re
import unicodedata
from datetime import date
from functools import cache, lru_cache
from typing import NamedTuple

from cord_pipeline.model.config import DayOrder
from cord_pipeline.scoring.protocols.kinds import could_be_date, possible_days

_MORNING = r"a\.? ?m\.?|오전|午前|上午"
_AFTERNOON = r"p\.? ?m\.?|오후|午後|下午"
_ZONES = "z|utc|gmt|[ecmp][sd]?t|[cew]es?t|mes?z|bst|ist|jst|kst|sgt|hkt|msk|wib|wita?|ae[sd]t"
_CLOCKS = (
    r"(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::\d\d(?:[.,]\d+)?)?",
    r"(?P<hour>\d{1,2}) ?[h시時时点] ?(?:(?P<minute>\d{1,2}) ?(?:min|[m분分])?)?"
    r"(?: ?\d{1,2} ?[s초秒])?",
    r"(?<=\dt)(?P<hour>\d\d)(?P<minute>\d\d)(?:\d\d(?:\.\d+)?)?",
    r"(?<![./-])(?P<hour>\d{1,2})\.(?P<minute>\d\d)(?:\.\d\d)?(?![\d./])",
    rf"(?P<hour>\d{{1,2}})(?P<minute>)(?= ?(?:{_MORNING}|{_AFTERNOON}|uhr))",
)
_BARE_CLOCKS = list(map(re.compile, _CLOCKS))  # far quicker to search for than what is around
_DAY_THEN_MONTH_NAME = re.compile(r"\d\d?\W*[^\W\d]{3,}")


@cache
def _time_pattern(clock: str) -> re.Pattern[str]:
    return re.compile(
        r"(?:(?<=\d)t|\b(?:at|um|[aà]s?|a las?|alle|ore|om|pukul|jam|lúc|kl\.?) |[@|] ?)?"
        rf"(?:(?P<before>{_MORNING}|{_AFTERNOON}) ?)?(?<!\d){clock}"
        rf"(?: ?(?:(?P<after>{_MORNING}|{_AFTERNOON})|uhr|hrs?\.?|h)(?![a-z]))?"
        rf"(?: ?\(?(?:{_ZONES})(?![a-z])\)?(?:[+-]\d\d?(?::?\d\d)?)?| ?[+-]\d\d(?::?\d\d)?$)?"
    )


class Moment(NamedTuple):
    day: date | None  # None while more than one order of day and month fits
    days: dict[DayOrder, date]  # by the orders that fit
    written: str  # without the time
    minute: int | None  # of the day


@lru_cache(maxsize=1 << 14)
def read_date(text: str, day_order: DayOrder | None = None) -> Moment | None:
    """Reads a date, or returns None where the text is none."""
    if not could_be_date(text):
        return None
    written, minute = _split_time(" ".join(unicodedata.normalize("NFKC", text).casefold().split()))
    if not (days := possible_days(written)):
        return None
    if day_order not in days and _DAY_THEN_MONTH_NAME.match(written):
        day_order = "dmy"  # `15-Mar-24`, as spreadsheets write it
    distinct = {days[day_order]} if day_order in days else set(days.values())
    return Moment(distinct.pop() if len(distinct) == 1 else None, days, written, minute)


def _split_time(text: str) -> tuple[str, int | None]:
    """A time is only what leaves a date behind, so `15.03.24` is not 15:03."""
    for clock in (clock.pattern for clock in _BARE_CLOCKS if clock.search(text)):
        for found in reversed(list(_time_pattern(clock).finditer(text))):
            rest = f"{text[: found.start()]} {text[found.end() :]}".strip(" ,-")
            hour, minute = int(found["hour"]), int(found["minute"] or 0)
            if hour <= 24 and minute < 60 and possible_days(rest):
                if (half := found["before"] or found["after"]) and hour <= 12:
                    hour = hour % 12 + (12 if re.fullmatch(_AFTERNOON, half) else 0)
                return rest, 60 * hour + minute
    return text, None
