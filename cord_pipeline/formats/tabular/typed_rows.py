"""Rows of typed columns: Parquet files, data frames and `datasets` data sets."""

import io
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

from cord_pipeline.formats.records.record import ID_KEYS, FoundDocument, Role, has_id
from cord_pipeline.formats.records.trees import leaf_text
from cord_pipeline.formats.tabular.columns import TREE_COLUMNS, Layout
from cord_pipeline.model.errors import InputError, Place

BATCH_ROWS = 64  # a row may hold an image of several megabytes

_INDEX = "__index_level_0__"  # an unnamed pandas index, as Parquet keeps it
_TAGGING_NAMES = {"ner_tags": "tags", "tokens": "words"}  # as the hub's data sets call them


def read_typed_rows(
    rows: Iterable[Mapping[Any, Any]],
    name: str,
    role: Role,
    folder: Path | None = None,
    *,
    hub_split: str | None = None,
    is_data_set: bool = False,
) -> Iterator[FoundDocument]:
    """A row without an id takes its number: always on the hub, else if it has no file name."""
    id_keys = ID_KEYS if hub_split is not None else (*ID_KEYS, "file_name")
    is_numbered = is_data_set or hub_split is not None
    layouts: dict[tuple[Any, ...], Layout] = {}
    files: set[Any] = set()
    for number, row in enumerate(rows):
        place = Place(name, f"row {number}")
        if "ner_tags" in row and "tags" not in row:
            row = {_TAGGING_NAMES.get(key, key): row[key] for key in row if key != "bboxes"}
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
            file_name, image = _file_of(row)
        except InputError as error:
            raise error.at(place) from error
        yield FoundDocument(place, record, None, file_name, folder, image, hub_split or "")


def dataset_rows(dataset: Any) -> Iterator[Mapping[str, Any]]:
    """Read the rows of a `datasets` data set, with images undecoded."""
    return arrow_rows(dataset.with_format("arrow").iter(BATCH_ROWS), dataset.features)


def arrow_rows(batches: Iterable[Any], features: Any) -> Iterator[dict[str, Any]]:
    for batch in batches:
        for row in batch.to_pylist(maps_as_pydicts="strict"):
            yield _as_meant(row, features)


def _as_meant(cell: Any, feature: Any) -> Any:
    """Read a cell by its `datasets` feature: a class by its name, a float32 by its own digits."""
    if isinstance(cell, dict) and isinstance(feature, Mapping):
        return {name: _as_meant(inner, feature.get(name)) for name, inner in cell.items()}
    if isinstance(cell, list) and hasattr(feature, "feature"):
        return [_as_meant(item, feature.feature) for item in cell]
    if isinstance(cell, int) and hasattr(feature, "int2str"):
        return feature.int2str(cell) if cell >= 0 else None  # -1 stands for no label
    if isinstance(cell, float) and getattr(feature, "dtype", None) == "float32":
        import numpy

        return float(str(numpy.float32(cell)))
    return cell


def were_integers(floats: Sequence[float | None]) -> bool:
    """Tell a column that pandas turned into floats only because it has a gap."""
    filled = [cell for cell in floats if cell is not None and not math.isnan(cell)]
    return len(filled) < len(floats) and all(cell.is_integer() for cell in filled)


def with_integers(row: dict[Any, Any], columns: Iterable[Any]) -> dict[Any, Any]:
    return row | {name: int(row[name]) for name in columns if leaf_text(row[name])}


def frame_rows(frame: Any) -> Iterator[Mapping[Any, Any]]:
    """The rows of a pandas or Polars frame. A pandas index stands in for a missing id column."""
    if hasattr(frame, "iter_rows"):
        yield from frame.iter_rows(named=True)
        return
    if not frame.columns.is_unique:
        raise InputError("The data frame repeats a column's name. Give each its own.")
    codes = [name for name in frame if frame[name].dtype == float and were_integers(frame[name])]
    narrow = [name for name in frame if frame[name].dtype == "float32"]
    frame = frame.astype(dict.fromkeys(narrow, str)).astype(dict.fromkeys(narrow, float))
    for label, *cells in frame.itertuples(name=None):
        row = dict(zip(frame.columns, cells, strict=True))
        yield {_INDEX: str(label), **with_integers(row, codes)}


def mapping_rows(table: Mapping[Any, Any]) -> list[Mapping[Any, Any]] | None:
    """The rows of a table that pandas wrote as one object. None where it is no such table."""
    if has_id(table):  # by column, each a list or keyed by the row's index
        columns = {
            name: dict(enumerate(cells)) if type(cells) is list else cells
            for name, cells in table.items()
        }
        first = next(iter(columns.values()))
        if all(isinstance(c, Mapping) and c.keys() == first.keys() for c in columns.values()):
            return [{name: cells[at] for name, cells in columns.items()} for at in first]
    elif all(str(at).isdecimal() and _is_row(row) for at, row in table.items()):  # by index
        return list(table.values())
    return None


def _is_row(content: Any) -> bool:
    """A record with an id of its own, as against a tree that has a field of that name."""
    return (
        isinstance(content, Mapping)
        and not content.keys().isdisjoint(ID_KEYS)
        and not content.keys().isdisjoint(TREE_COLUMNS)
    )


def _index_of(row: Mapping[Any, Any], number: int) -> str:
    index = row.get(_INDEX)
    return index if isinstance(index, str) else str(number)


def _file_of(row: Mapping[Any, Any]) -> tuple[str | None, bytes | None]:
    """The name and the undecoded bytes of the row's image, as far as it holds them."""
    file = next((cell for cell in row.values() if _is_file(cell)), None)
    if isinstance(file, list):
        if len(file) > 1:
            return None, _joined_pages([_file_of({"": page})[1] for page in file])
        file = file[0]
    if not isinstance(file, Mapping):
        return None, file if isinstance(file, bytes) else None
    path = leaf_text(file["path"])
    return (PureWindowsPath(path).name if file["bytes"] else path) or None, file["bytes"]


def _joined_pages(pages: Sequence[bytes | None]) -> bytes:
    """Make one TIFF file of a document that is given as a list of images."""
    from PIL import Image, ImageOps

    joined = io.BytesIO()
    try:
        first, *rest = (ImageOps.exif_transpose(Image.open(io.BytesIO(p or b""))) for p in pages)
        first.save(joined, "TIFF", save_all=True, append_images=rest, compression="tiff_deflate")
    except Exception as error:  # Pillow lets out whatever a damaged image raises
        raise InputError(
            "one of its images is damaged, or is only named.", "Store each page's own bytes."
        ) from error
    return joined.getvalue()


def _is_file(cell: object) -> bool:
    if isinstance(cell, list):
        return bool(cell) and all(not isinstance(page, list) and _is_file(page) for page in cell)
    if isinstance(cell, Mapping):
        return cell.keys() == {"bytes", "path"}
    return isinstance(cell, bytes) or hasattr(cell, "getpixel")
