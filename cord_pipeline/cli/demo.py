"""`cord-pipeline demo`"""

import shlex
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from rich.text import Text

from cord_pipeline.benchmarks.freezing import Frozen, freeze
from cord_pipeline.benchmarks.sources import load_source
from cord_pipeline.benchmarks.unlabelled import load_pool, read_source
from cord_pipeline.cli import compare, review, verify
from cord_pipeline.cli.evaluate import evaluate
from cord_pipeline.cli.freeze import report
from cord_pipeline.cli.options import HomeOption
from cord_pipeline.cli.output import console, progress_bars, warn
from cord_pipeline.comparison.disputes.result import JudgedComparison
from cord_pipeline.comparison.disputes.wording import judged_view
from cord_pipeline.comparison.files import compare as compare_files
from cord_pipeline.comparison.sections import comparison_view
from cord_pipeline.demo.answers import write_answers
from cord_pipeline.demo.receipts import write_receipts
from cord_pipeline.demo.rounds import (
    CLOSE_ROUNDS,
    ROUNDS,
    generate_answers,
    read_receipts,
    write_close_round,
)
from cord_pipeline.evaluation.request import Request
from cord_pipeline.extras import install_command, is_installed
from cord_pipeline.orchestration.launching import launch_disclosure, launch_evaluation, launch_site
from cord_pipeline.review.queue.intake import queue_answers
from cord_pipeline.review.queue.sources import saved_answers
from cord_pipeline.store.database import check_format
from cord_pipeline.store.home import Home
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline.terminal.comparison_table import print_view
from cord_pipeline.terminal.explain.evidence import evidence_under
from cord_pipeline.terminal.explain.overview import print_categories

RECEIPTS = 12
POOL, POOL_RECEIPTS = "demo-pool", 60
FREEZE_CORD = "freeze cord100 hf:naver-clova-ix/cord-v2 --split test --first 100"
EVALUATE_CORD = "evaluate cord100-v1 ocr"


def command(home: HomeOption = None) -> None:
    """Run the whole job on generated receipts: freeze, two rounds, a verdict and the evidence."""
    place = Home.find(home)
    check_format(place)
    folder = place.root / "demo"
    has_ocr = is_installed("rapidocr") and is_installed("onnxruntime")
    if not has_ocr:
        warn(
            "The 'ocr' extra is not installed, so both rounds' answers are generated from the "
            f"labels. For a real reader: {install_command('ocr')}"
        )

    console.rule("1. Freeze generated receipts", align="left")
    labels = write_receipts(folder, RECEIPTS, seed=0)
    write_answers(labels, folder / "answers.jsonl", damage=0.12, seed=1)  # to try the docs on
    frozen = _freeze(place, labels)
    version = frozen.version.name

    titles = ("the ocr reader", "the same reader on degraded images")
    for step, (name, parent, title) in enumerate(
        zip(ROUNDS, (None, ROUNDS[0]), titles, strict=True), 2
    ):
        console.rule(
            f"{step}. Evaluate {name}: {title if has_ocr else 'generated answers'}", align="left"
        )
        if has_ocr:
            with progress_bars() as progress:
                answers = read_receipts(folder, frozen.documents, name, progress)
        else:
            answers = generate_answers(labels, name)
        evaluate(place, version, name, Request(predictions=str(answers), parent=parent))
        if parent is None:
            stored = StoredEvaluation.find(place, version, name)
            print_categories(console, evidence_under(stored, "containment"))

    console.rule("4. Should round-2 ship?", align="left")
    _compare(place, version, *ROUNDS)

    console.rule("5. Publish round-1, and verify it as a stranger would", align="left")
    made = "read by the built-in ocr reader" if has_ocr else "with answers generated from labels"
    conditions = f"A demo on generated receipts, {made}."
    launch_disclosure(place, version, ROUNDS[0], folder / "disclosure", conditions=conditions)
    verify.command(folder / "disclosure", labels=str(labels))
    page, _ = launch_site(place, folder / "site", versions=[version])

    console.rule(
        "6. Queue other generated receipts, with generated answers, for review", align="left"
    )
    _queue(place, folder / "production")
    _undecided_round(place, folder, labels)
    is_usual = home is None and place.root == Path("data").resolve()
    _print_next(version, folder, page, [] if is_usual else ["--home", str(place.root)])


def _freeze(home: Home, labels: Path) -> Frozen:
    documents, found = load_source(str(labels))
    provenance = replace(found, source="generated receipts", licence="MIT")
    frozen = freeze(home, "demo", documents, provenance)
    report(home, frozen)
    return frozen


def _queue(home: Home, folder: Path) -> None:
    labels = write_receipts(folder, RECEIPTS, seed=1)
    answers = write_answers(labels, folder / "answers.jsonl", damage=0.12, seed=1)
    documents, predictions, _ = saved_answers(read_source(labels), answers, None, None)
    review.report(queue_answers(home, "generated", documents, predictions), "generated")


def _undecided_round(home: Home, folder: Path, labels: Path) -> None:
    console.rule("7. A round that so few labels cannot decide (generated answers)", align="left")
    old, new = (write_close_round(labels, name) for name in CLOSE_ROUNDS)
    print_view(console, comparison_view(compare_files(labels, old, new)))

    console.rule("8. Settle it on unlabelled receipts, where the two disagree", align="left")
    hidden = write_receipts(folder / "pool", POOL_RECEIPTS, seed=2)
    documents, found = load_pool(hidden)
    provenance = replace(found, source="generated receipts", licence="MIT")
    pool = freeze(home, POOL, documents, provenance, unlabelled=True).version.name
    for name in CLOSE_ROUNDS:
        answers = write_close_round(hidden, name)
        launch_evaluation(home, pool, name, Request(predictions=str(answers)))
    _compare(home, pool, *CLOSE_ROUNDS)


def _compare(home: Home, version: str, baseline: str, candidate: str) -> None:
    found = compare.compare_stored(home, version, baseline, candidate)
    if isinstance(found, JudgedComparison):
        print_view(console, judged_view(found))
    else:
        print_view(console, comparison_view(found.comparison))


def _print_next(version: str, folder: Path, page: Path, home_option: list[str]) -> None:
    def line(words: str) -> str:
        return shlex.join([*_program(), *words.split(), *home_option])

    console.rule("Next", align="left")
    for purpose, how in {
        "The evidence": str(folder / "disclosure"),
        "The benchmark page": page.as_uri(),
        "Where the points went": line(f"explain {version} {ROUNDS[1]}"),
        "The lineage": line("ui"),
        "The review screen": line("review"),
        "Settle the last round": f"{line('review')}, and open Rounds",
        "Real CORD": f"{line(FREEZE_CORD)} && {line(EVALUATE_CORD)}",
    }.items():
        console.print(Text.assemble((f" {purpose:22} ", "dim"), how), soft_wrap=True)


def _program() -> list[str]:
    """After `make demo`, the command is in an environment that nobody has activated yet."""
    if shutil.which("cord-pipeline"):
        return ["cord-pipeline"]
    script = shutil.which("cord-pipeline", path=Path(sys.executable).parent)
    return [script] if script else [sys.executable, "-m", "cord_pipeline"]
