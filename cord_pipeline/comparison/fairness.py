"""Refusing a comparison across versions, input paths or protocol numbers, with the remedy."""

import shlex
from collections.abc import Sequence

from cord_pipeline.model.errors import InputError
from cord_pipeline.model.scores import Summary
from cord_pipeline.model.versions import SAVED, Evaluation, Version
from cord_pipeline.scoring.registry import PROTOCOLS, find_protocol
from cord_pipeline.store.database import Database
from cord_pipeline.store.evaluations import evaluate_command, find_evaluation, list_evaluations


def find_pair(
    db: Database, version: Version, baseline: str, candidate: str, input_path: str | None
) -> tuple[Evaluation, Evaluation, str]:
    """The two evaluations that a user named, and the input path on which they meet."""
    names = [_name_on(db, version, each) for each in (baseline, candidate)]
    path = version.choose_path(input_path or _shared_path(db, version, names))
    old, new = (find_evaluation(db, version.name, name, path) for name in names)
    return old, new, path


def check_pair(version: Version, pair: Sequence[Evaluation], input_path: str) -> None:
    for evaluation in pair:
        if evaluation.version != version.name:
            raise _across_versions(version, evaluation)
        if input_path not in evaluation.input_paths:
            raise InputError(
                f"{evaluation.name} was not evaluated on the input path '{input_path}' of "
                f"{version.name}. Run `{_command(version, evaluation, input_path)}`."
            )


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
        raise _across_versions(version, find_evaluation(db, named_version, name))
    if own and not here:
        raise _across_versions(version, own[-1])
    return name


def _shared_path(db: Database, version: Version, names: Sequence[str]) -> str | None:
    """None where the two share several."""
    latest = [find_evaluation(db, version.name, name) for name in names]
    old, new = (
        {
            path
            for each in list_evaluations(db, version.name, own.system)
            if each.complete and name in (each.system, each.name)
            for path in each.input_paths
        }
        for name, own in zip(names, latest, strict=True)
    )
    if not old & new:
        raise InputError(
            f"{names[0]} ran on the input path {' and '.join(sorted(old))} and {names[1]} on "
            f"{' and '.join(sorted(new))}, and scores on different input paths are never "
            f"compared. Run `{_command(version, latest[1], min(old))}`."
        )
    return min(old & new) if len(old & new) == 1 else None


def _across_versions(version: Version, evaluation: Evaluation) -> InputError:
    return InputError(
        f"{evaluation.system} was evaluated on {evaluation.version} but not on {version.name}, "
        "and scores on different versions are never compared. "
        f"Run `{_command(version, evaluation)}`, then compare again."
    )


def _command(version: Version, evaluation: Evaluation, input_path: str | None = None) -> str:
    command = evaluate_command(version.name, evaluation.system)
    if input_path:
        command += f" --input-path {shlex.quote(input_path)}"
    return f"{command} --predictions PATH" if evaluation.kind == SAVED else command
