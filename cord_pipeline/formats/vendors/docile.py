"""DocILE: a document's annotation, and the list of fields that its benchmark takes as an answer."""

from collections.abc import Iterable, Mapping
from typing import Any

from cord_pipeline.formats.records.parts import read_number
from cord_pipeline.formats.vendors.found_fields import Fields, Found, fields_record, page_region
from cord_pipeline.formats.vendors.layout import Record, Vendor, number, objects, part

_LISTS = ("field_extractions", "line_item_extractions")


def _is_annotation(content: object) -> bool:
    lists = [found for name in _LISTS if isinstance(found := part(content, name), list)]
    return bool(lists) and all(map(_are_fields, lists))


def _are_fields(content: object) -> bool:
    return isinstance(content, list) and all(part(field, "fieldtype") for field in content)


def _read_fields(extracted: Iterable[Mapping[str, Any]]) -> Record:
    fields: Fields = {}
    rows: dict[str, Fields] = {}
    for field in extracted:
        row = field.get("line_item_id")
        parent = fields if row is None else rows.setdefault(str(row), {})
        edges = [read_number(edge, "bbox") or 0.0 for edge in field.get("bbox") or ()]
        region = page_region(edges[::2], edges[1::2], number(field, "page"))
        # A score only ranks the fields, so it may be any number.
        score = field.get("score") if 0 <= number(field, "score") <= 1 else None
        found = Found(field.get("text"), score, region)
        parent.setdefault(str(field["fieldtype"]), []).append(found)
    return fields_record({**fields, "line_items": list(rows.values())})


ANNOTATIONS = Vendor(
    "DocILE annotations",
    _LISTS,
    _is_annotation,
    lambda content: _read_fields(field for name in _LISTS for field in objects(content, name)),
    is_labels=True,
)
PREDICTIONS = Vendor("DocILE predictions", ("fieldtype",), _are_fields, _read_fields)
