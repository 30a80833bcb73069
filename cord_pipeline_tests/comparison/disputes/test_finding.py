import pytest
from hypothesis import given
from hypothesis import strategies as st

from cord_pipeline.formats.records.trees import read_tree
from cord_pipeline.model.config import KeyRule, ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.scoring.protocols.normalized.protocol import count
from cord_pipeline_tests.comparison.disputes.pools import asked, pool_of

TEA, PIE = {"name": "Tea", "price": "3.50"}, {"name": "Pie", "price": "9.25"}


@pytest.mark.parametrize(
    ("baseline", "candidate"),
    [
        ({"total": "1,200.50"}, {"total": 1200.5}),
        ({"date": "2024-03-15"}, {"date": "15 March 2024"}),
        ({"Seller Name": "ACME"}, {"seller_name": "Acme"}),
        ({"Items": [TEA, PIE]}, {"items": [PIE, TEA]}),
        ({"total": "5", "tax": "N/A"}, {"total": "5"}),
    ],
)
def test_what_normalized_finds_equal_is_no_dispute(baseline, candidate):
    assert asked(baseline, candidate) == []


def test_two_values_in_one_place_and_a_value_that_only_one_has():
    found = asked({"total": "5", "tax": "1"}, {"total": "6", "tip": "2"})
    assert sorted(found) == [("tax", "1", ""), ("tip", "", "2"), ("total", "5", "6")]


def test_a_row_that_only_one_has_is_one_dispute_that_weighs_its_values():
    pool = pool_of([{"items": [TEA]}], [{"items": [PIE, TEA]}])
    (dispute,) = pool.disputes()
    assert (dispute.question.key, dispute.question.weight) == ("items", 2)
    assert dispute.question.text(dispute.candidate_side) == "name: Pie | price: 9.25"
    assert (pool.overall.disputed_values, pool.overall.values) == (2, 4)


def test_a_value_in_a_row_is_shown_with_its_row():
    (dispute,) = pool_of(
        [{"items": [TEA, PIE]}], [{"items": [PIE, TEA | {"price": "4"}]}]
    ).disputes()
    assert dispute.beside == (("items.name", "Tea"),)
    assert dispute.paths == (("items[0].price",), ("items[1].price",))


def test_a_row_is_shown_with_both_readings_of_its_other_disputed_values():
    jam = {"name": "Jam", "count": "2", "code": "J1", "price": "4.20"}
    misread = {"name": "Jan", "count": "2", "code": "J1", "price": "4.70", "tax": "1"}
    for one, other in ((jam, misread), (misread, jam)):
        pool = pool_of([{"items": [TEA, one]}], [{"items": [TEA, other]}])
        (price,) = (d for d in pool.disputes() if d.question.key == "items.price")
        assert dict(price.beside) == {
            "items.code": "J1",
            "items.count": "2",
            "items.name": "Jam or Jan",
            "items.tax": "1 or nothing",
        }


def test_a_failed_document_disputes_all_of_the_other_round():
    assert sorted(asked({"total": "5", "tax": "1"}, None)) == [("tax", "1", ""), ("total", "5", "")]


def test_repeated_rows_are_disputes_of_their_own():
    pool = pool_of([{"items": [TEA]}], [{"items": [TEA, TEA, TEA]}])
    assert sorted(dispute.question.copy for dispute in pool.by_id.values()) == [1, 2]


def test_a_table_of_thousands_of_rows_asks_for_a_sample_that_stands_for_it():
    rows = [{"code": f"item {n}", "count": "1", "price": f"{n}.25"} for n in range(3000)]
    other = [row | {"price": "0.10"} if n % 10 == 0 else row for n, row in enumerate(rows)]
    (disputed,) = pool_of([{"rows": rows}], [{"rows": other[::-1]}]).disputed
    assert (len(disputed.disputes), len(disputed.asked)) == (300, 3)
    assert sum(disputed.sample.values()) == 300


def test_the_candidate_is_side_a_about_half_of_the_time():
    pool = pool_of([{"total": "5"}] * 400, [{"total": "6"}] * 400)
    assert 170 < sum(dispute.candidate_side == "a" for dispute in pool.disputes()) < 230


def test_the_order_is_the_seeds_and_trained_on_documents_are_left_out():
    def order(**options):
        pool = pool_of([{"total": "5"}] * 30, [{"total": "6"}] * 30, **options)
        return [dispute.document for dispute in pool.disputes()]

    assert order() != order(seed="other") != sorted(order())
    assert order(trained_on={"7"}) == [document for document in order() if document != "7"]


words = st.sampled_from(["ant", "bee", "cat"])
rows = st.lists(st.dictionaries(st.sampled_from("xyz"), words, min_size=1), max_size=4)
trees = st.fixed_dictionaries({"k": words, "rows": rows}, optional={"tags": st.lists(words)})


@given(trees, trees)
def test_swapping_the_rounds_changes_nothing_that_a_judge_sees(one, other):
    forth, back = (list(pool_of([a], [b]).disputes()) for a, b in ((one, other), (other, one)))
    assert [(d.id, d.question, d.beside) for d in forth] == [
        (d.id, d.question, d.beside) for d in back
    ]
    assert all(a.candidate_side != b.candidate_side for a, b in zip(forth, back, strict=True))
    assert len({dispute.id for dispute in forth}) == len(forth)


@given(trees, trees)
def test_the_undisputed_values_are_those_that_normalized_matches(one, other):
    config = ScoringConfig(
        keys=dict.fromkeys(("k", "tags", "rows.x", "rows.y", "rows.z"), KeyRule())
    )
    counts = count(Document("0", read_tree(one)), Prediction("0", tree=read_tree(other)), config)
    whole = pool_of([one], [other]).overall
    assert whole.values - whole.disputed_values == counts.hit
