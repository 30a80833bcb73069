"""Draws a sale as a till receipt."""

from functools import cache

from PIL import Image, ImageDraw, ImageFont

from cord_pipeline.demo.sales import Sale
from cord_pipeline.model.predictions import Box

_WIDTH = 600
_LEFT, _RIGHT = 52, _WIDTH - 52
_EDGE = 18  # of the table that shows around the paper
_TOOTH = 12
_LINE = 36
_INK, _TABLE = "#26262b", "#cfcac2"
_COLUMNS = (("nm", _LEFT, "l"), ("cnt", 290, "m"), ("unitprice", 424, "r"), ("price", _RIGHT, "r"))
_SUMS = (
    ("sub_total", "subtotal_price"),
    ("sub_total", "tax_price"),
    ("total", "total_price"),
    ("total", "cashprice"),
    ("total", "changeprice"),
)


def draw_receipt(sale: Sale) -> tuple[Image.Image, dict[str, Box]]:
    """The image, and the box of each label value by its path."""
    shop, wording = sale.shop, sale.wording
    till = _Till(610 + _LINE * len(sale.labels["menu"]), shop.paper)
    till.centre(shop.name, size=34)
    till.centre(shop.address, size=19)
    till.centre(f"{wording.telephone} {shop.telephone}", size=19)
    till.feed(8)
    till.print(wording.receipt, _LEFT, "l", size=19)
    till.print(f"{sale.time:%Y-%m-%d %H:%M}", _RIGHT, "r", size=19)
    till.feed()
    till.rule()
    for title, (_, x, align) in zip(wording.columns, _COLUMNS, strict=True):
        till.print(title, x, align, size=19)
    till.feed()
    boxes = {}
    for row, item in enumerate(sale.labels["menu"]):
        for key, x, align in _COLUMNS:
            boxes[f"menu[{row}].{key}"] = till.print(item[key], x, align)
        till.feed()
    till.rule()
    for caption, (group, key) in zip(wording.sums, _SUMS, strict=True):
        size = 28 if key == "total_price" else 22
        till.print(caption, _LEFT, "l", size)
        boxes[f"{group}[0].{key}"] = till.print(sale.labels[group][key], _RIGHT, "r", size)
        till.feed()
    till.rule()
    for line in wording.greeting:
        till.centre(line, size=19)
    return till.image, boxes


class _Till:
    """Prints down a strip of paper, line by line."""

    def __init__(self, height: int, paper: str) -> None:
        self.image = Image.new("RGB", (_WIDTH, height), _TABLE)
        self._draw = ImageDraw.Draw(self.image)
        self._y = 78
        teeth = list(enumerate(range(_EDGE, _WIDTH - _EDGE + 1, _TOOTH)))
        top = [(x, _EDGE + number % 2 * 8) for number, x in teeth]
        bottom = [(x, height - _EDGE - number % 2 * 8) for number, x in reversed(teeth)]
        self._draw.polygon(top + bottom, fill=paper)

    def print(self, text: str, x: int, align: str, size: int = 22) -> Box:
        place, font, anchor = (x, self._y), _font(size), f"{align}m"
        self._draw.text(place, text, _INK, font, anchor)
        left, top, right, bottom = self._draw.textbbox(place, text, font, anchor)
        return (round(left) - 4, round(top) - 4, round(right) + 4, round(bottom) + 4)

    def centre(self, text: str, size: int) -> None:
        self.print(text, _WIDTH // 2, "m", size)
        self.feed(size + 11)

    def rule(self) -> None:
        self._draw.line((_LEFT, self._y - 8, _RIGHT, self._y - 8), "#a9a6a0")
        self.feed(20)

    def feed(self, pixels: int = _LINE) -> None:
        self._y += pixels


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
