from itertools import product

import numpy as np
import pytest

from cord_pipeline.scoring.statistics import swapping
from cord_pipeline.scoring.statistics.swapping import Gains, swapping_p


@pytest.fixture
def changes_and_exact_p():
    amounts = np.random.default_rng(0).normal(-0.6, 1, (4, 12))
    amounts[1, :5] = 0
    scaled = amounts / np.linalg.norm(amounts, axis=1, keepdims=True)
    largest = (scaled @ np.array(list(product((-1, 1), repeat=12))).T).max(axis=0)
    exact = [np.mean(largest >= abs(row.sum()) - 1e-9) for row in scaled]
    return [Gains(np.arange(12), row) for row in amounts], exact


def test_it_agrees_with_trying_every_swap(changes_and_exact_p):
    changes, exact = changes_and_exact_p
    assert swapping_p(changes) == pytest.approx(exact, abs=0.02)


def test_the_bound_for_large_benchmarks_never_understates_p(changes_and_exact_p, monkeypatch):
    changes, exact = changes_and_exact_p
    monkeypatch.setattr(swapping, "_MOST_TO_DRAW", 1)
    assert all(np.array(swapping_p(changes)) >= exact)
    assert swapping_p([Gains(np.arange(30), -np.ones(30))])[0] < 1e-6


def test_changes_that_move_together_count_as_one():
    change = Gains(np.arange(6), -np.ones(6))
    assert swapping_p([change] * 20) == pytest.approx([1 / 64] * 20, abs=0.005)
