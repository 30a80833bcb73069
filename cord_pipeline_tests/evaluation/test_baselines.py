import json

import pytest

from cord_pipeline.comparison.baselines import compare_with_baselines, comparison_rows
from cord_pipeline.orchestration.checks import no_drop
from cord_pipeline.store.database import writing
from cord_pipeline.store.replacement import replace_rows
from cord_pipeline_tests.comparison.rounds import answers, keyless, labels
from cord_pipeline_tests.homes import evaluated, frozen

RECORDS = labels({"a": 8})


def checked(home, version, evaluation):
    return no_drop(evaluation, compare_with_baselines(home, version, evaluation).values())


def last_gate(cli):
    return json.loads(cli("history", "--json").stdout)["tables"][0]["rounds"][-1]["gate"]


def test_an_old_checkpoint_placed_on_a_new_version_is_not_its_latest_round(home):
    evaluated(home, frozen(home, "inv", RECORDS[:7]), "r1", answers(RECORDS[:7]))
    version = frozen(home, "inv", RECORDS)

    def baselines(system, **request):
        evaluation = evaluated(home, version, system, answers(RECORDS), **request)
        found = compare_with_baselines(home, version, evaluation)
        comparisons = found["default"].comparisons
        return [(relation, comparisons[relation].baseline.name) for relation in comparisons]

    assert baselines("r2") == []
    assert baselines("r1") == []
    assert baselines("r3") == [("last round", "r2@1")]
    assert baselines("branch", parent="r1") == [("parent", "r1@1")]


def test_a_system_that_stops_naming_its_keys_has_dropped(home):
    version = frozen(home, "inv", RECORDS)
    evaluated(home, version, "live", answers(RECORDS, a=["total"]))
    latest = evaluated(home, version, "live", keyless(RECORDS))
    check = checked(home, version, latest)
    assert (check.passed, check.severity.value) == (False, "ERROR")


@pytest.mark.parametrize("parent", [None, "r1"])
@pytest.mark.parametrize(("wrong", "outcome"), [(0, "passed"), (2, "undecided"), (8, "failed")])
def test_the_check_the_table_the_history_and_compare_agree(home, cli, parent, wrong, outcome):
    version = frozen(home, "inv", RECORDS)
    evaluated(home, version, "r1", answers(RECORDS))
    given = answers(RECORDS[:wrong], a=["total", "buyer"]) + answers(RECORDS[wrong:])
    latest = evaluated(home, version, "r2", given, parent=parent)
    standings = compare_with_baselines(home, version, latest)
    check = no_drop(latest, standings.values())
    assert check.passed == (outcome == "passed")
    assert (check.severity.value == "ERROR") == (outcome == "failed")
    with writing(home) as db:
        replace_rows(db, comparison_rows(latest, standings))
        (row,) = db.rows("SELECT gate_outcome, gate_passed, report FROM comparison")
    said = cli("compare", "inv-v1", "r1", "r2", "--gate", "--json", exits=int(not check.passed))
    assert tuple(row.values()) == (outcome, check.passed, json.loads(said.stdout))
    assert last_gate(cli)["outcome"] == outcome


def test_a_second_evaluation_is_still_held_against_its_parent(home, cli):
    version = frozen(home, "inv", RECORDS)
    evaluated(home, version, "r1", answers(RECORDS))
    evaluated(home, version, "r2", answers(RECORDS, a=["total", "buyer"]), parent="r1")
    latest = evaluated(home, version, "r2", answers(RECORDS, a=["total"]))
    assert checked(home, version, latest).description.startswith("The gate fails against r1@1.")
    assert "failed (r1@1)" in cli("history").stdout


def test_a_mistyped_parent_is_an_error_and_no_other_round_takes_its_place(home, cli):
    version = frozen(home, "inv", RECORDS)
    evaluated(home, version, "round-1", answers(RECORDS, a=["total"]))
    latest = evaluated(home, version, "next", answers(RECORDS), parent="round1")
    assert compare_with_baselines(home, version, latest)["default"].comparisons == {}
    check = checked(home, version, latest)
    assert (check.passed, check.severity.value) == (False, "ERROR")
    assert "Did you mean 'round-1'?" in check.description
    rows = json.loads(cli("history", "--json").stdout)["tables"][0]["rounds"]
    (row,) = (row for row in rows if row["system"] == "next")
    assert (row["since"], row["gate"]["error"]) == (None, check.description)


def test_a_withdrawn_evaluation_is_no_baseline_and_no_earlier_round(home, cli):
    version = frozen(home, "inv", RECORDS)
    evaluated(home, version, "r1", answers(RECORDS, a=["total"]))
    evaluated(home, version, "leaked", answers(RECORDS))
    child = evaluated(home, version, "child", answers(RECORDS), parent="leaked")
    cli("withdraw", "inv-v1", "leaked", "--why", "trained on the benchmark")
    assert "no usable evaluation" in checked(home, version, child).description
    cli("withdraw", "inv-v1", "child", "--why", "likewise")
    assert checked(
        home, version, evaluated(home, version, "r2", answers(RECORDS, a=["total"]))
    ).passed
    assert last_gate(cli)["against"] == "r1@1"


def test_a_slice_cannot_put_a_picture_into_a_check(home):
    records = labels({"![x](x.png)": 12, "other": 12})
    version = frozen(home, "inv", records)
    evaluated(home, version, "r1", answers(records))
    worse = evaluated(home, version, "r2", answers(records, **{"![x](x.png)": ["total", "buyer"]}))
    assert "issuer=! [x](x.png)" in checked(home, version, worse).description
