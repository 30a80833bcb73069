"""Finds the file of a user's Python module without running any of it."""

import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path


def search_path(folder: Path) -> list[str]:
    return [str(folder), str(Path.cwd()), *sys.path]


def module_files(module: str, folder: Path) -> dict[str, Path]:
    """The module's file by its path below the import root; nothing if it cannot be found."""
    top, *inner = parts = module.split(".")
    spec = PathFinder.find_spec(top, search_path(folder)) or _installed(top)
    for name in inner:
        places = list(spec.submodule_search_locations or ()) if spec else []
        spec = PathFinder.find_spec(name, places)
    if spec is None or spec.origin is None or not spec.has_location:
        return {}
    file = Path(spec.origin)
    package = parts if spec.submodule_search_locations else parts[:-1]
    return {"/".join([*package, file.name]): file}


def _installed(name: str) -> ModuleSpec | None:
    """Editable installs are found by import hooks, not on the path."""
    try:
        return find_spec(name)
    except (ImportError, ValueError):
        return None
