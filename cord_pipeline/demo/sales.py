"""Invents sales at the fictional shops, with sums that add up."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from importlib.resources import files
from random import Random
from typing import Any


@dataclass(frozen=True)
class Shop:
    slice: str
    name: str
    address: str
    telephone: str
    languages: list[str]
    decimals: int
    thousands: str
    tax_percent: int
    banknote: int
    paper: str
    items: list[tuple[str, int]]

    def write(self, amount: int) -> str:
        return f"{amount / 10**self.decimals:,.{self.decimals}f}".replace(",", self.thousands)


@dataclass(frozen=True)
class Wording:
    telephone: str
    receipt: str
    columns: list[str]
    sums: list[str]
    greeting: list[str]


@dataclass(frozen=True)
class Sale:
    shop: Shop
    language: str
    wording: Wording
    time: datetime
    labels: dict[str, Any]


def invent_sales(count: int, seed: int) -> Iterator[Sale]:
    """The shops take turns. A longer series begins with the shorter one."""
    data = tomllib.loads((files("cord_pipeline.demo") / "shops.toml").read_text(encoding="utf-8"))
    shops = [Shop(**shop) for shop in data["shops"]]
    random = Random(seed)
    for number in range(count):
        visit, turn = divmod(number, len(shops))
        shop = shops[turn]
        language = shop.languages[visit % len(shop.languages)]
        since = timedelta(days=random.randrange(330), minutes=random.randrange(12 * 60))
        wording = Wording(**data["wording"][language])
        yield Sale(shop, language, wording, datetime(2025, 1, 6, 8) + since, _labels(shop, random))


def _labels(shop: Shop, random: Random) -> dict[str, Any]:
    menu, subtotal = [], 0
    for name, unit_price in random.sample(shop.items, random.randint(2, 5)):
        quantity = random.choice((1, 1, 1, 2, 2, 3, 4))
        subtotal += quantity * unit_price
        menu.append(
            {
                "nm": name,
                "cnt": str(quantity),
                "unitprice": shop.write(unit_price),
                "price": shop.write(quantity * unit_price),
            }
        )
    tax = (subtotal * shop.tax_percent + 50) // 100
    total = subtotal + tax
    cash = (total // shop.banknote + 1) * shop.banknote
    return {
        "menu": menu,
        "sub_total": {"subtotal_price": shop.write(subtotal), "tax_price": shop.write(tax)},
        "total": {
            "total_price": shop.write(total),
            "cashprice": shop.write(cash),
            "changeprice": shop.write(cash - total),
        },
    }
