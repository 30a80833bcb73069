"""How often the gate gives each outcome, for rounds that are equally good and for worse ones.

Run `python -m perf.false_alarms [TRIALS]`. Every draw is seeded. A trial makes a benchmark with
slices and keys, then five rounds and a candidate, and runs the product's own gate: against the
last round as baseline, and against the best of the other four.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.random import Generator

from cord_pipeline import score
from cord_pipeline.scoring.statistics.findings import KeyScores, Scores
from cord_pipeline.scoring.statistics.gate import OUTCOMES, Outcome, run_gate
from cord_pipeline.scoring.statistics.paired import counts_of
from cord_pipeline.scoring.statistics.verdicts import Contrast

CORD = Path(__file__).resolve().parents[2] / "shared" / "data" / "cord-test"
SIZES = (30, 48, 99)
ROUNDS = 5  # before the candidate
KEYS = 4
TRIALS = 500
LIMIT = 0.05

Slices = dict[str, np.ndarray]


def threes(_random: Generator, size: int) -> Slices:
    return {f"issuer={start // 3}": np.arange(start, start + 3) for start in range(0, size, 3)}


def mixed(random: Generator, size: int) -> Slices:
    """Issuers of 3, 1, 1, 2 and 5 documents and three that share the rest; languages; types."""
    issuers = [0, 0, 0, 1, 2, 3, 3, *[4] * 5, *(5 + index % 3 for index in range(size - 12))]
    attributes = {
        "issuer": np.array(issuers),
        "language": random.permutation(np.arange(size) % 3 == 0),
        "doc_type": random.permutation(np.arange(size) % 5 == 0),
    }
    return {
        f"{name}={value}": np.flatnonzero(values == value)
        for name, values in attributes.items()
        for value in np.unique(values)
    }


@dataclass(frozen=True)
class Case:
    """What every round is like, and what the candidate gets wrong on top of that."""

    values: tuple[int, int] = (4, 4)  # in a document, from and to
    right: float = 0.9
    crashes: float = 0
    unchanged: float = 0  # the share of documents that every round answers alike
    hard_issuer: bool = False  # the first three documents are only half right
    real: bool = False  # each round has Qwen's or Donut's counts for a receipt, by a coin
    slicing: Callable[[Generator, int], Slices] = threes
    critical: bool = False  # the first key

    loses: float = 0  # the share of its right values
    on_documents: slice | None = None
    on_keys: slice | None = None
    on_share: float = 1  # of those documents, at random


LONG = Case(values=(5, 25))
EQUAL = {
    "4 values, 90% right": Case(),
    "4 values, 90% right, 10% crash": Case(crashes=0.1),
    "4 values, 50% right": Case(right=0.5),
    "4 values, 50% right, 10% crash": Case(right=0.5, crashes=0.1),
    "4 values, 80% of documents unchanged": Case(unchanged=0.8),
    "5 to 25 values, 90% right": LONG,
    "The same, one issuer 50% right": replace(LONG, hard_issuer=True),
    "The same, mixed slices, a critical key": replace(LONG, slicing=mixed, critical=True),
    "CORD: Qwen or Donut by a coin, mixed slices": Case(real=True, slicing=mixed),
}
WORSE = {
    "5 points, spread evenly": replace(LONG, loses=0.05 / 0.9),
    "10% of values go wrong": replace(LONG, loses=0.1),
    "10% go wrong; 4 values a document": Case(loses=0.1),
    "One issuer of three loses 60%": replace(LONG, loses=0.6, on_documents=slice(3)),
    "One key loses half; 4 values a document": Case(loses=0.5, on_keys=slice(1)),
    "5 points, as whole documents; no other change": Case(
        unchanged=1, loses=1, on_share=0.05 / 0.9
    ),
}


@cache
def cord_counts() -> np.ndarray:
    files = (CORD / "predictions" / f"{name}.jsonl" for name in ("qwen", "donut"))
    results = (score(CORD / "labels.jsonl", file, protocols="fields") for file in files)
    return np.array([counts_of(result.documents) for result in results])


def draw_rounds(case: Case, size: int, random: Generator) -> np.ndarray:
    """Return counts by round, key and document. The last round is the candidate."""
    shape = (ROUNDS + 1, KEYS, size)
    if case.real:
        receipts = random.choice(cord_counts().shape[1], size, replace=False)
        return cord_counts()[random.integers(2, size=(ROUNDS + 1, 1, size)), receipts]
    in_document = random.integers(*case.values, size, endpoint=True)
    values = (in_document + np.arange(KEYS)[:, None]) // KEYS
    right = np.where(case.hard_issuer & (np.arange(size) < 3), 0.5, case.right)
    hits = random.binomial(values, right, shape)
    hits = np.where(random.random(size) < case.unchanged, hits[0], hits)
    loses = np.zeros((KEYS, size))
    loses[case.on_keys or slice(None), case.on_documents or slice(None)] = case.loses
    hits[-1] = random.binomial(hits[-1], 1 - loses * (random.random(size) < case.on_share))
    answered = random.random((ROUNDS + 1, 1, size)) >= case.crashes
    return np.stack([2 * hits * answered, values + values * answered], axis=-1).astype(float)


def trial(case: Case, size: int, seed: int) -> Outcome:
    random = np.random.default_rng([size, seed])
    by_key = draw_rounds(case, size, random)
    *earlier, baseline, candidate = by_key.sum(axis=1)
    past = {f"round-{number}": counts for number, counts in enumerate(earlier)}
    keys = {
        f"key-{number}": KeyScores("generated", np.arange(size), Contrast(*pair))
        for number, pair in enumerate(zip(by_key[-2], by_key[-1], strict=True))
    }
    scores = [Scores("generated", baseline, candidate, past)]
    return run_gate(scores, case.slicing(random, size), keys, ["key-0"] * case.critical).outcome


def print_table(title: str, cases: dict[str, Case], trials: int) -> list[str]:
    """Print a Markdown table, and return the cases that fail more often than the limit."""
    print(f"\n| {title} | {' | '.join(f'{size} documents' for size in SIZES)} |")
    print(f"|---|{'--:|' * len(SIZES)}")
    over = []
    for name, case in cases.items():
        if case.real and not CORD.is_dir():
            continue
        cells = [Counter(trial(case, size, seed) for seed in range(trials)) for size in SIZES]
        shares = ([f"{100 * cell[key] / trials:.1f}" for key in OUTCOMES] for cell in cells)
        print(f"| {name} | {' | '.join(map(' / '.join, shares))} |", flush=True)
        if max(cell["failed"] for cell in cells) > LIMIT * trials:
            over.append(name)
    return over


def main(trials: int) -> int:
    print(f"Per cent {' / '.join(OUTCOMES)}")
    over = print_table(f"Equal rounds, {trials} trials", EQUAL, trials)
    print_table(f"The candidate is worse, {trials // 5 * 2} trials", WORSE, trials // 5 * 2)
    print(f"\nEqual rounds that fail over {LIMIT:.0%} of the time: {'; '.join(over) or 'none'}")
    return bool(over)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="?", type=int, default=TRIALS, help="in each cell")
    sys.exit(main(parser.parse_args().trials))
