from math import comb

import numpy as np
import pytest

from cord_pipeline.scoring.statistics.regrouping import regrouping_p


def p_of_first_three(before, after):
    sides = (np.column_stack([side, np.ones(len(side))]) for side in (before, after))
    return regrouping_p(*sides, [np.arange(3)])[0]


@pytest.mark.parametrize(("size", "lost"), [(30, 3), (30, 9), (3, 3)])
def test_p_is_the_chance_of_drawing_three_changed_documents_and_three_losses(size, lost):
    expected = comb(lost, 3) / comb(size, 3) / 8
    assert p_of_first_three(np.ones(size), np.arange(size) >= lost) == pytest.approx(expected)


def test_a_gain_is_as_unlikely_as_the_same_loss():
    before, after = np.random.default_rng(0).random((2, 20))
    assert p_of_first_three(before, after) == pytest.approx(p_of_first_three(after, before))


def test_without_a_change_p_is_one():
    assert p_of_first_three(np.ones(9), np.ones(9)) == 1
