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


def rewritten(path, *replacements):
    with zipfile.ZipFile(path) as parts, zipfile.ZipFile(path.with_stem("b"), "w") as copy:
        for name in parts.namelist():
            content = parts.read(name)
            for old, new in replacements:
                content = content.replace(old, new)
            copy.writestr(name, content)
    return path.with_stem("b")


def test_a_formula_gives_its_saved_result_and_never_a_writers_placeholder(tmp_path):
    path, zero = save(tmp_path, data=[["id", "a"], [1, "=1-1"]]), (b"</f><v", b"</f><v>0</v><v")
    calculated = rewritten(path, zero, (b'fullCalcOnLoad="1"', b""))
    assert read_labels(calculated)[0].labels == {"a": ["0"]}
    with pytest.raises(InputError, match="formula in B2 has no saved result"):
        read_labels(rewritten(path, zero))


@pytest.mark.parametrize("built_in", [27, 31, 36, 50, 57, 58])
def test_an_east_asian_date_format_is_a_date(tmp_path, built_in):
    path = save(tmp_path, {"B2": "mm-dd-yy"}, data=[["id", "day"], [1, 43256]])
    path = rewritten(path, (b'numFmtId="14"', b'numFmtId="%d"' % built_in))
    assert read_labels(path)[0].labels == {"day": ["2018-06-05"]}


def laid_out(folder, change):
    workbook = Workbook()
    for row in (["March"], ["id", "seller", "total"], [1, "Acme", 9], [2, None, 8], [3, None, 7]):
        workbook.active.append(row)
    workbook.active.merge_cells("A1:C1")
    change(workbook.active)
    workbook.save(folder / "a.xlsx")
    return folder / "a.xlsx"


def test_a_value_that_is_merged_down_belongs_to_each_of_its_rows(tmp_path):
    documents = read_labels(laid_out(tmp_path, lambda sheet: sheet.merge_cells("B3:B4")))
    assert [d.labels.get("seller") for d in documents] == [["Acme"], ["Acme"], None]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda sheet: sheet.merge_cells("B3:C3"), "row 3: the cells B3:C3 are merged across"),
        (lambda sheet: sheet.row_dimensions.group(4, hidden=True), "row 4: the row is hidden"),
        (lambda sheet: sheet.column_dimensions.group("C", hidden=True), "'total' is hidden"),
    ],
)
def test_what_a_sheet_holds_but_does_not_show_is_refused(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        read_labels(laid_out(tmp_path, change))
