"""Checks fields against formats, required keys and sums."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import product
from typing import Literal

from cord_pipeline.model.tree import Tree
from cord_pipeline.review.fields import Field, Parents, tree_fields
from cord_pipeline.review.rules.formulas import FieldsByKey, shared_parents, work_out
from cord_pipeline.review.rules.settings import Rules, Sum
from cord_pipeline.scoring.protocols.normalized.amounts import PERCENT, read_amount
from cord_pipeline.scoring.protocols.normalized.dates import read_date
from cord_pipeline.scoring.protocols.normalized.inference import favourite, separator_votes

_DASHES = ("-", "–", "—")  # how receipts print an amount of nothing
_BRACKETED = re.compile(r"\(\d+\)")  # a count as often as a negative amount


@dataclass(frozen=True)
class Violation:
    """One broken rule."""

    kind: Literal["format", "sum", "required"]
    key: str  # the key that the rule is about
    message: str
    fields: tuple[Field, ...]  # all that take part, the key's own first; none for `required`
    penalty: float = 0
    line_item: Parents = ()  # the one that lacks a required key
    expected: Decimal | None = None  # what a sum comes to


def check_tree(tree: Tree, rules: Rules) -> list[Violation]:
    """Each violation's fields bear their `Value.path` in this tree."""
    return check_fields(tree_fields(tree), rules)


def check_fields(fields: Iterable[Field], rules: Rules) -> list[Violation]:
    absent = {text.casefold() for text in rules.absent}
    present = [f for f in fields if f.text is not None and f.text.casefold() not in absent]
    rules = with_separator(rules, present)
    return [
        *(broken for keys in rules.required_keys for broken in _missing(keys, present)),
        *(broken for field in present for broken in _misformed(field, rules)),
        *(
            broken
            for rule in rules.sums
            for scope in _scopes(rule.keys, present).values()
            for broken in _inconsistent(rule, scope, rules)
        ),
    ]


def with_separator(rules: Rules, fields: Sequence[Field]) -> Rules:
    """Lets a document's other amounts settle `1.459`, where the config does not."""
    if rules.decimal_separator:
        return rules
    summed = {key for rule in rules.sums for key in rule.keys}
    amounts = (f for f in fields if f.key in summed or rules.formats.get(f.key) == "amount")
    separator = favourite(separator_votes((field.text or "", 1) for field in amounts) or {})
    return replace(rules, decimal_separator=separator) if separator else rules


def _scopes(keys: Sequence[str], fields: Sequence[Field]) -> dict[Parents, FieldsByKey]:
    """Each line item alone, where all the keys lie in one kind of it; else the whole document."""
    head = shared_parents(keys)
    inside = [f for f in fields if [name for name, _ in f.parents[: len(head)]] == head]
    scopes: dict[Parents, dict[str, list[Field]]] = {}
    for field in inside or fields:
        scope = scopes.setdefault(field.parents[: len(head)] if inside else (), defaultdict(list))
        scope[field.key].append(field)
    return dict(scopes) or {(): {}}


def _missing(keys: Sequence[str], fields: Sequence[Field]) -> Iterator[Violation]:
    for line_item, scope in _scopes(keys, fields).items():
        if not any(key in scope for key in keys):
            yield Violation("required", keys[0], "Required, but missing", (), line_item=line_item)


def _misformed(field: Field, rules: Rules) -> Iterator[Violation]:
    text, kind = field.text or "", rules.formats.get(field.key)
    problems = []
    if kind == "amount" and text not in _DASHES and not read_amount(text.strip("[]")):
        problems.append("Not an amount")
    if kind == "date" and not read_date(text):  # 03/04/2018 is a date, whichever day it is
        problems.append("Not a date")
    if (pattern := rules.patterns.get(field.key)) and not re.fullmatch(pattern, text):
        problems.append(f"Does not match {pattern}")
    for problem in problems:
        yield Violation("format", field.key, problem, (field,), rules.format_penalty)


def _amount(text: str, rules: Rules) -> Decimal | None:
    """Reads an operand of a sum. A rate is none, nor is an amount whose sign is unsure."""
    if text in _DASHES:
        return Decimal(0)
    amount = read_amount(text, rules.decimal_separator)
    if amount is None or amount.unit == PERCENT or amount.side or _BRACKETED.fullmatch(text):
        return None
    return amount.value


def _inconsistent(rule: Sum, scope: FieldsByKey, rules: Rules) -> Iterator[Violation]:
    stated, *others = (
        work_out(formula, scope, lambda field: _amount(field.text or "", rules))
        for formula in (rule.key, *rule.formulas)
    )
    worked = [readings for readings in others if readings]
    pairs = (pair for readings in worked for pair in product(readings, stated))
    if not (stated and worked) or any(_agree(*pair, rule) for pair in pairs):
        return
    expected, found = min(product(worked[0], stated), key=lambda pair: _oddness(pair[0] - pair[1]))
    yield Violation(
        "sum",
        rule.key,
        f"{rule.name}: comes to {_plain(expected)}, not {_plain(found)}",
        tuple(dict.fromkeys([*stated[found], *worked[0][expected]])),
        rules.inconsistency_penalty if rule.penalty is None else rule.penalty,
        expected=expected,
    )


def _oddness(gap: Decimal) -> tuple[int, Decimal]:
    """A misread digit leaves a round gap, so the roundest tells which reading the page means."""
    return len(gap.normalize().as_tuple().digits), abs(gap)


def _agree(expected: Decimal, found: Decimal, rule: Sum) -> bool:
    relative = abs(found) * Decimal(str(rule.relative_tolerance))
    return abs(expected - found) <= max(Decimal(str(rule.tolerance)), relative)


def _plain(amount: Decimal) -> str:
    """With cents where they were printed, and no further zeros."""
    whole, _, fraction = f"{amount:,f}".partition(".")
    return f"{whole}.{fraction.rstrip('0'):0<2}" if fraction else whole
