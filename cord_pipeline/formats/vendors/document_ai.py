"""Google Document AI: a ProcessResponse, or the Document in it."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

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

_OF_AN_ENTITY = ("mentionText", "textAnchor", "pageAnchor", "normalizedValue", "properties")
_INVALID_ARGUMENT = 3


def _document(content: object) -> object:
    inner = part(content, "document")
    return inner if isinstance(inner, Mapping) else content


def _recognises(content: object) -> bool:
    document = _document(content)
    if entities := objects(document, "entities"):
        return any(part(entity, name) for entity in entities for name in _OF_AN_ENTITY)
    return any(part(page, "dimension") for page in objects(document, "pages"))


def _read(response: object) -> Record:
    document = _document(response)
    if part(document, "error", "message"):
        is_invalid = number(document, "error", "code") == _INVALID_ARGUMENT
        return provider_error(part(document, "error"), 400 if is_invalid else None)
    if number(document, "shardInfo", "shardCount") > 1:
        raise LayoutError("this is one shard of a Document AI result. Merge the shards first.")
    return fields_record(_fields(objects(document, "entities"), document))


def _fields(entities: Iterable[Mapping[str, Any]], document: object) -> Fields:
    fields: Fields = {}
    for entity in entities:
        key = str(part(entity, "type")).rpartition("/")[2]  # `line_item/amount`
        properties = objects(entity, "properties")
        confidence = number(entity, "confidence") or None  # the SDK writes 0 where there is none
        fields.setdefault(key, []).append(
            _fields(properties, document)
            if properties
            else Found(_value(entity), confidence, _region(entity, document))
        )
    return fields


def _value(entity: Mapping[str, Any]) -> object:
    normalized = part(entity, "normalizedValue")
    if (money := part(normalized, "moneyValue")) is not None:
        nanos = Decimal(int(number(money, "nanos"))).scaleb(-9)
        return (int(number(money, "units")) + nanos).normalize()
    year, month, day = (int(number(normalized, "dateValue", n)) for n in ("year", "month", "day"))
    if year and month and day:
        return f"{year:04}-{month:02}-{day:02}"
    for name in ("integerValue", "floatValue", "booleanValue"):
        if (typed := part(normalized, name)) is not None:
            # A float has 32 bits here, which the SDK prints with digits that were never read.
            return Decimal(f"{number(normalized, name):.7g}") if name == "floatValue" else typed
    # Names and addresses are normalised to those of Google's Knowledge Graph, not the page's.
    printed = part(entity, "mentionText") or part(entity, "textAnchor", "content")
    return printed or part(normalized, "text")


def _region(entity: Mapping[str, Any], document: object) -> Region | None:
    for reference in objects(entity, "pageAnchor", "pageRefs")[:1]:
        page = number(reference, "page")
        width = height = 1.0
        points = objects(reference, "boundingPoly", "normalizedVertices")
        if not points:
            size = next(iter(objects(document, "pages")[int(page) :]), None)
            width, height = number(size, "dimension", "width"), number(size, "dimension", "height")
            points = objects(reference, "boundingPoly", "vertices") if width and height else []
        xs, ys = [number(p, "x") / width for p in points], [number(p, "y") / height for p in points]
        return page_region(xs, ys, page)
    return None


RESPONSE = Vendor(
    "Google Document AI responses", ("document", "entities", "pages"), _recognises, _read
)
