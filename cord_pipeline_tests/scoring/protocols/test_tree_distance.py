import math

import pytest

from cord_pipeline.scoring.protocols import tree_distance as module
from cord_pipeline.scoring.protocols.tree_distance import Compilation, tree_distance
from cord_pipeline_tests.scoring.cases import count, random_pairs

PAIRS = [*random_pairs(150), *random_pairs(25, depth=3)]


def test_distance_and_accuracy_equal_those_of_zss(monkeypatch):
    peers = pytest.importorskip("perf.scoring_peers")
    monkeypatch.setattr(module, "COMPILATION", Compilation(after_nodes=math.inf))
    small = [trees for trees in PAIRS if len(str(trees)) < 500]
    assert len(small) > 100
    for labels, answer in small:
        assert tree_distance(labels, answer) == peers.zss_distance(labels, answer)
    for trees in small[:25]:
        assert count("tree", *trees).score == pytest.approx(peers.zss_accuracy(*trees))


def test_the_compiled_distance_equals_the_default(monkeypatch):
    pytest.importorskip("numba")
    monkeypatch.setattr(module, "COMPILATION", Compilation(after_nodes=math.inf))
    default = [tree_distance(*trees) for trees in PAIRS]
    monkeypatch.setattr(module, "COMPILATION", Compilation(after_nodes=0))
    monkeypatch.delattr(module, "_vectorised_saving")
    assert [tree_distance(*trees) for trees in PAIRS] == default


def test_a_long_job_goes_on_without_the_fast_extra(monkeypatch):
    monkeypatch.setattr(module, "COMPILATION", Compilation(after_nodes=0))
    monkeypatch.setattr(module, "is_installed", lambda _: False)
    monkeypatch.setattr(module, "_compiled_saving", module._compiled_saving.__wrapped__)
    assert tree_distance({"t": ["tea"]}, {"t": ["tee"]}) == 1


def test_a_value_may_match_across_levels():
    # Remove the key `m` and its object; `t` and its text stay.
    assert tree_distance({"m": [{"t": ["tea"]}]}, {"t": ["tea"]}) == 2


def test_a_list_may_hold_a_text_before_an_object():
    assert tree_distance({"m": ["a", {"t": ["tea"]}]}, {"m": ["a", {"t": ["tee"]}]}) == 1


def test_the_distance_from_nothing_is_the_size_of_the_tree():
    assert tree_distance({}, {"m": [{"t": ["tea"]}]}) == 6
