"""Refusing a comparison across versions, input paths or protocol numbers, with the remedy."""

import shlex
from collections.abc import Sequence

from cord_pipeline.evaluation.carry_over import carried_answers
from cord_pipeline.model.errors import InputError, some_of
from cord_pipeline.model.scores import Summary
from cord_pipeline.model.versions import SAVED, Evaluation, Version
from cord_pipeline.scoring.registry import PROTOCOLS, find_protocol
from cord_pipeline.store.database import Database
from cord_pipeline.store.evaluations import evaluate_command, find_evaluation, list_evaluations
from cord_pipeline.store.versions import load_documents


def find_pair(
    db: Database, version: Version, baseline: str, candidate: str, input_path: str | None
) -> tuple[Evaluation, Evaluation, str]:
    """The two evaluations that a user named, and the input path on which they meet."""
    names = [_name_on(db, version, each) for each in (baseline, candidate)]
    path = version.choose_path(input_path or _shared_path(db, version, names))
    old, new = (_on_path(db, version, name, path) for name in names)
    return old, new, path


def named_protocol(name: str) -> str:
    """The id of a protocol that a user named."""
    family, numbered, _ = name.partition("/")
    own = [protocol.id for protocol in PROTOCOLS if protocol.name == family]
    if numbered and own and name not in own:
        raise InputError(
            f"No score here is under {name}, and scores under different protocol numbers are "
            f"never compared. Run the command again with `--protocol {own[-1]}`."
        )
    return find_protocol(name).id


def shared_protocol(
    version: Version, summaries: Sequence[tuple[Evaluation, Summary]], asked: str | None
) -> str:
    """The asked protocol; else the headline, or where that does not apply the first that does."""
    first, second = ([total.protocol for total in summary.totals] for _, summary in summaries)
    shared = [protocol for protocol in first if protocol in second]
    wanted = named_protocol(asked) if asked else summaries[0][1].headline
    for evaluation, summary in summaries:
        if summary.total(wanted):
            continue
        if other := summary.total(wanted.partition("/")[0]):
            raise InputError(
                f"{evaluation.name} was scored under {other.protocol}, not {wanted}, and scores "
                "under different protocol numbers are never compared. Score it again with "
                f"`{evaluate_command(version.name, evaluation.system)}`."
            )
        if shared and not asked:
            return shared[0]
        remedy = f"Compare with `--protocol {shared[0]}`." if shared else "None applies to both."
        raise InputError(
            f"{wanted} is not applicable to {evaluation.name}: it needs "
            f"{find_protocol(wanted).needs} in both the labels and the answers. {remedy}"
        )
    return wanted


def _name_on(db: Database, version: Version, written: str) -> str:
    """`SYSTEM[@N]`, from that or from the partition key `VERSION/SYSTEM`."""
    named_version, _, name = written.rpartition("/")
    own = list_evaluations(db, system=name.partition("@")[0])
    here = any(each.version == version.name for each in own)
    if named_version and named_version != version.name:
        if here:
            raise InputError(
                f"{written} is not on {version.name}, and scores on different versions are never "
                f"compared. Write {shlex.quote(own[-1].system)} to use its evaluation on "
                f"{version.name}."
            )
        raise _across_versions(db, version, find_evaluation(db, named_version, name))
    if own and not here:
        raise _across_versions(db, version, own[-1])
    return name


def _shared_path(db: Database, version: Version, names: Sequence[str]) -> str | None:
    """None where the two share several."""
    old, new = (_paths_of(db, version, name) for name in names)
    if not old & new:
        candidate = find_evaluation(db, version.name, names[1])
        raise InputError(
            f"{names[0]} ran on the input path {' and '.join(sorted(old))} and {names[1]} on "
            f"{' and '.join(sorted(new))}, and scores on different input paths are never "
            f"compared. {_remedy(db, version, candidate, min(old))}"
        )
    return min(old & new) if len(old & new) == 1 else None


def _paths_of(db: Database, version: Version, name: str) -> set[str]:
    system = find_evaluation(db, version.name, name).system
    return {
        path
        for each in list_evaluations(db, version.name, system)
        if each.complete and name in (each.system, each.name)
        for path in each.input_paths
    }


def _on_path(db: Database, version: Version, name: str, input_path: str) -> Evaluation:
    if input_path not in _paths_of(db, version, name):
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
