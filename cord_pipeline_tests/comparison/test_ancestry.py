from datetime import UTC, datetime

from cord_pipeline.comparison.ancestry import earlier_rounds, in_round_order
from cord_pipeline.model.versions import Evaluation


def run(name, parent=None, version="b-v1", complete=True):
    system, _, number = name.partition("@")
    start = (version, system, int(number or 1), ("ocr",), "saved", "", datetime.now(UTC))
    return Evaluation(*start, complete=complete, parent=parent)


def earlier(evaluations, baseline=-2, candidate=-1):
    found = earlier_rounds(evaluations, evaluations[baseline], evaluations[candidate], "ocr")
    return [each.name for each in found.rounds], found.absent


def test_with_parents_only_ancestors_are_earlier():
    rounds = [run("r1"), run("vendor"), run("branch", "r1"), run("r2", "r1"), run("r3", "r2")]
    assert earlier(rounds) == (["r1@1"], [])


def test_without_a_parent_every_complete_round_before_it_is_earlier():
    rounds = [run("r1"), run("cut", complete=False), run("r2"), run("r3"), run("r4")]
    assert earlier(rounds, 2, 3) == (["r1@1"], [])


def test_another_systems_later_evaluation_replaces_its_first():
    assert earlier([run("r1"), run("r1@2"), run("r2"), run("r3")]) == (["r1@2"], [])


def test_a_live_system_is_held_only_to_its_own_past():
    rounds = [run("vendor"), run("live"), run("live@2"), run("live@3")]
    assert earlier(rounds) == (["live@1"], [])
    assert earlier(rounds, -1, -1) == ([], [])


def test_the_chain_passes_through_a_round_that_is_not_on_this_version():
    old = [run("r1"), run("r2", "r1"), run("r3", "r2")]
    new = [run("r1", version="b-v2"), run("r3", version="b-v2"), run("r4", "r3", "b-v2")]
    assert earlier(old + new) == (["r1@1"], ["r2"])


def test_parents_in_a_circle_end():
    assert earlier([run("a", "c"), run("b", "a"), run("c", "b")]) == (["a@1"], [])


def test_an_old_checkpoint_placed_on_a_new_version_keeps_its_place():
    rounds = [run("r1"), run("r2", version="b-v2"), run("r1", version="b-v2")]
    assert [each.system for each in in_round_order(rounds, "b-v2")] == ["r1", "r2"]
