"""From rulings to the verdict and the gate. Figures are corrections that the candidate saves."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Literal

import numpy as np

from cord_pipeline.comparison.disputes.pool import DisputedDocument, Part, Pool
from cord_pipeline.comparison.disputes.settling import Choices
from cord_pipeline.model.disputes import Dispute
from cord_pipeline.scoring.statistics.anytime import Floats, documents_needed, looks
from cord_pipeline.scoring.statistics.gate import TOLERANCE, Outcome
from cord_pipeline.scoring.statistics.paired import ROUNDING
from cord_pipeline.scoring.statistics.verdicts import ALPHA, ONE_POINT, Verdict

JudgedVerdict = Verdict | Literal["unjudged"]

_ONE_SIDED_Z, _TWO_SIDED_Z = 1.645, 1.96
_EVEN_LEAD = 0.2  # winning 40% to 60% of the disputes
_FEWEST_DOCUMENTS = 8  # fewer cannot reach the boundary, so they need no share of the error


@dataclass(frozen=True)
class Estimate:
    """The corrections saved in one part, over all its documents."""

    part: Part
    judged_documents: int
    saved: float | None  # None before the first judged document
    interval: tuple[float, float] | None
    verdict: JudgedVerdict
    lowest: float  # with 95% confidence, and with every skipped dispute lost

    def per_100_documents(self, corrections: float) -> float:
        return 100 * corrections / max(self.part.documents, 1)

    def per_value(self, corrections: float) -> float:
        return corrections / max(self.part.values, 1)


@dataclass(frozen=True, eq=False)
class Assessment:
    """What a person's rulings show so far. Each figure is computed when it is first asked for."""

    pool: Pool
    choices: Choices
    tolerance: float = TOLERANCE  # in corrections per value
    critical: Collection[str] = ()

    @cached_property
    def run(self) -> Sequence[DisputedDocument]:
        """The documents that count: up to the first open dispute, so that none can be picked."""
        return list(takewhile(lambda d: self._are_judged(d.asked), self.pool.disputed))

    @cached_property
    def overall(self) -> Estimate:
        return estimate(self.pool.overall, *self.series(self.pool.overall))

    @cached_property
    def parts(self) -> list[Estimate]:
        """The keys and slices. They share one error rate, of which critical keys have half."""
        tested = Counter(
            self._is_critical(part)
            for part in self.pool.parts
            if len(part.stakes) >= _FEWEST_DOCUMENTS
        )
        return [
            estimate(
                part,
                *self.series(part),
                ALPHA / max(1, len(tested) * tested[self._is_critical(part)]),
            )
            for part in self.pool.parts
        ]

    @property
    def verdict(self) -> JudgedVerdict:
        return self.overall.verdict

    @property
    def failures(self) -> list[Estimate]:
        return [found for found in (self.overall, *self.parts) if found.verdict == "worse"]

    @property
    def bounded(self) -> list[Estimate]:
        """What the tolerance applies to."""
        return [self.overall, *(found for found in self.parts if self._is_critical(found.part))]

    @property
    def doubts(self) -> list[Estimate]:
        return [e for e in self.bounded if e.per_value(e.lowest) < -self.tolerance - ROUNDING]

    @property
    def outcome(self) -> Outcome:
        if self.failures:
            return "failed"
        return "undecided" if self.doubts or not self.pool.overall.values else "passed"

    @property
    def open(self) -> int:
        return len(self.pool.by_id) - len(self.choices)

    @cached_property
    def tally(self) -> Counter[str]:
        """The rulings that count, as `candidate`, `baseline`, `both`, `neither` and `skip`."""
        counted = (dispute for disputed in self.run for dispute, _ in self._counted(disputed))
        return Counter(self._winner(dispute) for dispute in counted)

    @cached_property
    def rulings_needed(self) -> int:
        """About how many more rulings give a verdict; 0 once there is one."""
        if self.verdict != "unjudged":
            return 0
        part = self.pool.overall
        differences, _, stakes = self.series(part)
        needed = documents_needed(differences, stakes, _negligible(part) / len(stakes))
        ahead = self.pool.disputed[len(self.run) : needed]
        return sum(d.id not in self.choices for disputed in ahead for d in disputed.asked)

    def series(self, part: Part) -> tuple[Floats, Floats, Floats]:
        """Return the judged documents' differences and skipped values, and all the stakes."""
        differences, skipped = [], []
        for place in sorted(place for place in part.stakes if place < len(self.run)):
            values: dict[str, float] = defaultdict(float)
            for dispute, scale in self._counted(self.run[place]):
                values[self._winner(dispute)] += scale * part.weight(dispute)
            differences.append(values["candidate"] - values["baseline"])
            skipped.append(values["skip"])
        stakes = [stake for _, stake in sorted(part.stakes.items())]
        return np.array(differences, float), np.array(skipped, float), np.array(stakes, float)

    def _counted(self, disputed: DisputedDocument) -> list[tuple[Dispute, float]]:
        """List all its disputes once all are judged, else its sample, scaled up to the whole."""
        if self._are_judged(disputed.disputes):
            return [(dispute, 1) for dispute in disputed.disputes]
        return [(d, disputed.sample[d.id] / d.question.weight) for d in disputed.asked]

    def _are_judged(self, disputes: Sequence[Dispute]) -> bool:
        return all(dispute.id in self.choices for dispute in disputes)

    def _winner(self, dispute: Dispute) -> str:
        choice = self.choices[dispute.id]
        if choice in ("a", "b"):
            return "candidate" if choice == dispute.candidate_side else "baseline"
        return choice

    def _is_critical(self, part: Part) -> bool:
        return part.kind == "key" and part.name in self.critical


def estimate(
    part: Part, differences: Floats, skipped: Floats, stakes: Floats, alpha: float = ALPHA
) -> Estimate:
    """Estimate the corrections saved in a part, from its `series`."""
    # Whatever the rulings will be, no more can be lost than is disputed.
    spread = math.sqrt(max(np.sum(stakes**2) - stakes.sum() ** 2 / max(part.documents, 1), 0))
    lowest = -float(stakes.sum()) - _ONE_SIDED_Z * spread
    if not len(stakes):
        return Estimate(part, 0, 0.0, (0.0, 0.0), "no clear change", 0.0)
    if not len(differences):
        return Estimate(part, 0, None, None, "unjudged", lowest)
    seen = looks(differences, stakes, alpha)
    saved, margin = (len(stakes) * float(series[-1]) for series in seen)
    verdict: JudgedVerdict = "unjudged"
    if seen.is_clear[-1]:
        verdict = "better" if saved > 0 else "worse"
    elif len(differences) == len(stakes) or abs(saved) + margin <= _negligible(part):
        verdict = "no clear change"
    # The tolerance is one bound, and shares its error with no other part.
    reach = float(looks(differences - skipped, stakes, 2 * ALPHA).margin[-1])
    lowest = max(lowest, len(stakes) * (float(np.mean(differences - skipped)) - reach))
    most = max(float(stakes.sum()) + _TWO_SIDED_Z * spread, abs(saved))
    interval = max(saved - margin, -most), min(saved + margin, most)
    return Estimate(part, len(differences), saved, interval, verdict, lowest)


def _negligible(part: Part) -> float:
    """Return the corrections below which more judging would not be worth the time."""
    return min(ONE_POINT * part.values, _EVEN_LEAD * part.disputed_values)
