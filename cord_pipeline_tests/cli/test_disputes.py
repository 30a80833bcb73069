import json
import random

import pytest
from openpyxl import load_workbook

from cord_pipeline.store.database import reading
from cord_pipeline_tests.comparison.disputes.conftest import (
    answers,
    judging,  # noqa: F401
    right_side,
    write_documents,
)
from cord_pipeline_tests.conftest import read_csv, write_csv, write_jsonl
from cord_pipeline_tests.homes import evaluated

PAIR = ("pool-v1", "old", "new")
with_pool = pytest.mark.usefixtures("judging")


def report(cli, *names):
    return json.loads(cli("compare", *(names or PAIR), "--json").stdout)


def judged_rows(cli, sheet, documents):
    cli("disputes", *PAIR, "--out", sheet, "--documents", documents)
    return [row | {"ruling": right_side(row["id"], row["a"])} for row in read_csv(sheet)]


def test_two_points_on_1500_generated_documents_take_under_400_rulings(cli, home, tmp_path):
    draw, ids = random.Random(0), [f"doc{n}" for n in range(1500)]
    cli(
        "freeze",
        "pool",
        write_jsonl(tmp_path / "ids.jsonl", [{"id": i} for i in ids]),
        "--unlabelled",
    )
    for name, share in (("old", 0.04), ("new", 0.02)):
        trees = (
            {f"k{k}": name if draw.random() < share else "right" for k in range(10)} for _ in ids
        )
        evaluated(home, "pool-v1", name, [{"id": i, "prediction": next(trees)} for i in ids])
    sheet, found = tmp_path / "disputes.jsonl", report(cli)
    assert (found["verdict"], found["gate"]["outcome"]) == ("unjudged", "undecided")
    cli("disputes", *PAIR, "--out", sheet, "--documents", 250)
    rows = [json.loads(line) for line in sheet.read_text().splitlines()]
    for row in rows:
        row["ruling"] = {row["a"]: "a", row["b"]: "b"}.get("right", "neither")
    found = json.loads(
        cli("disputes", *PAIR, "--rulings", write_jsonl(sheet, rows), "--json").stdout
    )
    assert (found["verdict"], found["gate"]["outcome"]) == ("better", "passed")
    assert found["disputes"]["judged"] == len(rows) < 400
    assert found["interval"][0] < 20 < found["interval"][1]


@with_pool
def test_a_sheet_leads_from_unjudged_to_a_verdict_in_every_view(cli, tmp_path):
    before = cli("compare", *PAIR, "--gate", exits=1).stdout
    assert before.startswith("new@1 against old@1 is unjudged: 30 disputes are open")
    sheet = tmp_path / "disputes.csv"
    rows = judged_rows(cli, sheet, 15)
    assert sheet.read_text().startswith("dispute,id,key,a,b,ruling\n")
    write_csv(sheet, rows)
    assert "may hold rulings" in cli("disputes", *PAIR, "--out", sheet, exits=2).stderr
    assert (
        "Stored 15 rulings by kim."
        in cli("disputes", *PAIR, "--rulings", sheet, "--judge", "kim").stdout
    )
    assert "Stored 0 rulings" in cli("disputes", *PAIR, "--rulings", sheet).stdout
    after = cli("compare", *PAIR, "--gate").stdout
    assert after.startswith(
        "new@1 is better than old@1: it saves 75.0 corrections per 100 documents"
    )
    assert "cannot tell how accurate" in after
    assert len(after.splitlines()) < 20
    assert cli("compare", *PAIR, "--markdown").stdout.startswith("### Better: the gate passes")
    assert report(cli, "pool-v1", "new", "old")["gate"]["outcome"] == "failed"
    (table,) = json.loads(cli("history", "pool", "--json").stdout)["tables"]
    assert [(row["score"], row["verdict"]) for row in table["rounds"]] == [
        (None, None),
        (None, "better"),
    ]
    assert "+75.0" in cli("history").stdout
    assert {row["id"] for row in judged_rows(cli, sheet, 99)}.isdisjoint(row["id"] for row in rows)


@with_pool
def test_a_bad_row_refuses_the_file_whole(cli, tmp_path):
    sheet = tmp_path / "disputes.csv"
    *good, last = judged_rows(cli, sheet, 4)
    for bad, said in (
        (last | {"ruling": "yes"}, "'yes' is no ruling"),
        (last | {"ruling": "a: 5"}, "'a: 5' is no ruling"),
        (last | {"dispute": "d123"}, "no dispute 'd123'"),
        (good[0] | {"ruling": "both"}, "has another ruling above"),
    ):
        write_csv(sheet, [*good, bad])
        error = cli("disputes", *PAIR, "--rulings", sheet, exits=2).stderr
        assert said in error and "disputes.csv, line 5" in error
    assert report(cli)["disputes"]["judged"] == 0


@with_pool
def test_values_stay_text_in_spreadsheets_and_neither_takes_the_right_value(cli, home, tmp_path):
    evaluated(home, "pool-v1", "odd", answers(wrong=[1], total="=1+1"))
    pair, table, book = ("pool-v1", "new", "odd"), tmp_path / "d.csv", tmp_path / "d.xlsx"
    cli("disputes", *pair, "--out", table)
    assert {read_csv(table)[0][side] for side in "ab"} == {"'=1+1", "1.50"}
    cli("disputes", *pair, "--out", book)
    workbook = load_workbook(book)
    cells = workbook.active[2]
    assert {(cell.value, cell.data_type) for cell in cells[3:5]} == {("=1+1", "s"), ("1.50", "s")}
    cells[5].value = "neither: 1.50"
    workbook.save(book)
    assert "reads the same as '1.50'" in cli("disputes", *pair, "--rulings", book, exits=2).stderr
    cells[5].value = " Neither: 999 "
    workbook.save(book)
    cli("disputes", *pair, "--rulings", book)
    assert report(cli, *pair)["disputes"]["rulings"]["neither"] == 1
    found = report(cli, "pool-v1", "odd", "old")["disputes"]  # `old` has 999 there
    assert (found["judged"], found["open"]) == (1, 29)


@with_pool
def test_a_models_rulings_are_shown_beside_the_persons_and_make_no_verdict(cli, home, tmp_path):
    script = home.root / "reader.py"
    script.write_text(
        "def read(document, task):\n"
        "    total = document.read_text().split()[-1]\n"
        "    assert 'total' in task.keys\n"
        "    return {'total': '999' if total.startswith('1') else total}\n"
    )
    config = '[systems.reader]\nkind = "python"\nfunction = "reader:read"\n'
    (home.root / "config.toml").write_text(config)
    assert "side with itself" in cli("disputes", *PAIR, "--model", "new", exits=2).stderr
    assert "30 model-labelled rulings" in cli("disputes", *PAIR, "--model", "reader").stdout
    found = report(cli)
    assert (found["verdict"], found["disputes"]["judged"]) == ("unjudged", 0)
    write_csv(sheet := tmp_path / "d.csv", judged_rows(cli, sheet, 30))
    assert "agrees with the person on 19 of 30" in cli("disputes", *PAIR, "--rulings", sheet).stdout
    evaluated(home, "pool-v1", "saved", answers())
    cli("disputes", *PAIR, "--model", "saved", "--documents", 5)
    assert [(m["model"], m["agreed"], m["compared"]) for m in report(cli)["model_labelled"]] == [
        ("reader", 19, 30),
        ("saved", 5, 5),
    ]


@with_pool
def test_documents_that_a_round_or_its_parent_was_trained_on_are_left_out(cli, home, tmp_path):
    training = write_documents(tmp_path / "training", 4)
    assert "That is no leak" in cli("check-leaks", training).stdout
    assert report(cli)["trained_on"] == []
    cli("check-leaks", training, "--system", "new")
    evaluated(home, "pool-v1", "child", answers(), parent="new")
    for candidate in ("new", "child"):
        found = report(cli, "pool-v1", "old", candidate)
        assert (found["trained_on"], found["documents"]) == (["doc0", "doc1", "doc2", "doc3"], 36)
        assert found["disputes"]["open"] == 26


@with_pool
def test_what_needs_labels_is_refused(cli, tmp_path):
    labels = write_jsonl(tmp_path / "labels.jsonl", [{"id": "x", "labels": {"total": "1"}}])
    for command in (
        ("explain", "pool-v1", "new"),
        ("publish", "pool-v1", "new", "--out", tmp_path / "out"),
        ("export-labels", "pool-v1", "--out", tmp_path / "out.jsonl"),
        ("compare", *PAIR, "--protocol", "fields"),
        ("freeze", "pool", labels),
    ):
        assert "pool-v1 has no labels" in cli(*command, exits=2).stderr
    cli("freeze", "inv", labels)
    assert "--unlabelled" in cli("disputes", "inv-v1", "a", "b", exits=2).stderr


def test_evaluate_shows_what_needs_no_labels_and_flags_a_sudden_change(cli, home, tmp_path):
    folder = write_documents(tmp_path / "pool")
    lines = (f"doc{n}.txt,{'acme' if n < 10 else 'other'}\n" for n in range(30))
    (folder / "metadata.csv").write_text("file_name,slices.issuer\n" + "".join(lines))
    schema = tmp_path / "schema.json"
    schema.write_text(json.dumps({"properties": {"total": {}, "seller": {"type": "string"}}}))
    frozen = cli("freeze", "pool", folder, "--unlabelled", "--schema", schema)
    assert "40 documents, no labels" in frozen.stdout
    assert "no labels" not in frozen.stderr
    assert (
        "Nothing changed"
        in cli("freeze", "pool", folder, "--unlabelled", "--schema", schema).stdout
    )
    (home.root / "config.toml").write_text('[review.formats]\ntotal = "amount"\n')

    def evaluate(wrong, *options):
        wrapped = [{"id": a["id"], "result": a["prediction"]} for a in answers(wrong, "?")[:-1]]
        file = write_jsonl(tmp_path / "answers.jsonl", wrapped)
        return cli("evaluate", "pool-v1", "live", "--predictions", file, *options)

    first = json.loads(evaluate([], "--json").stdout)
    assert (first["scores"], first["statuses"]["missing"]) == ({}, 1)
    assert "suddenly" not in evaluate([0]).stderr
    shown = evaluate(range(6))
    for said in ("no score", "total (format) in 6", "6.4% of 78 values", "issuer=acme 25.0%"):
        assert said in shown.stdout
    assert "live@3 suddenly changed 6.4% of its values since live@2" in shown.stderr
    with reading(home) as db:
        assert db.value("SELECT count(*) FROM disputes WHERE evaluation = 3") == 5
        assert db.value("SELECT count(*) FROM doc_scores") == 0
