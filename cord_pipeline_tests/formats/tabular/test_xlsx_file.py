import zipfile
from datetime import date

import pytest
from openpyxl import Workbook

from cord_pipeline.formats.answers.predictions import read_predictions
from cord_pipeline.formats.labels import read_labels
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError


def save(path, formats=None, **sheets):
    workbook = Workbook()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    for cell, number_format in (formats or {}).items():
        sheet[cell].number_format = number_format
    workbook.save(path / "a.xlsx")
    return path / "a.xlsx"


def test_cells_keep_their_zeros_cents_and_days(tmp_path):
    rows = [["March"], [], [None, "ID", "day", "total"], [None, 42, date(2018, 6, 5), 4500.5]]
    path = save(tmp_path, {"B4": "00000", "C4": "d/m/yy", "D4": "0.00"}, notes=[["hi"]], data=rows)
    assert read_labels(path) == [Document("00042", {"day": ["2018-06-05"], "total": ["4500.50"]})]


def test_of_several_tables_the_one_named_for_its_role_is_read(tmp_path):
    path = save(tmp_path, Labels=[["id", "a"], [1, 2]], other=[["id", "a"], [1, 3]])
    assert read_labels(path)[0].labels == {"a": ["2"]}
    with pytest.raises(InputError, match=r"sheets Labels, other\. Name the one to read"):
        read_predictions(path)


def test_a_formula_gives_its_saved_result(tmp_path):
    path = save(tmp_path, data=[["id", "a"], [1, "=1+1"]])
    with zipfile.ZipFile(path) as parts, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as calculated:
        for name in parts.namelist():
            calculated.writestr(name, parts.read(name).replace(b"</f><v", b"</f><v>2</v><v"))
    assert read_labels(tmp_path / "b.xlsx")[0].labels == {"a": ["2"]}


@pytest.mark.parametrize(
    ("cell", "message"), [("=1+1", "formula in B2 has no saved result"), ("#N/A", "B2 holds the")]
)
def test_a_cell_without_a_value_is_refused_and_not_taken_for_empty(tmp_path, cell, message):
    with pytest.raises(InputError, match=f"sheet data, row 2: .*{message}"):
        read_labels(save(tmp_path, data=[["id", "a"], [1, cell]]))


def test_a_damaged_workbook_and_a_zip_bomb_are_refused(tmp_path):
    (path := tmp_path / "a.xlsx").write_text("id,a\n1,2\n")
    with pytest.raises(InputError, match="no XLSX workbook"):
        read_labels(path)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(32 * 1024**2))
    with pytest.raises(InputError, match="unpacks to 32 MB"):
        read_labels(path)
