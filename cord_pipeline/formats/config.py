"""Config files: TOML tables checked against the dataclasses that they fill."""

import json
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar, cast, get_args, get_origin, get_type_hints

from cord_pipeline.formats.text import read_text
from cord_pipeline.model.config import KeyRule, ScoringConfig, config_table
from cord_pipeline.model.errors import FileError, InputError, Place, suggest

SECTIONS = ("scoring", "run", "systems", "schedule", "mlflow", "review", "site")

Settings = TypeVar("Settings")

_WANTED = {  # by Pydantic's type of error, in TOML's words
    "string_type": "text in quotes",
    "int_type": "a whole number",
    "float_type": "a number",
    "finite_number": "a number",
    "bool_type": "true or false",
    "tuple_type": "a list in [brackets]",
    "dict_type": "a table",
    "dataclass_type": "a table",
}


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
        raise FileError(path, f"is not valid TOML: {error}.", "Mend that line.") from error


def read_config(path: Path) -> Config:
    tables, place = read_toml(path), Place(str(path))
    for name, table in tables.items():
        if name not in SECTIONS:
            raise InputError(f"unknown section '{name}'.", suggest(name, SECTIONS), place)
        if not isinstance(table, dict):
            raise InputError(f"'{name}' must be a table.", f"Write it as [{name}].", place)
    return Config(path, tables)


def parse_settings(shape: type[Settings], table: object, file: Path, where: str) -> Settings:
    """Fill a dataclass from a table; its `__post_init__` may raise `InputError` too."""
    if table == {}:
        with suppress(TypeError, InputError):
            return shape()  # without Pydantic, whose import would slow the start of `score`
    from pydantic import ValidationError

    table = _with_dotted_keys(shape, table) if isinstance(table, Mapping) else table
    # As JSON, where strict Pydantic takes a list for a tuple, but still no "400" for a number.
    text = json.dumps([table], default=lambda v: dict(v) if isinstance(v, Mapping) else str(v))
    try:
        settings: Settings = _adapter(cast(type, shape)).validate_json(text)[0]
    except ValidationError as error:
        # A misspelt key is also a missing one, and the misspelling is the better thing to hear.
        first = min(error.errors(), key=lambda fault: fault["type"] == "missing")
        raise _explained(first, shape, table, where).at(Place(str(file))) from None
    return settings


@cache
def _adapter(shape: Any) -> Any:
    from pydantic import ConfigDict, TypeAdapter

    config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)
    return TypeAdapter(list[shape], config=config)  # a bare dataclass takes no config


def _explained(fault: Any, shape: Any, table: Any, where: str) -> InputError:
    """Word one of Pydantic's errors for someone who wrote TOML."""
    kind, context, steps = fault["type"], fault.get("ctx", {}), fault["loc"][1:]
    is_about_key = kind in ("missing", "unexpected_keyword_argument")
    for step in steps[:-1] if is_about_key else steps:
        with suppress(LookupError, TypeError):  # a step may also name a member of a union
            table = table[step]
            where += f".{step}" if isinstance(step, str) else ""
            shape = next(_dataclasses_in([get_type_hints(shape)[step]]), shape)
    if kind == "missing":
        return InputError(f"[{where}] lacks the key '{steps[-1]}'.", "Add it.")
    if is_about_key:
        remedy = suggest(steps[-1], get_type_hints(shape))
        return InputError(f"unknown key '{steps[-1]}' in [{where}].", remedy)
    if isinstance(refusal := context.get("error"), InputError):
        return InputError(f"[{where}]: {refusal.problem}", refusal.remedy)
    if wanted := _WANTED.get(kind) or context.get("expected"):
        return InputError(f"{where} must be {wanted}, not {fault['input']!r}.", "Correct it.")
    return InputError(f"{where}: {fault['msg']}.", "Correct it.")


def _dataclasses_in(hints: Sequence[Any]) -> Iterator[Any]:
    for hint in hints:
        yield from [hint] if is_dataclass(hint) else _dataclasses_in(get_args(hint))


def _with_dotted_keys(shape: type, table: Mapping[str, Any]) -> dict[str, Any]:
    """Join the nested tables that TOML makes of an unquoted `menu.price` into that one key."""
    joined = dict(table)
    for name, hint in get_type_hints(shape).items():
        if get_origin(hint) is Mapping and isinstance(table.get(name), Mapping):
            entry = get_args(hint)[1]
            if entry is KeyRule:
                joined[name] = dict(_rules_by_key(table[name]))
            elif entry in (str, int, float, bool) or get_origin(entry) is Literal:
                joined[name] = _dotted(table[name])
    return joined


def _dotted(table: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, setting in table.items():
        if isinstance(setting, Mapping):
            flat |= {f"{name}.{inner}": leaf for inner, leaf in _dotted(setting).items()}
        else:
            flat[name] = setting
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
    options: dict[str, Any] = {"kinds": {}} | config_table(config)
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
