import os

import pytest
from PIL import Image, ImageDraw, ImageFont

from cord_pipeline.model.predictions import Word
from cord_pipeline.systems.ocr.engine import line_of
from cord_pipeline.systems.ocr.page import recognise

CORNERS = [(100, 10), (200, 10), (200, 30), (100, 30)]


def test_a_word_runs_between_spaces_and_takes_its_least_confidence():
    places = [0.05, 0.15, 0.25, 0.85, 0.95]
    line = line_of("a米c  12", CORNERS, places, [0.9, 0.6, 0.9, 0.1, 0.1, 0.8, 1.0], page=2)
    assert (line.text, line.box, line.page) == ("a米c 12", (100, 10, 200, 30), 2)
    assert line.words == (
        Word("a米c", 0.6, (100, 10, 130, 30), 2),
        Word("12", 0.8, (180, 10, 200, 30), 2),
    )


def test_the_words_of_an_upright_line_run_downwards():
    line = line_of("a b", [(0, 0), (20, 0), (20, 100), (0, 100)], [0.25, 0.75], [1, 1, 1], page=0)
    assert [word.box for word in line.words] == [(0, 0, 20, 50), (0, 50, 20, 100)]


def test_the_engine_reads_whole_words_quietly_and_without_telemetry(capfd):
    pytest.importorskip("rapidocr")
    strip, font = Image.new("L", (420, 60), "white"), ImageFont.load_default(32)
    assert recognise(strip) == []
    ImageDraw.Draw(strip).text((20, 10), "Green Tea 12.50", "black", font)
    words = [word for line in recognise(strip, page=3) for word in line.words]
    assert [word.text for word in words] == ["Green", "Tea", "12.50"]
    assert all(word.page == 3 and 0.5 < word.confidence <= 1 for word in words)
    assert words[1].box[0] == pytest.approx(20 + font.getlength("Green "), abs=12)
    assert capfd.readouterr() == ("", "")
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
