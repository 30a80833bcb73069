"""The pages of an image or a PDF, upright and in RGB."""

import logging
import struct
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, cast

from PIL import ExifTags, Image
from PIL.TiffImagePlugin import TiffImageFile

from cord_pipeline.formats.pages.tiff import grey_range, page_frames, square_pixel_size
from cord_pipeline.model.errors import FileError, InputError

IMAGE_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".bmp", ".gif"})
PDF_DPI = 150
MAX_PIXELS = 120_000_000
MAX_PAGES = 500

_TURNS = {  # by EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

# PDFium is not thread-safe, even across documents.
_PDFIUM = threading.RLock()
# It would warn at every XFA form that it draws the ordinary pages of the form instead.
logging.getLogger("pypdfium2._helpers.document").setLevel(logging.ERROR)


def is_pdf(path: Path) -> bool:
    with path.open("rb") as file:
        return b"%PDF-" in file.read(1024)


def has_attachments(path: Path) -> bool:
    with suppress(InputError, OSError):
        if is_pdf(path):
            with open_pdf(path) as pdf:
                return bool(pdf.count_attachments())
    return False


def page_count(path: Path) -> int:
    if is_pdf(path):
        with open_pdf(path) as pdf:
            return len(pdf)
    with _open_image(path) as image:
        # Only a TIFF's frames are pages; a phone's JPEG may hold a preview as a second frame.
        count = len(page_frames(image)) if isinstance(image, TiffImageFile) else 1
    _check_pages(path, count)
    return count


def load_page(path: Path, page: int = 0) -> Image.Image:
    """One page, counted from 0. Every box in the project is in this image's pixels."""
    if is_pdf(path):
        with open_pdf(path) as pdf:
            scale = PDF_DPI / 72
            width, height = pdf[page].get_size()
            _check_pixels(path, width * height * scale**2)
            rendered: Image.Image = pdf[page].render(scale=scale).to_pil()
            return rendered.convert("RGB")
    with _open_image(path) as image:
        if not isinstance(image, TiffImageFile):
            image.seek(page)
            return _upright(image)
        image.seek(page_frames(image)[page])
        size = square_pixel_size(image)
        _check_pixels(path, size[0] * size[1])
        return _upright(image).resize(size)


def load_pages(path: Path) -> Iterator[Image.Image]:
    for page in range(page_count(path)):
        yield load_page(path, page)


@contextmanager
def open_pdf(path: Path) -> Iterator[Any]:
    import pypdfium2

    with _PDFIUM:
        try:
            with pypdfium2.PdfDocument(path) as pdf:
                pdf.init_forms()  # or what was filled in is not drawn
                _check_pages(path, len(pdf))
                yield pdf
        except pypdfium2.PdfiumError as error:
            if "password" in str(error).lower():
                remedy = "Save a copy without the password."
                raise FileError(path.name, "is an encrypted PDF.", remedy) from error
            raise FileError(path.name, "is a damaged PDF.", "Export it again.") from error


@contextmanager
def _open_image(path: Path) -> Iterator[Image.Image]:
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            opened = Image.open(path)
        with opened as image:
            _check_pixels(path, image.width * image.height)
            yield image
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise _too_large(path) from error
    except (OSError, SyntaxError, ValueError, TypeError, EOFError, struct.error) as error:
        raise FileError(
            path.name, "is damaged, or is no image or PDF.", "Save it again as PNG, JPEG or PDF."
        ) from error


def _upright(image: Image.Image) -> Image.Image:
    """Not `exif_transpose`, which writes the other tags again and fails on a faulty one."""
    page = _on_white(image)  # first, because loading a TIFF turns it and drops the tag
    turn = _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    page.info.clear()  # or a model's own loader would turn it once more
    return page if turn is None else page.transpose(turn)


def _on_white(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):
        black, white = grey_range(image) if isinstance(image, TiffImageFile) else (0, 65535)
        image = image.convert("I")
        if white == 65535 and cast(int, image.getextrema()[1]) < 4096:
            white = 4095  # a scanner's 12 bits, stored unscaled in 16
        image = image.point(lambda level: (level - black) * (255 / (white - black)) + 0.5)
    elif image.mode in ("I", "F"):  # no fixed white, so the lightest pixel stands for it
        image = image.convert("F")
        lightest = cast(float, image.getextrema()[1]) or 1
        image = image.point(lambda level: level * (255 / lightest))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def _check_pages(path: Path, count: int) -> None:
    if count > MAX_PAGES:
        raise FileError(path.name, f"has {count:,} pages; the limit is {MAX_PAGES}.", "Split it.")


def _check_pixels(path: Path, pixels: float) -> None:
    if pixels > MAX_PIXELS:
        raise _too_large(path)


def _too_large(path: Path) -> InputError:
    limit = MAX_PIXELS // 1_000_000
    return FileError(path.name, f"has a page of over {limit} megapixels.", "Scale it down.")
