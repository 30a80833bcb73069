import csv
import json
import tomllib
from pathlib import Path

import pytest
from openpyxl import Workbook

from cord_pipeline import InputError, score
from cord_pipeline.formats.answers.predictions import read_predictions
from cord_pipeline.formats.config import config_text, parse_settings
from cord_pipeline.formats.labels import read_labels
from cord_pipeline.formats.records.json_text import parse_json
from cord_pipeline.model.config import KeyRule, ScoringConfig
from cord_pipeline.model.predictions import answer_record, restore_answer
from cord_pipeline.model.tree import Number, tree_types
from cord_pipeline.scoring.defaults import complete_config
from cord_pipeline_tests.conftest import real_data
from cord_pipeline_tests.scoring.cases import figure, score_one

CASES = {
    **dict.fromkeys(("amount-marks", "closing-dash-read-as-minus", "dates-with-spoken-times"), 1),
    **dict.fromkeys(("percentages", "placeholder-vs-null", "key-case-partial"), 1),
    **dict.fromkeys(("codes-read-as-amounts", "currency-ignored", "decimal-false-match"), 0),
    "decimal-comma-config-vs-json-number": 1,
    "rows-under-wrapper-key": 0.6,
}


def f1(labels, answer, **config):
    return figure("normalized", labels, answer, config=config)


def trees_of(path):
    records = map(parse_json, path.read_text("utf-8").splitlines())
    return {record["id"]: record.get("labels") or record["prediction"] for record in records}


def as_csv(trees, path, point):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["id", *next(iter(trees.values()))])
        writer.writeheader()
        for id, tree in trees.items():
            cells = {k: json.dumps(v) if type(v) in (list, dict) else v for k, v in tree.items()}
            cells |= {k: v.replace(".", point) for k, v in tree.items() if type(v) is Number}
            writer.writerow({"id": id, **cells})
    return path


@pytest.mark.parametrize(("case", "right"), CASES.items())
def test_a_case_has_its_right_f1_also_swapped_and_as_csv(tmp_path, case, right):
    folder = real_data("cases") / case
    config = next(folder.glob("config.toml"), None)
    sides = [trees_of(folder / name) for name in ("labels.jsonl", "predictions.jsonl")]
    point = "," if config else "."  # as a spreadsheet in the config's locale saves them
    tables = [
        as_csv(trees, tmp_path / f"{number}.csv", point) for number, trees in enumerate(sides)
    ]
    for labels, answers in (sides, sides[::-1], tables, tables[::-1]):
        found = score(labels, answers, protocols="normalized", config=config).headline
        assert found == pytest.approx(right)


@pytest.mark.parametrize(
    ("system", "published"), [("docupipe_high", 97.2), ("gemini", 95.8), ("gpt", 93.5)]
)
def test_docubench_is_within_a_point_and_a_half_of_its_figures(system, published):
    folder = real_data("docubench")
    answers = {
        file.stem: {"prediction": parse_json(file.read_text("utf-8"))["data"]}
        for file in (folder / "results" / system).glob("*.json")
    }
    figures = score(folder / "labels", answers, protocols="normalized").totals["normalized"].figures
    assert 100 * figures["f1_macro"] == pytest.approx(published, abs=1.5)


def test_the_macro_f1_and_the_share_of_documents_that_need_no_correction():
    labels = [{"a": "x"}, {"a": "x", "b": "y", "c": "z"}, {}, {}]
    answers = [{"a": "x"}, {"a": "x"}, {}, {"err": "timeout"}]
    figures = score(labels, answers).to_dict()["scores"]["normalized"]
    assert (figures["f1_macro"], figures["exact_documents"]) == (0.75, 0.5)


def test_keys_that_no_label_has_are_listed_and_not_scored():
    labels = {"total": "5", "items": {"name": "Tea"}}
    answer = {"Total": "5", "notes": ["a", "b"], "ITEMS": {"name": "Tea", "sku": "7", "x": "N/A"}}
    result = score_one(labels, answer)
    assert (result.headline, result.to_dict()["ignored_keys"]) == (1, {"notes": 2, "items.sku": 1})
    assert "'notes' × 2" in str(result)


@pytest.mark.parametrize("nothing", [None, "", "N/A", [], {}])
def test_a_value_invented_for_a_key_that_the_labels_leave_empty_is_wrong(nothing):
    assert f1({"a": "x", "iban": nothing}, {"a": "x", "iban": "DE89"}) == pytest.approx(2 / 3)
    assert f1({"a": "x", "tax": nothing}, {"a": "x", "tax": {"rate": 7}}) == pytest.approx(2 / 3)


def test_keys_that_differ_in_case_or_separators_are_one_unless_the_labels_use_both():
    assert f1({"unit_price": "5", "Tax ID": "x"}, {"unitPrice": "5", "tax-id": "x"}) == 1
    assert f1({"no": "a", "No": "b"}, {"no": "b", "No": "a"}) == 0


def test_placeholders_are_absent_do_not_vote_and_can_be_changed():
    labels = [{"x": "not found"}, {"x": "n/a"}, {"x": "5.00"}]
    assert score(labels, [{}, {"x": "NULL"}, {"x": "5"}]).headline == 1
    assert f1({"a": "x", "b": "N/A"}, {"a": "x", "b": "없음"}, absent=["없음"]) == 2 / 3
    assert f1({"a": "x", "b": "없음"}, {"a": "x"}, absent=["없음"]) == 1


def test_typography_is_plain():
    assert f1({"x": "“Joe’s” – Café"}, {"x": '"JOE\'S" - Café'}) == 1


@pytest.mark.parametrize("kind", ["text", "amount"])
def test_a_raised_digit_is_no_part_of_the_number_before_it(kind):
    keys = {"x": {"kind": kind}}
    for label, answer in (("10²", "102"), ("1299", "12⁹⁹"), ("12.50¹", "12.501")):
        assert f1({"x": label}, {"x": answer}, keys=keys) == 0
    for label, answer in (("10²", "10^2"), ("5 m²", "5 m2")):
        assert f1({"x": label}, {"x": answer}, keys=keys) == 1


def test_tolerance_similarity_and_accepted_readings_are_off_until_a_key_has_them():
    labels = {"total": "10.00", "name": "Acme Holdings", "land": "Germany"}
    answer = {"total": 10.01, "name": "Acme Holdinqs", "land": "de"}
    keys = {
        "total": {"tolerance": 0.01},
        "name": {"similarity": 0.9},
        "land": {"accept": {"germany": ["DE"]}},
    }
    assert (f1(labels, answer), f1(labels, answer, keys=keys)) == (0, 1)
    assert f1(labels, {"total": 10.02, "name": "Acme Hotels", "land": "FR"}, keys=keys) == 0
    configs = [{}, *({"keys": {key: rule}} for key, rule in keys.items()), {"absent": []}]
    assert len({score_one(labels, answer, config=c).summary.fingerprint for c in configs}) == 5


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"totl": {"tolerance": 1}}, "Did you mean 'total'"),
        ({"total": {"tolerance": -1}}, "cannot be negative"),
        ({"total": {"similarity": 90}}, "at most 1"),
        ({"total": {"similarity": 0.9}}, "its kind is amount"),
    ],
)
def test_a_mistaken_rule_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        f1({"total": "5.00"}, {}, keys=keys)


def test_a_schema_decides_which_keys_are_scored_also_document_by_document():
    labels, answer = {"a": "x", "b": "1.0"}, {"a": "y", "b": "1", "c": "z"}
    assert f1(labels, answer, only_keys=True, keys={"b": {}}) == 1
    assert f1(labels, answer, document_keys={"d": {"b": {}, "c": {}}}) == pytest.approx(2 / 3)
    assert f1(labels, answer, document_keys={"d": {"b": {"kind": "code"}}}) == 0


def test_a_completed_config_is_written_and_read_back():
    text = '[keys.menu.price]\ntolerance = 0.5\n[keys."a b".accept]\n"서울 시" = ["Seoul"]'
    given = parse_settings(ScoringConfig, tomllib.loads(text), Path("c"), "scoring")
    config = complete_config(read_labels([{"menu": {"price": 1.5}, "a b": "x"}]), given)
    assert config.keys["menu.price"] == KeyRule("amount", tolerance=0.5, usual_separator=".")
    table = tomllib.loads(config_text(config))["scoring"]
    assert parse_settings(ScoringConfig, table, Path("c"), "scoring") == config


def test_numbers_and_bare_rows_survive_an_answers_record():
    (answer,) = read_predictions({"d": '[{"n": 1.659, "t": "1.659"}, {"n": "2"}]'})
    record = json.loads(json.dumps(answer_record(answer)))
    for again in (restore_answer(record), *read_predictions([record])):
        assert tree_types(again.tree) == {"numbers": ["n[0]"], "rows": {"n": [0, 1], "t": [0]}}
    with pytest.raises(InputError, match="tree_types"):
        read_predictions([record | {"tree_types": {"rows": {"n": [0]}}}])


@pytest.mark.parametrize("number_format", ["General", "#,##0.000", '0.000 "kg"', "[$€-407]0.000"])
def test_a_numeric_cell_keeps_its_value(tmp_path, number_format):
    book = Workbook()
    for row in (["id", "x"], ["d", 1.659]):
        book.active.append(row)
    book.active["B2"].number_format = number_format
    book.save(path := tmp_path / "labels.xlsx")
    assert [score(path, {"d": {"x": x}}).headline for x in (1.659, 1659)] == [1, 0]


def test_labels_that_differ_only_in_type_have_different_fingerprints():
    one, other = (score_one({"x": x, "y": "0.5"}, {}).summary for x in (1.659, "1.659"))
    assert one.fingerprint != other.fingerprint


@pytest.mark.parametrize(
    ("label", "predicted", "cause"),
    [
        ("$18", "€18", "different_number"),
        ("0.125", "125", "different_number"),
        ("2024-03-15 14:30", "2024-03-15 09:00", "different_date"),
    ],
)
def test_causes_read_values_as_the_protocol_does(label, predicted, cause):
    assert {found.cause for found in score_one({"x": label}, {"x": predicted}).causes} == {cause}


def test_the_first_rule_is_computed_only_on_request_and_is_unchanged():
    sides = {"x": 0.125, "y": "19 %"}, {"x": 125, "y": "19,0%"}
    assert "normalized/1" not in {total.protocol for total in score_one(*sides).totals.values()}
    result = score_one(*sides, protocols=["normalized/1", "normalized"])
    matched = {
        name: [j.matched for j in result.judgements("d", name)[:2]] for name in result.totals
    }
    assert matched == {"normalized/1": [True, False], "normalized": [False, True]}
