"""What the package imports is declared, and what is declared is pinned."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
FOR_USERS = PROJECT["dependencies"] + [r for name in EXTRAS.keys() - {"dev"} for r in EXTRAS[name]]


def names(requirements):
    return {canonicalize_name(Requirement(requirement).name) for requirement in requirements}


def imported_by(folder):
    modules = set()
    for file in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module)
    ours = {path.stem for path in ROOT.iterdir()}
    return {module.partition(".")[0] for module in modules} - sys.stdlib_module_names - ours


def undeclared(modules, requirements):
    """A module that is not installed is taken to have its distribution's name."""
    declared, providers = names(requirements), packages_distributions()
    return {module for module in modules if not declared & names(providers.get(module, [module]))}


def test_every_package_that_the_product_imports_is_declared_for_users():
    assert "duckdb" in (modules := imported_by("cord_pipeline"))
    assert undeclared(modules, FOR_USERS) == set()


def test_every_package_that_the_tests_import_is_declared():
    assert undeclared(imported_by("cord_pipeline_tests"), FOR_USERS + EXTRAS["dev"]) == set()


def test_every_declared_package_is_pinned_to_a_version_that_it_allows():
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    pins = {canonicalize_name(name): pin for name, pin in (line.split("==") for line in lines)}
    for requirement in map(Requirement, FOR_USERS + EXTRAS["dev"]):
        if requirement.name != "torch":  # its build depends on the machine
            assert pins[canonicalize_name(requirement.name)] in requirement.specifier
