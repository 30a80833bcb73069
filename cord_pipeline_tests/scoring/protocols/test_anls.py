import random

import pytest

from cord_pipeline_tests.scoring.cases import count, random_pairs, shuffled


def test_scores_equal_those_of_anls_star():
    """Where pairings tie, the package's own answer moves with row order; ours is one of those."""
    peers = pytest.importorskip("perf.scoring_peers")
    draw, ties = random.Random(0), 0
    for trees in random_pairs(120):
        ours = pytest.approx(count("anls", *trees).score)
        if peers.anls_star(*trees) != ours:
            ties += 1
            orders = ([shuffled(draw, tree, rows=True) for tree in trees] for _ in range(50))
            assert any(peers.anls_star(*order) == ours for order in orders), trees
    assert ties <= 2


def test_a_lone_text_is_no_list_of_texts():
    assert count("anls", {"a": "x"}, {"a": ["x", "y"]}).score == 0


def test_case_and_runs_of_spaces_do_not_count():
    assert count("anls", {"a": "Iced  Tea"}, {"a": "iced tea"}).score == 1


def test_lists_are_paired_at_every_depth():
    labels, answer = {"t": "abcd"}, {"t": "abcx"}
    for _ in range(14):
        labels, answer = {"m": [labels, "x"]}, {"m": [answer, "x"]}
    assert count("anls", labels, answer).score == pytest.approx(14.75 / 15)
