"""The `[systems.NAME]` tables of a config file."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from cord_pipeline.formats.config import Config, parse_settings
from cord_pipeline.model.errors import InputError, Place, suggest
from cord_pipeline.model.names import check_name
from cord_pipeline.model.reading import AS_FOUND, OPTION_NAMES, ReadingOptions
from cord_pipeline.model.versions import Prices
from cord_pipeline.systems.registry import find_kind

MAX_CONCURRENCY = 512

_BUILT_IN = {"ocr": {"kind": "ocr"}}


@dataclass(frozen=True)
class SharedSettings:
    """The keys that every kind has."""

    kind: str
    concurrency: int = 1
    timeout: float = 300.0
    load_timeout: float = 1800.0
    retries: int = 3
    stop_after: int = 5
    revision: str | int | None = None
    depends_on: tuple[str, ...] = ()
    parent: str | None = None
    live: bool = False
    input_paths: tuple[str, ...] | None = None
    hardware: str | None = None
    price_per_hour: float | None = None
    price_per_million_input_tokens: float | None = None
    price_per_million_output_tokens: float | None = None
    price_per_million_cached_tokens: float | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.concurrency <= MAX_CONCURRENCY:
            raise InputError(f"concurrency must be from 1 to {MAX_CONCURRENCY}.")
        if min(self.timeout, self.load_timeout) <= 0:
            raise InputError("timeout and load_timeout are seconds, and must be above 0.")
        if min(self.retries, self.stop_after) < 0:
            raise InputError("retries and stop_after must be 0 or more.")
        if any(price < 0 for price in asdict(self.prices).values() if price is not None):
            raise InputError("A price must be 0 or more. Leave an unknown price out.")
        if self.input_paths == ():
            raise InputError("input_paths is empty. Leave it out to run on every input path.")

    @property
    def prices(self) -> Prices:
        return Prices(
            self.price_per_hour,
            self.price_per_million_input_tokens,
            self.price_per_million_output_tokens,
            self.price_per_million_cached_tokens,
        )


@dataclass(frozen=True, kw_only=True)
class System(SharedSettings):
    name: str
    settings: Any  # of the kind's own dataclass
    folder: Path  # of the config file
    reading_options: ReadingOptions = AS_FOUND


def configured_systems(config: Config) -> dict[str, System]:
    tables = config.tables.get("systems", {})
    return {name: _parse_system(name, table, config.path) for name, table in tables.items()}


def find_system(config: Config, name: str) -> System | None:
    """A configured system, or a built-in one. A fault in another's table does not matter."""
    tables = {**_BUILT_IN, **config.tables.get("systems", {})}
    return _parse_system(name, tables[name], config.path) if name in tables else None


def _parse_system(name: str, table: object, file: Path) -> System:
    where, place = f"systems.{name}", Place(str(file))
    if not isinstance(table, Mapping):
        raise InputError(f"{where} must be a table.", "Start it with [systems.NAME].", place)
    shared_keys = {setting_field.name for setting_field in fields(SharedSettings)}
    if "kind" not in table and (misspelt := get_close_matches("kind", table.keys(), n=1)):
        raise InputError(
            f"unknown key '{misspelt[0]}' in [{where}].", "Did you mean 'kind'?", place
        )
    given = {key: setting for key, setting in table.items() if key in shared_keys}
    shared = parse_settings(SharedSettings, given, file, where)
    try:
        check_name(name, "system")
        kind = find_kind(shared.kind)
    except InputError as error:
        raise InputError(f"[{where}]: {error.problem}", error.remedy, place) from error
    kind_keys = {setting_field.name for setting_field in fields(kind.settings)}
    known = {*shared_keys, *kind_keys, *OPTION_NAMES}
    for key in table:
        if key not in known:
            raise InputError(f"unknown key '{key}' in [{where}].", suggest(key, known), place)
    kind_table = {key: setting for key, setting in table.items() if key in kind_keys}
    settings: Any = parse_settings(kind.settings, kind_table, file, where)
    for_reading = {key: table[key] for key in OPTION_NAMES if key in table and key not in kind_keys}
    options = parse_settings(ReadingOptions, for_reading, file, where)
    folder = file.absolute().parent
    return System(
        **asdict(shared), name=name, settings=settings, folder=folder, reading_options=options
    )
