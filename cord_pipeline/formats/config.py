"""Config files: TOML tables checked against the dataclasses that they fill."""

import json
import math
import tomllib
import types
from collections.abc import Iterator, Mapping
from dataclasses import MISSING, dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from cord_pipeline.formats.text import read_text
from cord_pipeline.model.config import KeyRule, ScoringConfig, config_table
from cord_pipeline.model.errors import InputError, suggest

SECTIONS = ("scoring", "run", "systems", "schedule", "mlflow", "review", "site")

Settings = TypeVar("Settings")

_WANTED = {str: "text in quotes", int: "a whole number", float: "a number", bool: "true or false"}


@dataclass(frozen=True)
class Config:
    """A config file. Each section is parsed by the package that uses it."""

    path: Path
    tables: Mapping[str, Any] = field(default_factory=dict)

    def section(self, name: str, shape: type[Settings]) -> Settings:
        return parse_settings(shape, self.tables.get(name, {}), self.path, name)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}. Mend that line.") from error


def read_config(path: Path) -> Config:
    tables = read_toml(path)
    for name, table in tables.items():
        if name not in SECTIONS:
            raise InputError(f"{path}: unknown section '{name}'. {suggest(name, SECTIONS)}")
        if not isinstance(table, dict):
            raise InputError(f"{path}: '{name}' must be a table. Write it as [{name}].")
    return Config(path, tables)


def parse_settings(shape: type[Settings], table: object, file: Path, where: str) -> Settings:
    """Fill a dataclass from a table; its `__post_init__` may raise `InputError` too."""
    assert is_dataclass(shape)
    if not isinstance(table, Mapping):
        raise InputError(f"{file}: {where} must be a table, not {table!r}.")
    known = {each.name: each for each in fields(shape)}
    for name in table:
        if name not in known:
            raise InputError(f"{file}: unknown key '{name}' in [{where}]. {suggest(name, known)}")
    for name, each in known.items():
        if name not in table and each.default is MISSING and each.default_factory is MISSING:
            raise InputError(f"{file}: [{where}] lacks the key '{name}'. Add it.")
    hints = get_type_hints(shape)
    given = {name: _convert(hints[name], table[name], file, f"{where}.{name}") for name in table}
    try:
        return shape(**given)
    except InputError as error:
        raise InputError(f"{file}: [{where}]: {error}") from error


def _convert(hint: Any, held: Any, file: Path, where: str) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if hint is Any or (held is None and type(None) in arguments):
        return held
    if origin in (Union, types.UnionType):
        *others, last = (option for option in arguments if option is not type(None))
        for option in others:
            try:
                return _convert(option, held, file, where)
            except InputError:
                continue
        return _convert(last, held, file, where)
    if isinstance(hint, type) and is_dataclass(hint):
        return parse_settings(hint, held, file, where)
    if origin is Literal:
        if held in arguments:
            return held
        wanted = " or ".join(f'"{option}"' for option in arguments)
    elif origin is tuple:
        if isinstance(held, list | tuple):
            return tuple(_convert(arguments[0], item, file, where) for item in held)
        wanted = "a list in [brackets]"
    elif origin is Mapping:
        if isinstance(held, Mapping):
            of_leaves = arguments[1] in _WANTED or get_origin(arguments[1]) is Literal
            entries = _dotted(held) if of_leaves else held
            if arguments[1] is KeyRule:
                entries = dict(_rules_by_key(held))
            return {k: _convert(arguments[1], v, file, f"{where}.{k}") for k, v in entries.items()}
        wanted = "a table"
    elif hint is float and type(held) in (int, float) and math.isfinite(held):
        return float(held)
    elif hint is not float and type(held) is hint:
        return held
    else:
        wanted = _WANTED[hint]
    raise InputError(f"{file}: {where} must be {wanted}, not {held!r}.")


def _dotted(table: Mapping[str, Any]) -> dict[str, Any]:
    """TOML reads an unquoted `menu.price = …` as a nested table; users mean one dotted key."""
    flat: dict[str, Any] = {}
    for name, held in table.items():
        if isinstance(held, Mapping):
            flat |= {f"{name}.{inner}": leaf for inner, leaf in _dotted(held).items()}
        else:
            flat[name] = held
    return flat


def _rules_by_key(table: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Reads an unquoted `[scoring.keys.menu.price]` as the one key `menu.price`."""
    for key, rule in table.items():
        below = {}
        if isinstance(rule, Mapping):
            below = {n: r for n, r in rule.items() if n != "accept" and isinstance(r, Mapping)}
            rule = {name: option for name, option in rule.items() if name not in below}
        if rule or not below:
            yield key, rule
        yield from ((f"{key}.{inner}", options) for inner, options in _rules_by_key(below))


def config_text(config: ScoringConfig) -> str:
    """Writes the config as a file that `--config` takes."""
    options = {"kinds": {}} | config_table(config)
    tables = {name: table for name, table in options.items() if isinstance(table, dict)}
    lines = ["[scoring]", *(f"{n} = {_toml(o)}" for n, o in options.items() if n not in tables)]
    for name, table in tables.items():
        lines += ["", f"[scoring.{name}]"]
        lines += [f"{_toml(key)} = {_toml(table[key])}" for key in sorted(table)]
    return "\n".join(lines) + "\n"


def _toml(option: object) -> str:
    if isinstance(option, dict):
        names = (n if n.isascii() and n.isidentifier() else _toml(n) for n in option)
        entries = (f"{n} = {_toml(o)}" for n, o in zip(names, option.values(), strict=True))
        return f"{{{', '.join(entries)}}}"
    # JSON's texts and lists are TOML's too, but for the one control character that it leaves bare.
    return json.dumps(option, ensure_ascii=False).replace("\x7f", "\\u007f")
