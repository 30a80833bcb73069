import json
import re
from collections import Counter

from PIL import Image

from cord_pipeline.demo.receipts import write_receipts
from cord_pipeline.demo.sales import invent_sales
from cord_pipeline.model.tree import tree_values


def number(text):
    return int(re.sub(r"\D", "", text))


def test_the_sums_add_up():
    for sale in invent_sales(100, seed=3):
        menu, sums, paid = sale.labels.values()
        for item in menu:
            assert number(item["cnt"]) * number(item["unitprice"]) == number(item["price"])
        assert sum(number(item["price"]) for item in menu) == number(sums["subtotal_price"])
        assert sum(map(number, sums.values())) == number(paid["total_price"])
        assert number(paid["cashprice"]) - number(paid["changeprice"]) == number(
            paid["total_price"]
        )


def test_a_dozen_has_three_shops_two_languages_and_one_blurred(receipts):
    assert list(Counter(receipt.slices["shop"] for receipt in receipts).values()) == [4, 4, 4]
    assert Counter(receipt.slices["language"] for receipt in receipts) == {"en": 6, "id": 6}
    assert [receipt.note for receipt in receipts if receipt.note] == ["blurred"]


def test_every_value_has_a_box_with_ink_in_it(labels_path, receipts):
    boxes = json.loads(labels_path.with_name("boxes.json").read_text())
    for receipt in receipts:
        assert set(boxes[receipt.id]) == {value.path for value in tree_values(receipt.labels)}
        with Image.open(receipt.source) as image:
            for box in boxes[receipt.id].values():
                assert image.crop(box).convert("L").getextrema()[0] < 215


def test_the_seed_alone_decides_the_bytes(tmp_path):
    def written(name, seed):
        folder = write_receipts(tmp_path / name, count=2, seed=seed).parent
        return [path.read_bytes() for path in sorted(folder.rglob("*.*"))]

    assert written("a", 1) == written("b", 1) != written("c", 2)
