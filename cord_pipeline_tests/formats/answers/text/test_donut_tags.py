import json
import re

import pytest

from cord_pipeline.formats.answers.predictions import read_predictions
from cord_pipeline.formats.answers.text.donut_tags import parse_tags
from cord_pipeline.formats.records.trees import read_tree
from cord_pipeline.model.tree import plain_tree

UNBALANCED = ["12", "16", "17", "26", "51", "58", "63", "65", "74", "84"]


@pytest.mark.parametrize(
    ("sequence", "tree", "repairs"),
    [
        ("<s_nm>A\nB</s_nm><s_sub><s_nm>C</s_nm></s_sub>", {"nm": "A\nB", "sub": {"nm": "C"}}, 0),
        ("<s_m><s_a>1</s_a><sep/><s_a>2</s_a></s_m>", {"m": [{"a": "1"}, {"a": "2"}]}, 0),
        ("<s_a> 1<sep/> 2</s_a>", {"a": ["1", "2"]}, 0),
        ("<s_a>1</s_a><s_a>2</s_a>", {"a": ["1", "2"]}, 0),
        ("<s><s_cord-v2><s_a>1</s_a></s><pad><pad>", {"a": "1"}, 0),
        ("<s_cord-v2></s>", {}, 0),
        ("<s_rvlcdip><s_class><invoice/></s_class>", {"class": "invoice"}, 0),
        ("<s_a>1 < 2 <b></s_a>", {"a": "1 < 2 <b>"}, 0),
        ("<s_m><s_a>1</s_a><s_b>2", {"m": {"a": "1", "b": "2"}}, 2),
        ("<s_a>1<s_b>2</s_b>", {"a": "1", "b": "2"}, 1),
        ("<s_a>1</s_b>", {"a": "1"}, 1),
        ("<s_a>1</s_a> 2</s_b>", {"a": "1", "b": "2"}, 1),
        ("<s_a>1</s_a></s_sub>", {"a": "1"}, 1),
        ("<s_m><s_a>1</s_a> 2</s_m>", {"m": ["2", {"a": "1"}]}, 1),
    ],
)
def test_tags_read_as_their_tree_and_each_repair_is_counted(sequence, tree, repairs):
    raw, made = parse_tags(sequence)
    assert (plain_tree(read_tree(raw)), len(made)) == (tree, repairs)


def test_donuts_balanced_sequences_read_as_its_own_parser_reads_them(cord):
    ours = read_predictions(cord / "predictions/donut-raw.jsonl")
    donuts = read_predictions(cord / "predictions/donut.jsonl")
    assert [each.id for each in ours if each.repairs] == UNBALANCED
    same = [a.tree == b.tree for a, b in zip(ours, donuts, strict=True) if a.id not in UNBALANCED]
    assert same == [True] * 90


def test_every_value_of_donuts_sequences_is_kept(cord):
    path = cord / "predictions/donut-raw.jsonl"
    for line, answer in zip(path.read_text().splitlines(), read_predictions(path), strict=True):
        texts = map(str.strip, re.split(r"</?s_\w+>|<sep/>", json.loads(line)["prediction"]))
        assert sorted(value.text for value in answer.values()) == sorted(filter(None, texts))
