"""Labels and answers that a program holds in memory."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from cord_pipeline.formats.records import Entry, Role, has_id
from cord_pipeline.formats.trees import leaf_text
from cord_pipeline.formats.typed_rows import dataset_rows, frame_rows, read_typed_rows
from cord_pipeline.model.errors import InputError, some_of


def read_objects(source: Any, role: Role) -> Iterator[Entry]:
    """A data set, a data frame, a mapping from id to tree, or a list of records or trees."""
    if isinstance(source, Mapping):
        if hasattr(source, "cast_column"):
            raise InputError(f"The {role} hold the splits {some_of(source)}. Pass one of them.")
        return (Entry(role, held, leaf_text(key)) for key, held in source.items())
    if hasattr(source, "cast_column"):
        return read_typed_rows(dataset_rows(source), role, role)
    if hasattr(source, "itertuples") or hasattr(source, "iter_rows"):
        return read_typed_rows(frame_rows(source), role, role)
    if isinstance(source, Iterable) and not isinstance(source, bytes | set):
        return (
            Entry(f"{role}[{position}]", held, None if has_id(held) else str(position))
            for position, held in enumerate(source)
        )
    raise InputError(
        f"The {role} cannot be of type {type(source).__name__}. Pass a path, a list of "
        "records or trees, or a mapping from id to tree."
    )
