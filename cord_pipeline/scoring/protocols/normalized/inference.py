"""What the labels show about each key: its kind, its decimal separator and its day order."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from cord_pipeline.model.config import (
    NO_RULE,
    DayOrder,
    KeyRule,
    ScoringConfig,
    Separator,
    ValueKind,
)
from cord_pipeline.model.documents import Document
from cord_pipeline.model.tree import Number
from cord_pipeline.scoring.protocols.kinds import is_plain_amount
from cord_pipeline.scoring.protocols.normalized.amounts import Marks, amount_marks, read_amount
from cord_pipeline.scoring.protocols.normalized.dates import read_date
from cord_pipeline.scoring.protocols.normalized.keys import absent_texts
from cord_pipeline.scoring.protocols.tallies import (
    LabelTallies,
    Tally,
    holds_for_most,
    tally_labels,
)

DAY_ORDER_ODDS = 20

_SEPARATORS: tuple[Separator, ...] = (".", ",")
_SURE = 3  # votes of `12.50` or `1,234,567`; the zeros of `1.00` or `60.000` have one
_AMOUNTS_PER_CODE = 4
_WITHOUT_CENTS = frozenset({"CLP", "COP", "IDR", "ISK", "JPY", "KRW", "PYG", "VND"})
_LIKE_A_CODE = re.compile(r"[A-Za-z#]+[-/_.]?\d\S*|0\d{2,}|\d+[-/_]\w\S*|\d+(?:[A-Za-z]+\d|XX)\S*")
_LETTER_AND_DIGITS = re.compile(r"[A-Za-z]\d{3,}")  # `X123` can be a count, and `R123` a price


def infer_rules(
    documents: Sequence[Document], config: ScoringConfig, labels: LabelTallies | None = None
) -> dict[str, KeyRule]:
    """Returns a rule for every key that is scored. What the config says comes first."""
    labels = labels or tally_labels(documents, absent_texts(config))
    keys = {
        *config.keys,
        *(key for document_keys in config.document_keys.values() for key in document_keys),
    }
    if not config.only_keys:
        keys |= labels.present.keys()
        empty = {key for document in documents for key in document.empty_keys}
        parents = set()
        for key in keys | empty if empty else ():
            while "." in key and (key := key.rpartition(".")[0]) not in parents:
                parents.add(key)
        keys |= empty - parents
    return {key: _rule(key, labels.present.get(key, []), config) for key in sorted(keys)}


def _rule(key: str, labels: Tally, config: ScoringConfig) -> KeyRule:
    rule = config.keys.get(key, NO_RULE)
    has_tolerance = rule.tolerance is not None
    kind = rule.kind or config.kinds.get(key) or ("amount" if has_tolerance else _kind(labels))
    found: dict[str, Any] = {"kind": kind}
    if kind == "date" and not (rule.day_order or config.day_order):
        found["day_order"] = _day_order(labels)
    if kind == "amount" and not (rule.decimal_separator or config.decimal_separator):
        usual = rule.usual_separator or favourite(separator_votes(labels) or {})
        marks = (amount_marks(text) for text, _ in labels if usual)
        is_fine = any(m.decimal == usual and len(m.last_digits) >= 3 for m in marks)
        found |= {
            "usual_separator": usual,
            "three_decimals": rule.three_decimals or is_fine or None,
        }
    return KeyRule(**vars(rule) | found)


def _kind(labels: Tally) -> ValueKind:
    # `03/04/2018` is a date even while its day is unknown.
    if holds_for_most(labels, read_date):
        return "date"
    half = sum([times for _, times in labels]) / 2
    amounts = codes = certain = 0
    for text, times in labels:
        if is_plain_amount(text):
            amounts += times
            certain += times * isinstance(text, Number)
        elif (amount := read_amount(text)) and not _LETTER_AND_DIGITS.fullmatch(text):
            amounts += times
            has_unit = amount.unit and not text.isalnum()
            certain += times * bool(
                has_unit or isinstance(text, Number) or amount_marks(text).grouping
            )
        elif _LIKE_A_CODE.fullmatch(text) and not read_date(text):
            codes += times
    if codes > certain and codes * _AMOUNTS_PER_CODE >= amounts and codes + amounts > half:
        return "code"
    return "amount" if amounts > half else "text"


def _day_order(labels: Iterable[tuple[str, int]]) -> DayOrder | None:
    votes: Counter[DayOrder] = Counter()
    for text, times in labels:
        # `2024-03-15` and `March 15` say nothing about how `03/04/24` is meant.
        moment = read_date(text)
        if (
            moment
            and len(moment.days) == 1
            and re.search(r"(?<!\d)\d\d?(\W+\d+){2}", moment.written)
        ):
            votes[next(iter(moment.days))] += times
    for order, times in votes.most_common(1):
        if times >= DAY_ORDER_ODDS * (votes.total() - times):
            return order
    return None


def separator_votes(amounts: Iterable[tuple[str, int]]) -> dict[Separator, int] | None:
    """Weighs each mark as the decimal separator. None where no amount shows one for certain.

    `12,50` speaks for the comma and against the point. `60.000` speaks a little against the
    point, so that one stray `35000.00` among such prices does not turn them into sixty.
    """
    tally: dict[Marks, int] = defaultdict(int)
    for text, times in amounts:
        # `1459.0` is how programs write a whole number.
        if not text.isdecimal() and not text.endswith(".0") and read_amount(text):
            tally[amount_marks(text)] += times
    if not tally:
        return None
    unsure = {marks.unsure for marks in tally} - {None}
    # `48982.68` beside `17,850` was copied from a program, and is not how these pages write.
    sure = {m: n for m, n in tally.items() if not (m.is_ungrouped and unsure - {m.decimal})}
    if not any(marks.decimal or marks.grouping for marks in sure):
        return None
    return {mark: _votes_for(mark, sure, mark in unsure) for mark in _SEPARATORS}


def _votes_for(mark: Separator, tally: Mapping[Marks, int], is_in_doubt: bool) -> int:
    votes = int(is_in_doubt and any(marks.grouping not in (None, mark) for marks in tally))
    for marks, times in tally.items():
        if marks.decimal:
            weight = _SURE if marks.last_digits.strip("0") else 1
            votes += times * (weight if marks.decimal == mark else -weight)
        elif marks.grouping == mark:
            votes -= times * _SURE
        elif marks.unsure == mark and marks.last_digits.endswith("00"):
            votes -= times
    return votes


def are_round_thousands(amounts: Iterable[str]) -> bool:
    """Tells a receipt of `121.000` and `29.500`, or of `Rp 5.455`, from the dollar receipts."""
    unsure = [text for text in amounts if amount_marks(text).unsure]
    units = (amount.unit for text in unsure if (amount := read_amount(text)))
    if any(unit and unit <= _WITHOUT_CENTS for unit in units):
        return True
    return sum(amount_marks(text).last_digits.endswith("00") for text in unsure) >= 2


def favourite(votes: Mapping[Separator, int]) -> Separator | None:
    """Returns the mark that the votes speak for, if any."""
    best = max(votes, key=votes.__getitem__, default=None)
    return best if best and votes[best] > 0 else None
