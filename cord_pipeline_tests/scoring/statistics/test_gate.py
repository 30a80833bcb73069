import numpy as np
import pytest

from cord_pipeline.scoring.statistics.findings import KeyScores, Scores
from cord_pipeline.scoring.statistics.gate import run_gate
from cord_pipeline.scoring.statistics.verdicts import Contrast
from perf.false_alarms import Case, trial


def scores(*runs):
    """From pairs of a number of documents and their score."""
    return np.array([(score, 1) for count, score in runs for _ in range(count)], float)


def gate(baseline, candidate, slices=(), earlier=(), keys=(), **options):
    by_key = {
        key: KeyScores("p", np.arange(len(pair[0])), Contrast(*pair))
        for key, pair in dict(keys).items()
    }
    whole = Scores("p", baseline, candidate, dict(earlier))
    return run_gate([whole], dict(slices), by_key, **options)


def failures(found):
    return [(finding.name, finding.earlier) for finding in found.failures]


@pytest.mark.parametrize("size", [1, 3, 12, 100])
def test_unchanged_and_perfect_rounds_pass_on_any_number_of_documents(size):
    baseline = scores(*((1, score) for score in np.linspace(0.1, 1, size)))
    for candidate in (baseline, scores((size, 1))):
        keys = {"total": (baseline, candidate)}
        assert gate(baseline, candidate, keys=keys, critical=["total"], tolerance=0).passed


def test_a_large_drop_that_no_test_confirms_is_undecided_until_more_documents_fail_it():
    found = gate(scores((25, 1)), scores((4, 0), (21, 1)))  # 16 points, and p = 2/16
    assert (found.outcome, found.passed, found.settlement.outcome) == ("undecided", False, "failed")
    assert found.settlement.more_documents < 25
    assert gate(scores((50, 1)), scores((8, 0), (42, 1))).outcome == "failed"


def test_the_forecast_number_of_documents_lets_a_noisy_equal_round_pass():
    def noisy(pairs):
        return gate(scores((2 * pairs, 0.7)), scores((pairs, 0.5), (pairs, 0.9)))

    settlement = noisy(10).settlement
    assert settlement.outcome == "passed"
    assert noisy(10 + settlement.more_documents // 2 + 1).passed
    assert noisy(10 + settlement.more_documents // 4).outcome == "undecided"


def test_the_tolerance_moves_only_the_line_between_passed_and_undecided():
    baseline, unsure, worse = scores((30, 1)), scores((1, 0), (29, 1)), scores((30, 0.97))
    assert gate(baseline, unsure).outcome == "undecided"
    assert gate(baseline, unsure, tolerance=0.15).passed
    assert gate(baseline, worse, tolerance=0.15).outcome == "failed"


def test_a_certain_drop_under_a_point_fails_only_beyond_the_tolerance():
    baseline, candidate = scores((200, 1)), scores((200, 0.992))
    assert gate(baseline, candidate).passed
    assert gate(baseline, candidate, tolerance=0.005).outcome == "failed"


def test_a_critical_key_is_held_to_the_tolerance_and_another_key_is_not():
    whole, keys = scores((40, 0.9)), {"total": (scores((40, 1)), scores((2, 0), (38, 1)))}
    assert gate(whole, whole, keys=keys).passed
    found = gate(whole, whole, keys=keys, critical=["total"])
    assert [bound.finding.name for bound in found.doubts] == ["total"]


def test_many_noisy_keys_do_not_weaken_the_test_of_a_critical_one():
    random, whole = np.random.default_rng(0), scores((40, 0.9))
    keys = {
        f"key-{number}": (scores((40, 0.5)), scores(*((1, s) for s in random.permutation(40) % 2)))
        for number in range(50)
    }
    keys["total"] = (scores((40, 1)), scores((8, 0), (32, 1)))
    assert gate(whole, whole, keys=keys).passed
    assert failures(gate(whole, whole, keys=keys, critical=["total"])) == [("total", None)]


@pytest.mark.parametrize(("size", "fails"), [(1, False), (2, False), (3, True), (6, True)])
def test_a_slice_that_alone_loses_half_fails_from_three_documents(size, fails):
    found = gate(scores((400, 0.8)), scores((size, 0.4), (400 - size, 0.8)), {"a": range(size)})
    assert found.outcome == ("failed" if fails else "passed")
    assert [finding.name for finding in (found.failures if fails else found.unconfirmed)] == ["a"]


def test_a_lost_half_is_no_failure_where_documents_swing_as_much_anyway():
    slices = {f"issuer={start}": range(start, start + 3) for start in range(0, 30, 3)}
    found = gate(scores((30, 0.5)), scores((3, 0), *[(1, 1), (1, 0)] * 13, (1, 1)), slices)
    assert found.outcome == "undecided"
    assert "issuer=0" in [finding.name for finding in found.unconfirmed]


def test_documents_without_a_score_do_not_make_a_slice_big_enough():
    baseline, candidate = scores((40, 0.8)), scores((3, 0.0), (37, 0.8))
    baseline[0] = candidate[0] = (0, 0)
    assert gate(baseline, candidate, {"a": range(3)}).of("slice")[0].adjusted_p is None


def test_a_slice_lost_two_rounds_ago_is_still_forgotten():
    now = scores((12, 0.7), (28, 0.9))
    earlier = {"first": scores((12, 0.9), (28, 0.5)), "second": scores((40, 0.75))}
    found = gate(now, now, {"a": range(12), "b": range(12, 40)}, earlier)
    assert failures(found) == [("a", "first")]


@pytest.mark.parametrize("values", [1, 4])
def test_a_drift_from_100_to_69_in_small_steps_fails(values):
    rounds = [scores((36, 1))]
    for step in range(11 * values):  # one more wrong value in every round
        rounds.append(rounds[-1].copy())
        rounds[-1][step % 36, 0] -= 1 / values
    *earlier, baseline, candidate = rounds
    assert round(100 * candidate[:, 0].mean()) == 69
    assert not gate(baseline, candidate).failures
    past = {f"r{number}": counts for number, counts in enumerate(earlier)}
    assert failures(gate(baseline, candidate, earlier=past)) == [("overall", "r0")]


def test_the_best_of_many_rounds_needs_stronger_evidence():
    random = np.random.default_rng(0)
    now, best = scores((40, 0.5)), scores((8, 1), (32, 0.5))
    others = {f"r{n}": scores(*((1, s) for s in random.permutation(40) % 2)) for n in range(30)}
    assert gate(now, now, earlier={"best": best}).outcome == "failed"
    assert gate(now, now, earlier={"best": best, **others}).passed


def test_an_undefined_score_never_passes():
    found = gate(np.zeros((8, 2)), np.zeros((8, 2)))
    assert (found.outcome, found.settlement) == ("undecided", None)


def test_equal_rounds_in_slices_of_three_seldom_fail_even_at_half_accuracy_with_crashes():
    outcomes = [trial(Case(right=0.5, crashes=0.1), 30, seed) for seed in range(200)]
    assert outcomes.count("failed") <= 10
