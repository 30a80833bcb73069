"""A home that an earlier release stored opens whole, and work in it goes on."""

import json
import tarfile

import pytest

from cord_pipeline.review.correction_rate import store_correction_rates
from cord_pipeline.store.database import reading
from cord_pipeline.store.home import Home
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline_tests.orchestration.test_lineage import materialise
from cord_pipeline_tests.review.queues import act
from cord_pipeline_tests.store.storing import STORED, all_rows


def of_formats(*numbers):
    names = [f"format-{number}.tar.xz" for number in numbers]
    return pytest.mark.parametrize("stored_rows", names, indirect=True)


@pytest.fixture(params=sorted(file.name for file in STORED.glob("*.tar.xz")))
def stored_rows(request, home):
    with tarfile.open(STORED / request.param) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # from Python 3.11.4
        archive.extractall(home.root.parent)
    return json.loads(home.root.with_name("rows.json").read_text())


def stored_change(rows):
    return next(row["change"] for row in rows["comparison"] if row["system"] == "new")


def test_it_has_the_schema_of_a_new_home(home, stored_rows, tmp_path):
    def schema(of):
        with reading(of) as db:
            columns = "table_name, column_name, data_type, is_nullable"
            return db.rows(f"SELECT {columns} FROM information_schema.columns ORDER BY ALL")

    assert schema(home) == schema(Home(tmp_path / "new")), "add a step to store/upgrades"


@of_formats(1)
def test_every_row_of_format_1_is_still_there(home, stored_rows):
    found = all_rows(home)
    for table, rows in stored_rows.items():
        if table == "summary":  # the mark of the headline moves to its successor
            rows = [{name: row[name] for name in row if name != "headline"} for row in rows]
        if table == "versions":  # its sentence becomes steps
            rows = [{name: row[name] for name in row if name != "selection"} for row in rows]
        old = [row for row in found[table] if row.get("protocol") != "normalized/2"]
        kept = [{name: row[name] for name in rows[0]} for row in old]
        assert sorted(map(repr, kept)) == sorted(map(repr, rows))


@of_formats(2)
def test_every_stored_row_is_still_there(home, stored_rows):
    found = all_rows(home)
    for table, rows in stored_rows.items():
        kept = [{name: row[name] for name in rows[0]} for row in found[table]]
        assert sorted(map(repr, kept)) == sorted(map(repr, rows))


@of_formats(2)
def test_what_it_published_still_verifies(home, stored_rows, cli):
    published = home.root / "published"
    (archive,) = published.glob("site/*/*.zip")
    for evidence in (published / "folder", published / "judged", archive):
        cli("verify", evidence)


@of_formats(2)
def test_its_rulings_and_its_threshold_still_hold(home, stored_rows, cli, tmp_path):
    cli("publish", "pool-v1", "new", "--against", "old", "--public", "--out", tmp_path / "again")
    for file in (home.root / "published" / "judged").glob("*.json*"):
        assert (tmp_path / "again" / file.name).read_bytes() == file.read_bytes()
    passed = [row for row in stored_rows["review_documents"] if row["state"] == "passed"]
    cli("export-passed", "--out", tmp_path / "passed.jsonl")
    assert len((tmp_path / "passed.jsonl").read_text().splitlines()) == len(passed) > 0


@of_formats(1)
def test_its_evaluations_gain_the_current_protocols_from_their_stored_answers(home, stored_rows):
    found = all_rows(home)
    assert len(found["attempts"]) == len(stored_rows["attempts"])
    for table, columns in (("doc_scores", ("idx", "hit")), ("judgements", ("path", "matched"))):
        first, second = (
            sorted(
                (row["system"], *map(row.get, columns))
                for row in found[table]
                if row["protocol"] == protocol
            )
            for protocol in ("normalized/1", "normalized/2")
        )
        assert first == second != []  # these receipts hold nothing on which the two rules differ
    figures = {row["figure"] for row in found["summary"] if row["protocol"] == "normalized/2"}
    assert {"f1_macro", "exact_documents"} < figures


def test_its_version_and_evaluations_are_known_again_and_still_verify(
    home, stored_rows, cli, tmp_path
):
    labels = home.root / "inputs" / "labels.jsonl"
    assert cli("freeze", "shop", labels, "--without-mends").stdout.split()[-1] == "shop-v1"
    cli("publish", "shop-v1", "old", "--out", tmp_path / "out", "--public")
    cli("verify", tmp_path / "out", "--labels", labels)
    assert "real_error" in (tmp_path / "out" / "audit.csv").read_text()
    assert json.loads(cli("evaluate", "shop-v1", "new", "--json").stdout)["evaluation"] == 1
    compared = json.loads(cli("compare", "shop-v1", "old", "new", "--json").stdout)
    assert compared["change"] == pytest.approx(stored_change(stored_rows))


@pytest.mark.parametrize(
    ("stored_rows", "rule"),
    [("format-1.tar.xz", 1), ("format-2.tar.xz", 2)],
    indirect=["stored_rows"],
)
def test_its_breakdowns_keep_their_rule(home, stored_rows, rule):
    row = stored_rows["value_breakdown"][0]
    stored = StoredEvaluation.find(home, row["version"], row["system"], row["input_path"])
    assert stored.breakdown_rules() == rule


def test_its_reviews_give_the_same_correction_rate(home, stored_rows):
    act(home, 1, "undo")  # so that the outcomes are worked out anew from the stored steps
    act(home, 1, "finish")
    store_correction_rates(home)
    columns = list(stored_rows["correction_rate"][0])
    counted, stored = (
        sorted(
            repr([row[name] for name in columns])
            for row in rows["correction_rate"]
            if row["dimension"] != "week"
        )
        for rows in (all_rows(home), stored_rows)
    )
    assert counted == stored != []


def test_its_killed_run_resumes_and_its_corrections_export(home, stored_rows, cli, tmp_path):
    cli("evaluate", "shop-v1", "live")
    live = [row for row in all_rows(home)["raw_predictions"] if row["system"] == "live"]
    totals = {row["idx"]: row["answer"]["prediction"]["total"]["total_price"] for row in live}
    assert totals == {"receipt-01": "1", "receipt-02": "2", "receipt-03": "2"}
    cli("export-training", "--out", tmp_path / "training")
    exported = json.loads((tmp_path / "training" / "metadata.jsonl").read_text())
    tree = json.loads(exported["ground_truth"])["gt_parse"]
    assert ("김밥" in tree["menu"][0].values(), tree["total"]["tip"]) == (True, "5")


@pytest.mark.parametrize("asset", ["doc_scores", "value_breakdown", "summary", "comparison"])
def test_each_asset_runs_alone_on_its_stored_rows(home, stored_rows, asset):
    def scores():
        rows = all_rows(home)["doc_scores"]
        return sorted(repr(row) for row in rows if row["protocol"] != "normalized/1")

    before = scores()
    assert materialise(home, [asset], "shop-v1/new").success
    assert scores() == before


def test_a_round_whose_scores_alone_were_made_again_is_still_a_baseline(home, stored_rows, cli):
    assert materialise(home, ["doc_scores"], key="shop-v1/old").success
    compared = json.loads(cli("compare", "shop-v1", "old", "new", "--json").stdout)
    assert compared["change"] == pytest.approx(stored_change(stored_rows))
