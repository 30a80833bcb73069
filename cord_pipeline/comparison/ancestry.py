"""The order of rounds, and the one place that says which rounds a candidate is held against.

`evaluations` is always every evaluation of one benchmark, on all its versions, oldest first.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from cord_pipeline.model.versions import Evaluation, EvaluationName
from cord_pipeline.store.database import Database, reads
from cord_pipeline.store.evaluations import list_evaluations
from cord_pipeline.store.versions import list_versions

Relation = Literal["previous evaluation", "parent", "last round"]


class Baselines(NamedTuple):
    rounds: dict[Relation, Evaluation]  # the nearest first
    absent_parent: str | None  # named, but with no usable evaluation; nothing takes its place


class Earlier(NamedTuple):
    rounds: list[Evaluation]  # oldest first
    basis: Literal["parents", "evaluations", "order"]
    absent: list[str]  # ancestors with no usable evaluation on this version and input path


@reads
def benchmark_evaluations(db: Database, benchmark: str) -> list[Evaluation]:
    """List withdrawn ones too: they are no baseline, but still link a round to its ancestors."""
    stored = list_versions(db, benchmark, with_withdrawn=True, with_unlabelled=True)
    versions = {version.name for version in stored}
    evaluations = list_evaluations(db, with_withdrawn=True)
    return [evaluation for evaluation in evaluations if evaluation.version in versions]


def in_round_order(evaluations: Sequence[Evaluation], version: str) -> list[Evaluation]:
    """Sort one version's evaluations, leaving out the withdrawn.

    A system keeps the place of its first evaluation on any version, but follows its parent. So an
    old checkpoint that is placed on a new version later is still an early round.
    """
    systems = dict.fromkeys(
        EvaluationName.parse(name).system
        for system in dict.fromkeys(evaluation.system for evaluation in evaluations)
        for name in [*reversed(ancestors(evaluations, system)), system]
    )
    place = {system: index for index, system in enumerate(systems)}
    of_version = (e for e in evaluations if e.version == version and not e.withdrawn)
    return sorted(of_version, key=lambda evaluation: (place[evaluation.system], evaluation.number))


def baselines_of(
    evaluations: Sequence[Evaluation], candidate: Evaluation, input_path: str
) -> Baselines:
    """Find its previous evaluation, and its parent. With neither, it follows the last round."""
    ordered = in_round_order(evaluations, candidate.version)
    names = [evaluation.name for evaluation in ordered]
    before = [e for e in ordered[: names.index(candidate.name)] if e.usable_on(input_path)]
    rounds: dict[Relation, Evaluation] = {}
    if previous := _latest_named(before, candidate.system):
        rounds["previous evaluation"] = previous
    if named := _parent_of(evaluations, candidate):
        others = [e for e in ordered if e.usable_on(input_path) and e.name != candidate.name]
        if not (parent := _latest_named(others, named)):
            return Baselines(rounds, named)
        if parent is not previous:
            rounds["parent"] = parent
    elif before and not previous:
        rounds["last round"] = before[-1]
    return Baselines(rounds, None)


def earlier_rounds(
    evaluations: Sequence[Evaluation], baseline: Evaluation, candidate: Evaluation, input_path: str
) -> Earlier:
    """Find the rounds, besides the baseline, that the candidate must not have fallen behind."""
    if baseline.name == candidate.name:
        return Earlier([], "evaluations", [])
    ordered = in_round_order(evaluations, candidate.version)
    usable = [evaluation for evaluation in ordered if evaluation.usable_on(input_path)]

    def gather(names: Sequence[str]) -> list[Evaluation]:
        others = [found for name in names if (found := _latest_named(usable, name))]
        past = [e for e in usable if e.system == candidate.system and e.number < candidate.number]
        return [evaluation for evaluation in others + past if evaluation.name != baseline.name]

    if baseline.system == candidate.system:
        return Earlier(gather([]), "evaluations", [])
    if chain := ancestors(evaluations, candidate.system)[::-1]:
        absent = [name for name in chain if not _latest_named(usable, name)]
        return Earlier(gather(chain), "parents", absent)
    systems = list(dict.fromkeys(evaluation.system for evaluation in ordered))
    return Earlier(gather(systems[: systems.index(candidate.system)]), "order", [])


def _parent_of(evaluations: Sequence[Evaluation], candidate: Evaluation) -> str | None:
    """Return the parent that it names, else the one that its system last named."""
    named = candidate.parent or next(iter(ancestors(evaluations, candidate.system)), None)
    return None if named == candidate.system else named


def ancestors(evaluations: Sequence[Evaluation], system: str) -> list[str]:
    """List the parent, its parent and so on, each as it was last named."""
    parents = {e.system: e.parent for e in evaluations if e.parent}
    chain, seen = [], {system}
    while parent := parents.get(system):
        if (system := EvaluationName.parse(parent).system) in seen:
            break
        chain.append(parent)
        seen.add(system)
    return chain


def _latest_named(rounds: Sequence[Evaluation], name: str) -> Evaluation | None:
    return next(reversed(EvaluationName.parse(name).among(rounds)), None)
