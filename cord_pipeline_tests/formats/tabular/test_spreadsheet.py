import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cord_pipeline.formats.tabular.spreadsheet import csv_text, unescape


def cells(*row):
    return list(csv.reader(io.StringIO(csv_text(["a", "b"], [row]), newline="")))[1]


@pytest.mark.parametrize("text", ["=SUM(A1)", "-TICKET CP", "+1", "@2", "\tx", " =1", "＝1", "'a"])
def test_a_would_be_formula_gets_an_apostrophe(text):
    assert cells(text, "a-b") == ["'" + text, "a-b"]


def test_undefined_is_an_empty_cell_and_zero_is_not():
    assert cells(None, 0.0) == ["", "0"]


@given(st.text("'=-\"\r\n\t,; a한") | st.text())
def test_the_escape_is_reversible(text):
    assert unescape(cells(text, "x")[0]) == text
