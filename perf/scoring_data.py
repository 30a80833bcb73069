"""Generated inputs for `perf.scoring`."""

import json
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cord_pipeline.model.tree import Tree, plain_tree

_WORDS = ["bolt", "hinge", "cable", "valve", "steel", "brass", "small", "sealed", "pack", "set"]


def write_copies(path: Path, key: str, trees: Sequence[Tree], count: int) -> Path:
    """The trees over and over. Each round shuffles the digits 1 to 9, which moves no score."""
    texts = [json.dumps(plain_tree(tree), ensure_ascii=False) for tree in trees]
    with path.open("w", encoding="utf-8") as file:
        for index in range(count):
            round_, place = divmod(index, len(texts))
            digits = "".join(random.Random(round_).sample("123456789", 9))
            tree = texts[place].translate(str.maketrans("123456789", digits))
            file.write(f'{{"id": {index}, "{key}": {tree}}}\n')
    return path


def long_invoice(items: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """Labels, and an answer in which most rows are rewritten or misread and a few are lost."""
    draw = random.Random(items)
    rows, answered = [], []
    for _ in range(items):
        quantity, cents = draw.randint(1, 20), draw.randint(100, 99_999)
        row = {
            "code": f"A-{draw.randint(1000, 9999)}",
            "name": " ".join(draw.sample(_WORDS, 3)),
            "quantity": str(quantity),
            "unit_price": f"{cents / 100:.2f}",
            "amount": f"{quantity * cents / 100:.2f}",
        }
        rows.append(row)
        misread = {key: text[1:] + "0" for key, text in row.items() if draw.random() < 0.1}
        if draw.random() > 0.03:
            answered.append(row | {"amount": row["amount"].replace(".", ",")} | misread)
    return (
        {"number": "2024-117", "items": rows, "total": "1234.50"},
        {"number": "2024-111", "items": answered, "total": "1.234,50"},
    )
