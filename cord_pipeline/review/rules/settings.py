"""The `[review]` section of the config, laid over a shipped rule set."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Literal

from cord_pipeline.formats.config import Config, read_config
from cord_pipeline.model.config import ABSENT, ValueKind
from cord_pipeline.model.errors import InputError
from cord_pipeline.review.rules.formulas import parse_formula

RULE_SETS = ("cord", "invoice")


@dataclass(frozen=True)
class Sum:
    """A `[[review.sums]]` table. It holds if any one formula gives the key's value."""

    name: str
    key: str
    equals: str | tuple[str, ...]
    tolerance: float = 0.01
    relative_tolerance: float = 0.0
    penalty: float | None = None

    def __post_init__(self) -> None:
        if not self.formulas:
            raise InputError(f"The sum '{self.name}' has no formula under equals. Add one.")
        if min(self.tolerance, self.relative_tolerance, self.penalty or 0) < 0:
            raise InputError(f"The tolerances and penalty of '{self.name}' must be 0 or more.")
        for formula in (self.key, *self.formulas):
            parse_formula(formula)

    @property
    def formulas(self) -> tuple[str, ...]:
        return (self.equals,) if isinstance(self.equals, str) else self.equals

    @property
    def keys(self) -> list[str]:
        written = (self.key, *self.formulas)
        return [
            key
            for written_rule in written
            for term in parse_formula(written_rule)
            for key in term.keys
        ]


@dataclass(frozen=True)
class Rules:
    rule_set: Literal["auto", "cord", "invoice", "none"] = "auto"
    ok: float = 85
    warning: float = 70
    format_penalty: float = 35
    inconsistency_penalty: float = 20
    decimal_separator: Literal[".", ","] | None = None
    absent: tuple[str, ...] = ABSENT
    required: tuple[str, ...] | None = None  # `a | b` is met by either key
    formats: Mapping[str, ValueKind] = field(default_factory=dict)
    patterns: Mapping[str, str] = field(default_factory=dict)
    sums: tuple[Sum, ...] = ()

    def __post_init__(self) -> None:
        if not 0 <= self.warning <= self.ok <= 100:
            raise InputError("ok and warning are scores from 0 to 100, and ok is the higher.")
        if min(self.format_penalty, self.inconsistency_penalty) < 0:
            raise InputError("A penalty must be 0 or more.")
        if not all(key for choice in self.required_keys for key in choice):
            raise InputError("required holds an empty key. Remove it.")
        for key, pattern in self.patterns.items():
            try:
                re.compile(pattern)
            except re.error as error:
                raise InputError(f"The pattern of {key} is broken: {error}. Mend it.") from error

    @property
    def required_keys(self) -> list[list[str]]:
        return [
            [key.strip() for key in required_key.split("|")] for required_key in self.required or ()
        ]

    @property
    def keys(self) -> list[str]:
        """Every key that a rule names."""
        required = (key for choice in self.required_keys for key in choice)
        summed = (key for sum_rule in self.sums for key in sum_rule.keys)
        return list(dict.fromkeys([*required, *self.formats, *self.patterns, *summed]))


def configured_rules(config: Config) -> Rules:
    """Only the user's own. By default, values are read as `[scoring]` says."""
    scoring = config.tables.get("scoring", {})
    shared = {name: scoring[name] for name in ("decimal_separator", "absent") if name in scoring}
    tables = {"review": {**shared, **config.tables.get("review", {})}}
    return replace(config, tables=tables).section("review", Rules)


def with_rule_set(configured: Rules, suggested: str) -> Rules:
    """The user's rules replace shipped ones of the same key or name, and add to the rest."""
    name = suggested if configured.rule_set == "auto" else configured.rule_set
    if name == "none":
        return configured
    shipped = shipped_rules(name)
    return replace(
        configured,
        required=shipped.required if configured.required is None else configured.required,
        formats={**shipped.formats, **configured.formats},
        patterns={**shipped.patterns, **configured.patterns},
        sums=tuple(
            {sum_rule.name: sum_rule for sum_rule in (*shipped.sums, *configured.sums)}.values()
        ),
    )


def suggest_rule_set(keys: Iterable[str]) -> str:
    """The shipped set that names the most of these keys. One key alone could be chance."""
    given = set(keys)
    named = {name: len(given.intersection(shipped_rules(name).keys)) for name in RULE_SETS}
    best = max(named, key=named.__getitem__)
    return best if named[best] > 1 else "none"


@cache
def shipped_rules(name: str) -> Rules:
    file = Path(__file__).with_name("rule_sets") / f"{name}.toml"
    return read_config(file).section("review", Rules)
