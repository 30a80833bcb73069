"""Every round of a benchmark, with one table for each version and input path."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from cord_pipeline.comparison.ancestry import benchmark_evaluations, in_round_order, latest_named
from cord_pipeline.comparison.fairness import named_protocol
from cord_pipeline.comparison.paired import ROUNDING, Counts, counts_of
from cord_pipeline.comparison.verdicts import Contrast, contrast
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.scores import Signature, Total
from cord_pipeline.model.versions import Evaluation, Speed, Version
from cord_pipeline.scoring.registry import find_protocol
from cord_pipeline.store.database import reading
from cord_pipeline.store.evaluations import load_answers
from cord_pipeline.store.home import Home
from cord_pipeline.store.scores import load_scores, load_summary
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
class Round:
    evaluation: Evaluation
    status: RoundStatus
    total: Total | None = None
    unanswered: int = 0  # failed or missing
    speed: Speed | None = None
    step: Step | None = None


@dataclass(frozen=True)
class HistoryTable:
    signature: Signature
    figure: str  # `f1_pooled`
    rounds: list[Round]


def load_history(
    home: Home, name: str | None, protocol: str | None = None, input_path: str | None = None
) -> list[HistoryTable]:
    """`name` is a benchmark or one version; None is every benchmark."""
    asked = protocol and named_protocol(protocol)
    with reading(home) as db:
        versions = _named_versions(list_versions(db), name)
        benchmarks = {version.benchmark for version in versions}
        evaluations = {each: benchmark_evaluations(db, each) for each in benchmarks}
    paths = {path for version in versions for path in version.input_paths}
    if input_path is not None and input_path not in paths:
        raise InputError(f"There is no input path '{input_path}'. {suggest(input_path, paths)}")
    tables = []
    for version in versions:
        chosen = find_protocol(asked or version.scoring.headline or "normalized")
        ordered = in_round_order(evaluations[version.benchmark], version.name)
        for path in version.input_paths:
            if input_path in (None, path):
                signature = version.signature(chosen.id, path, chosen.averaging)
                rounds = list(_rounds(home, version, ordered, signature))
                tables.append(HistoryTable(signature, chosen.main, rounds))
    return tables


def _named_versions(versions: list[Version], name: str | None) -> list[Version]:
    named = [each for each in versions if name in (None, each.benchmark, each.name)]
    if name is not None and not named:
        known = {each.benchmark for each in versions} | {each.name for each in versions}
        raise InputError(f"There is no benchmark '{name}'. {suggest(name, known)}")
    return named


def _rounds(
    home: Home, version: Version, ordered: Sequence[Evaluation], signature: Signature
) -> Iterator[Round]:
    path = signature.input_path
    ran = {each.system for each in ordered if path in each.input_paths}
    latest = {each.system: each for each in ordered}
    scored: list[Evaluation] = []
    counts: dict[str, Counts] = {}
    steps: dict[str, Step | None] = {}
    for evaluation in ordered:
        if path not in evaluation.input_paths:
            if evaluation.system not in ran and evaluation is latest[evaluation.system]:
                yield Round(evaluation, "not evaluated")
            continue
        if not evaluation.complete:
            yield Round(evaluation, "unfinished")
            continue
        with reading(home) as db:
            summary = load_summary(db, version, evaluation, path)
            speed = measure_speed(evaluation, load_answers(db, evaluation, path).values())
            own = counts_of(load_scores(db, evaluation, path, signature.protocol))
        unanswered = summary.statuses["failed"] + summary.statuses["missing"]
        if not (total := summary.total(signature.protocol)):
            yield Round(evaluation, "not applicable", None, unanswered, speed)
            continue
        step = None
        if before := _predecessor(scored, evaluation):
            tested = contrast(counts[before.name], own)
            step = Step(before.name, tested, _trend(steps[before.name], tested))
        scored.append(evaluation)
        counts[evaluation.name], steps[evaluation.name] = own, step
        yield Round(evaluation, "scored", total, unanswered, speed, step)


def _predecessor(scored: Sequence[Evaluation], evaluation: Evaluation) -> Evaluation | None:
    """Its own previous evaluation, else its parent, else the round above it."""
    named = (latest_named(scored, name) for name in (evaluation.system, evaluation.parent) if name)
    return next(filter(None, named), scored[-1] if scored else None)


def _trend(earlier: Step | None, tested: Contrast) -> Trend | None:
    changes = [(earlier.contrast.change if earlier else None) or 0, tested.change or 0]
    if min(changes) > ROUNDING:
        return "rising"
    return "falling" if max(changes) < -ROUNDING else None
