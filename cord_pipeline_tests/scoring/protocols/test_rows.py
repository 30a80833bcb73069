from collections import Counter
from itertools import permutations, zip_longest

import pytest

from cord_pipeline.model.tree import tree_values
from cord_pipeline_tests.scoring.cases import count, random_pairs, score_one


def tried_every_way(labels, answer):
    """The most matches and then the fewest edits, over every pairing of rows."""

    def rows(tree, top):
        if top is None:
            return [[(k, item) for k, items in tree.items() for item in items if type(item) is str]]
        objects = [item for item in tree.get(top, []) if isinstance(item, dict)]
        return [[(value.key, value.text) for value in tree_values(each)] for each in objects]

    def outcome(ours, theirs):
        pairs = list(zip(ours, theirs, strict=True))
        hit = sum((Counter(a) & Counter(b)).total() for a, b in pairs)
        slots = sum((Counter(k for k, _ in a) | Counter(k for k, _ in b)).total() for a, b in pairs)
        return hit, hit - slots

    best = []
    for top in {None, *labels, *answer}:
        if padded := list(zip_longest(rows(labels, top), rows(answer, top), fillvalue=[])):
            ours, theirs = zip(*padded, strict=True)
            best.append(max(outcome(ours, order) for order in permutations(theirs)))
    return sum(hit for hit, _ in best), -sum(edits for _, edits in best)


def test_matches_and_edits_are_the_best_of_all_pairings():
    for trees in random_pairs(200):
        counts = count("rows", *trees)
        assert (counts.hit, counts.edits) == tried_every_way(*trees)


def test_a_wrong_value_under_the_right_key_is_one_edit():
    result = score_one({"a": "x", "b": "y", "c": "z"}, {"a": "x", "b": "?", "d": "z"})
    assert result.totals["rows"].figures["aligned_pooled"] == pytest.approx(1 / (1 + 3))


def test_deeper_values_belong_to_their_row():
    labels = {"m": [{"nm": "tea", "sub": {"nm": "ice"}}, {"nm": "pie"}]}
    answer = {"m": [{"nm": "tea"}, {"nm": "pie", "sub": {"nm": "ice"}}]}
    assert count("rows", labels, answer).hit == 2
