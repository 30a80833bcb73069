"""How often the whole gate fails a candidate that is no worse, and one that is.

Run `python -m perf.false_alarms [TRIALS]`. Every draw is seeded. A trial makes a benchmark with
slices and two critical fields, then five rounds and a candidate, and runs the product's own gate:
against the last round as baseline, and against the best of the other four.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

from cord_pipeline.comparison.gate import Gate, run_gate
from cord_pipeline.comparison.paired import Counts, counts_of
from cord_pipeline.formats.joining import join
from cord_pipeline.formats.labels import read_labels
from cord_pipeline.formats.predictions import read_predictions
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.scoring.engine import count_documents

CORD = Path(__file__).resolve().parents[2] / "shared" / "data" / "cord-test"
SIZES = (30, 50, 100)
EARLIER_ROUNDS = 5
TRIALS = 400
LIMIT = 0.05

Round = tuple[Counts, Counts, Counts]  # the whole document, then each critical field
Answer = Callable[[np.ndarray], Round]  # given each document's added error rate
Systems = Callable[[Generator, int], Answer]
Slicing = Callable[[Generator, int], dict[str, list[int]]]


def generated(random: Generator, size: int, *, garbled: float = 0, crashes: float = 0) -> Answer:
    """Documents of 5 to 25 values. Each has its own error rate, 10% on average, in every round."""
    values, difficulty = random.integers(3, 24, size), random.beta(2, 18, size)

    def answer(added: np.ndarray) -> Round:
        rate = np.where(random.random(size) < garbled, 0.5, difficulty) + added
        answered = random.random(size) >= crashes
        parts = []
        for count in (values, np.ones(size, int), np.ones(size, int)):
            hit = random.binomial(count, 1 - rate.clip(0, 1)) * answered
            parts.append(np.column_stack([2 * hit, count + count * answered]).astype(float))
        return sum(parts), parts[1], parts[2]

    return answer


def mixed(random: Generator, size: int, *, real: np.ndarray) -> Answer:
    """Each round takes Qwen's or Donut's real counts for each receipt, by the toss of a coin."""
    chosen = random.choice(real.shape[1], size, replace=False)
    fields = generated(random, size)

    def answer(added: np.ndarray) -> Round:
        counts = real[random.integers(2, size=size), chosen]
        counts[:, 0] = 2 * random.binomial((counts[:, 0] / 2).astype(int), 1 - added)
        return counts, *fields(added)[1:]

    return answer


def cord_counts() -> np.ndarray:
    documents = read_labels(CORD / "labels.jsonl")
    files = (CORD / "predictions" / f"{name}.jsonl" for name in ("qwen", "donut"))
    joined = (join(documents, read_predictions(file), file.name) for file in files)
    scores = (count_documents(documents, own, ScoringConfig(), ["fields"]) for own in joined)
    return np.array([counts_of(own) for own in scores])


def slices_of(random: Generator, size: int) -> dict[str, list[int]]:
    """Issuers of 1, 1, 2, 3 and 5 documents and three that share the rest; languages; types."""
    issuers = [0, 1, 2, 2, 3, 3, 3, *[4] * 5, *(5 + index % 3 for index in range(size - 12))]
    attributes = {
        "issuer": np.array(issuers),
        "language": random.permutation(np.arange(size) % 3 == 0),
        "doc_type": random.permutation(np.arange(size) % 5 == 0),
    }
    return {
        f"{name}={value}": np.flatnonzero(own == value).tolist()
        for name, own in attributes.items()
        for value in np.unique(own)
    }


@dataclass(frozen=True)
class Harm:
    """What the candidate gets wrong on top of the rounds' usual errors."""

    rate: float = 0
    issuer: str | None = None  # None is every document


def threes(random: Generator, size: int) -> dict[str, list[int]]:
    """The worst case for the rule on lost halves: every issuer has three documents."""
    return {f"issuer={start}": [start, start + 1, start + 2] for start in range(0, size - 2, 3)}


def trial(systems: Systems, size: int, harm: Harm, seed: int, slicing: Slicing = slices_of) -> Gate:
    random = np.random.default_rng([size, seed])
    slices, answer = slicing(random, size), systems(random, size)
    *earlier, baseline = (answer(np.zeros(size)) for _ in range(EARLIER_ROUNDS))
    added = np.zeros(size)
    added[slices[harm.issuer] if harm.issuer else slice(None)] = harm.rate
    candidate = answer(added)
    return run_gate(
        "baseline",
        baseline[0],
        candidate[0],
        slices,
        {f"round-{number}": each[0] for number, each in enumerate(earlier)},
        {f"field-{part}": (baseline[part], candidate[part]) for part in (1, 2)},
    )


def print_row(
    title: str, systems: Systems, harm: Harm, trials: int, slicing: Slicing = slices_of
) -> list[float]:
    shares = [
        sum(not trial(systems, size, harm, seed, slicing).passed for seed in range(trials)) / trials
        for size in SIZES
    ]
    print(f"{title:52}" + "".join(f"{share:8.1%}" for share in shares), flush=True)
    return shares


def main(trials: int) -> int:
    kinds: dict[str, Systems] = {
        "generated: wrong values": generated,
        "generated: and 5% of documents half garbled": partial(generated, garbled=0.05),
        "generated: and 2% of documents crash": partial(generated, crashes=0.02),
        "generated: and 10% of documents crash": partial(generated, crashes=0.1),
    }
    if CORD.is_dir():
        kinds["CORD: Qwen or Donut, by a coin"] = partial(mixed, real=cord_counts())
    heading = "".join(f"{size:8}" for size in SIZES)
    print(f"{f'False alarms, {trials} trials each':52}{heading}")
    alarms = {title: print_row(title, systems, Harm(), trials) for title, systems in kinds.items()}

    harms = {f"{rate:.0%} more errors everywhere": Harm(rate) for rate in (0.02, 0.05, 0.1)}
    harms["30% more on an issuer of 6, 13, 30"] = Harm(0.3, "issuer=5")
    harms["60% more on an issuer of 3"] = Harm(0.6, "issuer=3")
    print(f"\n{f'Power, {trials // 4} trials each':52}{heading}")
    for title, harm in harms.items():
        print_row(f"generated: {title}", generated, harm, trials // 4)
    print(f"\n{f'Issuers of three: false alarms, {trials // 4} trials each':52}{heading}")
    for crashes in (0, 0.02, 0.1):
        title = f"generated: {crashes:.0%} of documents crash"
        print_row(title, partial(generated, crashes=crashes), Harm(), trials // 4, threes)
    missed = [title for title, shares in alarms.items() if max(shares) > LIMIT]
    print(f"\nOver {LIMIT:.0%} false alarms in the first table: {'; '.join(missed) or 'none'}")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else TRIALS))
