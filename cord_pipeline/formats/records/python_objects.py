"""Labels and answers that a program holds in memory."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from cord_pipeline.formats.records.folder import without_suffix
from cord_pipeline.formats.records.ids import batch_id, names_document, with_usual_id
from cord_pipeline.formats.records.record import FoundDocument, Role, has_id
from cord_pipeline.formats.records.trees import leaf_text
from cord_pipeline.formats.tabular.columns import TREE_COLUMNS
from cord_pipeline.formats.tabular.typed_rows import (
    dataset_rows,
    frame_rows,
    mapping_rows,
    read_typed_rows,
)
from cord_pipeline.model.errors import InputError, Place, some_of


def read_objects(source: Any, role: Role) -> Iterator[FoundDocument]:
    """A data set, a data frame, a mapping from id to tree, or a list of records or trees."""
    if isinstance(source, Mapping):
        if hasattr(source, "cast_column"):
            raise InputError(f"The {role} hold the splits {some_of(source)}. Pass one of them.")
        if rows := mapping_rows(source):
            return read_typed_rows(rows, role, role)
    if isinstance(source, Mapping) or _is_series_by_id(source):
        return (
            FoundDocument(Place(role), content, leaf_text(key)) for key, content in source.items()
        )
    if hasattr(source, "cast_column"):
        return read_typed_rows(dataset_rows(source), role, role, is_data_set=True)
    if hasattr(source, "itertuples") or hasattr(source, "iter_rows"):
        return read_typed_rows(frame_rows(source), role, role)
    if isinstance(source, Iterable) and not isinstance(source, bytes | set):
        return (_listed(content, position, role) for position, content in enumerate(source))
    raise InputError(
        f"The {role} cannot be of type {type(source).__name__}. Pass a path, a list of "
        "records or trees, or a mapping from id to tree."
    )


def _is_series_by_id(source: Any) -> bool:
    """An unnamed index of numbers only tells where a row once stood."""
    if not hasattr(source, "to_frame") or not hasattr(source, "items"):
        return False
    return source.index.name is not None or source.index.dtype.kind not in "iu"


def _listed(content: Any, position: int, role: Role) -> FoundDocument:
    place = Place(f"{role}[{position}]")
    # A bare tree may have a field such as `document_id`.
    has_tree = isinstance(content, Mapping) and not TREE_COLUMNS.isdisjoint(content)
    is_named = has_id(content) or batch_id(content) is not None or _names_a_file(content)
    if is_named or (has_tree and names_document(content)):
        return FoundDocument(place, content)
    return FoundDocument(place, content, str(position))


def _names_a_file(content: object) -> bool:
    """`"image": "scans/7.png"` is nothing that a page says."""
    name = with_usual_id(content).get("file_name") if isinstance(content, Mapping) else None
    return isinstance(name, str) and without_suffix(name) != name
