import json

import pytest

from cord_pipeline import InputError, compare
from cord_pipeline_tests.comparison.rounds import answers, keyless, labels
from cord_pipeline_tests.conftest import real_data

RECORDS = labels({"a": 18, "b": 18})


def failing(comparison):
    return [(finding.name, finding.protocol) for finding in comparison.gate.failures]


def swapped(tree, first, second):
    if isinstance(tree, list):
        return [swapped(item, first, second) for item in tree]
    if not isinstance(tree, dict):
        return tree
    other = {first: second, second: first}
    return {other.get(key, key): swapped(value, first, second) for key, value in tree.items()}


def test_unchanged_and_perfect_rounds_pass():
    baseline = answers(RECORDS, a=["total"])
    for candidate, verdict in ((baseline, "no clear change"), (answers(RECORDS), "better")):
        found = compare(RECORDS, baseline, candidate, critical="total")
        assert (found.verdict, found.gate.outcome) == (verdict, "passed")


def test_swapped_keys_fail_even_where_the_headline_is_blind_to_them():
    right = answers(RECORDS)
    wrong = swapped(right, "seller", "buyer")
    found = compare(RECORDS, right, wrong, config={"headline": "containment"})
    assert (found.change, found.gate.outcome) == (0, "failed")
    assert {("overall", "normalized/2"), ("seller", "normalized/2")} <= set(failing(found))
    assert "but it is worse under normalized/2" in found.sentence


def test_qwen_with_names_and_prices_swapped_fails(cord):
    lines = (cord / "predictions" / "qwen.jsonl").read_text().splitlines()
    qwen = [json.loads(line) for line in lines]
    found = compare(cord / "labels.jsonl", qwen, swapped(qwen, "nm", "price"))
    assert (found.verdict, found.gate.outcome) == ("worse", "failed")
    assert {"menu.nm", "menu.price"} <= {name for name, _ in failing(found)}


def test_five_missing_answers_in_36_do_not_pass():
    found = compare(RECORDS, answers(RECORDS), answers(RECORDS)[::-1][5:]).to_dict()
    assert not found["gate"]["passed"]
    assert "candidate has 5 missing of 36 answers" in found["warnings"][0]


def test_half_the_totals_lost_fail_though_another_key_makes_up_for_them():
    bare = [{**record, "slices": {}} for record in RECORDS]
    found = compare(bare, answers(RECORDS, a=["seller"]), answers(RECORDS, a=["total"]))
    assert (found.change, failing(found)) == (0, [("total", "normalized/2")])


def test_amounts_a_thousand_times_too_large_fail():
    case = real_data("cases") / "gate-thousandfold"
    found = compare(*(case / f"{name}.jsonl" for name in ("labels", "good", "bad")))
    assert (found.gate.overall.after, found.gate.outcome) == (pytest.approx(1 / 3), "failed")
    assert found.sentence.startswith("bad is worse than good")


def test_two_rounds_without_keys_are_compared_under_containment():
    found = compare(RECORDS, keyless(RECORDS), keyless(RECORDS))
    assert (found.signature.protocol, found.gate.outcome) == ("containment/1", "passed")


def test_a_comparison_prints_its_verdict_and_gives_tables():
    found = compare(RECORDS, answers(RECORDS), answers(RECORDS, a=["total"]))
    assert str(found).splitlines()[:2] == [found.sentence, "The gate fails."]
    tests = found.to_dataframe().set_index("name")
    assert tests.loc[["overall", "issuer=a", "total"], "change"].tolist() == [-0.125, -0.25, -0.5]
    assert found.to_dataframe("values")["candidate"].tolist() == ["???"] * 18
    assert "fields/1" in found.to_dataframe("protocols")["protocol"].tolist()
    with pytest.raises(InputError, match="Did you mean 'tests'"):
        found.to_dataframe("test")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"critical": ["totl"]}, "Did you mean 'total'"),
        ({"tolerance": -1}, "from 0 to 100"),
        ({"tolerance": float("nan")}, "from 0 to 100"),
        ({"protocol": "feilds"}, "Did you mean 'fields'"),
    ],
)
def test_a_bad_option_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        compare(RECORDS, answers(RECORDS), answers(RECORDS), **options)


def test_answers_on_different_input_paths_are_refused():
    ocr, xml = (labels({"a": 3}, path) for path in ("ocr", "xml"))
    with pytest.raises(InputError, match="different input paths are never compared"):
        compare(ocr + xml, answers(ocr), answers(xml))
