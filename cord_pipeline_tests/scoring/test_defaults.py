import pytest

from cord_pipeline import InputError
from cord_pipeline.formats.answers.predictions import read_predictions
from cord_pipeline.formats.labels import read_labels
from cord_pipeline.model.config import KeyRule, ScoringConfig
from cord_pipeline.scoring.defaults import (
    complete_config,
    inherited_config,
    scores_alike,
    with_key_rules,
)
from cord_pipeline.scoring.engine import count_documents


def complete(*trees, **options):
    return complete_config(read_labels(trees), ScoringConfig(**options))


@pytest.mark.parametrize(
    ("texts", "kind"),
    [
        (["1,000", "2.50", "free"], "amount"),
        (["1,000", "free"], "text"),
        (["03/04/2018", "05.06.18", "soon"], "date"),
        (["000123", "000124", "1125"], "text"),
    ],
)
def test_a_key_has_the_kind_of_most_of_its_values(texts, kind):
    assert complete({"v": texts}).kinds == {"v": kind}


def test_the_config_overrules_the_labels_and_completing_twice_changes_nothing():
    documents = read_labels([{"number": "471102", "total": "5.00"}])
    config = complete_config(documents, ScoringConfig(headline="tree", kinds={"number": "text"}))
    assert (config.headline, config.kinds) == ("tree/1", {"number": "text", "total": "amount"})
    assert complete_config(documents, config) == config


def test_the_headline_is_normalized_for_cords_keys_too():
    assert complete({"menu": {"nm": "tea"}, "total": {"cashprice": 1}}).headline == "normalized/2"
    assert complete({"menu": {"nm": "tea"}, "shop": "Kopi"}).headline == "normalized/2"


@pytest.mark.parametrize(
    ("options", "nearest"),
    [
        ({"kinds": {"totl": "amount"}}, "total"),
        ({"critical": ("totl",)}, "total"),
        ({"headline": "feilds"}, "fields"),
        ({"headline": "fields/2"}, "fields/1"),
    ],
)
def test_a_misspelt_name_is_refused_with_the_nearest(options, nearest):
    with pytest.raises(InputError, match=f"Did you mean '{nearest}'"):
        complete({"total": "5"}, **options)


def test_the_real_invoices_have_one_date_and_one_amount(invoices):
    kinds = complete_config(read_labels(invoices / "labels.jsonl"), ScoringConfig()).kinds
    assert (kinds["issue_date"], kinds["total"], kinds["seller"]) == ("date", "amount", "text")


def format_1(labels, **options):
    """The documents, and the config that format 1 froze for them."""
    documents = read_labels(labels)
    kinds = complete_config(documents, ScoringConfig(**options)).kinds
    return documents, ScoringConfig(**{"headline": "normalized/1", **options, "kinds": kinds})


def test_a_config_of_format_1_gets_its_rules_from_the_labels_and_keeps_the_users_kinds():
    labels = [{"vat": "19 %", "number": "471102", "day": "25/03/2024"}]
    documents, frozen = format_1(labels, kinds={"number": "text"})
    assert frozen.kinds["vat"] == "text"
    assert with_key_rules(documents, frozen).keys == {
        "day": KeyRule("date", day_order="dmy"),
        "number": KeyRule("text"),
        "vat": KeyRule("amount"),
    }


def test_a_number_that_format_1_stored_as_text_still_equals_that_number():
    documents, frozen = format_1([{"litres": 1.659}])
    for answer, hit in ((1.659, 1), ("1.659", 1), (1.66, 0)):
        predictions = read_predictions([{"litres": answer}])
        (counts,) = count_documents(documents, predictions, frozen, ["normalized"])
        assert counts.hit == hit


def test_the_next_version_does_not_inherit_what_format_1_inferred():
    documents, frozen = format_1([{"menu": {"nm": "tea"}}], headline="containment/1")
    assert inherited_config(frozen, documents) == ScoringConfig()


@pytest.mark.parametrize(
    ("labels", "alike"),
    [({"total": 12.5, "day": "2024-03-15"}, True), ({"litres": 1.659}, False)],
)
def test_labels_of_format_1_are_frozen_anew_only_if_they_now_read_otherwise(labels, alike):
    documents, frozen = format_1([labels])
    assert scores_alike(frozen, complete_config(documents, ScoringConfig()), documents) == alike
