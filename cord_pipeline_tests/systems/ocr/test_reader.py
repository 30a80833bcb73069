import sys

import pytest
from PIL import Image, ImageDraw, ImageFont

from cord_pipeline.model.errors import InputError
from cord_pipeline.systems.interface import SystemUnavailable, Task
from cord_pipeline.systems.ocr import engine as ocr_engine
from cord_pipeline.systems.ocr import reader as ocr


def page(name, price):
    image = Image.new("RGB", (400, 400), "white")
    for x, text in ((20, name), (290, price)):
        ImageDraw.Draw(image).text((x, 60), text, "black", ImageFont.load_default(26))
    return image


@pytest.fixture
def reader(tmp_path):
    pytest.importorskip("rapidocr")
    return ocr.KIND.open(ocr.KIND.settings(), tmp_path)


def test_every_page_of_a_pdf_is_read_and_rows_count_on(reader, tmp_path):
    path = tmp_path / "영수증 1.pdf"
    second = page("Apple Pie", "6.25")
    page("Green Tea", "4.50").save(path, save_all=True, append_images=[second], resolution=150)
    answer = reader.read(Task("a", path, input_path="ocr"))
    assert answer.key == ("ocr", "a")
    assert [(cell.page, cell.row, cell.text) for cell in answer.cells] == [
        *((0, 0, "Green Tea"), (0, 0, "4.50")),
        *((1, 1, "Apple Pie"), (1, 1, "6.25")),
    ]


def test_a_damaged_file_is_named(reader, tmp_path):
    (tmp_path / "cut.png").write_bytes(b"\x89PNG\r\n")
    with pytest.raises(InputError, match=r"cut\.png is damaged"):
        reader.read(Task("a", tmp_path / "cut.png"))


def test_without_the_extra_the_run_stops_with_the_install_command(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.setattr(ocr, "load_engine", ocr_engine.load_engine.__wrapped__)
    with pytest.raises(SystemUnavailable, match=r"pip install .*\[ocr\]"):
        ocr.KIND.open(ocr.KIND.settings(), tmp_path)
