import numpy as np
import pytest
from scipy import stats

from cord_pipeline.scoring.statistics.bounds import lower_bound
from cord_pipeline.scoring.statistics.verdicts import Contrast


def bound(before, after):
    sides = (np.column_stack([side, np.ones(len(side))]) for side in (before, after))
    return lower_bound(Contrast(*sides))


@pytest.mark.parametrize(("lost", "size"), [(1, 30), (2, 100), (5, 36), (3, 10)])
def test_on_values_that_are_right_or_wrong_it_is_jeffreys_bound(lost, size):
    expected = stats.beta.ppf(0.95, lost + 0.5, size - lost)
    assert bound(np.ones(size), np.arange(size) >= lost) == pytest.approx(-expected, rel=0.06)


def test_on_many_even_changes_it_is_students_bound():
    changes = np.random.default_rng(0).normal(0, 0.1, 2000)
    expected = stats.ttest_1samp(changes, 0, alternative="greater").confidence_interval().low
    assert bound(np.full(2000, 0.5), 0.5 + changes) == pytest.approx(expected, abs=2e-4)


def test_a_handful_of_documents_that_all_slip_a_little_rule_out_little():
    assert bound(np.ones(4), np.full(4, 0.99)) < -0.05


def test_it_covers_a_skewed_loss_that_students_bound_misses():
    samples = np.random.default_rng(0).random((1000, 60)) < 0.05
    samples = samples[samples.any(axis=1)]  # a loss that is never seen looks like no change
    student = -samples.mean(1) - stats.t.ppf(0.95, 59) * stats.sem(samples, axis=1)
    assert np.mean(student > -0.05) > 0.1
    assert np.mean([bound(np.ones(60), ~lost) > -0.05 for lost in samples]) <= 0.05
