import pikepdf
import pytest
from PIL import ImageChops

from cord_pipeline.formats.pages.images import load_page
from cord_pipeline.formats.pages.pdf_text import read_pdf_text
from cord_pipeline_tests.formats.pages.form_pdfs import write_form
from cord_pipeline_tests.formats.pages.text_pdfs import show, write_text_pdf

PICTURE = "q 288 0 0 144 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q "


@pytest.mark.parametrize("page_keys", ["", "/Rotate 90 /CropBox [12 12 240 132]"])
@pytest.mark.parametrize("drawn", [True, False])
def test_a_form_value_is_drawn_and_is_a_word_in_that_place(tmp_path, drawn, page_keys):
    filled = write_form(tmp_path / "filled", "Lovelace", drawn=drawn, page_keys=page_keys)
    blank = write_text_pdf(tmp_path / "blank", show("Name:", 24, 100), page_keys=page_keys)
    [page] = read_pdf_text(filled)
    assert [word.text for word in page.words] == ["Name:", "Lovelace"]
    assert page.words[0] == read_pdf_text(blank)[0].words[0]
    ink = ImageChops.difference(load_page(filled), load_page(blank)).getbbox()
    assert ink == pytest.approx(page.words[1].box, abs=10)


def test_a_hidden_field_is_no_word(tmp_path):
    [page] = read_pdf_text(write_form(tmp_path / "a", "Lovelace", flags=2))
    assert [word.text for word in page.words] == ["Name:"]


@pytest.mark.parametrize(
    ("content", "scanned"),
    [
        (PICTURE, True),
        (PICTURE + show("Scanned by a phone", 24, 10), True),
        (PICTURE + "3 Tr " + show("Total 5", 24, 10), False),  # the scanner's own OCR
        (
            PICTURE + show("a b c d e f g h i j k", 24, 100) + show("l m n o p q r s t u", 9, 9),
            False,
        ),
        (PICTURE.replace("288 0 0 144", "20 0 0 20") + show("Logo", 24, 100), False),
        ("", False),
    ],
)
def test_a_page_is_a_scan_where_its_text_is_at_most_a_stamp(tmp_path, content, scanned):
    assert read_pdf_text(write_text_pdf(tmp_path / "a", content))[0].scanned == scanned


def test_a_form_whose_page_inherits_its_size_and_fonts_reads_the_same(tmp_path):
    with pikepdf.open(write_form(tmp_path / "a", "Lovelace")) as pdf:
        for key in ("/MediaBox", "/Resources"):
            pdf.Root.Pages[key] = pdf.pages[0].obj[key]
            del pdf.pages[0].obj[key]
        pdf.save(tmp_path / "inheriting")
    assert read_pdf_text(tmp_path / "inheriting") == read_pdf_text(tmp_path / "a")
