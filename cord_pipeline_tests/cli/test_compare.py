import json
import re
import subprocess
import sys
from unittest.mock import ANY

import pytest

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.store import stored_evaluation
from cord_pipeline_tests.comparison.rounds import KEYS, answers, keyless, labels
from cord_pipeline_tests.conftest import write_jsonl
from cord_pipeline_tests.homes import evaluated, frozen

RECORDS = labels({"old": 12, "new": 28})


def report(cli, *arguments, exits=0):
    return json.loads(cli("compare", *arguments, "--json", exits=exits).stdout)


def test_on_cord_donut_is_better_under_fields_and_worse_under_containment(cli, home, cord):
    version = frozen(home, "cord", cord / "labels.jsonl")
    for system in ("qwen", "donut"):
        evaluated(home, version, system, cord / "predictions" / f"{system}.jsonl")
    fields = report(cli, "cord-v1", "qwen", "donut", "--protocol", "fields")
    assert (fields["verdict"], round(fields["change"], 3)) == ("better", 0.062)
    assert fields["p"] == pytest.approx(0.009, abs=0.003)
    assert fields["protocols"]["tree/1"]["p"] == pytest.approx(0.016, abs=0.004)
    assert "worse under containment/1" in fields["disagreement"]
    headline = report(cli, "cord-v1", "qwen", "donut", "--protocol", "containment")
    assert (headline["verdict"], round(headline["change"], 3)) == ("worse", -0.018)
    assert headline["p"] == pytest.approx(0.005, abs=0.002)
    same = report(cli, "cord-v1", "donut", "donut", "--gate")
    assert (same["verdict"], same["change"], same["p"]) == ("no clear change", 0, 1)
    files = [cord / "predictions" / f"{system}.jsonl" for system in ("qwen", "donut")]
    assert_alike(cli, (cord / "labels.jsonl", *files), ("cord-v1", "qwen", "donut"))


def assert_alike(cli, files, names):
    """Only what the rounds and the benchmark are called may differ."""
    said = cli("compare", *names, "--json").stdout
    in_home = json.loads(re.sub(rf"\b({names[1]}|{names[2]})@1", r"\1", said))
    unstored = {"version": "unfrozen", "signature": ANY}
    assert report(cli, *files) == in_home | unstored


def test_three_files_give_what_a_home_gives_and_store_nothing(cli, home, tmp_path, monkeypatch):
    rounds = {"r1": answers(RECORDS, new=["seller"]), "r2": answers(RECORDS, old=["total"])[1:]}
    named = {"labels": RECORDS, **rounds}
    files = [write_jsonl(tmp_path / f"{name}.jsonl", lines) for name, lines in named.items()]
    cli("compare", *files, "--gate", exits=1)
    assert not home.root.exists()
    version = frozen(home, "inv", RECORDS)
    for name, lines in rounds.items():
        evaluated(home, version, name, lines)
    monkeypatch.setattr(
        stored_evaluation, "_POSITIONS_AT_ONCE", 157
    )  # a page ends inside a document
    assert_alike(cli, files, ("inv-v1", "r1", "r2"))
    assert "nowhere.jsonl" in cli("compare", tmp_path / "nowhere.jsonl", *files[1:], exits=2).stderr
    assert (
        "`evaluate`" in cli("compare", "inv-v1", "r1", "r2", "--encoding", "utf-8", exits=2).stderr
    )


def test_files_are_read_with_the_options_that_score_takes(cli, tmp_path):
    truth = write_jsonl(tmp_path / "labels.jsonl", [{"id": "a", "labels": {"total": "5"}}])
    saved = [{"doc": name, "prediction": {"Sum": "5"}} for name in "ab"]
    given = write_jsonl(tmp_path / "answers.jsonl", saved)
    options = ["--map", "Sum=total", "--id-key", "doc", "--ignore-unknown"]
    assert report(cli, truth, given, given, *options)["candidate"]["score"] == 1


def test_comparing_files_imports_neither_dagster_nor_duckdb(tmp_path):
    given = write_jsonl(tmp_path / "answers.jsonl", answers(RECORDS))
    files = [write_jsonl(tmp_path / "labels.jsonl", RECORDS), given, given]
    command = [sys.executable, "-X", "importtime", "-m", "cord_pipeline", "compare", *files]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "The gate passes." in done.stdout
    assert not re.search(r"\| +(dagster|duckdb|pandas)$", done.stderr, re.MULTILINE)


def test_an_undecided_gate_says_what_would_settle_it_and_its_tolerance_passes(cli, tmp_path):
    wrong = answers(RECORDS[:1], old=KEYS) + answers(RECORDS[1:])
    named = {"labels": RECORDS, "r1": answers(RECORDS), "r2": wrong}
    files = [write_jsonl(tmp_path / f"{name}.jsonl", lines) for name, lines in named.items()]
    shown = cli("compare", *files, "--gate", exits=1).stdout
    assert "but 40 documents cannot rule out a drop of 9." in shown.splitlines()[0]
    assert re.search(r"The gate is undecided.*About \d+ more labelled documents", shown, re.DOTALL)
    assert len(shown.splitlines()) <= 24
    assert "the gate is undecided" in cli("compare", *files, "--markdown").stdout
    cli("compare", *files, "--gate", *re.search(r"`(--tolerance .*?)`", shown)[1].split())


def test_a_round_that_gains_overall_but_forgets_an_issuer_fails_the_gate(cli, home):
    version = frozen(home, "inv", RECORDS)
    evaluated(home, version, "r1", answers(RECORDS, new=["seller", "buyer"]))
    evaluated(home, version, "r2", answers(RECORDS, old=["buyer"]))
    shown = cli("compare", "inv-v1", "r1", "r2", "--gate", exits=1).stdout
    assert re.match(r"r2@1 is better than r1@1 .*\+27\.5 points.*but it forgot issuer=old\.", shown)
    assert "The slice issuer=old fell from 100.0 in r1@1 to 75.0, on 12 documents" in shown

    found = report(cli, "inv-v1", "r1", "r2")  # without --gate the exit status is 0
    assert (found["verdict"], found["gate"]["passed"]) == ("better", False)
    assert [each["name"] for each in found["forgetting"]] == ["issuer=old"]
    assert found["interval"][0] < 0.275 < found["interval"][1]
    values = found["values"]
    assert (values["fixed_count"], values["broken_count"]) == (56, 12)
    assert values["unsupported"] == {"baseline": 56, "candidate": 12}
    first = values["broken"][0]
    assert (first["id"], first["path"], first["candidate"]) == ("old-0", "buyer", "???")
    assert report(cli, "inv-v1", "r1", "r2") == found

    evaluated(home, version, "r3", answers(RECORDS, old=["buyer"]), parent="r2")
    cli("compare", "inv-v1", "r2", "r3", "--gate")  # r2 names no parent, so r1 is no ancestor
    evaluated(home, version, "r4", answers(RECORDS, old=["buyer"]))
    later = report(cli, "inv-v1", "r3", "r4", "--gate", exits=1)
    assert [(each["name"], each["against"]) for each in later["forgetting"]] == [
        ("issuer=old", "r1@1")
    ]
    assert "better in an earlier round" in cli("compare", "inv-v1", "r3", "r4", "--details").stdout


def test_a_worse_critical_field_fails_the_gate_under_any_protocol(cli, home):
    version = frozen(home, "inv", RECORDS, ScoringConfig(critical=("total",)))
    evaluated(home, version, "r1", answers(RECORDS, new=["seller", "buyer"]))
    misplaced = answers(RECORDS)
    for each in misplaced[12:]:
        each["prediction"]["subtotal"] = each["prediction"].pop("total")
    evaluated(home, version, "r2", misplaced)
    for protocol in ("normalized", "tree", "containment"):
        found = report(cli, "inv-v1", "r1", "r2", "--gate", "--protocol", protocol, exits=1)
        (total,) = found["critical_fields"]
        assert (total["before"], total["after"]) == (1, pytest.approx(24 / 52))
        assert "worse on the critical key total" in found["sentence"]


def test_a_comparison_across_versions_or_protocol_numbers_is_refused(cli, home):
    grown = RECORDS + labels({"french": 3})
    evaluated(home, frozen(home, "inv", RECORDS), "r1", answers(RECORDS))
    evaluated(home, frozen(home, "inv", grown), "r2", answers(grown))
    for baseline in ("r1", "r1@1", "inv-v1/r1"):
        refusal = cli("compare", "inv-v2", baseline, "r2", exits=2).stderr
        assert "different versions are never compared" in refusal
        assert "`cord-pipeline evaluate inv-v2 r1 --predictions PATH`" in refusal
        assert "only its answers to french-0, french-1, french-2;" in refusal
    cli("compare", "inv-v2", "inv-v2/r2", "r2")
    assert "Write r2" in cli("compare", "inv-v2", "inv-v1/r2", "r2", exits=2).stderr
    refusal = cli("compare", "inv-v2", "r2", "r2", "--protocol", "fields/2", exits=2).stderr
    assert "--protocol fields/1" in refusal
    assert "Did you mean 'r2'" in cli("compare", "inv-v2", "r22", "r2", exits=2).stderr
    cli("compare", "inv-v2", "r2", "r2", "--json", "--markdown", exits=2)


def test_a_refusal_asks_for_no_outputs_where_all_answers_carry_over(cli, home):
    first, grown = frozen(home, "inv", RECORDS), RECORDS + labels({"french": 3})
    evaluated(home, first, "r1", answers(RECORDS))
    evaluated(home, frozen(home, "inv", grown), "r2", answers(grown))
    refusal = cli("compare", "inv-v1", "r1", "r2", exits=2).stderr
    assert "`cord-pipeline evaluate inv-v1 r2`" in refusal
    evaluated(home, first, "r2")
    same = report(cli, "inv-v1", "r1", "r2")
    assert (same["change"], same["smallest_detectable_change"]) == (0, None)


def test_a_comparison_across_input_paths_is_refused(cli, home):
    ocr, xml = (labels({"old": 3}, path) for path in ("ocr", "xml"))
    version = frozen(home, "inv", ocr + xml)
    for system, records in (("reader", ocr), ("parser", xml), ("both", ocr + xml)):
        evaluated(home, version, system, answers(records))
    for flags in ([], ["--input-path", "ocr"]):
        refusal = cli("compare", "inv-v1", "reader", "parser", *flags, exits=2).stderr
        assert "cord-pipeline evaluate inv-v1 parser --input-path ocr --predictions PATH" in refusal
    found = report(cli, "inv-v1", "parser", "both")
    assert found["input_path"] == "xml"
    assert "under normalized/2 on xml (" in found["sentence"]
    assert "--input-path" in cli("compare", "inv-v1", "both", "both", exits=2).stderr


def test_a_keyless_system_is_not_applicable_and_cannot_slip_through_the_gate(cli, home):
    version = frozen(home, "inv", RECORDS)
    evaluated(home, version, "keyed", answers(RECORDS))
    evaluated(home, version, "lines", keyless(RECORDS)[1:])
    refusal = cli("compare", "inv-v1", "keyed", "lines", "--protocol", "fields", exits=2).stderr
    assert "not applicable to lines@1" in refusal
    assert "--protocol containment/1" in refusal
    found = report(cli, "inv-v1", "keyed", "lines", "--gate", exits=1)
    assert (found["protocol"], found["protocols"]["fields/1"]) == ("containment/1", None)
    assert "lines@1 has 1 missing of 40 answers" in found["warnings"][1]
    assert not found["gate"]["passed"]
    assert "is worse under normalized/2" in found["sentence"]
    assert report(cli, "inv-v1", "lines", "keyed")["gate"]["passed"]
    assert not report(cli, "inv-v1", "keyed", "lines", "--protocol", "containment")["gate"][
        "failures"
    ]


def test_users_text_stays_text_in_markdown_and_the_terminal(cli, home):
    issuer = "[red]a|b\n<img> @team 한글"
    records = labels({"x": 3})
    wrong = answers(records, x=["seller", "buyer", "total"])
    version = frozen(home, "inv", [{**each, "slices": {"issuer": issuer}} for each in records])
    evaluated(home, version, "r1", answers(records))
    evaluated(home, version, "r2", wrong)
    assert "[red]a|b" in cli("compare", "inv-v1", "r1", "r2").stdout
    comment = cli("compare", "inv-v1", "r1", "r2", "--markdown").stdout
    assert comment.startswith("### No clear change: the gate is undecided")
    assert "| issuer=\\[red\\]a\\|b \\<img\\> @\u200bteam 한글 | 3 | 100.0 | 25.0 |" in comment
    assert "<img>" not in comment


@pytest.mark.parametrize("text", ["INV#12", "pay@acme.com", "1:100:7", "https://acme.com"])
def test_a_value_makes_no_link_or_emoji_in_a_pull_request(cli, home, text):
    version = frozen(home, "inv", [{"id": "a", "labels": {"t": text}}])
    for system, answer in (("r1", text), ("r2", "?")):
        evaluated(home, version, system, [{"id": "a", "prediction": {"t": answer}}])
    comment = cli("compare", "inv-v1", "r1", "r2", "--markdown").stdout
    assert text not in comment
    assert text in comment.replace("\u200b", "")


def test_an_answer_cannot_steer_the_terminal(cli, home):
    version = frozen(home, "inv", [{"id": "a", "labels": {"t": "tea"}}])
    for system, answer in (("r1", "tea"), ("r2", "\x1b[2Jpie")):
        evaluated(home, version, system, [{"id": "a", "prediction": {"t": answer}}])
    assert "·[2Jpie" in cli("compare", "inv-v1", "r1", "r2", "--details").stdout
