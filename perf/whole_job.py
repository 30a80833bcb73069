"""The commands of a whole job on many receipts, in CPU seconds and peak memory.

    python -m perf.whole_job [ROW ...] [--documents N] [--many N]

The receipts are generated copies of CORD-v2's, with Qwen's and Donut's answers. The exit status is
1 if answers differ or a target is missed. `perf.runner` has the job against a service.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import cord_pipeline
from cord_pipeline.formats.labels import read_labels
from perf.comparing import CORD
from perf.scoring_data import write_copies
from perf.scoring_timer import with_bytecode

Line = tuple[str, str, bool]  # the work, what was measured and its target, and whether that is met


class Run(NamedTuple):
    output: str
    wall: float
    cpu: float
    peak_bytes: int  # of the largest process

    def __str__(self) -> str:
        return f"{self.cpu:.1f} CPU s, {self.peak_bytes / 1e6:,.0f} MB"


class Job:
    """A frozen version, and two systems' answers to it."""

    def __init__(self, folder: Path, documents: int) -> None:
        self.folder, self.documents = folder, documents
        folder.mkdir()
        trees = [document.labels for document in read_labels(CORD / "labels.jsonl")]
        write_copies(folder / "labels.jsonl", "labels", trees, documents)
        for system in ("qwen", "donut"):
            files = CORD / "labels.jsonl", CORD / "predictions" / f"{system}.jsonl"
            trees = [a.tree or {} for a in cord_pipeline.score(*files, protocols="fields").answers]
            write_copies(folder / f"{system}.jsonl", "prediction", trees, documents)
        self.run("freeze c labels.jsonl")

    def run(self, command: str, **options: Any) -> Run:
        timer = [sys.executable, Path(__file__).with_name("scoring_timer.py"), "cord_pipeline"]
        variables = with_bytecode(self.folder.parent)
        variables |= {"CORD_PIPELINE_HOME": str(self.folder / "home")}
        printed = subprocess.check_output(
            [*timer, *command.split()], cwd=self.folder, env=variables, **options
        )
        return Run(**json.loads(printed))

    def evaluate(self, system: str) -> Run:
        return self.run(f"evaluate c-v1 {system} --predictions {system}.jsonl")


def commands(scratch: Path, options: argparse.Namespace) -> Iterator[Line]:
    job = Job(scratch / "commands", options.documents)
    score, first = job.run("score labels.jsonl qwen.jsonl"), job.evaluate("qwen")
    yield f"score, {job.documents:,} documents", str(score), True
    ratio = first.cpu / score.cpu
    yield "evaluate", f"{first}: {ratio:.2f}× score; at most 1.5×", ratio <= 1.5
    yield "evaluate, with a comparison", str(job.evaluate("donut")), True
    for command in ("explain c-v1 qwen", "explain c-v1 qwen --details", "compare c-v1 qwen donut"):
        run = job.run(command)
        yield command, f"{run}; under 400 MB", run.peak_bytes < 400e6


def cores(scratch: Path, options: argparse.Namespace) -> Iterator[Line]:
    """Linux only. The time that passes means something only on an idle machine."""
    job, allowed = Job(scratch / "cores", options.documents), os.sched_getaffinity(0)
    command = "score labels.jsonl qwen.jsonl --json"
    one = job.run(command, preexec_fn=lambda: os.sched_setaffinity(0, [min(allowed)]))
    every = job.run(command)
    same = one.output == every.output
    times = f"{one.wall:.1f} s and {every.wall:.1f} s ({one.cpu:.1f} and {every.cpu:.1f} CPU s)"
    yield f"score on 1 and {len(allowed)} cores", f"{times}; the same bytes", same


def memory(scratch: Path, options: argparse.Namespace) -> Iterator[Line]:
    run = Job(scratch / "memory", options.many).evaluate("qwen")
    yield f"evaluate, {options.many:,} documents", f"{run}; under 1 GB", run.peak_bytes < 1e9


ROWS = {row.__name__: row for row in (commands, cores, memory)}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m perf.whole_job", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}")
    parser.add_argument("--documents", type=int, default=10_000)
    parser.add_argument("--many", type=int, default=100_000, help="the documents of `memory`")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"there is no row {', '.join(sorted(unknown))}")
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        Job(Path(scratch, "small"), 100).evaluate("qwen")  # so that the bytecode is cached
        for row in options.rows or ROWS:
            for work, measured, met in ROWS[row](Path(scratch), options):
                print(f"{work:30} {measured}{'' if met else ': MISSED'}", flush=True)
                missed |= not met
    return missed


if __name__ == "__main__":
    sys.exit(main())
