import shutil
import subprocess
from collections import Counter

import pypdfium2
import pytest
from PIL import Image, ImageOps

from cord_pipeline.formats.pages import pdftohtml
from cord_pipeline.formats.pages.images import load_page
from cord_pipeline.formats.pages.text_layer import NoTextLayer, read_text_pages
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import Word
from cord_pipeline_tests.formats.pages.text_pdfs import export, show, stream, write_text_pdf

needs_poppler = pytest.mark.skipif(not shutil.which("pdftohtml"), reason="Poppler is not installed")


def words_of(path):
    return [word for page in read_text_pages(path) for word in page.words]


def texts(path):
    return [word.text for word in words_of(path)]


def poppler_export(pdf, path):
    command = ["pdftohtml", "-xml", "-i", "-stdout", pdf]
    path.write_bytes(subprocess.run(command, capture_output=True, check=True).stdout)
    return path


@pytest.fixture
def file(tmp_path):
    return tmp_path / "송장 'one'"  # frozen files have no suffix


def test_a_pdf_gives_the_words_of_every_page(file):
    write_text_pdf(file, show("Año 12,50 €", 24, 100), "", show("end", 24, 100))
    words = words_of(file)
    assert [(w.text, w.page) for w in words] == [("Año", 0), ("12,50", 0), ("€", 0), ("end", 2)]
    assert words[0].box[0::2] == pytest.approx((50, 95), abs=1)


@pytest.mark.parametrize("crop", ["", "/CropBox [12 30 200 130]"])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_box_holds_the_words_ink_on_a_rotated_or_cropped_page(file, rotation, crop):
    write_text_pdf(file, show("Hedge", 24, 100), page_keys=f"/Rotate {rotation} {crop}")
    image = load_page(file)
    (page,) = read_text_pages(file)
    assert (page.width, page.height) == image.size
    assert [word.text for word in page.words] == ["Hedge"]
    assert page.words[0].box == pytest.approx(ImageOps.invert(image).getbbox(), abs=10)


def test_a_sideways_page_that_is_shown_upright_reads_in_order(file):
    content = "0 1 -1 0 288 0 cm " + show("one two", 10, 250) + show("three four", 10, 230)
    write_text_pdf(file, content, page_keys="/Rotate 90")
    assert texts(file) == ["one", "two", "three", "four"]


def test_text_outside_the_page_is_left_out(file):
    assert texts(write_text_pdf(file, show("in", 24, 100) + show("out", 400, 100))) == ["in"]


def test_a_jump_back_along_the_line_ends_a_word(file):
    write_text_pdf(file, "BT /F 12 Tf 200 100 Td [(12) 15000 (Tea)] TJ ET")
    assert sorted(texts(file)) == ["12", "Tea"]


def test_a_hyphen_at_the_end_of_a_line_stays(file):
    write_text_pdf(file, show("Liefer-", 24, 100) + show("datum", 24, 86))
    assert texts(file) == ["Liefer-", "datum"]


def test_korean_and_rare_letters_are_read_whole(file):
    mapping = "begincmap 2 beginbfchar <41> <D569> <42> <D842DFB7> endbfchar endcmap"
    write_text_pdf(
        file, show("AB", 24, 100), font_keys="/ToUnicode 4 0 R", objects=[stream(mapping)]
    )
    assert texts(file) == ["합𠮷"]


def test_an_attachment_is_never_read(file, tmp_path):
    with pypdfium2.PdfDocument(write_text_pdf(tmp_path / "a.pdf", show("page", 24, 100))) as pdf:
        pdf.new_attachment("factur-x.xml").set_data(export("secret").encode())
        pdf.save(file)
    assert texts(file) == ["page"]


def test_an_encrypted_pdf_is_refused(file):
    lock = f"<< /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >>"
    keys = "/Encrypt 4 0 R /ID [<00> <00>]"
    write_text_pdf(file, show("a", 24, 100), objects=[lock], trailer_keys=keys)
    with pytest.raises(InputError, match="송장 'one' is an encrypted PDF"):
        words_of(file)


@pytest.mark.parametrize("image_format", ["PDF", "PNG"])
def test_a_scan_has_no_text_layer(file, image_format):
    Image.new("RGB", (40, 40)).save(file, image_format)
    with pytest.raises(NoTextLayer, match=r"no text layer.*'ocr' input path"):
        words_of(file)


def test_a_missing_file_is_bad_input(file):
    with pytest.raises(InputError, match="does not exist"):
        words_of(file)


def test_the_words_of_an_export_share_their_runs_width(file):
    file.write_text(export("<b>Tea</b> &amp; 1.50", "end"))
    assert words_of(file) == [
        Word("Tea", None, (50, 25, 125, 50), 0),
        Word("&", None, (150, 25, 175, 50), 0),
        Word("1.50", None, (200, 25, 300, 50), 0),
        Word("end", None, (50, 25, 300, 50), 1),
    ]


@pytest.mark.parametrize(
    ("declared", "saved"),
    [
        ("UTF-8", "utf-8-sig"),
        ("UTF-8", "utf-16"),
        ("ISO-8859-1", "latin-1"),
        ("Latin1", "latin-1"),
    ],
)
def test_an_export_is_read_in_its_encoding(file, declared, saved):
    file.write_text(export("Año", encoding=declared), encoding=saved, newline="\r\n")
    assert texts(file) == ["Año"]


def test_what_poppler_writes_that_is_not_xml_is_read(file):
    text = '<a href="x?a&b"><b><i>a\x02b</b></i></a> \ud842\udfb7'
    file.write_bytes(export(text).encode("utf-8", "surrogatepass"))
    assert texts(file) == ["ab", "𠮷"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (export("&x;", doctype='<!DOCTYPE pdf2xml [<!ENTITY x "y">]>'), "declares XML entities"),
        (export("&x;", doctype='<!DOCTYPE p [<!ENTITY x SYSTEM "a">]>'), "declares XML entities"),
        (export("&x;"), "not well-formed"),
        (export("a")[:-20], "not well-formed"),
        ("<Invoice><Total>1</Total></Invoice>", "its root is <Invoice>"),
        (export("a").replace('left="36"', 'left="nan"'), "page 1: a <text> has no number"),
        (export("a").replace('width="432"', 'width="0"'), "page 1 has no area"),
        (export("ñ", encoding="klingon"), "cannot be read as klingon"),
        (export("ñ"), "cannot be read as UTF-8"),
        ("", "is empty"),
        (export(" "), "no text layer"),
        (export(*"a" * 501), "the limit is 500"),
    ],
    ids=range(12),
)
def test_a_bad_export_is_refused_with_its_cause(file, content, cause):
    file.write_text(content, encoding="latin-1")
    with pytest.raises(InputError, match=f"송장 'one'.*{cause}"):
        words_of(file)


def test_an_export_past_the_size_limit_is_refused(file):
    with file.open("w") as opened:
        opened.write(export("a"))
        opened.truncate(pdftohtml.MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 50 MB"):
        words_of(file)


@needs_poppler
def test_a_pdf_and_its_export_give_the_same_words_and_boxes(file, tmp_path):
    write_text_pdf(file, show("Total due 12.50", 24, 100), show("Página dos", 100, 30))
    exported = words_of(poppler_export(file, tmp_path / "a.xml"))
    for own, other in zip(words_of(file), exported, strict=True):
        assert (own.text, own.page) == (other.text, other.page)
        assert own.box == pytest.approx(other.box, abs=8)


@needs_poppler
def test_real_invoices_give_the_letters_that_poppler_finds(invoices, tmp_path):
    pdfs = sorted((invoices / "pdf").iterdir())
    assert len(pdfs) == 22
    for pdf in pdfs:
        own, exported = texts(pdf), texts(poppler_export(pdf, tmp_path / "a.xml"))
        assert Counter("".join(own)) == Counter("".join(exported)), pdf.name
        assert (Counter(own) & Counter(exported)).total() >= 0.95 * len(own), pdf.name
