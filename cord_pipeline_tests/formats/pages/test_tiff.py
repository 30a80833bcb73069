import struct

import pytest
from PIL import Image
from PIL.TiffImagePlugin import AppendingTiffWriter

from cord_pipeline.formats.pages.images import load_page, load_pages


@pytest.mark.parametrize(
    ("dpi", "orientation", "size"),
    [
        ((204, 98), 1, (204, 204)),
        ((204, 98), 6, (204, 204)),
        ((100, 200), 1, (408, 98)),
        ((300, 300), 1, (204, 98)),
        ((300, 1), 1, (204, 98)),
    ],
)
def test_a_fax_gets_square_pixels(tmp_path, dpi, orientation, size):
    Image.new("1", (204, 98)).save(tmp_path / "fax.tif", dpi=dpi, tiffinfo={274: orientation})
    assert load_page(tmp_path / "fax.tif").size == size


@pytest.mark.parametrize("marked", [{254: 1}, {254: 4}, {255: 2}])
def test_a_thumbnail_or_a_mask_is_no_page(tmp_path, marked):
    with AppendingTiffWriter(tmp_path / "scan.tif", new=True) as file:
        for side, tags in ((2, marked), (40, {254: 2}), (4, marked), (50, {})):
            Image.new("L", (side, side)).save(file, "TIFF", tiffinfo=tags)
            file.newFrame()
    assert [page.width for page in load_pages(tmp_path / "scan.tif")] == [40, 50]


@pytest.mark.parametrize(
    ("tags", "pixels"),
    [
        ({258: 12}, bytes.fromhex("000 555 fff fff".replace(" ", ""))),
        ({258: 16}, struct.pack("<4H", 0, 1365, 4095, 4095)),
        ({258: 16, 281: 16383}, struct.pack("<4H", 0, 5461, 16383, 16383)),
        ({258: 16, 262: 0}, struct.pack("<4H", 65535, 43690, 0, 0)),
    ],
)
def test_deep_greys_run_from_black_to_white(tmp_path, tags, pixels):
    tags = {256: 4, 257: 1, 259: 1, 262: 1, 273: 8, 278: 1, 279: len(pixels)} | tags
    entries = b"".join(struct.pack("<HHII", tag, 3, 1, tags[tag]) for tag in sorted(tags))
    head = struct.pack("<2sHI", b"II", 42, 8 + len(pixels))
    (tmp_path / "a.tif").write_bytes(
        head + pixels + struct.pack("<H", len(tags)) + entries + bytes(4)
    )
    assert list(load_page(tmp_path / "a.tif").convert("L").tobytes()) == [0, 85, 255, 255]
