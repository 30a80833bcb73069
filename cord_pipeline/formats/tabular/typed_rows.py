"""Rows of typed columns: Parquet files, data frames and `datasets` data sets."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

from cord_pipeline.formats.records.record import ID_KEYS, Entry, Role, has_id
from cord_pipeline.formats.records.trees import leaf_text
from cord_pipeline.formats.tabular.columns import TREE_COLUMNS, Layout
from cord_pipeline.model.errors import InputError, Place

_INDEX = "__index_level_0__"  # an unnamed pandas index, as Parquet keeps it


def read_typed_rows(
    rows: Iterable[Mapping[Any, Any]],
    name: str,
    role: Role,
    folder: Path | None = None,
    *,
    hub_split: str | None = None,
    is_data_set: bool = False,
) -> Iterator[Entry]:
    """A row without an id takes its number: always on the hub, else if it has no file name."""
    id_keys = ID_KEYS if hub_split is not None else (*ID_KEYS, "file_name")
    is_numbered = is_data_set or hub_split is not None
    layouts: dict[tuple[Any, ...], Layout] = {}
    files: set[Any] = set()
    for number, row in enumerate(rows):
        place = Place(name, f"row {number}")
        files |= {column for column, cell in row.items() if _is_file(cell)}
        columns = tuple(column for column in row if column not in files)
        try:
            if columns not in layouts:
                layouts[columns] = Layout(
                    [leaf_text(column) for column in columns], role, finds_id=not is_numbered
                )
            record = layouts[columns].record([row[column] for column in columns])
            if record.keys().isdisjoint(id_keys):
                record["idx"] = str(number) if is_numbered else _index_of(row, number)
        except InputError as error:
            raise error.at(place) from error
        file_name, image = _file_of(row)
        yield Entry(place, record, None, file_name, folder, image, hub_split or "")


def dataset_rows(dataset: Any) -> Iterator[Mapping[str, Any]]:
    """The rows of a `datasets` data set, with images undecoded and tags by name."""
    features = dict(dataset.features or {})
    for column, feature in features.items():
        if getattr(feature, "decode", False) is True:
            dataset = dataset.cast_column(column, type(feature)(decode=False))
    names = getattr(getattr(features.get("tags"), "feature", None), "names", None)
    for row in dataset.with_format(None):
        yield {**row, "tags": [names[tag] for tag in row["tags"]]} if names else row


def frame_rows(frame: Any) -> Iterator[Mapping[Any, Any]]:
    """The rows of a pandas or Polars frame. A pandas index stands in for a missing id column."""
    if hasattr(frame, "iter_rows"):
        yield from frame.iter_rows(named=True)
        return
    if not frame.columns.is_unique:
        raise InputError("The data frame repeats a column's name. Give each its own.")
    for label, *cells in frame.itertuples(name=None):
        yield {_INDEX: str(label), **dict(zip(frame.columns, cells, strict=True))}


def mapping_rows(held: Mapping[Any, Any]) -> list[Mapping[Any, Any]] | None:
    """The rows of a table that pandas wrote as one object. None where it is no such table."""
    if has_id(held):  # by column, each a list or keyed by the row's index
        columns = {
            name: dict(enumerate(cells)) if type(cells) is list else cells
            for name, cells in held.items()
        }
        first = next(iter(columns.values()))
        if all(isinstance(c, Mapping) and c.keys() == first.keys() for c in columns.values()):
            return [{name: cells[at] for name, cells in columns.items()} for at in first]
    elif all(str(at).isdecimal() and _is_row(row) for at, row in held.items()):  # by index
        return list(held.values())
    return None


def _is_row(held: Any) -> bool:
    """A record with an id of its own, as against a tree that has a field of that name."""
    return (
        isinstance(held, Mapping)
        and not held.keys().isdisjoint(ID_KEYS)
        and not held.keys().isdisjoint(TREE_COLUMNS)
    )


def _index_of(row: Mapping[Any, Any], number: int) -> str:
    index = row.get(_INDEX)
    return index if isinstance(index, str) else str(number)


def _file_of(row: Mapping[Any, Any]) -> tuple[str | None, bytes | None]:
    """The name and the undecoded bytes of the row's image, as far as it holds them."""
    file = next((cell for cell in row.values() if _is_file(cell)), None)
    if not isinstance(file, Mapping):
        return None, file if isinstance(file, bytes) else None
    path = leaf_text(file["path"])
    return (PureWindowsPath(path).name if file["bytes"] else path) or None, file["bytes"]


def _is_file(cell: object) -> bool:
    if isinstance(cell, Mapping):
        return cell.keys() == {"bytes", "path"}
    return isinstance(cell, bytes) or hasattr(cell, "getpixel")
