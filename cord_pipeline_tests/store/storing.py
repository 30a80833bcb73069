"""Store a home of the current format, once, when that format is new.

    python -m cord_pipeline_tests.store.storing

It holds generated receipts, a row in every table, and a run that was killed after one answer.
"""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from cord_pipeline.demo.answers import write_answers
from cord_pipeline.demo.receipts import write_receipts
from cord_pipeline.model.breakdown import MISREAD
from cord_pipeline.review.correction_rate import store_correction_rates
from cord_pipeline.store.database import reading, writing
from cord_pipeline.store.home import Home
from cord_pipeline.store.migrations import current_format
from cord_pipeline.store.review.audits import add_mark
from cord_pipeline.store.review.mends import Mend, add_mend
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline.store.tables import now
from cord_pipeline_tests.conftest import COMMAND
from cord_pipeline_tests.review.queues import act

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


def fill(home):
    def run(*arguments):
        subprocess.run([*COMMAND, *arguments, "--home", "."], cwd=home.root, check=True)

    for name, count, seed in (("inputs", 3, 0), ("production", 1, 1)):
        labels = write_receipts(home.root / name, count, seed)
        for answers, damage in (("old", 0.4), ("new", 0.1)):
            write_answers(labels, labels.with_name(f"{answers}.jsonl"), damage=damage, seed=0)
    (home.root / "config.toml").write_text(CONFIG)
    (home.root / "reader.py").write_text(READER)
    run("freeze", "shop", "inputs/labels.jsonl", "--licence", "MIT")
    run("evaluate", "shop-v1", "old", "--predictions", "inputs/old.jsonl")
    run("evaluate", "shop-v1", "new", "--predictions", "inputs/new.jsonl", "--parent", "old")
    run("review", "add", "production/labels.jsonl", "old", "--predictions", "production/old.jsonl")
    act(home, 1, "edit", 0, text="김밥")
    act(home, 1, "add", values={"total.tip": "5"})
    act(home, 1, "finish")
    store_correction_rates(home)
    with writing(home) as db:
        old = StoredEvaluation.find(home, "shop-v1", "old")
        misread = next(v for v in old.breakdown() if v.category == MISREAD)
        add_mark(db, old.evaluation, "default", misread, "real_error", "test")
        place = ("default", "receipt-01", "menu[0].cnt")
        label = db.value("SELECT value FROM flattened_gt WHERE path = ? ORDER BY idx", place[2:])
        add_mend(db, "shop-v1", Mend(*place, label, "accepted", "9", "test", now()))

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
        for part in ("dagster", "cache", "locks", "production", "__pycache__"):
            shutil.rmtree(home.root / part, ignore_errors=True)
        home.root.with_name("stalled").unlink()
        home.root.with_name("rows.json").write_text(json.dumps(all_rows(home)))
        shutil.make_archive(str(archive), "xztar", home.root.parent)


if __name__ == "__main__":
    main()
