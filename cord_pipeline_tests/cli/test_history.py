import json

from cord_pipeline_tests.comparison.rounds import KEYS, answers, keyless, labels
from cord_pipeline_tests.homes import evaluated, frozen

RECORDS = labels({"a": 8})


def tables(cli, *arguments):
    return json.loads(cli("history", *arguments, "--json").stdout)["tables"]


def test_rounds_show_their_change_trend_and_speed(cli, home):
    version = frozen(home, "inv", RECORDS)
    for name, wrong, parent in (("r1", 3, None), ("r2", 2, "r1"), ("r3", 0, "r2"), ("b", 1, "r1")):
        timed = [{**each, "sec": 1.5} for each in answers(RECORDS, a=KEYS[:wrong])]
        evaluated(home, version, name, timed, parent=parent, hardware="[big] box")
    evaluated(home, version, "lines", keyless(RECORDS))
    (table,) = tables(cli)
    shown = ("system", "score", "since", "change", "verdict", "trend", "median_sec")
    assert [tuple(each[name] for name in shown) for each in table["rounds"]] == [
        ("r1", 0.25, None, None, None, None, 1.5),
        ("r2", 0.5, "r1@1", 0.25, "better", None, 1.5),
        ("r3", 1.0, "r2@1", 0.5, "better", "rising", 1.5),
        ("b", 0.75, "r1@1", 0.5, "better", None, 1.5),
        ("lines", None, None, None, None, None, None),
    ]
    rows = {line.split()[0]: line for line in cli("history").stdout.splitlines() if line}
    assert all(cell in rows["r3@1"] for cell in ("r2", "100.0", "rising", "[big] box", "1.50"))
    assert rows["lines@1"] == "lines@1 scores 100.0 under containment/1."
    assert tables(cli, "--protocol", "containment")[0]["rounds"][-1]["score"] == 1


def test_rounds_without_keys_are_shown_under_containment(cli, home):
    version = frozen(home, "inv", RECORDS)
    evaluated(home, version, "lines", keyless(RECORDS))
    (table,) = tables(cli)
    assert (table["protocol"], table["rounds"][0]["score"]) == ("containment/1", 1)
    evaluated(home, version, "keyed", answers(RECORDS))
    assert "lines@1 scores 100.0 under containment/1." in cli("history").stdout


def test_each_version_and_input_path_has_its_own_table(cli, home):
    ocr, xml = (labels({"a": 2}, path) for path in ("ocr", "xml"))
    evaluated(home, frozen(home, "inv", ocr), "r1", answers(ocr))
    evaluated(home, frozen(home, "inv", ocr + xml), "r2", answers(ocr))
    frozen(home, "other", RECORDS)
    assert [
        (each["version"], each["input_path"], [(r["status"], r["change"]) for r in each["rounds"]])
        for each in tables(cli, "inv")
    ] == [
        ("inv-v1", "ocr", [("scored", None)]),
        ("inv-v2", "ocr", [("scored", None)]),
        ("inv-v2", "xml", [("not evaluated", None)]),
    ]
    assert len(tables(cli, "inv-v2", "--input-path", "xml")) == 1
    shown = cli("history").stdout
    assert "not evaluated" in shown
    assert "No rounds yet" in shown
    assert "Did you mean 'other'" in cli("history", "othr", exits=2).stderr
    cli("history", "--input-path", "pdf", exits=2)


def test_an_empty_home_says_how_to_begin_and_is_not_created(cli, home):
    assert "cord-pipeline freeze" in cli("history").stdout
    assert tables(cli) == []
    assert not home.root.exists()
