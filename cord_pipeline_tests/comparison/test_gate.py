import numpy as np
import pytest

from cord_pipeline.comparison.gate import run_gate


def scores(*runs):
    """From pairs of a number of documents and their score."""
    return np.array([(score, 1) for count, score in runs for _ in range(count)], float)


def gate(baseline, candidate, slices, earlier=None, critical=None):
    return run_gate("old", baseline, candidate, slices, earlier or {}, critical or {})


def names(findings):
    return [(finding.name, finding.against) for finding in findings]


@pytest.mark.parametrize(("size", "fails"), [(1, False), (2, False), (3, True)])
def test_losing_half_fails_from_three_documents_and_only_warns_below(size, fails):
    found = gate(scores((40, 0.8)), scores((size, 0.4), (40 - size, 0.8)), {"a": range(size)})
    assert found.passed is not fails
    assert names(found.forgotten if fails else found.warnings) == [("a", "old")]


def test_losing_just_under_half_of_a_small_slice_passes():
    found = gate(scores((40, 0.8)), scores((3, 0.41), (37, 0.8)), {"a": range(3)})
    assert found.passed
    assert not found.warnings


def test_documents_without_a_score_do_not_make_a_slice_big_enough():
    baseline, candidate = scores((40, 0.8)), scores((3, 0.0), (37, 0.8))
    baseline[0] = candidate[0] = (0, 0)
    assert gate(baseline, candidate, {"a": range(3)}).passed


def test_slices_and_fields_share_one_correction():
    baseline, candidate = scores((40, 0.8)), scores((6, 0.7), (34, 0.9))  # p = 2/64 on the six
    assert not gate(baseline, candidate, {"a": range(6)}).passed
    found = gate(baseline, candidate, {"a": range(6)}, critical={"total": (baseline, baseline)})
    assert found.passed
    assert found.of("slice")[0].adjusted_p == pytest.approx(4 / 64, abs=0.01)


def test_slices_too_small_to_test_do_not_weaken_the_others():
    slices = {"a": range(6), **{f"single-{each}": [each] for each in range(6, 40)}}
    found = gate(scores((40, 0.8)), scores((6, 0.7), (34, 0.9)), slices)
    assert names(found.forgotten) == [("a", "old")]


def test_a_slice_lost_two_rounds_ago_is_still_forgotten():
    now = scores((12, 0.7), (28, 0.9))
    earlier = {"first": scores((12, 0.9), (28, 0.5)), "second": scores((40, 0.75))}
    found = gate(now, now, {"a": range(12), "b": range(12, 40)}, earlier)
    assert names(found.forgotten) == [("a", "first")]


def test_the_best_of_many_rounds_needs_stronger_evidence():
    now, best = scores((7, 0.7), (33, 0.9)), scores((40, 0.9))  # p = 2/128, in a family of two
    assert not gate(now, now, {"a": range(7)}, {"best": best}).passed
    assert gate(now, now, {"a": range(7)}, {"best": best, "x": now, "y": now}).passed
