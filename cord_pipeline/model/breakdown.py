"""The categories of predicted values under containment."""

from typing import NamedTuple

BREAKDOWN_RULES = 2
"""Published with the categories. A change that gives a value another one takes the next number."""

MATCH = "match"
OUT_OF_SCOPE = ("caption", "header_footer", "payment_summary")
MISREAD = "misread_or_invented"

KOREAN_NAMES = {
    MATCH: "TP_일치",
    "caption": "범위밖_열제목라벨",
    "header_footer": "범위밖_머리말꼬리말",
    "payment_summary": "범위밖_결제요약값",
    "merged": "분할차이_병합",
    "split": "분할차이_쪼갬",
    "number_format": "숫자형식",
    MISREAD: "오독_창작",
}
CATEGORIES = tuple(KOREAN_NAMES)

AUDIT_MARKS = ("unreadable", "caption", "no_place", "name_variant", "real_error")
"""What a person can say of a `misread_or_invented` value. No mark changes a score."""


class CategorisedValue(NamedTuple):
    """One predicted value. A document has one of these for each of `Prediction.values()`."""

    id: str
    path: str
    value: str
    source: str
    category: str
    nearest_gt: str | None
