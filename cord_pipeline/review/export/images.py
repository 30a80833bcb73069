"""A reviewed document's file as images that any training code can open."""

import shutil
from pathlib import Path

from PIL import ExifTags, Image

from cord_pipeline.formats.pages.images import load_page, load_pages
from cord_pipeline.model.errors import InputError
from cord_pipeline.store.review.queue import QueuedDocument

FOLDER = "images"
MAX_PIXELS = 85_000_000  # above this, Pillow warns whoever opens the image


def write_document_image(document: QueuedDocument, out: Path) -> str:
    """Return its name below `out`. Donut takes one image, so pages go one below the other."""
    if document.pages == 1:
        return write_page_image(document, 0, out)
    pages, width, height = [], 0, 0
    for page in load_pages(document.file):
        pages.append((page, height))
        width, height = max(width, page.width), height + page.height
        if width * height > MAX_PIXELS:
            raise InputError(f"its {document.pages} pages are too many for one image.")
    whole = Image.new("RGB", (width, height), "white")
    for page, top in pages:
        whole.paste(page, (0, top))
    whole.save(out / (name := f"{FOLDER}/{document.number:06}.png"))
    return name


def write_page_image(document: QueuedDocument, page: int, out: Path) -> str:
    stem = f"{FOLDER}/{document.number:06}" + (f"-{page + 1}" if document.pages > 1 else "")
    image = load_page(document.file, page)  # a damaged file fails here, copied or not
    is_copied = _is_plain_and_upright(document.file)
    name = stem + (document.file.suffix if is_copied else ".png")
    if is_copied:
        shutil.copyfile(document.file, out / name)
    else:
        image.save(out / name)
    return name


def _is_plain_and_upright(file: Path) -> bool:
    if file.suffix not in (".jpg", ".png"):
        return False
    with Image.open(file) as image:
        turned = image.getexif().get(ExifTags.Base.Orientation, 1) != 1
        return image.mode in ("RGB", "L") and not turned
