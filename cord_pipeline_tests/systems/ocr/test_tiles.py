import random

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import find_objects

from cord_pipeline.model.predictions import Block, Word
from cord_pipeline.systems.ocr.page import recognise
from cord_pipeline.systems.ocr.tiles import read_in_tiles, tile_spans


@pytest.mark.parametrize("size", [(1754, 1240), (4096, 2304), (2400, 600)])
def test_a_page_or_a_photo_is_one_tile(size):
    assert tile_spans(*size) == [(0, size[0])]


@pytest.mark.parametrize("sideways", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_every_word_is_read_once_and_whole_though_tiles_disagree_on_its_place(seed, sideways):
    chance = random.Random(seed)
    page, expected = Image.new("L", (20, chance.randrange(2600, 12_000))), {}
    for shade, top in enumerate(range(0, page.height - 50, 50), 1):
        page.paste(shade, box := (2, top, 18, top + 40))
        expected[str(shade)] = (top, 2, top + 40, 18) if sideways else box

    def read(tile):
        assert max(tile.size) <= 2001
        for shade, found in enumerate(find_objects(np.asarray(tile)), 1):
            if found:
                (ys, xs), off = found, chance.randint(-3, 3)
                box = (xs.start + off, ys.start + off, xs.stop + off, ys.stop + off)
                yield Block(str(shade), box, words=(Word(str(shade), 1, box),))

    lines = read_in_tiles(page.transpose(Image.Transpose.TRANSPOSE) if sideways else page, read)
    assert sorted(line.text for line in lines) == sorted(expected)
    assert all(line.box == pytest.approx(expected[line.text], abs=3) for line in lines)


def test_a_receipt_of_9000_pixels_is_read_to_its_end():
    pytest.importorskip("rapidocr")
    page, printed = Image.new("L", (740, 9000), "white"), []
    for top in range(20, 9000, 790):
        printed.append(f"Item {top}.50")
        ImageDraw.Draw(page).text((20, top), printed[-1], "black", ImageFont.load_default(20))
    assert [line.text for line in recognise(page)] == printed
