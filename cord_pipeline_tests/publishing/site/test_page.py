from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cord_pipeline.model.breakdown import CATEGORIES
from cord_pipeline.model.scores import Total
from cord_pipeline.model.versions import Speed
from cord_pipeline.publishing.archive.findings import archive_words
from cord_pipeline.publishing.format_2.wording import load_words
from cord_pipeline.publishing.site.charts import round_ticks, speed_plot
from cord_pipeline.scoring.breakdown.causes import CAUSES


@pytest.mark.parametrize("package", ["site", "format_2", "archive"])
def test_korean_has_every_sentence_that_english_has(package):
    english, korean = (load_words(f"cord_pipeline.publishing.{package}", n) for n in ("en", "ko"))
    assert english.keys() == korean.keys()
    for name, table in english.items():
        if isinstance(table, dict):
            assert table.keys() <= korean[name].keys()


def test_every_category_and_cause_has_a_name_on_the_page():
    assert {*CATEGORIES, *CAUSES} <= archive_words("en")["causes"].keys()


@given(st.floats(0, 100), st.floats(1e-3, 1e6))
def test_an_axis_has_a_few_ticks_that_cover_its_range(low, span):
    ticks = round_ticks(low, low + span)
    assert 2 <= len(ticks) <= 6
    assert ticks[0] <= low + span * 1e-6 and ticks[-1] >= low + span * (1 - 1e-6)


def test_an_unknown_cost_is_left_out_and_a_free_system_is_not():
    total = Total("fields/1", {"f1_pooled": 0.9}, "f1_pooled", None)
    entries = [
        SimpleNamespace(name=name, system=name, headline=total, speed=Speed(cost_per_1000=cost))
        for name, cost in (("free", 0.0), ("unknown", None), ("paid", 3.0))
    ]
    plot = speed_plot(entries, "cost_per_1000")
    assert [tick.text for tick in plot.across] == ["0", "1", "2", "3", "4"]
    assert {dot.name: dot.x for dot in plot.dots} == {"free": 0, "paid": 75}
    assert speed_plot(entries, "median_sec") is None


def test_the_numbers_of_many_equal_systems_stay_beside_their_dots():
    total = Total("fields/1", {"f1_pooled": 0.9}, "f1_pooled", None)
    entries = [
        SimpleNamespace(name=f"r{sec}", system="r", headline=total, speed=Speed(median_sec=sec))
        for sec in (None, 1, 2, 3, 4, 5)
    ]
    dots = speed_plot(entries, "median_sec").dots
    assert [(dot.label, dot.label_y - dot.y) for dot in dots] == [(n, 0) for n in "23456"]
