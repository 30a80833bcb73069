import re
import zlib
from contextlib import suppress

import pikepdf
import pytest
from PIL import Image, PngImagePlugin

from cord_pipeline.formats.pages.hidden_content import without_hidden_content
from cord_pipeline.formats.pages.images import load_page
from cord_pipeline.formats.pages.text_layer import read_text_pages
from cord_pipeline.model.errors import InputError
from cord_pipeline_tests.formats.pages.form_pdfs import hide_everywhere, write_form

SECRET = "SECRET-4711"


def unpacked(content):
    """The bytes and all that they inflate to, found without a PDF library."""
    for start in re.finditer(rb"stream\r?\n", bytes(content)):
        with suppress(zlib.error):
            content += zlib.decompressobj().decompress(content[start.end() :])
    return content


def cleaned(path):
    copy = path.with_stem("cleaned")
    copy.write_bytes(without_hidden_content(path.read_bytes()))
    return copy


@pytest.mark.parametrize("drawn", [True, False])
def test_a_pdf_loses_what_it_hides_and_keeps_its_pixels_words_and_form(tmp_path, drawn):
    pdf = hide_everywhere(write_form(tmp_path / "a.pdf", "Ada", drawn=drawn), SECRET)
    assert unpacked(pdf.read_bytes()).count(SECRET.encode()) > 20
    copy = cleaned(pdf)
    assert not re.search(b"SECRET|EmbeddedFile|FileAttachment", unpacked(copy.read_bytes()))
    assert load_page(copy).tobytes() == load_page(pdf).tobytes()
    assert read_text_pages(copy) == read_text_pages(pdf)
    with pikepdf.open(copy) as opened:
        assert opened.Root.AcroForm.Fields[0].V == "Ada"
    assert without_hidden_content(pdf.read_bytes()) == copy.read_bytes()


def test_an_object_that_nothing_refers_to_is_gone_too(tmp_path):
    content = write_form(tmp_path / "a.pdf", "Ada").read_bytes() + b"99 0 obj (SECRET) endobj"
    assert b"SECRET" not in without_hidden_content(content)


def test_a_pdf_that_cannot_be_opened_is_refused(tmp_path):
    with pikepdf.open(write_form(tmp_path / "a.pdf", "Ada")) as pdf:
        pdf.save(tmp_path / "locked.pdf", encryption=pikepdf.Encryption(user="u", owner="o"))
    with pytest.raises(InputError, match="encrypted"):
        without_hidden_content((tmp_path / "locked.pdf").read_bytes())
    with pytest.raises(InputError, match="damaged"):
        without_hidden_content(b"%PDF-1.4\n1 0 obj (SECRET)")


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_a_picture_loses_its_descriptions_and_keeps_its_pixels_and_orientation(tmp_path, name):
    picture, file = Image.frombytes("RGB", (3, 2), bytes(range(0, 252, 14))), tmp_path / name
    picture.save(file)
    assert cleaned(file).read_bytes() == file.read_bytes()
    exif, texts = Image.Exif(), PngImagePlugin.PngInfo()
    exif.update({0x0112: 6, 0x010E: SECRET})
    texts.add_text("Title", SECRET)
    picture.save(file, exif=exif, comment=SECRET, xmp=SECRET.encode(), pnginfo=texts)
    assert file.read_bytes().count(b"SECRET") >= 2
    assert b"SECRET" not in cleaned(file).read_bytes()
    page = load_page(cleaned(file))
    assert (page.size, page.tobytes()) == ((2, 3), load_page(file).tobytes())
