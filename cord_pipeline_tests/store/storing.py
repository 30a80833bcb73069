"""Store a home of the current format, once, when that format is new.

    python -m cord_pipeline_tests.store.storing

It holds generated documents, a row in every table, what it published, and a run that was killed
after one answer.
"""

import json
import os
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from cord_pipeline.demo.answers import write_answers
from cord_pipeline.demo.receipts import write_receipts
from cord_pipeline.model.breakdown import MISREAD
from cord_pipeline.review.correction_rate import store_correction_rates
from cord_pipeline.store.database import reading, writing
from cord_pipeline.store.home import Home
from cord_pipeline.store.migrations import current_format
from cord_pipeline.store.review.audits import add_mark
from cord_pipeline.store.review.changes import apply_once
from cord_pipeline.store.review.mends import Mend, add_mend
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline.store.tables import now
from cord_pipeline_tests.conftest import COMMAND, read_csv, write_csv, write_jsonl
from cord_pipeline_tests.review.queues import act
from cord_pipeline_tests.review.thresholds import shop

STORED = Path(__file__).with_name("stored_homes")
CONFIG = """\
[scoring]
critical = ["total.total_price"]

[systems.live]
kind = "python"
function = "reader:read"
hardware = "one CPU"
"""
READER = """\
import os, pathlib, time
def read(document, task):
    if task.id != "receipt-01" and os.environ.get("STALL"):
        pathlib.Path(os.environ["STALL"]).touch()
        time.sleep(600)
    return {"total": {"total_price": "1" if os.environ.get("STALL") else "2"}}
"""


def all_rows(home):
    with reading(home) as db:
        tables = db.rows("SELECT table_name FROM information_schema.tables ORDER BY 1")
        rows = {t["table_name"]: db.rows(f"FROM {t['table_name']}") for t in tables}
    del rows["home_format"]
    return json.loads(json.dumps(rows, default=str))


def run_in(home, *arguments):
    subprocess.run([*COMMAND, *map(str, arguments), "--home", "."], cwd=home.root, check=True)


def rule_for_a(sheet):
    write_csv(sheet, [row | {"ruling": "a"} for row in read_csv(sheet)])


def judge_a_pool(home):
    run = partial(run_in, home)
    run("freeze", "pool", "pool/images", "--unlabelled")
    for system in ("old", "new"):
        run("evaluate", "pool-v1", system, "--predictions", f"pool/{system}.jsonl")
    trained_on = min((home.root / "pool" / "images").iterdir()).relative_to(home.root)
    run("check-leaks", trained_on, "--system", "new")
    sheet = home.root / "pool" / "rulings.csv"
    run("disputes", "pool-v1", "old", "new", "--out", sheet)
    rule_for_a(sheet)
    run("disputes", "pool-v1", "old", "new", "--rulings", sheet, "--judge", "test")
    run("publish", "pool-v1", "new", "--against", "old", "--public", "--out", "published/judged")


def choose_a_threshold(home):
    run = partial(run_in, home)
    orders = range(40)
    write_jsonl(home.root / "orders.jsonl", shop.lines(shop.labels, orders, key="labels"))
    run("freeze", "orders", "orders.jsonl")
    for system, answer in (("mine", shop.mine), ("other", shop.labels)):
        write_jsonl(home.root / f"{system}.jsonl", shop.lines(answer, orders))
        run("evaluate", "orders-v1", system, "--predictions", f"{system}.jsonl")
    run("threshold", "orders-v1", "mine", "--second", "other", "--max-error", 0.1, "--save")


def fill(home):
    run = partial(run_in, home)
    for name, count, seed in (("inputs", 3, 0), ("production", 1, 1), ("pool", 3, 2)):
        labels = write_receipts(home.root / name, count, seed)
        for answers, damage in (("old", 0.4), ("new", 0.1)):
            write_answers(labels, labels.with_name(f"{answers}.jsonl"), damage=damage, seed=0)
    choose_a_threshold(home)  # before the config, whose critical key its labels lack
    (home.root / "config.toml").write_text(CONFIG)
    (home.root / "reader.py").write_text(READER)
    run("freeze", "shop", "inputs/labels.jsonl", "--licence", "MIT")
    run("evaluate", "shop-v1", "old", "--predictions", "inputs/old.jsonl")
    run("evaluate", "shop-v1", "new", "--predictions", "inputs/new.jsonl", "--parent", "old")
    run("review", "add", "production/labels.jsonl", "old", "--predictions", "production/old.jsonl")
    act(home, 1, "edit", 0, text="김밥")
    act(home, 1, "add", values={"total.tip": "5"})
    act(home, 1, "finish")
    run("evaluate", "shop-v1", "outage", "--predictions", "inputs/old.jsonl")
    run("withdraw", "shop-v1", "outage", "--why", "the service was down")
    judge_a_pool(home)
    orders = shop.production(home, range(100, 104))
    run("review", "add", *orders, "--threshold", 1)
    shutil.rmtree(orders[0].parent)
    store_correction_rates(home)
    with writing(home) as db:
        apply_once(db, "a change", lambda _: None)
        old = StoredEvaluation.find(home, "shop-v1", "old")
        misread = next(v for v in old.breakdown() if v.category == MISREAD)
        add_mark(db, old.evaluation, "default", misread, "real_error", "test")
        place = ("default", "receipt-01", "menu[0].cnt")
        label = db.value("SELECT value FROM flattened_gt WHERE path = ? ORDER BY idx", place[2:])
        add_mend(db, "shop-v1", Mend(*place, label, "accepted", "9", "test", now()))
    run("publish", "shop-v1", "new", "--out", "published/folder")
    run("site", "--version", "shop-v1", "--out", "published/site")

    stalled = home.root.with_name("stalled")
    live = [*COMMAND, "evaluate", "shop-v1", "live", "--home", str(home.root)]
    with subprocess.Popen(live, env={**os.environ, "STALL": str(stalled)}) as process:
        while not (stalled.exists() and any(home.journals.glob("*.jsonl"))):
            assert process.poll() is None
        process.kill()


def main():
    archive = STORED / f"format-{current_format()}"
    if list(STORED.glob(f"{archive.name}.*")):
        raise SystemExit(f"{archive.name} is stored already, and a released home never changes.")
    with tempfile.TemporaryDirectory() as scratch:
        home = Home(Path(scratch, "stored", "home").resolve())
        fill(home)
        # Dagster's own files hold this machine's paths, and no score.
        for part in ("dagster", "cache", "locks", "production", "pool", "__pycache__"):
            shutil.rmtree(home.root / part, ignore_errors=True)
        home.root.with_name("stalled").unlink()
        rows = all_rows(home)
        assert all(rows.values()), [table for table in rows if not rows[table]]
        home.root.with_name("rows.json").write_text(json.dumps(rows))
        shutil.make_archive(str(archive), "xztar", home.root.parent)


if __name__ == "__main__":
    main()
