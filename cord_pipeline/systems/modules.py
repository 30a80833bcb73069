"""Finds the files of a user's Python modules, and of what they import, without running them."""

import ast
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path

_INSTALLED = frozenset({"site-packages", "dist-packages"})
_NOT_THE_USERS = sys.stdlib_module_names | {__name__.partition(".")[0]}


@dataclass
class Imports:
    """What some scripts import, at any depth."""

    beside: dict[str, Path] = field(default_factory=dict)  # by path from the project's folder
    elsewhere: dict[str, Path] = field(default_factory=dict)  # by path from the import root
    installed: set[str] = field(default_factory=set)  # top-level names, which are not followed

    def package_versions(self) -> dict[str, str]:
        providers = metadata.packages_distributions() if self.installed else {}
        packages = {package for name in self.installed for package in providers.get(name, ())}
        return {package: metadata.version(package) for package in packages}


def follow_imports(scripts: Mapping[str, Path], folder: Path) -> Imports:
    """Follow the `import` statements of the scripts that are Python, also inside functions."""
    imports, seen = Imports(), set(scripts.values())
    # A script finds modules in its own folder first.
    first = [str(file.parent) for file in scripts.values()]
    waiting = list(scripts.items())
    for name, file in waiting:
        for module in _imported_names(name, file):
            top = module.partition(".")[0]
            if top in _NOT_THE_USERS or top in imports.installed:
                continue
            for found_name, found in module_files(module, folder, first).items():
                if not _INSTALLED.isdisjoint(found.parts):
                    imports.installed.add(top)
                elif found not in seen:
                    seen.add(found)
                    waiting.append((found_name, found))
                    base = next(filter(found.is_relative_to, (folder, Path.cwd())), None)
                    if base:
                        imports.beside[found.relative_to(base).as_posix()] = found
                    else:
                        imports.elsewhere[found_name] = found
    return imports


def python_nodes(file: Path) -> Iterator[ast.AST]:
    """Yield every node of a Python file, and none of another program."""
    with file.open("rb") as opened:
        if file.suffix != ".py" and b"python" not in opened.readline(200):
            return
    try:
        yield from ast.walk(ast.parse(file.read_bytes()))
    except (SyntaxError, ValueError):  # running it reports that
        return


def search_path(folder: Path) -> list[str]:
    return [str(folder), str(Path.cwd()), *sys.path]


def module_files(module: str, folder: Path, first: Sequence[str] = ()) -> dict[str, Path]:
    """The module's file by its path below the import root; nothing if it cannot be found."""
    top, *inner = parts = module.split(".")
    spec = PathFinder.find_spec(top, [*first, *search_path(folder)]) or _installed(top)
    for name in inner:
        places = list(spec.submodule_search_locations or ()) if spec else []
        spec = PathFinder.find_spec(name, places)
    if spec is None or spec.origin is None or not spec.has_location:
        return {}
    file = Path(spec.origin)
    package = parts if spec.submodule_search_locations else parts[:-1]
    return {"/".join([*package, file.name]): file}


def _imported_names(name: str, file: Path) -> Iterator[str]:
    """Yield each module that the file may load, with the packages above it."""
    *package, _ = Path(name).parts
    dotted = [package]
    for node in python_nodes(file):
        if isinstance(node, ast.Import):
            dotted += [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) - node.level + 1] if node.level else []
            start += node.module.split(".") if node.module else []
            dotted += [[*start, alias.name] for alias in node.names]
    for parts in dotted:
        for length in range(1, len(parts) + 1):
            if all(part.isidentifier() for part in parts[:length]):
                yield ".".join(parts[:length])


def _installed(name: str) -> ModuleSpec | None:
    """Editable installs are found by import hooks, not on the path."""
    try:
        return find_spec(name)
    except (ImportError, ValueError):
        return None
