"""Every round of a benchmark, with one table for each version and input path."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from cord_pipeline.comparison.ancestry import benchmark_evaluations, in_round_order
from cord_pipeline.comparison.protocols import named_protocol
from cord_pipeline.comparison.rounds import DEFAULT_GATE, GateOptions, ScoredRound
from cord_pipeline.comparison.stored import Standing, StoredRounds
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.scores import Signature, Total, lead_protocol
from cord_pipeline.model.versions import Evaluation, Speed, Version
from cord_pipeline.scoring.protocols.registry import find_protocol
from cord_pipeline.scoring.statistics.paired import ROUNDING
from cord_pipeline.scoring.statistics.verdicts import Contrast
from cord_pipeline.store.home import Home
from cord_pipeline.store.versions import list_versions
from cord_pipeline.systems.speed import measure_speed

RoundStatus = Literal["scored", "not applicable", "not evaluated", "unfinished"]
Trend = Literal["rising", "falling"]


@dataclass(frozen=True)
class Step:
    """The change from the round that this one follows."""

    since: str  # SYSTEM@N
    contrast: Contrast
    trend: Trend | None  # the same direction two rounds running; no verdict


@dataclass(frozen=True)
class HistoryRow:
    evaluation: Evaluation
    status: RoundStatus
    total: Total | None = None
    unanswered: int = 0  # failed or missing
    speed: Speed | None = None
    step: Step | None = None
    standing: Standing | None = None
    fallback: Total | None = None  # its lead score, where the table's protocol does not apply


@dataclass(frozen=True)
class HistoryTable:
    signature: Signature
    figure: str  # `f1_pooled`
    rounds: list[HistoryRow]
    started_from: Mapping[str, int]  # as in `Summary`


def load_history(
    home: Home, name: str | None, input_path: str | None = None, options: GateOptions = DEFAULT_GATE
) -> list[HistoryTable]:
    """`name` is a benchmark or one version; None is every benchmark."""
    asked = options.protocol and named_protocol(options.protocol)
    options = replace(options, protocol=asked)
    versions = named_versions(home, name)
    paths = {path for version in versions for path in version.input_paths}
    if input_path is not None and input_path not in paths:
        raise InputError(f"There is no input path '{input_path}'. {suggest(input_path, paths)}")
    tables = []
    for version in (found for found in versions if found.has_labels):
        ordered = in_round_order(benchmark_evaluations(home, version.benchmark), version.name)
        for path in version.input_paths:
            if input_path in (None, path):
                stored = StoredRounds(home, version, path)
                usable = [stored.scored(found) for found in ordered if found.usable_on(path)]
                chosen = find_protocol(asked or _table_protocol(version, usable))
                signature = version.signature(chosen.id, path, chosen.averaging)
                rounds = list(_rounds(stored, ordered, signature, options))
                started_from = usable[0].summary.started_from if usable else {}
                tables.append(HistoryTable(signature, chosen.main, rounds, started_from))
    return tables


def _table_protocol(version: Version, rounds: Sequence[ScoredRound]) -> str:
    """Return the headline, or its fallback where it applies to no round."""
    scored = [total.protocol for found in rounds for total in found.summary.totals]
    return lead_protocol(version.headline, scored or [version.headline])


def named_versions(home: Home, name: str | None) -> list[Version]:
    versions = list_versions(home, with_unlabelled=True)
    named = [version for version in versions if name in (None, version.benchmark, version.name)]
    if name is not None and not named:
        known = {known for version in versions for known in (version.benchmark, version.name)}
        raise InputError(f"There is no benchmark '{name}'. {suggest(name, known)}")
    return named


def _rounds(
    stored: StoredRounds,
    ordered: Sequence[Evaluation],
    signature: Signature,
    options: GateOptions,
) -> Iterator[HistoryRow]:
    path = signature.input_path
    ran = {evaluation.system for evaluation in ordered if path in evaluation.input_paths}
    latest = {evaluation.system: evaluation for evaluation in ordered}
    steps: dict[str, Step | None] = {}
    for evaluation in ordered:
        if path not in evaluation.input_paths:
            if evaluation.system not in ran and evaluation is latest[evaluation.system]:
                yield HistoryRow(evaluation, "not evaluated")
            continue
        if not evaluation.usable:
            yield HistoryRow(evaluation, "unfinished")
            continue
        speed = measure_speed(evaluation, stored.stored(evaluation).run_facts)
        summary = stored.scored(evaluation).summary
        unanswered = summary.statuses["failed"] + summary.statuses["missing"]
        total, standing = summary.total(signature.protocol), stored.standing(evaluation, options)
        step = steps[evaluation.name] = _step(standing, signature.protocol, steps)
        status: RoundStatus = "scored" if total else "not applicable"
        fallback = None if total else summary.lead
        yield HistoryRow(evaluation, status, total, unanswered, speed, step, standing, fallback)


def _step(standing: Standing, protocol: str, steps: Mapping[str, Step | None]) -> Step | None:
    """Return the change from the nearest baseline that has a score under this protocol."""
    for comparison in standing.comparisons.values():
        if tested := comparison.protocols.get(protocol):
            since = comparison.baseline.name
            return Step(since, tested, _trend(steps.get(since), tested))
    return None


def _trend(earlier: Step | None, tested: Contrast) -> Trend | None:
    changes = [(earlier.contrast.change if earlier else None) or 0, tested.change or 0]
    if min(changes) > ROUNDING:
        return "rising"
    return "falling" if max(changes) < -ROUNDING else None
