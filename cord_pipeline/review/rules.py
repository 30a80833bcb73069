"""Checks fields against formats, required keys and sums."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import product
from typing import Literal

from cord_pipeline.model.tree import Tree
from cord_pipeline.review.fields import Field, Parents, tree_fields
from cord_pipeline.review.formulas import FieldsByKey, work_out
from cord_pipeline.review.settings import Rules, Sum
from cord_pipeline.scoring.kinds import possible_days, read_amount

_DASHES = ("-", "–", "—")  # how receipts print an amount of nothing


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
    present = [field for field in fields if field.text is not None]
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


def _scopes(keys: Sequence[str], fields: Sequence[Field]) -> dict[Parents, FieldsByKey]:
    """Each line item alone, where all the keys lie in one kind of it; else the whole document."""
    heads = {key.partition(".")[0] if "." in key else None for key in keys}
    head = heads.pop() if len(heads) == 1 else None
    inside = [field for field in fields if field.parents and field.parents[0][0] == head]
    scopes: dict[Parents, dict[str, list[Field]]] = {}
    for field in inside or fields:
        scope = scopes.setdefault(field.line_item if inside else (), defaultdict(list))
        scope[field.key].append(field)
    return dict(scopes) or {(): {}}


def _missing(keys: Sequence[str], fields: Sequence[Field]) -> Iterator[Violation]:
    for line_item, scope in _scopes(keys, fields).items():
        if not any(key in scope for key in keys):
            yield Violation("required", keys[0], "Required, but missing", (), line_item=line_item)


def _misformed(field: Field, rules: Rules) -> Iterator[Violation]:
    text, kind = field.text or "", rules.formats.get(field.key)
    problems = []
    # An amount in brackets is well formed, though its sign is too unsure for a sum.
    if kind == "amount" and _amount(text.strip("()[]"), rules) is None:
        problems.append("Not an amount")
    if kind == "date" and not possible_days(text):  # 03/04/2018 is a date, whichever day it is
        problems.append("Not a date")
    if (pattern := rules.patterns.get(field.key)) and not re.fullmatch(pattern, text):
        problems.append(f"Does not match {pattern}")
    for problem in problems:
        yield Violation("format", field.key, problem, (field,), rules.format_penalty)


def _amount(text: str, rules: Rules) -> Decimal | None:
    return Decimal(0) if text in _DASHES else read_amount(text, rules.decimal_separator)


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
