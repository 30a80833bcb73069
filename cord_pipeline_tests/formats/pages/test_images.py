import pytest
from PIL import Image, ImageOps

from cord_pipeline.formats.pages import images as pages
from cord_pipeline.formats.pages.images import load_page, load_pages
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


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["photo.jpg", "photo.png", "photo.tif", "photo.webp"])
def test_every_orientation_is_turned_as_pillow_turns_it_and_only_once(tmp_path, name, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.frombytes("RGB", (3, 2), bytes(range(0, 252, 14))).save(tmp_path / name, exif=exif)
    page = load_page(tmp_path / name)
    with Image.open(tmp_path / name) as photo:
        assert page.tobytes() == ImageOps.exif_transpose(photo).tobytes()
    assert ImageOps.exif_transpose(page).tobytes() == page.tobytes()


def test_a_faulty_tag_beside_the_orientation_does_not_stop_a_photo(tmp_path):
    photo, exif = tmp_path / "photo.jpg", Image.Exif()
    exif.update({0x0112: 6, 0x0131: "Camera"})
    Image.new("RGB", (40, 20)).save(photo, exif=exif, dpi=(72, 72))
    text_as_a_resolution = photo.read_bytes().replace(b"\x01\x31\x00\x02", b"\x01\x1a\x00\x02")
    assert text_as_a_resolution != photo.read_bytes()
    photo.write_bytes(text_as_a_resolution)
    assert load_page(photo).size == (20, 40)


@pytest.mark.parametrize("mode", ["I;16", "I;16B"])
def test_a_16_bit_scan_keeps_its_greys_in_either_byte_order(tmp_path, mode):
    Image.new(mode, (4, 4), 100 * 257).save(tmp_path / "scan.tif")
    assert load_page(tmp_path / "scan.tif").getpixel((0, 0)) == (100, 100, 100)


def test_a_tiff_whose_later_page_has_no_size_is_damaged(tmp_path):
    scan, page = tmp_path / "scan.tif", Image.new("L", (4, 4))
    page.save(scan, save_all=True, append_images=[page])
    before, _width_tag, after = scan.read_bytes().rpartition(b"\x00\x01\x04\x00\x01\x00")
    scan.write_bytes(before + b"\xff\x00\x04\x00\x01\x00" + after)
    with pytest.raises(InputError, match=r"scan\.tif is damaged"):
        list(load_pages(scan))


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


@pytest.mark.parametrize(("mode", "white"), [("I", 2**20), ("F", 1.0)])
def test_a_scan_of_32_bits_keeps_its_ink(tmp_path, mode, white):
    scan = Image.new(mode, (2, 1), white)
    scan.putpixel((0, 0), type(white)(white / 4))
    scan.save(tmp_path / "scan.tiff")
    page = load_page(tmp_path / "scan.tiff")
    assert [page.getpixel((x, 0))[0] for x in (0, 1)] == pytest.approx([64, 255], abs=1)
