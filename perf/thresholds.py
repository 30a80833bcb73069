"""How often what passes a threshold breaks the promised error, and how much passes.

Run `python -m perf.thresholds [TEAMS [HALVES]]`. Every draw is seeded. A simulated team labels a
draw from a generated production, and its threshold is then applied to all of that production. On
the real answers in ../shared/data, a threshold from one random half is applied to the other.
"""

import sys
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cord_pipeline.review.thresholds.curve import Scored, choose_point, draw_curve
from cord_pipeline.review.thresholds.fitting import fit_folds
from cord_pipeline.review.thresholds.scorer import AnswerScores
from cord_pipeline.review.thresholds.signals import AnswerSignals, ValueSignals
from cord_pipeline.review.thresholds.study import Study
from perf.field_scores import real_benchmarks

TEAMS = 1000
HALVES = 40
LIMIT = 0.05
PRODUCTION = 20_000  # documents
KEYS = 6
SIZES = (50, 100, 200, 400, 800)  # of a team's benchmark
MAX_ERRORS = (0.01, 0.02, 0.05, 0.1)
UNITS = ("values", "documents")


class World(NamedTuple):
    """How errors come about. A second reader disputes 80% of a plain document's errors."""

    name: str
    plain_error: float
    hard_share: float  # of the documents
    hard_error: float
    hard_disputed: float  # the share of a hard document's errors that the second reader sees
    hard_length: float = 1  # as a multiple of a plain document's


WORLDS = (
    World("A tenth of documents are half wrong", 0.01, 0.1, 0.5, 0.6),
    World("A good system; a twentieth are hard", 0.005, 0.05, 0.3, 0.8),
    World("2.3% are wholly wrong, unseen by any signal", 0, 0.023, 1, 0),
    World("5.5% are wholly wrong, unseen by any signal", 0, 0.055, 1, 0),
    World("The hard ones are twice as long, and unseen", 0.005, 0.02, 0.6, 0, 2),
)

_KINDS = [
    ValueSignals("", str(key), "", "", {f"key {key}": 0.5, stance: 1})
    for key in range(KEYS)
    for stance in ("agrees", "disputes")
]

Outcomes = dict[tuple[str, float], list[tuple[bool, float]]]
"""By unit and promise: whether each trial broke it, and the share that passed."""


class Production(NamedTuple):
    kinds: NDArray[np.int64]  # each value's place in `_KINDS`
    wrong: NDArray[np.bool_]
    owners: NDArray[np.int64]


def generate(world: World, random: Generator) -> Production:
    is_hard = random.random(PRODUCTION) < world.hard_share
    sizes = 2 + random.negative_binomial(2, 2 / (2 + 10 * np.where(is_hard, world.hard_length, 1)))
    owners = np.repeat(np.arange(PRODUCTION), sizes)
    hard, keys = is_hard[owners], random.integers(KEYS, size=len(owners))
    by_key = np.linspace(0.2, 1.8, KEYS)[keys]
    wrong = random.random(len(owners)) < np.where(
        hard, world.hard_error, world.plain_error * by_key
    )
    disputed = np.where(wrong, np.where(hard, world.hard_disputed, 0.8), 0.05)
    disputed[hard & (world.hard_disputed == 0)] = 0.05
    return Production(2 * keys + (random.random(len(owners)) < disputed), wrong, owners)


def both_units(scores: NDArray, wrong: NDArray, owners: NDArray) -> tuple[Scored, Scored]:
    whole = 100 * np.exp(np.bincount(owners, np.log(scores / 100))).round(12)
    documents = Scored(whole, np.bincount(owners, wrong) > 0, np.arange(len(whole)))
    return Scored(scores, wrong, owners), documents


def try_team(production: Production, size: int, random: Generator, outcomes: Outcomes) -> None:
    starts = np.searchsorted(production.owners, np.arange(PRODUCTION + 1))
    drawn = [range(starts[n], starts[n + 1]) for n in random.integers(PRODUCTION, size=size)]
    answers, wrong_paths = [], []
    for number, places in enumerate(drawn):
        signals = (_KINDS[production.kinds[place]].signals for place in places)
        values = [ValueSignals(str(p), "", "", "", s) for p, s in zip(places, signals, strict=True)]
        answers.append(AnswerSignals(str(number), values, [], []))
        wrong_paths.append({str(place) for place in places if production.wrong[place]})
    fits, scores = fit_folds(answers, wrong_paths)
    owners = np.repeat(np.arange(size), list(map(len, drawn)))
    labelled = both_units(np.concatenate(scores), production.wrong[np.concatenate(drawn)], owners)
    by_fit = np.array([fit.scores(AnswerSignals("", _KINDS, [], [])) for fit in fits])
    later = by_fit[production.owners % len(fits), production.kinds]
    record(labelled, both_units(later, production.wrong, production.owners), outcomes)


def record(labelled: tuple[Scored, ...], later: tuple[Scored, ...], outcomes: Outcomes) -> None:
    for unit, chosen_on, applied_to in zip(UNITS, labelled, later, strict=True):
        curve = draw_curve(chosen_on)
        for max_error in MAX_ERRORS:
            point = choose_point(curve, max_error)
            passes = applied_to.scores >= (point.threshold if point else np.inf)
            is_broken = applied_to.wrong[passes].sum() > max_error * passes.sum()
            outcomes[unit, max_error].append((is_broken, passes.mean()))


def print_rows(name: str, outcomes: Outcomes, units: tuple[str, ...] = UNITS) -> float:
    """Print a row for each unit, and return the highest share of broken promises."""
    means = {cell: np.mean(trials, axis=0) for cell, trials in outcomes.items()}
    for unit in units:
        cells = ("{:.1%} / {:.0%}".format(*means[unit, error]) for error in MAX_ERRORS)
        print(f"| {name} | {unit} | {' | '.join(cells)} |", flush=True)
    return max(broken for broken, _ in means.values())


def simulate(teams: int) -> float:
    overall: Outcomes = defaultdict(list)
    for seed, world in enumerate(WORLDS):
        random, outcomes = np.random.default_rng(seed), defaultdict(list)
        production = generate(world, random)
        for team in range(teams // len(WORLDS)):
            try_team(production, SIZES[team % len(SIZES)], random, outcomes)
        print_rows(world.name, outcomes)
        for cell, trials in outcomes.items():
            overall[cell] += trials
    return print_rows(f"All {teams:,} teams", overall)


def replay(halves: int) -> float:
    worst = 0.0
    for benchmark in real_benchmarks():
        for system in benchmark.answers:
            whole = benchmark.study(system, benchmark.others(system))
            random, outcomes = np.random.default_rng(0), defaultdict(list)
            for _ in range(halves):
                chosen, rest = np.array_split(random.permutation(len(whole.answers)), 2)
                labelled, later = _split(whole, chosen, rest)
                units = [
                    (study.values(to_pass=True), study.documents()) for study in (labelled, later)
                ]
                record(*units, outcomes)
            worst = max(worst, print_rows(f"{benchmark.name} halves, {system}", outcomes))
    return worst


def _split(whole: Study, chosen: NDArray, rest: NDArray) -> tuple[Study, Study]:
    """Fit on the chosen documents alone, and score the rest as production would."""
    signals = [answer.signals for answer in whole.answers]
    wrong = [{e.path for e in whole.errors[n] if e.side == "prediction"} for n in chosen]
    fits, scores = fit_folds([signals[n] for n in chosen], wrong)
    scores += [fits[n % len(fits)].scores(signals[n]) for n in rest]
    answers = [AnswerScores(signals[n], s) for n, s in zip([*chosen, *rest], scores, strict=True)]
    return (
        Study(whole.scorer, answers[: len(chosen)], [whole.errors[n] for n in chosen]),
        Study(whole.scorer, answers[len(chosen) :], [whole.errors[n] for n in rest]),
    )


def main(teams: int = TEAMS, halves: int = HALVES) -> int:
    print("Each cell: promises broken / the mean share that passes.\n")
    print(f"| Data | Of | {' | '.join(f'At {error:.0%}' for error in MAX_ERRORS)} |")
    print("|---|---|" + "--:|" * len(MAX_ERRORS))
    return int(max(simulate(teams), replay(halves)) > LIMIT)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
