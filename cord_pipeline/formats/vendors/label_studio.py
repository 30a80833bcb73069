"""Label Studio: a task of its JSON export, and a row of its CSV or JSON-MIN export."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from cord_pipeline.formats.vendors.found_fields import Fields, Found, fields_record, page_region
from cord_pipeline.formats.vendors.layout import LayoutError, Record, Vendor, number, objects, part
from cord_pipeline.model.predictions import Region

_BOOKKEEPING = frozenset(
    {"id", "annotation_id", "annotator", "lead_time", "created_at", "updated_at", "agreement"}
)
_SHOWN_DATA = frozenset({"image", "ocr", "pdf", "text", "html", "pages"})  # of its own templates
_FILE = re.compile(r"(?i)(?:/data/|\w+://)\S*?([^/=]+\.(?:pdf|png|jpe?g|tiff?|webp|bmp))(?:\?.*)?")
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")
_VALUE_KEYS = ("text", "choices", "number", "datetime", "rating", "taxonomy")


def _results(task: object, name: str) -> list[Mapping[str, Any]]:
    if not isinstance(part(task, "data"), Mapping):
        return []
    return [made for made in objects(task, name) if isinstance(made.get("result"), list)]


def _is_task(content: object) -> bool:
    return part(content, "annotations") == [] and isinstance(part(content, "data"), Mapping)


def _read_annotations(task: Mapping[str, Any]) -> Record:
    """Of several annotations, the one marked as ground truth counts, or else the latest."""
    done = [made for made in _results(task, "annotations") if not made.get("was_cancelled")]
    if not done:
        raise LayoutError(
            "this Label Studio task was skipped or is not annotated. Annotate it, or leave it out "
            "of the export."
        )
    done.sort(key=lambda made: (bool(made.get("ground_truth")), str(made.get("updated_at") or "")))
    return _read_results(objects(done[-1], "result"), task["data"])


def _read_results(results: Iterable[Mapping[str, Any]], data: Mapping[str, Any]) -> Record:
    """The box, the label and the transcription of one region are results that share an id."""
    regions: dict[object, list[Mapping[str, Any]]] = {}
    for position, result in enumerate(results):
        if isinstance(result.get("value"), Mapping):  # a relation has none
            regions.setdefault(result.get("id") or position, []).append(result)
    fields: Fields = {}
    for region in regions.values():
        labels = [label for result in region for label in _labels(result["value"])]
        valued = [result for result in region if any(_values(result["value"]))]
        if labels and not valued:
            raise _without_text(labels[0])
        # A transcription corrects the text that was marked.
        typed = [result for result in valued if result.get("type") == "textarea"]
        for result in (typed or valued)[:1] if labels else valued:
            place = _region(result["value"], number(result, "item_index"))
            for key in labels or [str(result.get("from_name"))]:
                fields.setdefault(key, []).extend(
                    Found(value, result.get("score"), place) for value in _values(result["value"])
                )
    return fields_record(fields) | _file_of(data.values())


def _labels(value: object) -> list[str]:
    named = value.items() if isinstance(value, Mapping) else ()
    return [str(label) for key, labels in named if key.endswith("labels") for label in labels]


def _values(value: Mapping[str, Any]) -> Iterator[object]:
    for key in _VALUE_KEYS:
        if value.get(key) is not None:
            yield from value[key] if isinstance(value[key], list) else [value[key]]


def _region(value: Mapping[str, Any], page: float) -> Region | None:
    if "width" not in value:
        return None
    x, y, width, height = (number(value, name) / 100 for name in ("x", "y", "width", "height"))
    return page_region((x, x + width), (y, y + height), page)


def _without_text(label: str) -> LayoutError:
    return LayoutError(
        f"a Label Studio region is labelled '{label}', but no text of it can be told. Give each "
        "region a transcription, and export as JSON."
    )


def _file_of(cells: Iterable[object]) -> Record:
    """The name that the task's file had before it was uploaded."""
    for cell in cells:
        if isinstance(cell, str) and (found := _FILE.fullmatch(cell)):
            return {"file_name": _UPLOAD_PREFIX.sub("", PurePosixPath(unquote(found[1])).name)}
    return {}


def _is_row(content: object) -> bool:
    names = content.keys() if isinstance(content, Mapping) else ()
    return len({"annotation_id", "annotator", "lead_time"}.intersection(names)) >= 2


def _read_row(row: Mapping[str, Any]) -> Record:
    """A column is a control. Regions and their transcriptions are two lists in one order."""
    cells = {
        name: cell
        for name, cell in row.items()
        if name not in _BOOKKEEPING and name not in _SHOWN_DATA and not _file_of([cell])
    }
    texts = cells.pop("transcription", None) if any(map(_regions_in, cells.values())) else None
    texts = part(texts, "text") or texts
    texts = texts if isinstance(texts, list) else [texts] if texts else []
    fields: dict[str, list[object]] = {}
    for name, cell in cells.items():
        regions = _regions_in(cell)
        if not regions:
            fields[name] = list(_values(cell)) if isinstance(cell, Mapping) else [cell]
        for position, region in enumerate(regions):
            for label in _labels(region):
                if "text" not in region and len(texts) != len(regions):
                    raise _without_text(label)
                text = region["text"] if "text" in region else texts[position]
                fields.setdefault(label, []).append(part(text, "text") or text)
    return {"prediction": fields} | _file_of(row.values())


def _regions_in(cell: object) -> list[Mapping[str, Any]]:
    listed = cell if isinstance(cell, list) else [cell]
    return [r for r in listed if isinstance(r, Mapping) and {"x", "start", "points"} & r.keys()]


ANNOTATIONS = Vendor(
    "Label Studio annotations",
    ("annotations",),
    lambda content: bool(_results(content, "annotations")) or _is_task(content),
    _read_annotations,
    is_labels=True,
)
PREDICTIONS = Vendor(
    "Label Studio predictions",
    ("predictions",),
    lambda content: bool(_results(content, "predictions")),
    lambda task: _read_results(objects(_results(task, "predictions")[-1], "result"), task["data"]),
)
TABLE = Vendor(
    "a Label Studio table", ("annotation_id", "annotator"), _is_row, _read_row, is_labels=True
)
