import pytest

from cord_pipeline.scoring.statistics.verdicts import smallest_detectable, verdict_of


@pytest.mark.parametrize(
    ("change", "p", "verdict"),
    [
        (0.02, 0.049, "better"),
        (-0.02, 0.049, "worse"),
        (0.02, 0.05, "no clear change"),
        (0.0099, 0.0001, "no clear change"),
        (0.57 - 0.56, 0.0001, "better"),  # a hair under 0.01 in floating point
        (None, None, "no clear change"),
    ],
)
def test_a_verdict_needs_significance_and_a_whole_point(change, p, verdict):
    assert verdict_of(change, p) == verdict


def test_the_smallest_detectable_change_is_the_textbook_multiple_of_the_error():
    assert smallest_detectable(0.02, 5000) == pytest.approx((1.96 + 0.8416) * 0.02, rel=0.001)


def test_nothing_under_a_point_or_on_five_documents_is_detectable():
    assert smallest_detectable(0.0001, 5000) > 0.01
    assert smallest_detectable(0.02, 5) is None
