"""Answers that a system already gave on another version of the same benchmark."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cord_pipeline.model.documents import Document, DocumentKey, input_paths_of
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.tree import tree_values
from cord_pipeline.model.versions import SAVED, Evaluation, Version
from cord_pipeline.store.database import Database
from cord_pipeline.store.evaluations import append_attempts, list_evaluations, load_answers
from cord_pipeline.store.versions import list_versions, load_documents


class Carried(NamedTuple):
    answer: Prediction
    source: Evaluation


def carried_answers(
    db: Database,
    version: Version,
    documents: Sequence[Document],
    system: str,
    settings_hash: str | None,
) -> dict[DocumentKey, Carried]:
    """For the documents whose file and run settings are unchanged.

    Each input path draws on one evaluation, the latest, so that two passes never mix.
    `settings_hash` is None for saved outputs, whose failures carry too: nothing can retry them.
    """
    relatives = {
        other.name
        for other in list_versions(db, version.benchmark, with_unlabelled=True)
        if other.name != version.name and other.fingerprint.run == version.fingerprint.run
    }
    candidates = [
        evaluation
        for evaluation in list_evaluations(db, system=system)
        if evaluation.usable
        and evaluation.version in relatives
        and (
            evaluation.settings_hash == settings_hash if settings_hash else evaluation.kind == SAVED
        )
    ]
    keys = {document.key for document in documents}
    unusable = ("missing", "failed") if settings_hash else ("missing",)
    carried = {}
    for input_path in input_paths_of(documents):
        on_path = (
            evaluation
            for evaluation in reversed(candidates)
            if input_path in evaluation.input_paths
        )
        source = next((earlier for earlier in on_path if _has_own_answers(db, earlier)), None)
        if source is None:
            continue
        answers = load_answers(db, source, input_path)
        wanted = {d.key: d for d in load_documents(db, version.name, input_path) if d.key in keys}
        for earlier in load_documents(db, source.version, input_path):
            answer, now = answers[earlier.key], wanted.get(earlier.key)
            if now and answer.status not in unusable and _is_unchanged(earlier, now):
                carried[earlier.key] = Carried(answer, source)
    return carried


def _has_own_answers(db: Database, evaluation: Evaluation) -> bool:
    """One that only borrowed them may hold fewer than the evaluation that it borrowed from."""
    if not evaluation.carried_over:
        return True
    given = sum(not answer.missing for answer in load_answers(db, evaluation).values())
    return given > evaluation.carried_over


def _is_unchanged(old: Document, new: Document) -> bool:
    """Without a file, only the labels tell a mended document from another under the same id."""
    if old.source_hash or new.source_hash:
        return old.source_hash == new.source_hash
    before, after = (Counter(value.text for value in tree_values(d.labels)) for d in (old, new))
    lost = min((before - after).total(), (after - before).total())
    return lost <= max(1, min(before.total(), after.total()) / 2)


def append_carried(
    db: Database, evaluation: Evaluation, carried: Mapping[DocumentKey, Carried]
) -> None:
    for source in dict.fromkeys(answer.source for answer in carried.values()):
        answers = (answer.answer for answer in carried.values() if answer.source is source)
        append_attempts(db, evaluation, answers, f"{source.version}/{source.name}")
