from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cord_pipeline.formats.limits import MAX_NESTING, MAX_VALUE_CHARACTERS, MAX_VALUES
from cord_pipeline.formats.records.json_text import parse_json
from cord_pipeline.formats.records.trees import read_tree
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.tree import plain_tree


@pytest.mark.parametrize(
    ("written", "tree"),
    [
        ('{"a": 0, "b": 4500.50, "c": 1e3}', {"a": ["0"], "b": ["4500.50"], "c": ["1000"]}),
        ('{"a": null, "b": " ", "c": [], "d": {}, "e": [{"f": ""}], "g": NaN}', {}),
        ('{"m": [{"a": "x"}, {}], "b": null}', {"m": [{"a": ["x"]}]}),
        ('{"m": [{"a": "x"}, "junk"]}', {"m": [{"a": ["x"]}, "junk"]}),
        ('{"a": " Cafe\\u0301 "}', {"a": ["Café"]}),
        ('{"a": true, "b": false}', {"a": ["true"], "b": ["false"]}),
        ('{"a": [["1", "2"], ["3"]]}', {"a": ["1", "2", "3"]}),
        ('{"a": "1", "a": "2", "a ": "3"}', {"a": ["1", "2", "3"]}),
        ('{"a": "x\\u0000y\\ud800"}', {"a": ["xy\ufffd"]}),
        ('[{"a": "1"}, {"a": "2", "b": "3"}]', {"a": ["1", "2"], "b": ["3"]}),
        (
            '{"menu": {"menu.nm": "A", "menu.sub": {"menu.sub_nm": "B"}}}',
            {"menu": [{"nm": ["A"], "sub": [{"nm": ["B"]}]}]},
        ),
        (
            '{"total": {"total_price": "1", "totals.x": "2"}}',
            {"total": [{"total_price": ["1"], "totals.x": ["2"]}]},
        ),
    ],
)
def test_json_reads_as_its_tree(written, tree):
    assert read_tree(parse_json(written)) == tree


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0"),
        (4500.5, "4500.5"),
        (1e21, "1000000000000000000000"),
        (Decimal("4500.50"), "4500.50"),
        (date(2018, 6, 5), "2018-06-05"),
        (datetime(2018, 6, 5), "2018-06-05"),
        (datetime(2018, 6, 5, 9, 30), "2018-06-05 09:30:00"),
        (np.int64(7), "7"),
        (np.float32(0.1), "0.1"),
        (np.True_, "true"),
        (np.array(["x"]), "x"),
    ],
)
def test_a_python_value_becomes_its_text(value, text):
    assert read_tree({"a": value}) == {"a": [text]}


def test_a_dataclass_is_an_object():
    @dataclass
    class Item:
        nm: str

    assert read_tree({"menu": [Item("Tea")]}) == {"menu": [{"nm": ["Tea"]}]}


def nested(levels, wrap):
    tree = "x"
    for _ in range(levels):
        tree = {"a": wrap(tree)}
    return tree


@pytest.mark.parametrize("wrap", [lambda held: held, lambda held: [held]])
def test_nesting_is_read_up_to_the_limit(wrap):
    assert plain_tree(read_tree(nested(MAX_NESTING, wrap))) == nested(MAX_NESTING, lambda x: x)
    with pytest.raises(InputError, match="nesting is over the limit"):
        read_tree(nested(MAX_NESTING + 1, wrap))


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        ({"a": ["x"] * (MAX_VALUES + 1)}, "values are over the limit"),
        ({"a": "x" * (MAX_VALUE_CHARACTERS + 1)}, "value is over the limit"),
        ({"a": object()}, "type object"),
        (["loose"], "'loose' has no key"),
    ],
)
def test_what_is_no_tree_is_refused(raw, cause):
    with pytest.raises(InputError, match=cause):
        read_tree(raw)


KEYS = st.text("ab._ ", max_size=5)
RAW = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
)


@given(st.dictionaries(KEYS, RAW, max_size=3))
def test_a_tree_that_is_read_again_is_unchanged(raw):
    tree = read_tree(raw)
    assert read_tree(plain_tree(tree)) == tree
