import base64
import io

import pytest
from PIL import ExifTags, Image

from cord_pipeline.systems.faults import DocumentFailed
from cord_pipeline.systems.kinds.openai_request import document_parts
from cord_pipeline.systems.kinds.openai_schema import schema_of_keys

TEXT, NULL = {"type": "string"}, {"type": "null"}


def strict(**properties):
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def contents(parts):
    return [base64.b64decode(part["image_url"]["url"].partition(",")[2]) for part in parts]


def sizes(parts):
    return [Image.open(io.BytesIO(content)).size for content in contents(parts)]


def test_the_schema_has_lists_where_keys_repeat_and_lets_every_value_be_absent():
    optional = {"anyOf": [TEXT, NULL]}
    assert schema_of_keys(["menu[].nm", "notes[]", "total", "total.cash"]) == strict(
        menu={"type": "array", "items": strict(nm=optional)},
        notes={"type": "array", "items": TEXT},
        total={"anyOf": [TEXT, strict(cash=optional), NULL]},
    )


def test_each_page_of_a_pdf_is_an_image_up_to_the_limit(tmp_path):
    file = tmp_path / "two.pdf"
    second = Image.new("RGB", (150, 300))
    Image.new("RGB", (300, 150)).save(file, save_all=True, append_images=[second], resolution=150)
    assert sizes(document_parts(file, 2, 100)) == [(100, 50), (50, 100)]
    with pytest.raises(DocumentFailed, match="2 pages, and max_pages is 1"):
        document_parts(file, 1, None)


def test_a_photo_is_sent_as_it_is_unless_it_lies_on_its_side(tmp_path):
    file, exif = tmp_path / "photo.jpg", Image.Exif()
    Image.new("RGB", (40, 20)).save(file)
    assert contents(document_parts(file, 1, None)) == [file.read_bytes()]
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (40, 20)).save(file, exif=exif)
    assert sizes(document_parts(file, 1, None)) == [(20, 40)]


def test_an_xml_export_is_sent_as_text(tmp_path):
    text = '<?xml version="1.0"?><pdf2xml><page><text>합계</text></page></pdf2xml>'
    (tmp_path / "a.xml").write_text(text, encoding="utf-8")
    assert document_parts(tmp_path / "a.xml", 1, None) == [{"type": "text", "text": text}]
