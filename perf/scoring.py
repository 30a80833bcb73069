"""Scoring speed and memory beside the peers, with a check that the answers are equal.

    python -m perf.scoring [ROW ...] [--data FOLDER] [--sizes N ...] [--cpu]

The exit status is 1 if answers differ or a target is missed.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import cord_pipeline
from cord_pipeline.extras import is_installed
from cord_pipeline.formats.answers.joining import join
from cord_pipeline.formats.answers.predictions import read_predictions
from cord_pipeline.formats.labels import read_labels
from cord_pipeline.formats.records.trees import read_tree
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.scoring.protocols.registry import find_protocol
from cord_pipeline.scoring.protocols.tree_distance import COMPILATION
from perf.scoring_data import long_invoice, write_copies
from perf.scoring_peers import anls_star, zss_accuracy
from perf.scoring_timer import with_bytecode

REPOSITORY = Path(__file__).resolve().parent.parent
REPEATS = 5


class Run(NamedTuple):
    seconds: float
    answer: Any
    peak_bytes: int = 0


class Line(NamedTuple):
    work: str
    measured: str
    target: str
    met: bool
    equal: bool


@dataclass
class Bench:
    data: Path
    scratch: Path
    sizes: Sequence[int]
    cpu: bool

    def __post_init__(self) -> None:
        self.files = (self.data / "labels.jsonl", self.data / "predictions" / "qwen.jsonl")
        documents = read_labels(self.files[0])
        predictions = join(documents, read_predictions(self.files[1]), "qwen")
        self.pairs = list(zip(documents, predictions, strict=True))

    def call(self, work: Callable[[], Any], repeats: int = REPEATS) -> Run:
        """The quickest of several calls in this process."""
        clock = time.process_time if self.cpu else time.perf_counter
        runs = []
        for _ in range(repeats):
            start = clock()
            answer = work()
            runs.append(Run(clock() - start, answer))
        return min(runs, key=lambda run: run.seconds)

    def child(self, module: str, *arguments: object, **variables: str) -> Run:
        """One run of `python -m MODULE`, with cached bytecode as after `pip install`."""
        done = subprocess.run(
            [sys.executable, "-m", "perf.scoring_timer", module, *map(str, arguments)],
            capture_output=True,
            text=True,
            cwd=REPOSITORY,
            env=with_bytecode(self.scratch) | variables,
        )
        if done.returncode:
            sys.exit(f"{module} failed:\n{done.stderr}")
        timed = json.loads(done.stdout)
        answer = json.loads(timed["output"]) if "--json" in arguments else None
        return Run(timed["cpu" if self.cpu else "wall"], answer, timed["peak_bytes"])

    def ours(self, protocol: str) -> Run:
        count, config = find_protocol(protocol).count, ScoringConfig()
        return self.call(lambda: [count(*pair, config).score for pair in self.pairs], 20)

    def peer(self, function: Callable[..., float]) -> Run:
        return self.call(lambda: [function(d.labels, p.tree or {}) for d, p in self.pairs], 2)

    @cached_property
    def zss(self) -> Run:
        return self.peer(zss_accuracy)

    @cached_property
    def scores(self) -> dict[str, Any]:
        return dict(cord_pipeline.score(*self.files).to_dict()["scores"])


def close(ours: Sequence[float], theirs: Sequence[float]) -> bool:
    return all(math.isclose(a, b, abs_tol=1e-9) for a, b in zip(ours, theirs, strict=True))


def main_figures(scores: dict[str, Any]) -> list[float]:
    return [figures[find_protocol(name).main] for name, figures in scores.items()]


def faster(work: str, ours: Run, peer: Run, target: int, equal: bool) -> Line:
    times = peer.seconds / ours.seconds
    measured = f"{times:.1f}× ({ours.seconds:.3f} s against {peer.seconds:.3f} s)"
    return Line(work, measured, f"{target}×", times >= target, equal)


def tree_engines() -> Iterator[str]:
    """Each in turn. A long job turns to numba by itself; here it is compiled beforehand."""
    usual = COMPILATION.after_nodes
    COMPILATION.after_nodes = math.inf
    yield "default"
    if is_installed("numba"):
        COMPILATION.after_nodes = 0
        cord_pipeline.score([{"a": "x"}], [{"a": "y"}], protocols="tree")
        yield "fast, once compiled"
    COMPILATION.after_nodes = usual


def tree(bench: Bench) -> Iterator[Line]:
    for engine in tree_engines():
        ours, target = bench.ours("tree"), 40 if engine == "default" else 300
        equal = close(ours.answer, bench.zss.answer)
        yield faster(f"tree ({engine}) against zss", ours, bench.zss, target, equal)


def anls(bench: Bench) -> Iterator[Line]:
    ours, peer = bench.ours("anls"), bench.peer(anls_star)
    yield faster("anls against anls-star", ours, peer, 5, close(ours.answer, peer.answer))


def command(bench: Bench) -> Iterator[Line]:
    """The peer is given its trees, and its own start-up is not counted."""
    runs = [bench.child("cord_pipeline", "score", *bench.files, "--json") for _ in range(REPEATS)]
    ours = min(runs, key=lambda run: run.seconds)
    accuracy = sum(bench.zss.answer) / len(bench.zss.answer)
    equal = close([ours.answer["scores"]["tree"]["accuracy_macro"]], [accuracy])
    yield faster("the score command against zss", ours, bench.zss, 5, equal)


def evaluate(bench: Bench) -> Iterator[Line]:
    """Both instances exist after the first round, which is therefore never the quickest."""
    home, instance = bench.scratch / "home", bench.scratch / "dagster"
    instance.mkdir()
    (instance / "dagster.yaml").write_text("telemetry:\n  enabled: false\n")
    bench.child("cord_pipeline", "freeze", "cord", bench.files[0], "--home", home)
    options = ("--predictions", bench.files[1], "--home", home, "--json")
    ours, peer = [], []
    for number in range(4):
        ours.append(bench.child("cord_pipeline", "evaluate", "cord-v1", f"s{number}", *options))
        peer.append(bench.child("perf.scoring_empty_job", DAGSTER_HOME=str(instance)))
    seconds, floor = (min(run.seconds for run in runs) for runs in (ours, peer))
    yield Line(
        "evaluate against six empty assets",
        f"{seconds / floor:.2f}× the time ({seconds:.2f} s against {floor:.2f} s)",
        "at most 2×",
        seconds <= 2 * floor,
        close(main_figures(ours[-1].answer["scores"]), main_figures(bench.scores)),
    )


def scale(bench: Bench) -> Iterator[Line]:
    """Linear means that a document costs at most a quarter more than at the size before."""
    bench.child("cord_pipeline", "score", *bench.files, "--json")
    sides = {
        "labels": [document.labels for document, _ in bench.pairs],
        "prediction": [prediction.tree or {} for _, prediction in bench.pairs],
    }
    before = math.inf
    for size in sorted(bench.sizes):
        files = [write_copies(bench.scratch / f"{k}.jsonl", k, t, size) for k, t in sides.items()]
        run = bench.child("cord_pipeline", "score", *files, "--json")
        each = run.seconds / size
        yield Line(
            f"the score command on {size:,} documents",
            f"{run.seconds:.1f} s, {1000 * each:.2f} ms each, {run.peak_bytes / 1e6:,.0f} MB",
            "linear, under 2 GB",
            each <= 1.25 * before and run.peak_bytes < 2e9,
            close(main_figures(run.answer["scores"]), main_figures(bench.scores)),
        )
        before = each


def invoice(bench: Bench) -> Iterator[Line]:
    """zss needs minutes for 200 items, so it checks an invoice of 12 from the same generator."""
    short, (labels, answer) = long_invoice(12), long_invoice(200)
    expected, first = zss_accuracy(*map(read_tree, short)), None
    for engine in tree_engines():
        run = bench.call(lambda: cord_pipeline.score([labels], [answer]).documents, 2)
        first = first or run.answer
        checked = cord_pipeline.score([short[0]], [short[1]], protocols="tree").headline
        equal = run.answer == first and close([checked or 0], [expected])
        work = f"200 line items, all protocols ({engine})"
        yield Line(work, f"{run.seconds:.2f} s", "none", True, equal)


ROWS = {row.__name__: row for row in (tree, anls, command, evaluate, scale, invoice)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m perf.scoring", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}")
    parser.add_argument(
        "--data",
        type=Path,
        default=REPOSITORY.parent / "shared" / "data" / "cord-test",
        help="a folder with labels.jsonl and predictions/qwen.jsonl",
    )
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 10_000, 100_000])
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"there is no row {', '.join(sorted(unknown))}")
    if any(size <= 0 or size % 100 for size in options.sizes):
        parser.error("sizes must be multiples of 100")
    if not (options.data / "predictions" / "qwen.jsonl").is_file():
        parser.error(f"{options.data} lacks predictions/qwen.jsonl; name the folder with --data")
    print("| Work | Measured | Target | Answers |\n|---|---|---|---|")
    passed = True
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.data.resolve(), Path(scratch), options.sizes, options.cpu)
        for line in (line for row in options.rows or ROWS for line in ROWS[row](bench)):
            target = line.target + ("" if line.met else ": MISSED")
            answers = "equal" if line.equal else "DIFFERENT"
            print(f"| {line.work} | {line.measured} | {target} | {answers} |", flush=True)
            passed &= line.met and line.equal
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
