"""What each value of a document means, and when two values are the same."""

import re
from collections.abc import Hashable
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from cord_pipeline.model.config import NO_RULE, UNKNOWN_TYPES, KeyRule, ScoringConfig, Separator
from cord_pipeline.model.documents import Document
from cord_pipeline.model.tree import Number, Tree, texts_by_key, untyped_tree
from cord_pipeline.scoring.protocols.normalized.amounts import (
    Amount,
    amount_marks,
    distance,
    magnitude,
    plain_characters,
    read_amount,
)
from cord_pipeline.scoring.protocols.normalized.dates import read_date
from cord_pipeline.scoring.protocols.normalized.inference import (
    are_round_thousands,
    favourite,
    separator_votes,
)
from cord_pipeline.scoring.protocols.normalized.keys import absent_texts, keys_of

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‘’‚‛‹›ʼ´′", "'")
    | dict.fromkeys("“”„‟«»″", '"')
    | dict.fromkeys("‐‑‒–—―−﹘", "-")
)
_NUMERAL = re.compile(r"-?(?:0|[1-9][0-9]{0,30})(?:\.[0-9]{1,30})?")


class Reading(NamedTuple):
    """One thing that a value can mean."""

    core: Decimal | date | str  # equal in equal values, unless their key has a tolerance
    amount: Amount | None = None
    minute: int | None = None
    is_typed: bool = False
    needs_number: bool = False  # a numeral as a program would read it, for typed numbers only


@lru_cache(maxsize=1 << 14)
def fold_text(text: str) -> str:
    """Takes out case, spaces, width and typography."""
    if not text.isascii():
        text = plain_characters(text.translate(_TYPOGRAPHY))
    return "".join(text.casefold().split())


def agree(one: Reading, other: Reading, rule: KeyRule = NO_RULE) -> bool:
    """Tells whether two readings are the same value under a key's rule."""
    if one.amount and other.amount:
        if (one.needs_number and not other.is_typed) or (other.needs_number and not one.is_typed):
            return False
        gap = distance(one.amount, other.amount)
        return gap is not None and gap <= Decimal(str(rule.tolerance or 0))
    if None not in (one.minute, other.minute) and one.minute != other.minute:
        return False
    if rule.similarity and isinstance(one.core, str) and isinstance(other.core, str):
        return Levenshtein.normalized_similarity(one.core, other.core) >= rule.similarity - 1e-9
    return one.core == other.core


class ValueReader:
    """Reads the labels of one document, and any answer to it, by a completed config."""

    def __init__(self, config: ScoringConfig, document: Document) -> None:
        self._config, self._document = config, document
        self._schema = config.document_keys.get(document.id, {})
        self._rules: dict[str, KeyRule] = {}
        self.keys = keys_of(config, document.id)
        self.lacks_types = config.label_types == UNKNOWN_TYPES
        self.absent = absent_texts(config)

    @cached_property
    def labels(self) -> Tree:
        """The labels as they were frozen: format 1 kept no types, though their file has them."""
        labels = self._document.labels
        return untyped_tree(labels) if self._config.label_types in (None, UNKNOWN_TYPES) else labels

    def key_of(self, dotted: str) -> str | None:
        """Returns the key as the labels spell it; None where it is not scored."""
        return self.keys.spell("", dotted)

    def rule(self, key: str) -> KeyRule:
        """Returns the key's rule, with what this document's own schema says first."""
        rule = self._config.keys.get(key, NO_RULE)
        if key in self._schema and key not in self._rules:
            given = vars(self._schema[key]).items()
            options = {name: option for name, option in given if option not in (None, {})}
            self._rules[key] = KeyRule(**vars(rule) | options)
        return self._rules.get(key, rule)

    def separator(self, key: str) -> tuple[Separator | None, str]:
        """Returns the decimal separator of `1.459`, or None for thousands, and what settled it."""
        rule = self.rule(key)
        if declared := rule.decimal_separator or self._config.decimal_separator:
            return declared, "the config"
        if self._votes is not None or (self._is_round and not rule.three_decimals):
            return favourite(self._votes or {}), "the document's other labels"
        return rule.usual_separator, "the key's labels" if rule.usual_separator else "default"

    @cached_property
    def _votes(self) -> dict[Separator, int] | None:
        return separator_votes((text, 1) for text in self._amounts)

    @cached_property
    def _is_round(self) -> bool:
        return are_round_thousands(self._amounts)

    @cached_property
    def _amounts(self) -> list[str]:
        columns = texts_by_key([self.labels]).items()
        return [text for key, texts in columns if self.rule(key).kind == "amount" for text in texts]

    def read(self, text: str, key: str) -> Reading:
        """Reads a value as its key's kind, or else as text."""
        kind = self.rule(key).kind
        return (
            (self.as_amount(text, key) if kind == "amount" else None)
            or (self.as_date(text, key) if kind == "date" else None)
            or Reading(fold_text(text))
        )

    def readings(self, text: str, key: str, *, is_label: bool) -> list[Reading]:
        """Lists all that a value can equal: its reading, a number's value, accepted readings."""
        rule, found = self.rule(key), [self.read(text, key)]
        may_have_been_typed = is_label and self.lacks_types
        if isinstance(text, Number):
            if rule.kind != "amount" and (number := self.as_amount(text, key)):
                # The code `4500` may have been written by a program as `4500.0`.
                found += [number, Reading(fold_text(text.removesuffix(".0")))]
        elif (may_have_been_typed or rule.kind not in ("amount", "code")) and _NUMERAL.fullmatch(
            text
        ):
            found.append(
                Reading(magnitude(Decimal(text)), Amount(Decimal(text)), needs_number=True)
            )
        for label, others in rule.accept.items() if is_label else ():
            if agree(self.read(label, key), found[0]):
                found += [self.read(other, key) for other in others]
        return found

    def as_amount(self, text: str, key: str) -> Reading | None:
        """Reads a value as an amount, whatever its key's kind."""
        amount = read_amount(text, ".")
        if amount and amount_marks(text).unsure:
            amount = read_amount(text, self.separator(key)[0])
        return amount and Reading(
            magnitude(amount.value), amount, is_typed=isinstance(text, Number)
        )

    def as_date(self, text: str, key: str) -> Reading | None:
        """Reads a value as a date, whatever its key's kind. An unsettled day is its text."""
        moment = read_date(text, self.rule(key).day_order or self._config.day_order)
        return moment and Reading(moment.day or fold_text(moment.written), minute=moment.minute)

    def meaning(self, text: str, key: str) -> Hashable:
        """Returns what values have in common that differ only in how they are written."""
        reading = self.read(text, key)
        return reading.core, reading.amount and reading.amount.value < 0
