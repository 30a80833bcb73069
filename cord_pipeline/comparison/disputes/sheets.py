"""Open disputes as a spreadsheet, and the rulings that come back in it."""

import io
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cord_pipeline.comparison.disputes.judging import Decision
from cord_pipeline.comparison.disputes.pool import Pool
from cord_pipeline.comparison.disputes.settling import Choices, check_right_value
from cord_pipeline.files import write_atomically
from cord_pipeline.formats.records.trees import leaf_text
from cord_pipeline.formats.registry import read_entries
from cord_pipeline.formats.tabular.spreadsheet import BYTE_ORDER_MARK, csv_text
from cord_pipeline.model.disputes import CHOICES, Dispute, cells_text
from cord_pipeline.model.errors import InputError, Place

COLUMNS = ("dispute", "id", "key", "a", "b", "ruling")
SUFFIXES = (".csv", ".jsonl", ".xlsx")

_WIDTHS = {"dispute": 18, "a": 36, "b": 36, "row": 60, "note": 50}


def sheet_rows(pool: Pool, choices: Choices, documents: int | None) -> list[dict[str, str]]:
    """List the open disputes of the next documents that have any, the needed ones first.

    The columns `row`, `note` and `needed` are added only where they say something.
    """
    waiting = [found for found in pool.disputed if any(d.id not in choices for d in found.disputes)]
    waiting.sort(key=lambda found: all(dispute.id in choices for dispute in found.asked))
    listed = [
        (dispute, dispute.id in found.sample)
        for found in waiting[:documents]
        for dispute in found.disputes
        if dispute.id not in choices
    ]
    listed.sort(key=lambda pair: not pair[1])
    columns = [*COLUMNS]
    columns += ["row"] * any(dispute.beside for dispute, _ in listed)
    columns += ["note"] * any(dispute.question.copy for dispute, _ in listed)
    columns += ["needed"] * (not all(is_needed for _, is_needed in listed))
    rows = (_row(dispute, is_needed) for dispute, is_needed in listed)
    return [{column: row[column] for column in columns} for row in rows]


def _row(dispute: Dispute, is_needed: bool) -> dict[str, str]:
    question = dispute.question
    cells = (dispute.id, dispute.document, question.key, question.text("a"), question.text("b"), "")
    extra = {
        "row": cells_text(dispute.beside),
        "note": question.repeat_note,
        "needed": "yes" if is_needed else "no",
    }
    return dict(zip(COLUMNS, cells, strict=True)) | extra


def write_sheet(path: Path, rows: Sequence[Mapping[str, str]]) -> None:
    columns, suffix = list(rows[0] if rows else COLUMNS), path.suffix.lower()
    if suffix == ".xlsx":
        content = _workbook(columns, rows)
    elif suffix == ".csv":
        text = csv_text(columns, (list(row.values()) for row in rows))
        # Excel needs the mark only to tell UTF-8, and scripts trip over it.
        plain = text.removeprefix(BYTE_ORDER_MARK)
        content = (plain if plain.isascii() else text).encode()
    else:
        content = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()
    write_atomically(path, content)


def check_sheet_path(path: Path, pool: Pool, choices: Choices) -> None:
    """Refuse a path of another kind, or a sheet whose rulings would be lost by writing over it."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path} must end in {', '.join(SUFFIXES[:-1])} or {SUFFIXES[-1]}.")
    if not path.exists() or not path.stat().st_size:
        return
    try:
        is_spent = all(choices.get(d.dispute) == d.choice for d in read_sheet(path, pool))
    except InputError:
        is_spent = False
    if not is_spent:
        raise InputError(
            f"{path} exists, and may hold rulings that are not stored. Store them with --rulings, "
            "or choose another name."
        )


def _workbook(columns: Sequence[str], rows: Sequence[Mapping[str, str]]) -> bytes:
    """Make every cell a text, so that `007`, `1.50` and `=A1` are shown as they were answered."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.utils import get_column_letter

    workbook = Workbook()
    sheet: Any = workbook.active
    sheet.title, sheet.freeze_panes = "disputes", "A2"
    for number, texts in enumerate([columns, *(list(row.values()) for row in rows)], 1):
        for column, text in enumerate(texts, 1):
            cell = sheet.cell(number, column, ILLEGAL_CHARACTERS_RE.sub("\ufffd", text))
            cell.data_type, cell.number_format = "s", "@"
    for column, name in enumerate(columns, 1):
        sheet.column_dimensions[get_column_letter(column)].width = _WIDTHS.get(name, 16)
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def read_sheet(path: Path, pool: Pool, encoding: str | None = None) -> list[Decision]:
    """Read the rows that have a ruling. One bad row refuses them all.

    Only `dispute` and `ruling` are read, as a spreadsheet program may have rewritten the others.
    """
    decisions: dict[str, Decision] = {}
    for place, name, written in _rulings(path, encoding):
        try:
            decision = _decision(name, written, pool)
            if decisions.setdefault(decision.dispute, decision) != decision:
                raise InputError(f"the dispute {name} has another ruling above. Keep one.")
        except InputError as error:
            raise InputError(error.reason, "No ruling was stored.", place) from None
    return list(decisions.values())


def _rulings(path: Path, encoding: str | None) -> Iterator[tuple[Place, str, str]]:
    for entry in read_entries(path, "labels", encoding):
        record = entry.content if isinstance(entry.content, Mapping) else {}
        fields = record.get("labels") if isinstance(record.get("labels"), Mapping) else record
        cells = {str(name).strip().lower(): cell for name, cell in dict(fields or {}).items()}
        if missing := [name for name in ("dispute", "ruling") if name not in cells]:
            raise InputError(
                f"there is no '{missing[0]}'.",
                "Fill in a file that --out wrote, and keep its columns. No ruling was stored.",
                entry.place,
            )
        name, written = (
            str(cell) if isinstance(cell, list | dict) else leaf_text(cell)
            for cell in (cells["dispute"], cells["ruling"])
        )
        if written:
            yield entry.place, name, written


def _decision(name: str, written: str, pool: Pool) -> Decision:
    if not (dispute := pool.by_id.get(name.lower())):
        raise InputError(
            f"these two rounds have no dispute '{name[:40]}'. Name the rounds that the file was "
            "written for."
        )
    word, _, right_value = (part.strip() for part in written.partition(":"))
    choice = next((choice for choice in CHOICES if choice == word.lower()), None)
    if choice is None or (right_value and choice != "neither"):
        raise InputError(
            f"'{written[:40]}' is no ruling (document {dispute.document}). Write a, b, both, "
            "neither or skip, or `neither: VALUE` to give the right value."
        )
    if right_value:
        check_right_value(pool, dispute, choice, right_value)
    return Decision(dispute.id, choice, right_value or None)
