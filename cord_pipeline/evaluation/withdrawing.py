"""Taking an evaluation or a version out of use, and putting it back."""

from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.versions import Evaluation, EvaluationName, Version
from cord_pipeline.store.database import Database
from cord_pipeline.store.evaluations import list_evaluations
from cord_pipeline.store.withdrawals import Subject, load_withdrawals, record_withdrawal


def withdraw(db: Database, version: Version, name: str | None, why: str) -> Subject:
    """Withdraw the version, or the evaluation that `name` means in every other command.

    A system that has only unfinished evaluations loses the latest of those.
    """
    if not why.strip():
        raise InputError("Say why with --why TEXT. The reason is stored with the decision.")
    subject = Subject(version.name)
    if name is not None:
        named = _named(db, version, name)
        preferred = [e for e in named if e.usable] or [e for e in named if not e.withdrawn]
        subject = _subject((preferred or named)[-1])
    record_withdrawal(db, subject, why.strip())
    return subject


def restore(db: Database, version: Version, name: str | None) -> Subject:
    """Undo a withdrawal. A bare name is the system's latest withdrawn evaluation."""
    withdrawn = load_withdrawals(db)
    whole = Subject(version.name)
    named = [whole] if name is None else [_subject(e) for e in _named(db, version, name)]
    found = [subject for subject in named if subject in withdrawn]
    if not found and whole in withdrawn:
        raise InputError(
            f"{name} is withdrawn only with all of {version.name}. Run `{whole.undo_command}`."
        )
    if not found:
        raise InputError(f"{name or version.name} is not withdrawn, so there is nothing to undo.")
    record_withdrawal(db, found[-1], None)
    return found[-1]


def _named(db: Database, version: Version, name: str) -> list[Evaluation]:
    evaluations = list_evaluations(db, version.name, with_withdrawn=True)
    if named := EvaluationName.parse(name).among(evaluations):
        return named
    hint = suggest(name, {evaluation.name for evaluation in evaluations}) if evaluations else ""
    raise InputError(f"{version.name} has no evaluation '{name}'. {hint}".strip())


def _subject(evaluation: Evaluation) -> Subject:
    return Subject(evaluation.version, evaluation.system, evaluation.number)
