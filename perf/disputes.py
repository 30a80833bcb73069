"""How many rulings a verdict takes, and how often it is false.

Run `python -m perf.disputes [RUNS]`. Every draw is seeded. A run draws a pool from the real
answers in ../shared/data, with the labels as judge, and applies the product's test after every
document. "Values to label" is what the labelled paired test needs for 80% power on the same pair.
"""

import sys
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from cord_pipeline.comparison.disputes.pool import MOST_ASKED, build_pool
from cord_pipeline.comparison.disputes.reference import choices_by_reference
from cord_pipeline.formats.answers.saved_answers import read_saved_answers
from cord_pipeline.library import read_benchmark
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.scoring.engine import count_documents
from cord_pipeline.scoring.statistics.anytime import looks

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
RUNS = 1000
POOL = 2000  # disputed documents
LIMIT = 0.05
SLIP = 0.05  # the share of rulings in which an erring judge takes the other side
Z_FOR_POWER = 1.960 + 0.842
DRAWS = 2000  # of each long document's sample


class Pair(NamedTuple):
    name: str
    target: float  # rulings, as a share of the values to label
    disputes_per_value: float
    values_to_label: float
    leads: list[np.ndarray]  # by disputed document: what each disputed value saves, by the labels
    stakes: np.ndarray
    disputes: np.ndarray


def real_pairs() -> Iterator[Pair]:
    results, cord = DATA / "docubench" / "results", DATA / "cord-test"
    for one, other in combinations(("gpt", "gemini", "docupipe_high"), 2):
        yield replay(
            "DocuBench", 1 / 8, results.with_name("labels"), results / one, results / other
        )
    answers = (cord / "predictions" / f"{name}.jsonl" for name in ("qwen", "donut"))
    yield replay("CORD", 1 / 3, cord / "labels.jsonl", *answers)


def replay(name: str, target: float, labels: Path, *sources: Path) -> Pair:
    documents, config = read_benchmark(labels, None, None)
    rounds = [read_saved_answers(source, documents)[1] for source in sources]
    pool = build_pool(documents, *rounds, ScoringConfig(keys=config.keys, only_keys=True), "perf")
    trees = [{answer.id: answer.tree or {} for answer in answers} for answers in rounds]
    leads = []
    for disputed in pool.disputed:
        document = disputed.document
        answers = trees[0][document.id], trees[1][document.id]
        ruled = choices_by_reference(disputed, document.labels, answers, config)
        signs = {"a": 1, "b": -1}
        leads.append(
            np.concatenate(
                [[signs.get(c, 0) * signs[d.candidate_side]] * d.question.weight for d, c in ruled]
            )
        )
    values, needed = labelled_need(documents, rounds, config)
    return Pair(
        f"{name}, {sources[0].stem} and {sources[1].stem}",
        target,
        len(pool.by_id) / values,
        needed,
        leads,
        np.array(list(pool.overall.stakes.values()), float),
        np.array([len(disputed.disputes) for disputed in pool.disputed]),
    )


def labelled_need(documents, rounds, config) -> tuple[int, float]:
    """Return the label values, and how many give the pooled F1's paired test 80% power."""
    influences, change = [], 0.0
    for sign, answers in zip((-1, 1), rounds, strict=True):
        scores = list(count_documents(documents, answers, config, ["normalized"]))
        hits, sizes = np.array([(2 * s.hit, s.gt_n + s.our_n) for s in scores], float).T
        f1 = hits.sum() / sizes.sum()
        influences.append(sign * (hits - f1 * sizes) / sizes.mean())
        change += sign * f1
    values = sum(score.gt_n for score in scores)
    needed = (Z_FOR_POWER * np.std(sum(influences), ddof=1) / change) ** 2
    return values, needed * values / len(documents)


def draw_pools(pair: Pair, random: Generator, runs: int, slip: float = 0):
    """Return each run's differences, stakes and rulings, by document."""
    table = np.empty((len(pair.leads), DRAWS))
    for row, (leads, disputes) in enumerate(zip(pair.leads, pair.disputes, strict=True)):
        asked = len(leads) if disputes <= MOST_ASKED else MOST_ASKED
        sampled = random.permuted(np.tile(leads, (DRAWS, 1)), axis=1)[:, :asked]
        slips = np.where(random.random(sampled.shape) < slip, -1, 1)
        table[row] = (sampled * slips).sum(axis=1) * len(leads) / asked
    drawn = random.integers(len(pair.leads), size=(runs, POOL))
    return (
        table[drawn, random.integers(DRAWS, size=drawn.shape)],
        pair.stakes[drawn],
        np.minimum(pair.disputes, MOST_ASKED)[drawn],
    )


def false_verdicts(differences: np.ndarray, stakes: np.ndarray) -> float:
    return float(looks(differences, stakes).is_clear.any(axis=1).mean())


def rulings_to_verdict(pair: Pair, random: Generator, runs: int) -> tuple[float, float, float]:
    """Return the median and 80th percentile of the rulings, and the share of wrong directions."""
    differences, stakes, asked = draw_pools(pair, random, runs)
    seen = looks(differences, stakes)
    stop, ends = seen.is_clear.argmax(axis=1), seen.is_clear.any(axis=1)
    rulings = np.where(ends, asked.cumsum(axis=1)[np.arange(runs), stop], np.inf)
    truth = np.sign(sum(leads.sum() for leads in pair.leads))
    wrong = ends & (np.sign(seen.mean[np.arange(runs), stop]) != truth)
    median, most = np.quantile(rulings, [0.5, 0.8], method="higher")
    return median, most, wrong.mean()


def equal_rounds(random: Generator, runs: int) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Generated rounds that are equally good: a name, the differences and the stakes."""
    shape = (runs, POOL)
    stakes = 1 + random.binomial(9, 0.06, shape)
    wins = random.binomial(stakes, 0.5)
    yield "single errors", 2 * wins - stakes, stakes
    slipped = wins - random.binomial(wins, SLIP) + random.binomial(stakes - wins, SLIP)
    yield "single errors, erring judge", 2 * slipped - stakes, stakes
    clumps = np.where(random.random(shape) < 0.1, random.integers(5, 40, shape), 1)
    yield "errors in clumps", clumps * random.choice([-1, 1], shape), clumps
    # The same mean but no symmetry, which the test's proof needs.
    crashes = random.random(shape) < 1 / 31
    yield "one round crashes, the other slips", np.where(crashes, -30, 1), np.where(crashes, 30, 1)


def main() -> int:
    runs, random = int(sys.argv[1]) if sys.argv[1:] else RUNS, np.random.default_rng(0)
    pairs, missed = list(real_pairs()), False
    print(f"{'pair':37} disputes  to label  rulings, median (80%)  share  target  wrong way")
    for pair in pairs:
        median, most, wrong = rulings_to_verdict(pair, random, runs)
        share = median / pair.values_to_label
        missed |= share > pair.target
        print(
            f"{pair.name:37} {pair.disputes_per_value:8.1%} {pair.values_to_label:9,.0f} "
            f"{median:14,.0f} ({most:5,.0f}) {share:6.3f} {pair.target:7.3f} {wrong:10.1%}"
        )
    print(f"\nEqually good rounds, {runs:,} runs: false verdicts, at most {LIMIT:.0%}")
    cases = list(equal_rounds(random, runs))
    for pair in pairs:
        for slip, judge in ((0, ""), (SLIP, ", erring judge")):
            differences, stakes, _ = draw_pools(pair, random, runs, slip)
            swapped = differences * random.choice([-1, 1], differences.shape)
            cases.append((f"{pair.name}, swapped at random{judge}", swapped, stakes))
    for name, differences, stakes in cases:
        rate = false_verdicts(differences.astype(float), stakes.astype(float))
        missed |= rate > LIMIT
        print(f"{name:70} {rate:5.1%}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
