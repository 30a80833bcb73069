import pytest
from PIL import Image

from cord_pipeline.formats import pages
from cord_pipeline.formats.pages import load_page, load_pages
from cord_pipeline.model.errors import InputError


def test_a_photo_is_turned_upright(tmp_path):
    sideways = Image.new("RGB", (40, 20), "white")
    sideways.paste("black", (0, 0, 20, 20))
    exif = Image.Exif()
    exif[0x0112] = 6  # to be turned a quarter clockwise, so the left half is the top
    sideways.save(tmp_path / "photo.jpg", exif=exif)
    upright = load_page(tmp_path / "photo.jpg").convert("L")
    assert upright.size == (20, 40)
    assert upright.getpixel((10, 5)) < 50 < 200 < upright.getpixel((10, 35))


def test_a_transparent_background_is_white(tmp_path):
    Image.new("RGBA", (4, 4), (0, 0, 0, 0)).save(tmp_path / "a.png")
    assert load_page(tmp_path / "a.png").getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize("name", ["scan.tiff", "scan.pdf"])
def test_every_page_is_given(tmp_path, name):
    first, second = (Image.new("RGB", (72, 72), colour) for colour in ("white", "black"))
    first.save(tmp_path / name, save_all=True, append_images=[second])
    assert [page.getpixel((9, 9))[0] > 128 for page in load_pages(tmp_path / name)] == [True, False]


@pytest.mark.parametrize("content", [b"", b"%PDF-1.7 cut", b"\xff\xd8\xff cut", b"plain text"])
def test_a_damaged_file_is_named(tmp_path, content):
    (tmp_path / "bad.jpg").write_bytes(content)
    with pytest.raises(InputError, match=r"bad\.jpg is .*damaged"):
        list(load_pages(tmp_path / "bad.jpg"))


def test_a_huge_image_is_refused(tmp_path):
    Image.new("1", (12_000, pages.MAX_PIXELS // 12_000 + 1)).save(tmp_path / "huge.png")
    with pytest.raises(InputError, match=r"huge\.png has a page of over 120 megapixels"):
        load_page(tmp_path / "huge.png")
