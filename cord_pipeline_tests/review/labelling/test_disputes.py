import json
from dataclasses import replace
from random import Random

import pytest

from cord_pipeline.model.errors import InputError
from cord_pipeline.model.tree import plain_tree
from cord_pipeline.review.fields import fields_tree
from cord_pipeline_tests.review.labelling.invoices import INVOICE, PIE, SCHEMA, TEA, TEXT, add
from cord_pipeline_tests.review.queues import act, review_of


def disputes(home, number=1):
    fields = review_of(home, number).fields()
    return {(field.key, field.text, field.second_text) for field in fields if field.is_disputed}


def test_neither_the_order_of_rows_nor_a_spelling_is_a_dispute(home, cli, tmp_path):
    add(cli, tmp_path, "one", a=INVOICE | {"due": "2024-01-31", "currency": "N/A"})
    respelt = {"Number": "a1", "seller": {"name": "ACME"}, "items": [PIE, TEA], "total": "3,50"}
    said = add(cli, tmp_path, "two", a=respelt | {"due": "31 Jan 2024", "remark": "Paid"})
    assert disputes(home) == set()
    assert "disagree on 0 fields" in said.stdout
    assert "leaves out remark" in said.stderr


def test_a_value_of_the_second_stands_against_a_placeholder_and_joins_its_object(
    home, cli, tmp_path
):
    add(cli, tmp_path, "one", a={"number": "N/A", "seller": {"address": {"city": "Bonn"}}})
    add(cli, tmp_path, "two", a={"number": "7", "seller": {"name": "Acme"}})
    assert disputes(home) == {
        ("number", "N/A", "7"),
        ("seller.name", None, "Acme"),
        ("seller.address.city", "Bonn", None),
    }
    fields = act(home, 1, "edit", 2, text="Acme").fields()
    assert plain_tree(fields_tree(fields))["seller"] == {
        "address": {"city": "Bonn"},
        "name": "Acme",
    }


def test_a_second_system_that_failed_disputes_nothing(home, cli, tmp_path):
    add(cli, tmp_path, "one", a=INVOICE, b=INVOICE)
    add(cli, tmp_path, "two", a="timed out", b=INVOICE)
    assert disputes(home) == set()


def random_invoice(random):
    def some(**values):
        return {key: value for key, value in values.items() if random.random() < 0.8}

    def taxes():
        return [{"rate": random.choice([5, 7, 19])} for _ in range(random.randrange(3))]

    items = [
        some(name=random.choice(["Tea", "Pie", "Jam"]), amount=random.randrange(3), taxes=taxes())
        for _ in range(random.randrange(4))
    ]
    seller = some(name=random.choice("XY"), address=some(city=random.choice("XY")))
    return {"number": random.choice("AB"), **some(seller=seller, items=items)}


def unordered(tree):
    return sorted(
        (key, json.dumps(item if isinstance(item, str) else unordered(item)))
        for key, items in tree.items()
        for item in items
    )


def test_taking_the_second_side_of_every_dispute_gives_the_seconds_answer(home, cli, tmp_path):
    random = Random(0)
    for system in ("one", "two"):
        add(cli, tmp_path, system, **{f"d{n}": random_invoice(random) for n in range(40)})
    for review in (review_of(home, number) for number in range(1, 41)):
        fields = review.fields()
        taken = [replace(f, text=f.second_text) if f.is_disputed else f for f in fields]
        assert unordered(fields_tree(taken)) == unordered(review.document.second.tree)
        assert unordered(fields_tree(fields)) == unordered(review.document.prediction.tree)


def test_adding_again_completes_untouched_documents_and_leaves_the_others(home, cli, tmp_path):
    add(cli, tmp_path, ids=["a", "b"])
    act(home, 1, "add", values={"number": "7"})
    for system in ("one", "one", "two", "three"):
        add(cli, tmp_path, system, a=INVOICE, b=INVOICE)
    assert [review_of(home, n).document.systems for n in (1, 2)] == [[], ["one", "two"]]
    wider = SCHEMA | {"properties": SCHEMA["properties"] | {"remark": TEXT}}
    add(cli, tmp_path, "two", schema=wider, a=INVOICE, b={"remark": "Paid"})
    assert [field.text for field in review_of(home, 2).fields()] == ["Paid"]
    with pytest.raises(InputError, match="no document 3"):
        review_of(home, 3)


@pytest.mark.parametrize(
    ("key", "refusal"), [("totl", "no key 'totl'.*total"), ("seller.name", "has its one value")]
)
def test_a_value_that_the_schema_has_no_place_for_is_refused(home, cli, tmp_path, key, refusal):
    add(cli, tmp_path, "one", a=INVOICE)
    with pytest.raises(InputError, match=refusal):
        act(home, 1, "add", values={key: "5"})
