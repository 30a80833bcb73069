"""Generated English and Spanish invoices: PDFs with a text layer, scans, and their labels."""

import random
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from cord_pipeline.formats.pages import PDF_DPI, load_page
from cord_pipeline.model.predictions import Word

KEYS = (
    *("issuer", "number", "issued", "due", "tax", "total"),
    *("items.description", "items.quantity", "items.amount"),
)
TAGS = ("O", *(f"{prefix}-{key}" for key in KEYS for prefix in "BI"))

_CATALOGUE = tomllib.loads(Path(__file__).with_name("issuers.toml").read_text(encoding="utf-8"))
_WIDTH, _HEIGHT, _MARGIN, _LEADING, _FONT_SIZE = 360, 260, 24, 20, 10  # in points
_SCAN_DPI = 50
_COLUMN_WIDTHS = {"description": 140, "quantity": 80, "amount": 80}


class Text(NamedTuple):
    """A run of printed text. A caption has no key."""

    line: int
    left: int
    text: str
    key: str | None = None


@dataclass(frozen=True)
class Invoice:
    id: str
    slices: dict[str, str]
    labels: dict[str, Any]
    texts: tuple[Text, ...]


def make_invoices(rounds: Sequence[int], each: int, purpose: str) -> Iterator[Invoice]:
    """`each` invoices from every issuer of these rounds. `purpose` seeds and names them."""
    for number, issuer in enumerate(_CATALOGUE["issuers"]):
        if issuer["round"] in rounds:
            for copy in range(each):
                name = f"{purpose}-{number}-{copy}"
                labels = _invent_values(issuer, random.Random(name))
                slices = {
                    "issuer": issuer["name"],
                    "language": issuer["language"],
                    "cohort": "old" if issuer["round"] == 1 else "new",
                }
                yield Invoice(name, slices, labels, tuple(_lay_out(issuer, labels)))


def tag_words(invoice: Invoice, words: Sequence[Word]) -> list[str]:
    """BIO tags by position, so they fit the word breaks of either input path."""
    tags, previous = [], None
    for word in words:
        assert word.box is not None
        left, top, right, bottom = (edge * 72 / PDF_DPI for edge in word.box)
        line = round(((top + bottom + _FONT_SIZE) / 2 - _MARGIN) / _LEADING)
        begun = [t for t in invoice.texts if t.line == line and t.left <= (left + right) / 2]
        text = max(begun, key=lambda text: text.left, default=None)
        prefix = "I" if text == previous else "B"
        tags.append(f"{prefix}-{text.key}" if text and text.key else "O")
        previous = text
    return tags


def write_pdf(invoice: Invoice, folder: Path) -> Path:
    """Written by hand, because a PDF library stamps each file with the time."""
    content = "\n".join(
        f"BT /F {_FONT_SIZE} Tf {text.left} {_HEIGHT - _MARGIN - text.line * _LEADING} Td "
        f"<{text.text.encode('cp1252').hex()}> Tj ET"
        for text in invoice.texts
    )
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {_WIDTH} {_HEIGHT}] /Contents 4 0 R "
        "/Resources << /Font << /F 5 0 R >> >> >>",
        f"<< /Length {len(content)} >>\nstream\n{content}\nendstream",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ]
    body, index = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, held in enumerate(objects, 1):
        index += f"{len(body):010d} 00000 n \n"
        body += f"{number} 0 obj\n{held}\nendobj\n"
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(body)}\n"
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{invoice.id}.pdf"
    path.write_bytes(f"{body}{index}{trailer}%%EOF\n".encode("ascii"))
    return path


def write_scan(pdf: Path) -> Path:
    """A poor scan of the page, at its full size: askew, coarse and compressed."""
    page = load_page(pdf).convert("L")
    askew = page.rotate(
        random.Random(pdf.name).uniform(-1, 1), Image.Resampling.BICUBIC, fillcolor="white"
    )
    coarse = askew.resize((page.width * _SCAN_DPI // PDF_DPI, page.height * _SCAN_DPI // PDF_DPI))
    path = pdf.with_suffix(".jpg")
    coarse.resize(page.size).save(path, quality=30)
    return path


def _invent_values(issuer: dict[str, Any], chance: random.Random) -> dict[str, Any]:
    def money(cents: int) -> str:
        return f"{cents / 100:.2f}".replace(".", "," if issuer["language"] == "es" else ".")

    issued = date(2025, 1, 1) + timedelta(chance.randrange(365))
    goods = chance.sample(_CATALOGUE["goods"][issuer["language"]], chance.randint(1, 3))
    amounts = [chance.randrange(500, 40_000) for _ in goods]
    tax = sum(amounts) // 5
    return {
        "issuer": issuer["name"],
        "number": issuer["number"].format(chance.randrange(100_000)),
        "issued": issued.strftime(issuer["date"]),
        "due": (issued + timedelta(chance.choice((14, 30, 60)))).strftime(issuer["date"]),
        "items": [
            {"description": name, "quantity": str(chance.randint(2, 24)), "amount": money(cents)}
            for name, cents in zip(goods, amounts, strict=True)
        ],
        "tax": money(tax),
        "total": money(sum(amounts) + tax),
    }


def _lay_out(issuer: dict[str, Any], labels: dict[str, Any]) -> Iterator[Text]:
    def captioned(fields: list[list[str]], first_line: int, left: int) -> Iterator[Text]:
        for line, (key, caption) in enumerate(fields, first_line):
            yield Text(line, left, caption)
            yield Text(line, left + 110, labels[key], key)

    yield Text(0, _MARGIN, labels["issuer"], "issuer")
    yield from captioned(issuer["heading"], 1, _MARGIN)
    for line, item in enumerate([None, *labels["items"]], 5):
        left = _MARGIN
        for key, title in issuer["columns"]:
            yield Text(line, left, item[key], f"items.{key}") if item else Text(line, left, title)
            left += _COLUMN_WIDTHS[key]
    yield from captioned(issuer["footing"], 6 + len(labels["items"]), _MARGIN + 110)
