"""What makes a system the same system: its settings, its code and its weights."""

import hashlib
from collections.abc import Mapping
from dataclasses import MISSING, Field, asdict, fields
from pathlib import Path
from typing import Any

from cord_pipeline.formats.files import document_files
from cord_pipeline.model.fingerprints import digest
from cord_pipeline.systems.config import System
from cord_pipeline.systems.interface import SystemUnavailable, locate
from cord_pipeline.systems.modules import Imports, follow_imports
from cord_pipeline.systems.registry import find_kind
from cord_pipeline.systems.weights import named_weights


def settings_hash(system: System) -> str:
    """Hash all that is seen to decide the answers. Only under this hash does a run go on."""
    return digest({"portable": portable_hash(system), "here": local_dependencies(system)})


def portable_hash(system: System) -> str:
    """Hash what every machine of a cluster must share: the config, and the code beside it."""
    kind = find_kind(system.kind)
    values = asdict(system.settings)
    # Defaults are left out, so that a release can add a setting without moving the hash.
    chosen = {
        setting.name: values[setting.name]
        for setting in fields(system.settings)
        if setting.metadata.get("hashed", True)
        and getattr(system.settings, setting.name) != _default(setting)
    }
    return digest(
        {
            "kind": system.kind,
            "settings": _as_json(chosen | system.reading_options.given()),
            "revision": None if system.revision is None else str(system.revision),
            "identity": kind.identity(system.settings, system.folder) if kind.identity else None,
            "scripts": {name: _content_hash(path) for name, path in scripts_of(system).items()},
            "depends_on": {
                name: _content_hash(_dependency(system, name)) for name in system.depends_on
            },
        }
    )


def local_dependencies(system: System) -> dict[str, str]:
    """Return a mark of each package, outside module and file of weights that the code names."""
    scripts, imports = _named_scripts(system), _imports(system)
    code = [*scripts.values(), *imports.beside.values(), *imports.elsewhere.values()]
    arguments = getattr(system.settings, "command", ())
    # What `depends_on` lists is known by its content, which a copy does not change.
    listed = [_dependency(system, name).resolve() for name in system.depends_on]
    weights = {
        name: file.stat()
        for name, file in named_weights(code, arguments, system.folder).items()
        if not any(file.resolve().is_relative_to(path) for path in listed)
    }
    return {
        **imports.package_versions(),
        **{name: _content_hash(file) for name, file in imports.elsewhere.items()},
        # Reading gigabytes at each start would take longer than a small benchmark.
        **{name: f"{stat.st_size} {stat.st_mtime_ns}" for name, stat in weights.items()},
    }


def is_pinned(system: System) -> bool:
    """Tell whether an equal hash means an equal system.

    Code can load any weights, and a service can change behind its address, so only the user can
    say so for them.
    """
    is_declared = system.revision is not None or bool(system.depends_on)
    return is_declared or find_kind(system.kind).identity is not None


def scripts_of(system: System) -> Mapping[str, Path]:
    """Return the code that the settings name, and the modules beside it that it imports."""
    named = _named_scripts(system)
    imported = _imports(system).beside.items()
    return {**{name: file for name, file in imported if file not in named.values()}, **named}


def _named_scripts(system: System) -> Mapping[str, Path]:
    scripts = find_kind(system.kind).scripts
    return scripts(system.settings, system.folder) if scripts else {}


def _imports(system: System) -> Imports:
    return follow_imports(_named_scripts(system), system.folder)


def _default(setting: Field[Any]) -> object:
    return setting.default if setting.default_factory is MISSING else setting.default_factory()


def _as_json(content: object) -> object:
    """TOML has dates, which JSON lacks."""
    if isinstance(content, Mapping):
        return {key: _as_json(member) for key, member in content.items()}
    if isinstance(content, list | tuple):
        return [_as_json(item) for item in content]
    return content if isinstance(content, str | int | float | None) else str(content)


def _dependency(system: System, name: str) -> Path:
    if path := locate(name, system.folder):
        return path
    raise SystemUnavailable(
        f"The system {system.name} depends on {name}, which is in neither {system.folder} nor "
        "the working directory. Mend depends_on."
    )


def _content_hash(path: Path) -> str:
    if path.is_dir():
        files = (file for file in document_files(path) if "__pycache__" not in file.parts)
        return digest({file.relative_to(path).as_posix(): _content_hash(file) for file in files})
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
