from cord_pipeline.model.breakdown import CATEGORIES, CategorisedValue
from cord_pipeline.scoring.breakdown.totals import count_categories, hypothetical_precision


def counts_of(*categories):
    return count_categories(CategorisedValue("a", "", "", "cell", c, None) for c in categories)


def test_all_categories_are_counted_in_order_with_zeros():
    counts = counts_of("split", "match", "match")
    assert tuple(counts) == CATEGORIES
    assert list(counts.values()) == [2, 0, 0, 0, 0, 1, 0, 0]


def test_only_the_three_out_of_scope_categories_leave_the_denominator():
    assert hypothetical_precision(counts_of(*CATEGORIES)) == 1 / 5


def test_the_hypothetical_precision_is_undefined_with_nothing_in_scope():
    assert hypothetical_precision(counts_of()) is None
    assert hypothetical_precision(counts_of("caption")) is None
