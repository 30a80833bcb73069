"""Values with their confidences and boxes, as the extraction services give them."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from cord_pipeline.formats.vendors.layout import Record
from cord_pipeline.model.predictions import Region


class Found(NamedTuple):
    value: object
    confidence: object = None  # from 0 to 1
    region: Region | None = None


Fields: TypeAlias = dict[str, list["Found | Fields"]]


def page_region(xs: Sequence[float], ys: Sequence[float], page: float) -> Region | None:
    """Return the box around points that are given as shares of the page. Pages count from 0."""
    if not xs or not ys:
        return None
    edges = (min(xs), min(ys), max(xs), max(ys))
    left, top, right, bottom = (round(min(max(edge, 0.0), 1.0), 6) for edge in edges)
    return Region((left, top, right, bottom), max(int(page), 0))


def fields_record(fields: Fields) -> Record:
    """Write fields as a tree, with confidences and boxes by path."""
    record: Record = {"confidences": {}, "boxes": {}}

    def plain(item: Found | Fields, path: str) -> object:
        if not isinstance(item, Found):
            prefix = f"{path}." if path else ""
            return {
                key: [plain(inner, f"{prefix}{key}[{at}]") for at, inner in enumerate(items)]
                for key, items in item.items()
            }
        if item.confidence is not None:
            record["confidences"][path] = item.confidence
        if item.region:
            record["boxes"][path] = {"box": list(item.region.box), "page": item.region.page}
        return item.value

    return record | {"prediction": plain(fields, "")}
