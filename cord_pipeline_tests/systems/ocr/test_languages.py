from functools import cache

import pytest
from PIL import Image, ImageDraw, ImageFont

from cord_pipeline.model.errors import InputError
from cord_pipeline.systems.interface import SystemUnavailable, Task
from cord_pipeline.systems.ocr import languages as ocr_languages
from cord_pipeline.systems.ocr import page as ocr_page
from cord_pipeline.systems.ocr import reader as ocr
from cord_pipeline.systems.ocr import tesseract as ocr_tesseract
from cord_pipeline.systems.ocr.languages import model_for

KOREAN = (
    "행복마트 강남점",
    "김치찌개\t9,000",
    "아메리카노 2잔\t8,400",
    "부가세\t1,740",
    "합계\t17,400원",
)
VIETNAMESE = ("Phở bò tái\t65.000", "Tổng cộng\t65.000", "Cảm ơn quý khách")


@cache
def receipt(rows):
    pytest.importorskip("rapidocr")
    name = "DejaVuSans.ttf" if rows[0] in VIETNAMESE else "NanumGothic.ttf"
    try:
        font = ImageFont.truetype(name, 26)
    except OSError:
        pytest.skip(f"the font {name} is not installed")
    image = Image.new("RGB", (480, 480), "white")
    for number, row in enumerate(rows):
        item, _, price = row.partition("\t")
        ImageDraw.Draw(image).text((20, 20 + 50 * number), item, "black", font)
        ImageDraw.Draw(image).text((460, 20 + 50 * number), price, "black", font, anchor="ra")
    return image


def needs(model):
    if model not in ocr_tesseract.installed_models():
        pytest.skip(f"Tesseract's {model} model is not installed")


@pytest.fixture
def without_tesseract(monkeypatch):
    for module in (ocr_tesseract, ocr_languages):
        monkeypatch.setattr(module, "installed_models", frozenset)


@pytest.mark.parametrize(
    ("model", "names"),
    [
        ("kor", ["ko", "KO", "ko-KR", "ko_KR", "kor", "Korean", "한국어", "en+ko", "en, ko"]),
        ("vie", ["vi", "vi-VN", "Vietnamese", "Tiếng Việt"]),
        (None, [None, "", "en", "de-BE", "zh-Hans", "ja", "mixed", "en-UK"]),
    ],
)
def test_a_language_is_known_by_its_codes_and_names(model, names):
    assert {model_for(name) for name in names} == {model}


def test_a_generated_korean_receipt_is_read_in_its_cells(tmp_path):
    needs("kor")
    receipt(KOREAN).save(tmp_path / "a.png")
    reader = ocr.KIND.open(ocr.KIND.settings(), tmp_path)
    answer = reader.read(Task("a", tmp_path / "a.png", language="ko"))
    assert [block.text for block in answer.text_blocks] == [KOREAN[0]]
    assert [cell.text for cell in answer.cells] == "\t".join(KOREAN[1:]).split("\t")
    assert answer.cells[0].box == pytest.approx((20, 72, 118, 98), abs=10)


@pytest.mark.parametrize(
    ("model", "rows"),
    [
        ("kor", ("Green Tea\t4,500", "Apple Pie\t6,000", "VISA 카드")),
        ("vie", VIETNAMESE),
        ("vie", VIETNAMESE[:2]),
    ],
)
def test_hangul_and_vietnamese_are_found_where_no_language_is_given(model, rows):
    needs(model)
    lines = ocr_page.recognise(receipt(rows))
    assert [line.text for line in lines] == "\t".join(rows).split("\t")


def test_a_missing_model_stops_the_run_with_its_install_command(without_tesseract):
    with pytest.raises(SystemUnavailable, match=r"'ko'.*apt install tesseract-ocr-kor"):
        ocr_page.recognise(Image.new("L", (9, 9)), language="ko")


def test_without_a_language_or_a_model_the_letters_are_not_dropped_in_silence(without_tesseract):
    with pytest.raises(InputError, match="such as Hangul"):
        ocr_page.recognise(receipt(KOREAN))
    with pytest.raises(SystemUnavailable, match="apt install tesseract-ocr-vie"):
        ocr_page.recognise(receipt(VIETNAMESE))
