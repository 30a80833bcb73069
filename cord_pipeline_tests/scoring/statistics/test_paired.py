import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as limited
from hypothesis import strategies as st
from scipy import stats

from cord_pipeline.scoring.statistics.paired import bootstrap_spread, permutation_p


def macro(*scores):
    return np.array([(score, 1) for score in scores], float)


def pooled(seed, size, skill):
    random = np.random.default_rng(seed)
    values = random.integers(4, 30, size)
    return np.column_stack([random.binomial(values, skill), values]).astype(float)


def pooled_change(baseline, candidate):
    both = np.vstack([baseline, candidate])

    def change(first, second, axis=-1):
        before, after = (both[each.astype(int)].sum(axis=-2) for each in (first, second))
        return after[..., 0] / after[..., 1] - before[..., 0] / before[..., 1]

    rows = np.arange(len(baseline))
    return (rows, rows + len(baseline)), change


def test_a_system_against_itself_has_p_of_one():
    counts = pooled(0, 40, 0.8)
    assert permutation_p(counts, counts) == 1


def test_six_documents_that_all_improve_give_two_in_sixty_four():
    assert permutation_p(macro(*[0.1] * 6), macro(*[0.3] * 6)) == pytest.approx(2 / 64, abs=0.005)


def test_one_changed_document_always_ties():
    assert permutation_p(macro(0.1, 0.7, 0.2), macro(0.1, 0.3, 0.2)) == 1


@pytest.mark.parametrize("seed", range(3))
def test_p_agrees_with_scipys_exact_test(seed):
    baseline, candidate = pooled(seed, 13, 0.7), pooled(seed + 9, 13, 0.78)
    exact = stats.permutation_test(
        *pooled_change(baseline, candidate), permutation_type="samples", n_resamples=np.inf
    )
    assert permutation_p(baseline, candidate) == pytest.approx(exact.pvalue, abs=0.015)


def test_the_interval_agrees_with_scipys_paired_bootstrap():
    baseline, candidate = pooled(1, 60, 0.7), pooled(2, 60, 0.8)
    peer = stats.bootstrap(
        *pooled_change(baseline, candidate), paired=True, method="percentile", random_state=0
    )
    spread = bootstrap_spread(baseline, candidate)
    assert spread.interval == pytest.approx(tuple(peer.confidence_interval), abs=0.003)
    assert spread.standard_error == pytest.approx(peer.standard_error, rel=0.05)


def test_undefined_scores_have_neither_p_nor_interval():
    undefined = np.zeros((8, 2))
    assert permutation_p(undefined, undefined) is None
    assert bootstrap_spread(undefined, undefined) is None
    assert bootstrap_spread(macro(0.1), macro(0.9)) is None


@limited(max_examples=25)
@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1)), min_size=1, max_size=20))
def test_p_is_the_same_whichever_system_is_the_baseline(pairs):
    first, second = (macro(*scores) for scores in zip(*pairs, strict=True))
    assert 0 < permutation_p(first, second) == permutation_p(second, first) <= 1
