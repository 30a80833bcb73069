"""Two rounds on four receipts, of which only `a` has an image."""

from cord_pipeline_tests.conftest import write_jsonl
from cord_pipeline_tests.homes import evaluated, frozen
from cord_pipeline_tests.review.audit.shop import receipt
from cord_pipeline_tests.review.queues import page_file
from cord_pipeline_tests.web.screens import SCRIPT

PAIR = "/rounds/shop-v1/default/old@1/new@1"
ODD = f"김 #&/{SCRIPT}"


def write_files(folder):
    """`new` breaks two names in a, fixes the total of b and fails on c. Both misread ODD."""
    page_file(folder / "a.png")
    shops = {"a": "north", "b": "south", "c": "north", ODD: ODD}
    labels = [{"id": n, "labels": receipt(), "slices": {"shop": s}} for n, s in shops.items()]
    labels[0]["file_name"] = "a.png"
    misread = {"id": ODD, "prediction": receipt(SCRIPT)}
    old = [receipt(), receipt(total="8,000"), receipt()]
    new = [
        {"id": "a", "prediction": receipt("Tee", "Pue"), "boxes": {"menu[0].nm": [40, 60, 80, 90]}},
        {"id": "b", "prediction": receipt()},
        {"id": "c", "err": "crashed"},
    ]
    lines = {
        "labels": labels,
        "old": [
            *({"id": n, "prediction": tree} for n, tree in zip("abc", old, strict=True)),
            misread,
        ],
        "new": [*new, misread],
    }
    return [write_jsonl(folder / f"{name}.jsonl", records) for name, records in lines.items()]


def two_rounds(home):
    labels, old, new = write_files(home.root.parent)
    frozen(home, "shop", labels)
    evaluated(home, "shop-v1", "old", old)
    evaluated(home, "shop-v1", "new", new)
