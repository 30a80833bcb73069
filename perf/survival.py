"""Stop each writing command badly, and check that nothing stored is lost or half written.

    python -m perf.survival [--tries N] [--small-disk DIR] [COMMAND ...]

Each try starts from a copy of one home. The command is killed at a random moment after its first
write or, with --small-disk (an empty file system of about 100 MB, such as a tmpfs), run with a
random few bytes left. Then every earlier row must still be there, an output folder must be whole
or absent, and running the command again must give what an undisturbed run gives.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from cord_pipeline.demo.answers import write_answers
from cord_pipeline.demo.receipts import write_receipts
from cord_pipeline.store.database import reading
from cord_pipeline.store.home import HOME_VARIABLE, Home
from cord_pipeline_tests.review.queues import act
from cord_pipeline_tests.store.storing import STORED, rule_for_a

CORD_PIPELINE = [sys.executable, "-m", "cord_pipeline"]
CONFIG = """[systems.live]
kind = "command"
command = ["echo", '{"total": {"total_price": "1"}}', "{document}"]
"""
PAIR = ("pool-v1", "first", "second")
QUERIES = [
    "SELECT version, fingerprint FROM versions",
    "SELECT version, idx, labels_hash, source_hash FROM documents",
    "SELECT version, system, evaluation, complete FROM evaluations",
    "SELECT version, system, evaluation FROM withdrawals",
    "SELECT version, system, evaluation, idx, status FROM raw_predictions",
    "FROM doc_scores",
    "FROM value_breakdown",
    "FROM summary",
    "SELECT system, idx, state FROM review_documents",
    "FROM corrections",
    "SELECT dispute, ruling FROM rulings",
]


def commands(inputs: Path) -> dict[str, list[str | Path]]:
    old, new = inputs / "old", inputs / "new"
    return {
        "freeze": ["freeze", "other", new / "labels.jsonl"],
        "grow": ["grow", "b-v1", new / "labels.jsonl", "--training", "out"],
        "evaluate": ["evaluate", "b-v1", "second", "--predictions", old / "worse.jsonl"],
        "run": ["evaluate", "b-v1", "live"],
        "publish": ["publish", "b-v1", "first", "--out", "out"],
        "site": ["site", "--out", "out"],
        "queue": [
            "review",
            "add",
            new / "labels.jsonl",
            "other",
            "--predictions",
            new / "answers.jsonl",
        ],
        "export": ["export-training", "--out", "out"],
        "labelled": ["freeze", "reviewed", "--from-review"],
        "pool": ["freeze", "other", new / "images", "--unlabelled"],
        "labels": ["export-labels", "b-v1", "--out", "out"],
        "withdraw": ["withdraw", "b-v1", "first", "--why", "an outage"],
        "rulings": ["disputes", *PAIR, "--rulings", inputs / "rulings.csv", "--judge", "test"],
        "judged": ["publish", *PAIR[::2], "--against", PAIR[1], "--public", "--out", "out"],
        "migrate": ["history"],
    }


def start(work: Path, command: list[str | Path]) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [*CORD_PIPELINE, *command],
        cwd=work,
        env={**os.environ, HOME_VARIABLE: "home"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def finish(work: Path, command: list[str | Path]) -> None:
    process = start(work, command)
    said = process.communicate()[1]
    assert process.returncode == 0, f"{command}: {said}"


def prepare(inputs: Path, base: Path) -> None:
    for name, seed in (("old", 1), ("new", 2)):
        labels = write_receipts(inputs / name, 12, seed)
        labels.write_text(labels.read_text().replace('"id": "', f'"id": "{name}'))
        write_answers(labels, inputs / name / "answers.jsonl", damage=0.1, seed=0)
        write_answers(labels, inputs / name / "worse.jsonl", damage=0.3, seed=0)
    (base / "home").mkdir(parents=True)
    (base / "home" / "config.toml").write_text(CONFIG)
    finish(base, ["freeze", "b", inputs / "old" / "labels.jsonl"])
    finish(base, ["evaluate", "b-v1", "first", "--predictions", inputs / "old" / "answers.jsonl"])
    new = inputs / "new"
    finish(
        base,
        ["review", "add", new / "labels.jsonl", "first", "--predictions", new / "answers.jsonl"],
    )
    for number in range(1, 7):
        act(Home(base / "home"), number, "finish")
    finish(base, ["freeze", "pool", inputs / "old" / "labels.jsonl", "--unlabelled"])
    for system, answers in zip(PAIR[1:], ("answers.jsonl", "worse.jsonl"), strict=True):
        finish(base, ["evaluate", PAIR[0], system, "--predictions", inputs / "old" / answers])
    sheet = inputs / "rulings.csv"
    finish(base, ["disputes", *PAIR, "--out", sheet])
    rule_for_a(sheet)


def stored(work: Path) -> set[str]:
    with reading(Home(work / "home")) as db:
        return {repr(row) for query in QUERIES for row in db.rows(query)}


def written(work: Path) -> dict[Path, bytes]:
    return {f.relative_to(work): f.read_bytes() for f in work.glob("out/**/*") if f.is_file()}


def first_write(work: Path, process: subprocess.Popen[str]) -> float:
    """Every command takes the database's lock first; a kill before that would prove nothing."""
    while process.poll() is None and not (work / "home" / "locks").exists():
        time.sleep(0.002)
    return time.monotonic()


def fresh_copy(base: Path, work: Path) -> Path:
    shutil.rmtree(work, ignore_errors=True)
    return Path(shutil.copytree(base, work, ignore=shutil.ignore_patterns("locks")))


def kill(work: Path, command: list[str | Path], after: float) -> bool:
    process = start(work, command)
    first_write(work, process)
    with suppress(subprocess.TimeoutExpired):
        process.wait(after)
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    return process.returncode != 0


def starve(work: Path, command: list[str | Path], spare: int) -> bool:
    filler = work.parent / "filler"
    filler.write_bytes(bytes(shutil.disk_usage(work).free - spare))
    process = start(work, command)
    said = process.communicate()[1]
    filler.unlink()
    assert process.returncode in (0, 2) and "Traceback" not in said, f"{spare} bytes: {said}"
    return process.returncode != 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", metavar="COMMAND")
    parser.add_argument("--tries", type=int, default=5)
    parser.add_argument("--small-disk", type=Path)
    options = parser.parse_args()
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        inputs, base = Path(scratch, "inputs"), Path(scratch, "base")
        work = (options.small_disk or Path(scratch)) / "work"
        prepare(inputs, base)
        bases = {"migrate": Path(scratch, "format 1")}
        shutil.unpack_archive(STORED / "format-1.tar.xz", bases["migrate"])
        for name in options.names or commands(inputs):
            command = commands(inputs)[name]
            source = bases.get(name, base)
            before = stored(fresh_copy(source, work))
            process = start(fresh_copy(source, work), command)
            began = first_write(work, process)
            said = process.communicate()[1]
            assert process.returncode == 0, said
            seconds, rows, files = time.monotonic() - began, stored(work), written(work)
            assert rows >= before, f"{name} removes a row"
            stopped = 0
            for _ in range(options.tries):
                fresh_copy(source, work)
                if options.small_disk:
                    stopped += starve(work, command, int(10 ** chance.uniform(3, 6.3)))
                else:
                    stopped += kill(work, command, chance.uniform(0, 0.85 * seconds))
                assert stored(work) >= before, f"{name} lost a row"
                assert written(work) in ({}, files), f"{name} left half a folder"
                # A second pass is a new evaluation, and a second withdrawal is refused.
                if name not in ("run", "withdraw") or stored(work) != rows:
                    finish(work, command)
                assert (stored(work), written(work)) == (rows, files), f"{name} did not recover"
            print(f"{name:9} stopped in {stopped} of {options.tries} tries; all recovered")
        shutil.rmtree(work)


if __name__ == "__main__":
    main()
