"""Labels and answers that a program holds in memory."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from cord_pipeline.formats.records import Entry, has_id
from cord_pipeline.formats.trees import leaf_text
from cord_pipeline.model.errors import InputError


def read_objects(source: Any, name: str) -> Iterator[Entry]:
    """A mapping from id to tree, or a list of records, or of trees whose ids are positions."""
    if isinstance(source, Mapping):
        for key, held in source.items():
            yield Entry(name, held, leaf_text(key))
    elif isinstance(source, Iterable) and not isinstance(source, bytes | set):
        for position, held in enumerate(source):
            yield Entry(f"{name}[{position}]", held, None if has_id(held) else str(position))
    else:
        raise InputError(
            f"The {name} cannot be of type {type(source).__name__}. Pass a path, a list of "
            "records or trees, or a mapping from id to tree."
        )
