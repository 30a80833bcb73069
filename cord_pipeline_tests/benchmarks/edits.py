"""What training pipelines and offices do to the picture of a page. Each edit is seeded."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from cord_pipeline_tests.benchmarks.templates import halved, reencoded


def cropped(image, chance):
    left, top, right, bottom = (chance.uniform(0.01, 0.08) * side for side in image.size * 2)
    return reencoded(image.crop((left, top, image.width - right, image.height - bottom)), 85)


def padded(image, chance):
    border = tuple(round(chance.uniform(0.02, 0.2) * side) for side in image.size * 2)
    return reencoded(ImageOps.expand(image, border, chance.choice(["white", "black"])), 85)


def letterboxed(image, chance):
    size = chance.choice([(1024, 1024), (960, 1280), (768, 768)])
    return reencoded(ImageOps.pad(image, size, color=chance.choice(["black", "grey"])), 85)


def skewed(image, chance):
    angle = chance.choice([-1, 1]) * chance.uniform(0.5, 7)
    grows, fill = chance.random() < 0.5, chance.choice(["white", "black"])
    return reencoded(image.rotate(angle, Image.Resampling.BICUBIC, grows, fillcolor=fill), 85)


def stamped(image, chance):
    """Anywhere on the page, also across its text."""
    size = image.width // chance.choice([10, 14, 20])
    word, font = chance.choice(["PAID", "COPY", "RECEIVED"]), ImageFont.load_default(size)
    stamp = Image.new("L", (round(font.getlength(word)) + size, 2 * size))
    pen, strength = ImageDraw.Draw(stamp), chance.choice([150, 255])
    pen.text((size / 2, size / 3), word, strength, font)
    if chance.random() < 0.7:
        pen.rectangle((0, 0, stamp.width - 1, stamp.height - 1), None, strength, size // 12 + 1)
    stamp = stamp.rotate(chance.uniform(-25, 25), Image.Resampling.BICUBIC, expand=True)
    place = tuple(round(chance.uniform(0.05, 0.6) * side) for side in image.size)
    copy = image.convert("RGB")
    copy.paste(chance.choice(["red", "blue", "black"]), place, stamp)
    return reencoded(copy, 85)


def binarised(image, chance):
    """By Otsu's one threshold, which can wipe out faint print."""
    _, cut = cv2.threshold(np.asarray(image.convert("L")), 0, 255, cv2.THRESH_OTSU)
    return Image.fromarray(cut)


def binarised_locally(image, chance):
    grey, side = np.asarray(image.convert("L")), chance.choice([21, 31, 51])
    method = cv2.ADAPTIVE_THRESH_GAUSSIAN_C
    return Image.fromarray(cv2.adaptiveThreshold(grey, 255, method, cv2.THRESH_BINARY, side, 10))


def scanned(image, chance):
    """A simulated scan: bent, turned, blurred, unevenly lit, grainy, at another resolution."""
    grey = np.asarray(image.convert("L").filter(ImageFilter.GaussianBlur(0.6)), np.float32)
    rows, columns = np.indices(grey.shape, np.float32)
    bend = 1.5 * np.sin(rows / image.height * 7 + chance.uniform(0, 6))
    grey = cv2.remap(grey, columns + bend, rows + bend, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE)
    light = 0.9 - chance.uniform(0, 0.2) * columns / image.width
    grain = np.random.default_rng(chance.randrange(10**6)).normal(0, 4, grey.shape)
    page = Image.fromarray((20 + grey * light + grain).clip(0, 255).astype(np.uint8))
    page = page.rotate(chance.uniform(-2, 2), Image.Resampling.BICUBIC, fillcolor=235)
    scale = chance.uniform(0.8, 1.2)
    return reencoded(page.resize((round(page.width * scale), round(page.height * scale))), 75)


EDITS = {
    "halved": lambda image, chance: halved(image),
    "cropped": cropped,
    "padded": padded,
    "letterboxed": letterboxed,
    "skewed": skewed,
    "stamped": stamped,
    "binarised": binarised,
    "binarised locally": binarised_locally,
    "scanned again": scanned,
}
