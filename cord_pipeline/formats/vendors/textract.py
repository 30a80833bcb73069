"""AWS Textract: the response of AnalyzeExpense or GetExpenseAnalysis."""

import unicodedata
from collections.abc import Iterable, Mapping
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


def _recognises(content: object) -> bool:
    return (
        isinstance(part(content, "ExpenseDocuments"), list)
        or part(content, "JobStatus") in ("IN_PROGRESS", "FAILED")
        or any(part(block, "BlockType") for block in objects(content, "Blocks")[:1])
    )


def _read(response: object) -> Record:
    status = part(response, "JobStatus")
    if status == "IN_PROGRESS":
        return provider_error("the Textract job had not finished")
    if status == "FAILED":
        return {"err": part(response, "StatusMessage") or "the Textract job failed"}
    if part(response, "ExpenseDocuments") is None:
        raise LayoutError(
            "this Textract response has Blocks and no ExpenseDocuments, so it names no fields. "
            "Save the response of AnalyzeExpense."
        )
    if part(response, "NextToken"):
        raise LayoutError(
            "this is one part of a Textract result: it has a NextToken. Fetch the rest, and save "
            "all the ExpenseDocuments in one response."
        )
    documents = objects(response, "ExpenseDocuments")
    fields = _fields(field for found in documents for field in objects(found, "SummaryFields"))
    fields["line_items"] = [
        _fields(objects(item, "LineItemExpenseFields"))
        for document in documents
        for group in objects(document, "LineItemGroups")
        for item in objects(group, "LineItems")
    ]
    return fields_record(fields)


def _fields(detected: Iterable[Mapping[str, Any]]) -> Fields:
    """Textract reports a value at each place where it is printed. The surest one is kept."""
    surest: dict[tuple[str, str], Found] = {}
    for field in sorted(detected, key=lambda f: -number(f, "ValueDetection", "Confidence")):
        key, text = _key(field), part(field, "ValueDetection", "Text")
        if key and text:
            surest.setdefault((key, _bare(str(text))), _found(field))
    fields: Fields = {}
    for (key, _), found in surest.items():
        fields.setdefault(key, []).append(found)
    return fields


def _bare(text: str) -> str:
    """A total is printed as `$12.50` in one place and as `12.50` in another."""
    kept = (c for c in text.casefold() if not c.isspace() and unicodedata.category(c) != "Sc")
    return "".join(kept)


def _key(field: Mapping[str, Any]) -> str | None:
    kind = str(part(field, "Type", "Text") or "OTHER")
    if kind == "EXPENSE_ROW":  # the row's other values again, as one text
        return None
    if kind == "OTHER":
        caption = str(part(field, "LabelDetection", "Text") or "")
        return "_".join(["OTHER", *"".join(c if c.isalnum() else " " for c in caption).split()])
    # NAME, STREET and the like belong to a party, such as VENDOR or RECEIVER_SHIP_TO.
    groups = [part(group, "Types") for group in objects(field, "GroupProperties")]
    party = str(groups[0][0]) if groups and groups[0] else ""
    return kind if not party or kind.startswith(("VENDOR", "RECEIVER")) else f"{party}_{kind}"


def _found(field: Mapping[str, Any]) -> Found:
    value = part(field, "ValueDetection")
    region = None
    if box := part(value, "Geometry", "BoundingBox"):
        left, top = number(box, "Left"), number(box, "Top")
        xs, ys = (left, left + number(box, "Width")), (top, top + number(box, "Height"))
        region = page_region(xs, ys, number(field, "PageNumber") - 1)
    is_rated = part(value, "Confidence") is not None
    confidence = round(number(value, "Confidence") / 100, 8) if is_rated else None
    return Found(part(value, "Text"), confidence, region)


RESPONSE = Vendor(
    "AWS Textract responses",
    ("ExpenseDocuments", "expenseDocuments", "expense_documents", "JobStatus", "Blocks"),
    _recognises,
    _read,
)
