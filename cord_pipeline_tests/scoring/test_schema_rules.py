import subprocess
import sys

import pytest

import cord_pipeline
from cord_pipeline import InputError
from cord_pipeline_tests.conftest import real_data
from cord_pipeline_tests.formats.test_schemas import NUMBER, TEXT, Invoice, of, saved


def scored(labels, answer, schema, **config):
    return cord_pipeline.score({"d": labels}, {"d": answer}, schema=schema, config=config)


def test_just_the_schemas_keys_are_scored_though_no_label_has_one():
    labels, answer = {"a": "x", "note": "n"}, {"a": "x", "b": "invented", "note": "other"}
    result = scored(labels, answer, of(a=TEXT, b=TEXT))
    assert result.headline == pytest.approx(2 / 3)
    assert result.ignored_keys == {"note": 1}
    assert "The schema does not ask for note" in result.summary.warnings[0]


@pytest.mark.parametrize(
    ("field", "label", "answer", "is_equal"),
    [
        (TEXT, "2024.10", "2024.1", False),
        (TEXT, "471102", "471.102", False),
        (TEXT, "471102", 471102, True),
        (TEXT, "$5.00", "5", True),
        (TEXT, "60.000", "60,000", True),
        (TEXT, "2024-03-15", "15 March 2024", True),
        (NUMBER, "2024.10", "2024.1", True),
        ({"enum": ["1.10", "1.1"]}, "1.10", "1.1", False),
        (TEXT | {"x-kind": "amount"}, "2024.10", "2024.1", True),
        (NUMBER | {"x-tolerance": 0.02}, 10, 10.02, True),
        (NUMBER | {"x-tolerance": 0.02}, 10, 10.03, False),
        (TEXT | {"x-tolerance": 0.02}, "10.00", "10.01", True),
        (TEXT | {"x-similarity": 0.9}, "abcdefghij", "abcdefghiX", True),
        (TEXT | {"x-similarity": 0.9}, "abcdefghij", "abcdefghXX", False),
        (TEXT | {"x-accept": {"Germany": ["DE"]}}, "Germany", "DE", True),
        (TEXT | {"format": "date", "x-day-order": "dmy"}, "03/04/2018", "2018-04-03", True),
        (NUMBER | {"x-decimal-separator": ","}, "1,250", 1.25, True),
    ],
)
def test_the_schema_decides_what_is_equal(field, label, answer, is_equal):
    assert scored({"a": label}, {"a": answer}, of(a=field, total=NUMBER)).headline == is_equal


def test_a_field_that_no_label_has_is_not_taken_for_a_fact_about_the_run():
    flat = [{"id": "d", "a": "x", "error": "E42"}]
    result = cord_pipeline.score({"d": {"a": "x"}}, flat, schema=of(a=TEXT, error=TEXT))
    assert result.headline == pytest.approx(2 / 3)


def test_where_a_schema_has_no_numbers_its_strings_may_be_amounts():
    assert scored({"a": "12.50"}, {"a": "12.5"}, of(a=TEXT)).headline == 1


def test_the_config_overrules_the_schema_option_by_option():
    schema = of(a=NUMBER | {"x-tolerance": 1}, b=NUMBER | {"x-tolerance": 1})
    keys = {"a": {"tolerance": 0}, "b": {"decimal_separator": "."}}
    assert scored({"a": 1, "b": 1}, {"a": 2, "b": 2}, schema, keys=keys).headline == 0.5
    assert scored({"a": "1.10"}, {"a": "1.1"}, of(a=NUMBER), kinds={"a": "code"}).headline == 0


def test_a_key_keeps_its_rule_where_the_labels_spell_it_otherwise():
    schema = of(line_items={"items": of(unit_price=NUMBER | {"x-tolerance": 1})})
    result = scored({"Line Items": [{"Unit Price": 5}]}, {"line_items": {"unit_price": 6}}, schema)
    assert (result.headline, result.summary.warnings) == (1, ())


def test_an_object_without_named_properties_is_scored_by_its_labels():
    labels, answer = {"tax": {"vat": "1,200.00"}}, {"tax": {"vat": 1200, "city": 3}}
    assert scored(labels, answer, of(tax={"type": "object"})).headline == pytest.approx(2 / 3)


def test_a_pydantic_model_is_a_schema_and_its_instances_are_answers():
    labels = {"issued": "15 March 2024", "paid": True, "items": [{"name": "Tea", "price": "2.50"}]}
    answer = Invoice(issued="2024-03-15", paid=True, items=[{"name": "Tea", "price": "2.51"}])
    assert scored(labels, answer, Invoice).headline == 1
    assert scored(labels, answer, None).headline == 0.75


def test_each_document_is_scored_by_its_own_schema(tmp_path):
    saved(tmp_path / "a.json", of(n=NUMBER))
    saved(tmp_path / "b.json", of(n=TEXT, total=NUMBER))
    labels = {name: {"n": "1.10"} for name in "ab"}
    answers = {name: {"n": "1.1", "total": 3} for name in "ab"}
    result = cord_pipeline.score(labels, answers, schema=tmp_path, protocols="normalized")
    assert [(d.hit, d.our_n) for d in result.documents] == [(1, 1), (0, 2)]
    assert result.ignored_keys == {"total": 1}


@pytest.mark.parametrize(
    ("schema", "config", "said"),
    [
        (of(b=TEXT), {}, "nothing would be scored"),
        (of(a=TEXT), {"critical": ["c"]}, "which the schema does not ask for"),
        (of(a=NUMBER | {"x-similarity": 0.9}), {}, "its kind is amount"),
        (None, {"json_schema": "schema.json"}, "--schema"),
    ],
)
def test_a_schema_that_does_not_fit_is_refused(schema, config, said):
    with pytest.raises(InputError, match=said):
        scored({"a": "1", "c": "2"}, {"a": "1"}, schema, **config)


def test_scoring_without_a_schema_does_not_import_its_library():
    program = "import cord_pipeline.cli.score, sys; sys.exit('referencing' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.parametrize(
    ("system", "published"), [("gpt", 93.5), ("gemini", 95.8), ("docupipe_high", 97.2)]
)
def test_docubench_with_its_schemas_is_near_its_published_figures(system, published):
    folder = real_data("docubench")
    result = cord_pipeline.score(
        folder / "labels",
        folder / "results" / system,
        schema=folder / "schemas",
        protocols="normalized",
    )
    assert 100 * result.totals["normalized"].figures["f1_macro"] == pytest.approx(
        published, abs=1.5
    )
