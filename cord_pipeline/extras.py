"""Imports of the optional dependencies."""

import importlib
import json
import shlex
from importlib.util import find_spec
from types import ModuleType
from urllib.parse import unquote, urlsplit

from cord_pipeline.model.errors import InputError


def is_installed(module: str) -> bool:
    return find_spec(module) is not None


def require(module: str, extra: str) -> ModuleType:
    """Import a module of an extra, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"This needs the '{extra}' extra ({error}). Install it with: {install_command(extra)}"
        ) from error


def install_command(extra: str) -> str:
    """By the path that the project was installed from, because it is not on PyPI."""
    from importlib.metadata import distributions

    installed = next(iter(distributions(name="cord-pipeline")), None)
    origin = json.loads((installed and installed.read_text("direct_url.json")) or "{}")
    url = origin.get("url", "")
    if vcs := origin.get("vcs_info"):
        target = f"cord-pipeline[{extra}] @ {vcs['vcs']}+{url}@{vcs['commit_id']}"
    elif url.startswith("file:"):
        target = f"{unquote(urlsplit(url).path)}[{extra}]"
    else:
        return f"pip install '.[{extra}]' (in a clone of cord-pipeline)"
    editable = "-e " if origin.get("dir_info", {}).get("editable") else ""
    return f"pip install {editable}{shlex.quote(target)}"
