"""Which evaluations the page shows."""

from collections.abc import Sequence
from typing import NamedTuple

from cord_pipeline.comparison.ancestry import in_round_order
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.versions import Evaluation, EvaluationName, Version
from cord_pipeline.store.database import Database
from cord_pipeline.store.evaluations import list_evaluations
from cord_pipeline.store.versions import find_version, list_versions


class Choice(NamedTuple):
    """One input path of one version. Scores are set side by side only within one of these."""

    version: Version
    input_path: str
    rounds: list[Evaluation]  # every chosen evaluation, in order
    shown: list[Evaluation]  # those shown in full: each system's latest, and any named by number


def choose(db: Database, version_names: Sequence[str], systems: Sequence[str]) -> list[Choice]:
    """Without names, all that is complete, with each benchmark's newest version first."""
    versions = [find_version(db, name) for name in dict.fromkeys(version_names)] or sorted(
        list_versions(db), key=lambda version: (version.benchmark, -version.number)
    )
    evaluations = list_evaluations(db)
    names = [EvaluationName.parse(name) for name in systems]
    choices, known = [], set[str]()
    for version in versions:
        complete = [
            evaluation
            for evaluation in in_round_order(evaluations, version.name)
            if evaluation.usable
        ]
        known |= {name for evaluation in complete for name in (evaluation.system, evaluation.name)}
        wanted = [e for e in complete if not names or any(name.matches(e) for name in names)]
        for path in version.input_paths:
            if rounds := [evaluation for evaluation in wanted if path in evaluation.input_paths]:
                latest = {evaluation.system: evaluation for evaluation in rounds}
                shown = [e for e in rounds if e is latest[e.system] or e.name in systems]
                choices.append(Choice(version, path, rounds, shown))
    for name in systems:
        if name not in known:
            raise InputError(
                f"'{name}' has no complete evaluation on these versions. {suggest(name, known)}"
            )
    for name in version_names:
        if all(choice.version.name != name for choice in choices):
            raise InputError(
                f"{name} has no complete evaluation to show. "
                "Run `cord-pipeline evaluate` on it, or leave it out."
            )
    if not choices:
        raise InputError(
            f"{db.home.root} holds no complete evaluation. "
            "Run `cord-pipeline evaluate`, or choose another --home."
        )
    return choices
