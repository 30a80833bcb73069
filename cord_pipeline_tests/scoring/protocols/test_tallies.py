"""Counting labels by their shape must give what reading each of them gives."""

import random

import pytest

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.tree import Number
from cord_pipeline.scoring.defaults import complete_config
from cord_pipeline.scoring.protocols import tallies

PATTERNS = (
    "#", "###", "#.##", "#.###", "##,###", "#,##", "####.##", "#.###,##", "Rp ##.###", "(#.##)",
    "A-####", "X###", "##/##/##", "20######", "#e#", "# ###", "##%", "₩#,###", "#.####", "Tea",
)  # fmt: skip


def test_the_rules_of_keys_are_those_that_their_whole_texts_give(monkeypatch):
    draw = random.Random(0)

    def label(patterns):
        text = "".join(draw.choice("0012379") if c == "#" else c for c in draw.choice(patterns))
        return Number(text) if text.replace(".", "", 1).isdigit() and draw.random() < 0.2 else text

    columns = {f"k{n}": draw.sample(PATTERNS, draw.randint(1, 3)) for n in range(600)}
    labels = {key: [label(of) for _ in range(draw.randint(1, 9))] for key, of in columns.items()}
    config = ScoringConfig(absent=("7", "0.00"))
    by_shape = complete_config([Document("1", labels)], config)
    monkeypatch.setattr(tallies, "_shape", str)
    assert by_shape == complete_config([Document("1", labels)], config)
    assert {rule.kind for rule in by_shape.keys.values()} == {"amount", "date", "code", "text"}


@pytest.mark.parametrize(
    ("tally", "holds"),
    [
        ([], False),
        ([("1", 1), ("a", 1)], False),
        ([("a", 2), ("1", 2), ("2", 1)], True),
        ([("1", 2), ("a", 1), ("b", 2)], False),
    ],
)
def test_most_is_more_than_half(tally, holds):
    assert tallies.holds_for_most(tally, str.isdigit) is holds
