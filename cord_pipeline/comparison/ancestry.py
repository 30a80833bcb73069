"""The order of rounds, and which of them came before a candidate.

`evaluations` is always every evaluation of one benchmark, on all its versions, oldest first.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from cord_pipeline.model.versions import Evaluation
from cord_pipeline.store.database import Database
from cord_pipeline.store.evaluations import list_evaluations
from cord_pipeline.store.versions import list_versions


class Earlier(NamedTuple):
    rounds: list[Evaluation]  # oldest first
    basis: Literal["parents", "evaluations", "order"]
    absent: list[str]  # ancestors with no evaluation on this version and input path


def benchmark_evaluations(db: Database, benchmark: str) -> list[Evaluation]:
    versions = {version.name for version in list_versions(db, benchmark)}
    return [each for each in list_evaluations(db) if each.version in versions]


def in_round_order(evaluations: Sequence[Evaluation], version: str) -> list[Evaluation]:
    """A system keeps the place of its first evaluation on any version, but follows its parent.

    So an old checkpoint that is placed on a new version later is still an early round.
    """
    systems = dict.fromkeys(
        name.partition("@")[0]
        for system in dict.fromkeys(each.system for each in evaluations)
        for name in [*reversed(ancestors(evaluations, system)), system]
    )
    place = {system: index for index, system in enumerate(systems)}
    own = (each for each in evaluations if each.version == version)
    return sorted(own, key=lambda each: (place[each.system], each.number))


def ancestors(evaluations: Sequence[Evaluation], system: str) -> list[str]:
    """The parent, its parent and so on, each as it was last named."""
    parents = {each.system: each.parent for each in evaluations if each.parent}
    chain, seen = [], {system}
    while (parent := parents.get(system)) and (system := parent.partition("@")[0]) not in seen:
        chain.append(parent)
        seen.add(system)
    return chain


def latest_named(rounds: Sequence[Evaluation], name: str) -> Evaluation | None:
    return next((each for each in reversed(rounds) if name in (each.system, each.name)), None)


def earlier_rounds(
    evaluations: Sequence[Evaluation], baseline: Evaluation, candidate: Evaluation, input_path: str
) -> Earlier:
    """The rounds, besides the baseline, whose slices the candidate must not have forgotten."""
    if baseline.name == candidate.name:
        return Earlier([], "evaluations", [])
    ordered = in_round_order(evaluations, candidate.version)
    usable = [each for each in ordered if each.complete and input_path in each.input_paths]

    def gather(names: Sequence[str]) -> list[Evaluation]:
        others = [found for name in names if (found := latest_named(usable, name))]
        own = [e for e in usable if e.system == candidate.system and e.number < candidate.number]
        return [each for each in others + own if each.name != baseline.name]

    if baseline.system == candidate.system:
        return Earlier(gather([]), "evaluations", [])
    if chain := ancestors(evaluations, candidate.system)[::-1]:
        absent = [name for name in chain if not latest_named(usable, name)]
        return Earlier(gather(chain), "parents", absent)
    systems = list(dict.fromkeys(each.system for each in ordered))
    return Earlier(gather(systems[: systems.index(candidate.system)]), "order", [])
