"""Azure Document Intelligence: an analysis as the REST API, or either Python SDK, gives it."""

from collections.abc import Iterator, Mapping
from typing import Any

from cord_pipeline.formats.records.parts import read_number
from cord_pipeline.formats.vendors.found_fields import Fields, Found, fields_record, page_region
from cord_pipeline.formats.vendors.layout import (
    LayoutError,
    Record,
    Vendor,
    number,
    objects,
    part,
    provider_error,
)
from cord_pipeline.model.predictions import Region

# Addresses, times and phone numbers are read as printed: their typed forms are no label's.
_TYPED = ("string", "date", "number", "float", "integer", "boolean", "selectionMark")
_WITHOUT_FIELDS = ("prebuilt-read", "prebuilt-layout", "prebuilt-document")

Pages = Mapping[float, Mapping[str, Any]]


def _recognises(content: object) -> bool:
    if part(content, "status") and part(content, "createdDateTime"):
        return True
    if isinstance(part(content, "analyzeResult"), Mapping):
        return True
    return bool(part(content, "modelId")) and any(
        isinstance(part(content, name), list) for name in ("documents", "pages")
    )


def _read(response: object) -> Record:
    status = part(response, "status")
    if status not in (None, "succeeded"):
        error = part(response, "error") or f"the analysis is {status}"
        return provider_error(error, 400 if part(error, "code") == "InvalidRequest" else None)
    result = part(response, "analyzeResult") or response
    if part(result, "documentResults") is not None:
        raise LayoutError("this is a result of Form Recognizer 2. Use API 2022-08-31 or later.")
    if (model := part(result, "modelId")) in _WITHOUT_FIELDS:
        raise LayoutError(
            f"this is a result of Azure's {model}, which names no fields. Use prebuilt-invoice, "
            "prebuilt-receipt or a custom extraction model."
        )
    pages = {number(page, "pageNumber"): page for page in objects(result, "pages")}
    fields: Fields = {}
    for document in objects(result, "documents"):
        for key, items in _fields(part(document, "fields"), pages).items():
            fields.setdefault(key, []).extend(items)
    return fields_record(fields)


def _fields(named: object, pages: Pages) -> Fields:
    if not isinstance(named, Mapping):
        return {}
    return {key: list(_items(field, pages)) for key, field in named.items()}


def _items(field: object, pages: Pages) -> Iterator[Found | Fields]:
    # azure-ai-formrecognizer has `value_type` and `value`; the wire has `type` and `valueDate`.
    kind = str(part(field, "type") or part(field, "valueType") or part(field, "kind"))
    value = part(field, f"value_{kind}")
    if value is None:
        value = part(field, "value")
    if kind in ("array", "list"):
        for item in value or part(field, "values") or ():
            yield from _items(item, pages)
    elif kind in ("object", "dictionary"):
        yield _fields(value or part(field, "properties"), pages)
    else:
        typed = part(value, "amount") if kind == "currency" else value if kind in _TYPED else None
        text = part(field, "content")
        if text is None and not isinstance(value, Mapping):
            text = value
        confidence = part(field, "confidence")
        yield Found(text if typed is None else typed, confidence, _region(field, pages))


def _region(field: object, pages: Pages) -> Region | None:
    """Polygons are in pixels for an image and in inches for a PDF, as the page's size is."""
    for region in objects(field, "boundingRegions")[:1]:
        page = number(region, "pageNumber")
        width, height = number(pages.get(page), "width"), number(pages.get(page), "height")
        flat = [number(point, axis) for point in objects(region, "polygon") for axis in "xy"] or [
            read_number(edge, "polygon") or 0.0 for edge in part(region, "polygon") or ()
        ]
        if width and height:
            xs, ys = [x / width for x in flat[::2]], [y / height for y in flat[1::2]]
            return page_region(xs, ys, page - 1)
    return None


RESPONSE = Vendor(
    "Azure Document Intelligence results",
    ("analyzeResult", "analyze_result", "createdDateTime", "modelId", "model_id"),
    _recognises,
    _read,
)
