import pytest

from cord_pipeline.formats.tabular.number_formats import show_number


@pytest.mark.parametrize(
    ("number", "number_format", "text"),
    [
        (4500, "General", "4500"),
        (0.1 + 0.2, "General", "0.3"),
        (8801234567890, "0.00E+00", "8801234567890"),
        (42, "00000", "00042"),
        (123456, "000", "123456"),
        (1012345678, r"000\-0000\-0000", "010-1234-5678"),
        (4500.5, "0.00", "4500.50"),
        (4500.5, "#,##0.00", "4,500.50"),
        (4500.125, "0.00", "4500.125"),
        (4500, '#,##0"원"', "4,500원"),
        (12.5, r"#,##0.00\ [$€-407]", "12.50 €"),
        (-12.5, '"$"0.00', "-$12.50"),
        (-12.5, "0.00_);[Red](0.00)", "(12.50)"),
        (-12.5, "0.00;[Red]0.00", "-12.50"),
        (0.19, "0%", "19%"),
        (7, "@", "7"),
    ],
)
def test_a_number_reads_as_its_cell_shows_it_without_losing_a_digit(number, number_format, text):
    assert show_number(number, number_format) == text
