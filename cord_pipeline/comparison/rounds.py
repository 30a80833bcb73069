"""Compares two scored rounds. Plain files and the store both come through here."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from cord_pipeline.comparison.protocols import key_protocol, verdict_protocol
from cord_pipeline.comparison.result import Comparison, Side
from cord_pipeline.comparison.slices import slice_members
from cord_pipeline.comparison.values import compare_values
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError, some_of, suggest
from cord_pipeline.model.scores import NORMALIZED, DocumentScore, Judgement, Summary
from cord_pipeline.scoring.statistics.findings import Scores
from cord_pipeline.scoring.statistics.gate import TOLERANCE, run_gate
from cord_pipeline.scoring.statistics.paired import Counts, counts_of
from cord_pipeline.scoring.statistics.verdicts import Contrast

_EARLIER_BY = {
    "parents": "the candidate's ancestors",
    "evaluations": "its own earlier evaluations",
    "order": "all that came before it, as it names no parent",
}


@dataclass(frozen=True)
class ScoredRound:
    """All that a comparison needs of one round. Everything is in the documents' order."""

    name: str
    summary: Summary
    counts: Mapping[str, Counts]  # by protocol
    judgements: Callable[[str], Iterable[Judgement]]  # under a protocol


class EarlierRounds(NamedTuple):
    """The rounds besides the baseline, which the candidate must not have fallen behind."""

    rounds: Sequence[ScoredRound] = ()  # oldest first
    basis: Literal["parents", "evaluations", "order"] = "evaluations"
    absent: Sequence[str] = ()  # ancestors with no usable evaluation here


@dataclass(frozen=True)
class GateOptions:
    protocol: str | None = None  # None is the headline
    tolerance: float = 100 * TOLERANCE  # in points
    critical: Sequence[str] = ()  # besides the config's

    def __post_init__(self) -> None:
        if not (math.isfinite(self.tolerance) and 0 <= self.tolerance <= 100):
            raise InputError(
                f"The tolerance is in points, from 0 to 100, so it cannot be {self.tolerance:g}."
            )


DEFAULT_GATE = GateOptions()
NO_EARLIER = EarlierRounds()


def counts_by_protocol(
    documents: Sequence[Document], scores: Iterable[DocumentScore]
) -> dict[str, Counts]:
    by_id: dict[str, dict[str, DocumentScore]] = {}
    for score in scores:
        by_id.setdefault(score.protocol, {})[score.id] = score
    return {
        protocol: counts_of(found[document.id] for document in documents)
        for protocol, found in by_id.items()
    }


def compare_rounds(
    documents: Sequence[Document],
    baseline: ScoredRound,
    candidate: ScoredRound,
    frozen_critical: Sequence[str] = (),
    options: GateOptions = DEFAULT_GATE,
    earlier: EarlierRounds = NO_EARLIER,
) -> Comparison:
    """Give the verdict and run the gate, on documents of one input path."""
    pair = (baseline, candidate)
    applying = list(dict.fromkeys(t.protocol for side in pair for t in side.summary.totals))
    shared = [name for name in applying if all(name in side.counts for side in pair)]
    chosen = verdict_protocol([(s.name, s.summary) for s in pair], shared, options.protocol)
    gated = [chosen, *[NORMALIZED] * (NORMALIZED in shared)]
    if not options.protocol and baseline.summary.headline in baseline.counts:
        gated.append(baseline.summary.headline)
    scores = [_scores(name, baseline, candidate, earlier.rounds) for name in dict.fromkeys(gated)]
    values = None
    if judge := key_protocol(chosen, shared):
        ids = [document.id for document in documents]
        values = compare_values(judge, ids, *(side.judgements(judge) for side in pair))
    keys = values.key_scores if values else {}
    for key in options.critical:
        if key not in keys:
            raise InputError(f"No label value has the critical key '{key}'. {suggest(key, keys)}")
    critical = {*frozen_critical, *options.critical}
    old, new = (
        Side(side.name, side.summary, total)
        for side in pair
        if (total := side.summary.total(chosen))
    )
    return Comparison(
        baseline=old,
        candidate=new,
        gate=run_gate(scores, slice_members(documents), keys, critical, options.tolerance / 100),
        earlier_rounds=tuple(scores[0].earlier),
        earlier_basis=_EARLIER_BY[earlier.basis],
        protocols={
            name: Contrast(baseline.counts[name], candidate.counts[name])
            if name in shared
            else None
            for name in applying
        },
        values=values,
        notes=tuple(dict.fromkeys(_notes(pair, earlier, None if options.protocol else chosen))),
    )


def _scores(
    protocol: str, baseline: ScoredRound, candidate: ScoredRound, earlier: Sequence[ScoredRound]
) -> Scores:
    before = baseline.counts[protocol]
    # A candidate that lost its keys must not pass under a more lenient protocol.
    after = candidate.counts.get(protocol, before * np.array([0, 1]))
    past = {other.name: other.counts[protocol] for other in earlier if protocol in other.counts}
    return Scores(protocol, before, after, past)


def _notes(
    pair: Sequence[ScoredRound], earlier: EarlierRounds, default: str | None
) -> Iterator[str]:
    for side in pair:
        summary = side.summary
        if default and not summary.total(summary.headline):
            yield (
                f"The headline, {summary.headline}, is not applicable to {side.name}, "
                f"so the verdict is under {default}."
            )
        counts = {status: summary.statuses.get(status) for status in ("failed", "missing")}
        if lost := [f"{count:,} {status}" for status, count in counts.items() if count]:
            yield (
                f"{side.name} has {' and '.join(lost)} of {summary.documents:,} answers; "
                "they score as empty."
            )
    for side in pair:
        for warning in side.summary.warnings:
            of_both = all(warning in other.summary.warnings for other in pair)
            yield warning if of_both else f"{side.name}: {warning}"
    if earlier.absent:
        yield (
            f"Forgetting was not checked against {some_of(earlier.absent)}: no usable evaluation "
            "on this version and input path."
        )
