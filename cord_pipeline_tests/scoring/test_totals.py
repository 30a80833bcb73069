import json

import pytest
from scipy.stats import binom

from cord_pipeline import score
from cord_pipeline_tests.scoring.cases import random_pairs, score_one

LABELS, ANSWERS = zip(*random_pairs(30), strict=True)


def test_the_interval_of_right_or_wrong_documents_is_the_binomials():
    result = score([{"a": "x"}] * 200, [{"a": "x"}] * 140 + [{"a": "y"}] * 60, protocols="fields")
    expected = [right / 200 for right in binom.interval(0.95, 200, 0.7)]
    assert result.totals["fields"].interval == pytest.approx(expected, abs=0.006)


def test_an_interval_is_the_same_whichever_protocols_are_scored_beside_it():
    alone = score(LABELS, ANSWERS, protocols="tree").totals["tree"]
    assert alone == score(LABELS, ANSWERS).totals["tree"]
    assert alone.interval[0] < alone.value < alone.interval[1]


def test_one_document_has_no_interval():
    assert score_one({"a": "x"}, {"a": "x"}).to_dict()["intervals"]["tree"] == {
        "accuracy_macro": None
    }


def test_scores_hold_only_numbers_and_the_same_input_gives_the_same_bytes():
    first, second = (score(LABELS, ANSWERS).to_dict() for _ in range(2))
    assert json.dumps(first, allow_nan=False) == json.dumps(second)
    assert {type(v) for figures in first["scores"].values() for v in figures.values()} == {float}


def test_the_signature_moves_with_labels_and_config_but_not_with_answers():
    def signature(labels, answer, **config):
        return score_one({"a": labels}, {"a": answer}, config=config).to_dict()["signatures"][
            "rows"
        ]

    assert signature("x", "x") == signature("x", "y")
    assert (
        len({signature("x", "x"), signature("y", "x"), signature("x", "x", day_order="dmy")}) == 3
    )
    assert signature("x", "x").endswith("|rows/1|default|pooled")


def test_an_ambiguous_date_warns_until_the_config_gives_the_day_order():
    trees = {"day": "2018-06-05"}, {"day": "05.06.2018"}
    (warning,) = score_one(*trees).summary.warnings
    assert "'05.06.2018'" in warning and "day_order" in warning
    settled = score_one(*trees, config={"day_order": "dmy"})
    assert (settled.headline, settled.summary.warnings) == (1, ())


def test_answers_in_another_schema_warn_with_both_sets_of_keys():
    (warning,) = score_one({"total": "5"}, {"sum": "5", "shop": "Kopi"}).summary.warnings
    assert "They have sum, shop; the labels have total" in warning
