"""Finds the two evaluations that a user named, and refuses two versions or input paths."""

import shlex
from collections.abc import Sequence

from cord_pipeline.evaluation.carry_over import carried_answers
from cord_pipeline.model.errors import InputError, some_of
from cord_pipeline.model.versions import SAVED, Evaluation, EvaluationName, Version
from cord_pipeline.store.database import Database
from cord_pipeline.store.evaluations import (
    evaluate_command,
    find_evaluation,
    list_evaluations,
    usable_paths,
)
from cord_pipeline.store.scores import choose_path
from cord_pipeline.store.versions import load_documents


def find_pair(
    db: Database, version: Version, baseline: str, candidate: str, input_path: str | None
) -> tuple[Evaluation, Evaluation, str]:
    """The two evaluations that a user named, and the input path on which they meet."""
    names = [_name_on(db, version, written) for written in (baseline, candidate)]
    if input_path is None:
        _refuse_other_paths(db, version, names)
    path = choose_path(db, version, names, input_path)
    old, new = (_on_path(db, version, name, path) for name in names)
    return old, new, path


def _name_on(db: Database, version: Version, written: str) -> str:
    """`SYSTEM[@N]`, from that or from the partition key `VERSION/SYSTEM`."""
    named_version, _, name = written.rpartition("/")
    system = EvaluationName.parse(name).system
    anywhere = list_evaluations(db, system=system)
    here = list_evaluations(db, version.name, system, with_withdrawn=True)
    if named_version and named_version != version.name:
        if here:
            raise InputError(
                f"{written} is not on {version.name}, and scores on different versions are never "
                f"compared. Write {shlex.quote(system)} to use its evaluation on "
                f"{version.name}."
            )
        raise _across_versions(db, version, find_evaluation(db, named_version, name))
    if anywhere and not here:
        raise _across_versions(db, version, anywhere[-1])
    return name


def _refuse_other_paths(db: Database, version: Version, names: Sequence[str]) -> None:
    old, new = (usable_paths(db, version.name, name) for name in names)
    if not old & new:
        candidate = find_evaluation(db, version.name, names[1])
        raise InputError(
            f"{names[0]} ran on the input path {' and '.join(sorted(old))} and {names[1]} on "
            f"{' and '.join(sorted(new))}, and scores on different input paths are never "
            f"compared. {_remedy(db, version, candidate, min(old))}"
        )


def _on_path(db: Database, version: Version, name: str, input_path: str) -> Evaluation:
    if input_path not in usable_paths(db, version.name, name):
        remedy = _remedy(db, version, find_evaluation(db, version.name, name), input_path)
        raise InputError(
            f"{name} was not evaluated on the input path '{input_path}' of {version.name}. {remedy}"
        )
    return find_evaluation(db, version.name, name, input_path)


def _across_versions(db: Database, version: Version, evaluation: Evaluation) -> InputError:
    return InputError(
        f"{evaluation.system} was evaluated on {evaluation.version} but not on {version.name}, "
        f"and scores on different versions are never compared. {_remedy(db, version, evaluation)}"
    )


def _remedy(
    db: Database, version: Version, evaluation: Evaluation, input_path: str | None = None
) -> str:
    """Saved outputs are asked for only where the earlier answers do not carry over."""
    command = evaluate_command(version.name, evaluation.system)
    if input_path:
        command += f" --input-path {shlex.quote(input_path)}"
    if evaluation.kind != SAVED:
        return f"Run `{command}`, then compare again."
    documents = load_documents(db, version.name, input_path)
    carried = carried_answers(db, version, documents, evaluation.system, None)
    if not carried:
        return f"Run `{command} --predictions PATH`, then compare again."
    paths = {path for path, _ in carried}
    if rest := {d.id: None for d in documents if d.input_path in paths and d.key not in carried}:
        return (
            f"Run `{command} --predictions PATH`, then compare again. PATH needs only its answers "
            f"to {some_of(rest)}; the others carry over."
        )
    return f"Run `{command}`, which carries its answers over, then compare again."
