"""Sums of products of keys, such as `menu.cnt * menu.unitprice - menu.discountprice?`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from itertools import takewhile
from math import prod

from cord_pipeline.model.errors import InputError
from cord_pipeline.review.fields import Field, Parents

MAX_OPTIONAL_TERMS = 6

FieldsByKey = Mapping[str, Sequence[Field]]
ReadAmount = Callable[[Field], Decimal | None]
Readings = dict[Decimal, tuple[Field, ...]]
"""What a formula can come to on one document, each with the fields that go into it."""

_NUMBER = re.compile(r"\d+(\.\d+)?")
_NOT_IN_A_KEY = re.compile(r"[*+?()=]|(^|\s)[-/]|[-/](\s|$)")


@dataclass(frozen=True)
class Term:
    keys: tuple[str, ...]  # multiplied
    factor: Decimal  # with the term's sign
    optional: bool  # it may be absent, or be included already


@cache
def parse_formula(text: str) -> tuple[Term, ...]:
    parts = ["+", *re.split(r"\s+([+-])\s+", text.strip())]
    terms = []
    for sign, written in zip(parts[::2], parts[1::2], strict=True):
        factors = [factor.strip() for factor in written.removesuffix("?").split("*")]
        keys = tuple(factor for factor in factors if not _NUMBER.fullmatch(factor))
        if not all(keys) or any(map(_NOT_IN_A_KEY.search, keys)):
            raise InputError(
                f"'{text}' is no formula. Join keys and numbers with +, - and *, with a space on "
                "either side, and put ? after a term that may be left out."
            )
        numbers = (Decimal(factor) for factor in factors if factor not in keys)
        terms.append(Term(keys, prod(numbers, start=Decimal(f"{sign}1")), written.endswith("?")))
    if sum(term.optional for term in terms) > MAX_OPTIONAL_TERMS:
        raise InputError(f"'{text}' has over {MAX_OPTIONAL_TERMS} terms with a ?. Split it.")
    if all(term.optional for term in terms):
        raise InputError(f"Every term of '{text}' may be left out. Remove the ? from one.")
    return tuple(terms)


def shared_parents(keys: Iterable[str]) -> list[str]:
    """Names the objects that all these keys lie in, outermost first."""
    levels = zip(*(key.split(".")[:-1] for key in keys), strict=False)
    return [names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels)]


def work_out(formula: str, fields: FieldsByKey, read: ReadAmount) -> Readings:
    """Empty where an operand is missing or is no amount."""
    readings: Readings = {Decimal(0): ()}
    for term in parse_formula(formula):
        if term.optional and not all(key in fields for key in term.keys):
            continue
        choices = _choices(term, fields, read)
        readings = {
            so_far + amount: (*used, *term_fields)
            for so_far, used in readings.items()
            for amount, term_fields in choices.items()
        }
    return readings


def _choices(term: Term, fields: FieldsByKey, read: ReadAmount) -> Readings:
    term_fields = tuple(field for key in term.keys for field in fields.get(key, ()))
    values = {field.number: amount for field in term_fields if (amount := read(field)) is not None}
    if any(key not in fields for key in term.keys) or any(
        f.number not in values for f in term_fields
    ):
        return {}
    if term.optional and term.factor < 0:  # discounts are printed with either sign
        values = {number: abs(amount) for number, amount in values.items()}
    # A value that stands twice in one object is either two amounts or one printed twice.
    amounts = (_product(term, term_fields, values, repeats=repeats) for repeats in (False, True))
    choices: Readings = {amount: term_fields for amount in amounts if amount is not None}
    return {**choices, Decimal(0): ()} if choices and term.optional else choices


def _product(
    term: Term, fields: Sequence[Field], values: Mapping[int, Decimal], *, repeats: bool
) -> Decimal | None:
    """Keys of one kind of line item are multiplied item by item; other keys, sum by sum."""
    depth = len(shared_parents(term.keys))
    items: dict[Parents, dict[str, Decimal]] = defaultdict(lambda: defaultdict(Decimal))
    seen = set()
    for field in fields:
        if repeats or (field.parents, field.key) not in seen:
            items[field.parents[:depth]][field.key] += values[field.number]
        seen.add((field.parents, field.key))
    if any(len(item) < len(set(term.keys)) for item in items.values()):
        return None
    products = (prod((item[key] for key in term.keys), start=Decimal(1)) for item in items.values())
    return term.factor * sum(products) if term.keys else term.factor
