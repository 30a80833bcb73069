import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from cord_pipeline.scoring.statistics.error_bounds import error_bound


@given(st.integers(1, 400), st.floats(0, 1), st.integers(1, 30))
def test_documents_that_are_wholly_right_or_wrong_get_the_exact_binomial_bound(count, share, size):
    wrong = int(share * count)
    exact = binomtest(wrong, count, alternative="less").proportion_ci(0.95).high
    errors = size * (np.arange(count) < wrong).astype(float)
    assert error_bound(errors, np.full(count, float(size))) == pytest.approx(exact)


def test_the_same_errors_prove_less_in_a_few_documents_than_spread_over_many():
    sizes = np.full(100, 10.0)
    clumped, spread = np.repeat([10.0, 0], [3, 97]), np.repeat([1.0, 0], [30, 70])
    assert 0.03 < error_bound(spread, sizes) < error_bound(clumped, sizes) - 0.01


def test_the_bound_holds_in_19_of_20_benchmarks_whose_errors_clump():
    random, missed = np.random.default_rng(0), 0
    for _ in range(1000):
        sizes = random.integers(2, 30, 80)
        errors = random.binomial(sizes, np.where(random.random(80) < 0.05, 0.8, 0.01))
        missed += error_bound(errors.astype(float), sizes.astype(float)) < 0.05 * 0.8 + 0.95 * 0.01
    assert missed <= 50


def test_nothing_is_proved_without_documents():
    assert error_bound(np.zeros(3), np.zeros(3)) == 1
