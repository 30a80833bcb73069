import random

import pytest
from scipy.optimize import linear_sum_assignment

from cord_pipeline.scoring.protocols import assignment


@pytest.mark.parametrize("scipy_from", [400, 1])
def test_the_pairing_has_the_greatest_weight(monkeypatch, scipy_from):
    monkeypatch.setattr(assignment, "_SCIPY_FROM", scipy_from)
    for seed in range(300):
        draw = random.Random(seed)
        height, width, top = draw.randint(1, 9), draw.randint(1, 9), draw.choice((2, 5, 1000))
        weights = [[draw.randint(0, top) for _ in range(width)] for _ in range(height)]
        pairs = assignment.best_pairs(weights)
        assert len({r for r, _ in pairs}) == len({c for _, c in pairs}) == min(height, width)
        best = zip(*linear_sum_assignment(weights, maximize=True), strict=True)
        assert sum(weights[r][c] for r, c in pairs) == sum(weights[r][c] for r, c in best)
