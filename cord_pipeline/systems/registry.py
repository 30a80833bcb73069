"""The kinds of system by name. A kind's module is imported only when a config names it."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points

from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.systems.interface import Kind

ENTRY_POINT_GROUP = "cord_pipeline.systems"

_BUILT_IN = {
    "command": "kinds.command",
    "python": "kinds.python_function",
    "http": "kinds.http_service",
    "openai": "kinds.openai_service",
    "ocr": "ocr.reader",
    "token-classifier": "tokens.classifier",
}


@cache
def find_kind(name: str) -> Kind:
    if name in _BUILT_IN:
        entry = EntryPoint(name, f"{__package__}.{_BUILT_IN[name]}:KIND", ENTRY_POINT_GROUP)
    else:
        plug_ins = entry_points(group=ENTRY_POINT_GROUP)
        if name not in plug_ins.names:
            hint = suggest(name, {*_BUILT_IN, *plug_ins.names})
            raise InputError(f"'{name}' is no kind of system. {hint}")
        entry = plug_ins[name]
    try:
        kind = entry.load()
    except Exception as error:
        raise InputError(
            f"The kind '{name}' ({entry.value}) cannot be loaded: {error}. Reinstall its package."
        ) from error
    if not isinstance(kind, Kind):
        raise InputError(f"{entry.value} must be a cord_pipeline.systems.interface.Kind.")
    return kind
