"""Writes generated receipts as a benchmark's source folder."""

import io
import json
from pathlib import Path

from PIL import ImageFilter

from cord_pipeline.demo.drawing import draw_receipt
from cord_pipeline.demo.sales import invent_sales
from cord_pipeline.files import write_atomically

BOXES_FILE = "boxes.json"
"""Beside the labels: where each value is printed, by id and path."""

_BLURRED_EVERY, _FIRST_BLURRED = 13, 4


def write_receipts(folder: Path, count: int, seed: int) -> Path:
    """Write `images/`, `boxes.json` and `labels.jsonl`, and return the last one's path."""
    lines, boxes = [], {}
    for number, sale in enumerate(invent_sales(count, seed)):
        name = f"receipt-{number + 1:02}"
        image, boxes[name] = draw_receipt(sale)
        record = {
            "id": name,
            "file_name": f"images/{name}.png",
            "labels": sale.labels,
            "slices": {"shop": sale.shop.slice, "language": sale.language},
        }
        if number % _BLURRED_EVERY == _FIRST_BLURRED:
            image = image.filter(ImageFilter.GaussianBlur(2.6))
            record["note"] = "blurred"
        encoded = io.BytesIO()
        image.save(encoded, "PNG")
        write_atomically(folder / "images" / f"{name}.png", encoded.getvalue())
        lines.append(json.dumps(record) + "\n")
    write_atomically(folder / BOXES_FILE, json.dumps(boxes).encode())
    write_atomically(folder / "labels.jsonl", "".join(lines).encode())
    return folder / "labels.jsonl"
