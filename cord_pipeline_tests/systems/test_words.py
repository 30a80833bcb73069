import pikepdf
import pytest

from cord_pipeline.formats.pages.images import load_page
from cord_pipeline.formats.pages.text_layer import NoTextLayer
from cord_pipeline.model.errors import InputError
from cord_pipeline.systems.words import read_input, read_words
from cord_pipeline_tests.formats.pages.text_pdfs import show, write_text_pdf


@pytest.fixture
def pdf(tmp_path):
    """Its text layer holds a word that is not printed."""
    return write_text_pdf(tmp_path / "a", show("Total", 24, 100) + "3 Tr " + show("hidden", 24, 50))


@pytest.fixture
def scan(pdf, tmp_path):
    load_page(pdf).save(tmp_path / "scan", "PDF", resolution=150)
    return tmp_path / "scan"


def texts(file, input_path):
    (page,) = read_input(file, input_path)
    assert (page.width, page.height) == pytest.approx((600, 300), abs=1)
    return [word.text for word in page.words]


@pytest.mark.parametrize("input_path", ["xml", "default"])
def test_the_text_layer_serves_the_xml_path_and_an_unnamed_one(pdf, input_path):
    assert texts(pdf, input_path) == ["Total", "hidden"]


def test_the_ocr_path_reads_the_picture_even_of_a_pdf_with_text(pdf):
    pytest.importorskip("rapidocr")
    assert texts(pdf, "ocr") == ["Total"]


def test_an_unnamed_path_reads_a_scan_by_ocr(scan):
    pytest.importorskip("rapidocr")
    assert texts(scan, "default") == ["Total"]


def test_a_user_gets_the_words_of_a_file_named_as_text(pdf):
    words = read_words(str(pdf), "xml")
    assert [(word.text, word.page) for word in words] == [("Total", 0), ("hidden", 0)]


@pytest.mark.parametrize("input_path", ["xml", "ocr"])
def test_a_missing_file_is_bad_input(tmp_path, input_path):
    with pytest.raises(InputError, match=r"no file .*absent\.pdf"):
        read_words(tmp_path / "absent.pdf", input_path)


def test_the_xml_path_never_falls_back_on_ocr(scan):
    with pytest.raises(NoTextLayer):
        read_input(scan, "xml")


@pytest.mark.parametrize("input_path", ["xml", "default"])
def test_a_scanned_page_among_pages_with_text_is_read(pdf, scan, input_path):
    pytest.importorskip("rapidocr")
    with pikepdf.open(pdf) as mixed, pikepdf.open(scan) as scanned:
        mixed.pages.extend(scanned.pages)
        mixed.save(pdf.with_name("mixed"))
    words = read_words(pdf.with_name("mixed"), input_path)
    assert [(word.text, word.page) for word in words] == [("Total", 0), ("hidden", 0), ("Total", 1)]
