import csv
import json
import shutil

import dagster as dg
import pytest

from cord_pipeline.orchestration.assets.defining import NOT_A_TABLE
from cord_pipeline.orchestration.assets.reports import correction_rate
from cord_pipeline.store.database import reading
from cord_pipeline.store.home import Home
from cord_pipeline.store.review.queue import QueueFilter, list_queue
from cord_pipeline.store.review.rates import count_corrections
from cord_pipeline_tests.homes import evaluated
from cord_pipeline_tests.review.queues import act, review_of
from cord_pipeline_tests.review.thresholds.shop import benchmark, labels, lines, production

CHOOSE = ("threshold", "shop-v1", "mine", "--second", "other", "--max-error", "0.04")


@pytest.fixture(scope="module")
def evaluated_home(tmp_path_factory):
    home = Home.find(tmp_path_factory.mktemp("shop") / "home")
    return home, benchmark(home)


@pytest.fixture
def shop(home, evaluated_home):
    shutil.copytree(evaluated_home[0].root, home.root)
    return evaluated_home[1]


@pytest.fixture
def queue(cli, home, shop):
    """Fifty documents: ten have an error, and of the other forty one in ten is drawn."""
    cli(*CHOOSE, "--save")
    return cli("review", "add", *production(home, range(100, 150)), "--threshold", 1).stdout


def listed(home, state="open"):
    with reading(home) as db:
        return list_queue(db, QueueFilter(state=state), 1000)


def overall(home):
    return next(rate for rate in count_corrections(home) if rate.dimension == "system")


def promise_holds(home):
    resources = {"home": home, NOT_A_TABLE: dg.mem_io_manager}
    (check,) = dg.materialize([correction_rate], resources=resources).get_asset_check_evaluations()
    return check.passed


def test_it_says_what_passes_and_writes_a_score_for_each_value(cli, shop, tmp_path):
    said = json.loads(cli(*CHOOSE, "--json", "--scores", tmp_path / "scores.csv").stdout)
    documents = said["documents"]["chosen"]
    assert (documents["passing"], documents["wrong"]) == (80, 0)
    assert documents["bound"] == pytest.approx(1 - 0.05 ** (1 / 80))
    assert said["documents_saved"] == pytest.approx(0.8 * 0.9)
    assert "80.0% of whole documents may skip review" in cli(*CHOOSE).stdout
    with (tmp_path / "scores.csv").open() as file:
        rows = sorted(csv.DictReader(file), key=lambda row: float(row["score"]))
    assert len(rows) == 290
    assert {(row["id"][-1], row["path"]) for row in rows[:10]} == {("0", "paid")}


def test_where_nothing_is_safe_it_says_what_would_help_and_saves_nothing(cli, shop):
    said = cli("threshold", "shop-v1", "mine", "--max-error", 0.01).stdout
    assert said.startswith("Nothing of mine@1 can be shown safe")
    assert "more labelled documents would show 1%" in said
    assert "With --second other@1, it would hold 100.0%" in said
    assert "no threshold to save" in cli(*CHOOSE[:-1], 0.01, "--save", exits=2).stderr


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (("--max-error", 2), "0.02 means 2%"),
        (("--key", "payd"), "no key 'payd'"),
        (("--second", "mine"), "its own second reader"),
        (("--sample-every", 0), "one in 10"),
    ],
)
def test_bad_options_are_explained(cli, shop, more, message):
    assert message in cli(*CHOOSE, *more, exits=2).stderr


def test_the_queue_holds_back_the_sample_and_then_the_rest(home, queue):
    assert (
        "Passed without a person: 36. Held back: 10 that did not pass, and a sample of 4" in queue
    )
    waiting = listed(home)
    assert [row["route"] for row in waiting] == ["sample"] * 4 + ["review"] * 10
    assert [row["document"] for row in waiting[:4]] == sorted(
        row["document"] for row in waiting[:4]
    )
    assert {row["reason"] for row in waiting if row["idx"] in ("d100", "d105")} == {
        "paid: other@1 reads “200.50”",
        "code: other@1 also has “A-105”",
    }


def test_what_passed_is_exported_apart_and_is_never_training_data_or_a_label(cli, home, queue):
    out = home.root.parent / "passed.jsonl"
    cli("export-passed", "--out", out)
    records = [json.loads(line) for line in out.read_text().splitlines()]
    assert {r["id"] for r in records} == {row["idx"] for row in listed(home, "passed")}
    assert [r["prediction"] for r in records] == [labels(int(r["id"][1:])) for r in records]
    assert (
        "no finished review" in cli("export-training", "--out", out.with_name("t"), exits=2).stderr
    )
    assert "no finished review" in cli("freeze", "more", "--from-review", exits=2).stderr


def test_the_export_replaces_an_earlier_one_and_no_other_file(cli, home, queue):
    answers, out = home.root.parent / "from-100" / "mine.jsonl", home.root.parent / "passed.jsonl"
    before = answers.read_bytes()
    assert "not an earlier output" in cli("export-passed", "--out", answers, exits=2).stderr
    assert answers.read_bytes() == before
    for _ in range(2):
        cli("export-passed", "--out", out)


def test_the_sample_stands_for_all_that_passed_in_the_correction_rate(home, queue):
    waiting = listed(home)
    for row in waiting[4:]:
        if row["idx"].endswith("0"):
            act(home, row["document"], "edit", 1, text="1.00")
        else:
            act(home, row["document"], "add", values={"code": "A"})
        act(home, row["document"], "finish")
    assert (overall(home).documents, overall(home).unmeasured) == (10, 40)
    act(home, waiting[0]["document"], "edit", 0, text="Another")
    for row in waiting[:4]:
        act(home, row["document"], "finish")
    # One that somebody picked out is no part of the sample.
    act(home, picked := listed(home, "passed")[0]["document"], "edit", 0, text="Another")
    act(home, picked, "finish")
    rate = overall(home)
    assert (rate.documents, rate.passed, rate.unmeasured) == (50, 40, 0)
    assert (rate.corrected, rate.fields) == (10 + 1 * 10, 150)


def test_a_broken_promise_fails_the_check_and_passes_nothing_more(cli, home, queue):
    first, second, *_ = (row["document"] for row in listed(home))
    act(home, first, "edit", 0, text="Another")
    act(home, first, "finish")
    act(home, second, "finish")
    assert "1 of 2 sampled documents needed a correction" in cli("review", "check").stdout
    assert promise_holds(home)
    act(home, second, "reopen")
    act(home, second, "add", values={"code": "An omitted one"})
    act(home, second, "finish")
    assert "no longer holds" in cli("review", "check", exits=1).stdout
    assert not promise_holds(home)
    later = cli("review", "add", *production(home, range(200, 210)), "--threshold", 1)
    assert "no longer holds" in later.stderr
    assert "Passed without a person: 0." in later.stdout
    out = home.root.parent / "passed.jsonl"
    assert "--requeue" in cli("export-passed", "--out", out, exits=2).stderr
    waiting = len(listed(home))
    assert "Sent 36 documents" in cli("review", "check", "--requeue", exits=1).stdout
    assert (listed(home, "passed"), len(listed(home)), out.exists()) == ([], waiting + 36, False)


def test_a_contradicted_value_is_held_back_though_the_benchmark_had_none(cli, home, shop):
    cli(*CHOOSE, "--key", "store", "--save")  # both read every store right, so all of them pass
    arguments = production(home, range(100, 110), second=lambda n: labels(n) | {"store": "Other"})
    said = cli("review", "add", *arguments, "--threshold", 1).stdout
    assert "Passed without a person: 0. Held back: 10" in said


def test_a_threshold_serves_no_other_round_system_or_readers_unasked(cli, home, shop):
    cli(*CHOOSE, "--save")
    assert "Saved as threshold 1" in cli(*CHOOSE, "--save").stdout
    folder, system, *answers = production(home, range(100, 110))
    add = ("review", "add", folder, "--threshold", 1)
    assert "belongs to mine" in cli(*add, "other", *answers, exits=2).stderr
    assert "chosen with other@1" in cli(*add, system, *answers[:2], exits=2).stderr
    evaluated(home, shop, "mine", lines(labels))
    assert "mine@2 on shop-v1 is a later round" in cli(*add, system, *answers, exits=2).stderr
    assert listed(home, "all") == []
    assert "2 that did not pass" in cli(*add, system, *answers, "--any-round").stdout


def test_a_second_reader_improves_the_queues_scores_without_a_threshold(cli, home, shop):
    cli("review", "add", *production(home, range(100, 110)))
    assert len(listed(home)) == 10
    store, paid, _ = review_of(home, 1).bases
    assert paid.score < 50 < 90 < store.score


def test_a_configured_second_reader_is_run(cli, home, shop):
    (home.root / "reader.py").write_text("def read(task):\n    return {'store': 'Shop 101'}\n")
    (home.root / "config.toml").write_text(
        '[systems.other]\nkind = "python"\nfunction = "reader:read"\n'
    )
    cli("review", "add", *production(home, range(101, 102))[:-1], "other")
    assert [base.reason for base in review_of(home, 1).bases] == [
        None,
        *["other@1 has no such value"] * 2,
    ]
