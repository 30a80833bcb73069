import pytest

from cord_pipeline import InputError
from cord_pipeline.formats.labels import read_labels
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.scoring.defaults import complete_config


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


def test_the_headline_is_containment_only_for_cords_keys():
    assert complete({"menu": {"nm": "tea"}, "total": {"cashprice": 1}}).headline == "containment/1"
    assert complete({"menu": {"nm": "tea"}, "shop": "Kopi"}).headline == "normalized/1"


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
