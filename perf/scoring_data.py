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


TABLE_SCHEMA = {
    "type": "object",
    "properties": {
        "items": {
            "type": "array",
            "items": {
                "type": "object",
                "properties": {
                    "date": {"type": "string", "format": "date"},
                    "reference": {"type": "string"},
                    "name": {"type": "string"},
                    "quantity": {"type": "number"},
                    "amount": {"type": "number"},
                },
            },
        }
    },
}


def long_table(
    rows: int, draw: random.Random, shape: str = "varied"
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Labels, and a shuffled answer that lost 3% of the rows and changed 3% of the values.

    `alike` rows share a few values in every column. `nested` ones stand in groups of twenty.
    """
    kinds = 3 if shape == "alike" else 10**6

    def row() -> dict[str, Any]:
        return {
            "date": f"2024-{draw.randrange(min(kinds, 12)) + 1:02}-15",
            "reference": f"A-{draw.randrange(kinds)}",
            "name": " ".join(draw.choices(_WORDS[:kinds], k=1 if kinds == 3 else 3)),
            "quantity": draw.randrange(min(kinds, 20)) + 1,
            "amount": draw.randrange(kinds) / 100 + 1e3 * (kinds == 3),
        }

    def answer_to(table: list[dict[str, Any]]) -> list[dict[str, Any]]:
        kept = [
            labelled | {key: wrong for key, wrong in row().items() if draw.random() < 0.03}
            for labelled in table
            if draw.random() > 0.03
        ]
        return draw.sample(kept, len(kept))

    if shape != "nested":
        table = [row() for _ in range(rows)]
        return {"items": table}, {"items": answer_to(table)}
    groups = [{"box": f"B-{n}", "items": [row() for _ in range(20)]} for n in range(rows // 20)]
    answered = [group | {"items": answer_to(group["items"])} for group in groups]
    return {"boxes": groups}, {"boxes": draw.sample(answered, len(answered))}
