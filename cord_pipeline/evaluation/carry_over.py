"""Answers that a system already gave on another version of the same benchmark."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cord_pipeline.model.documents import Document, DocumentKey, input_paths_of
from cord_pipeline.model.predictions import Prediction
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
        for other in list_versions(db, version.benchmark)
        if other.name != version.name and other.fingerprint.run == version.fingerprint.run
    }
    candidates = [
        each
        for each in list_evaluations(db, system=system)
        if each.complete
        and each.version in relatives
        and (each.settings_hash == settings_hash if settings_hash else each.kind == SAVED)
    ]
    wanted = {(document.key, document.source_hash) for document in documents}
    unusable = ("missing", "failed") if settings_hash else ("missing",)
    carried = {}
    for input_path in input_paths_of(documents):
        source = next((e for e in reversed(candidates) if input_path in e.input_paths), None)
        if source is None:
            continue
        answers = load_answers(db, source, input_path)
        for earlier in load_documents(db, source.version, input_path):
            answer = answers[earlier.key]
            if (earlier.key, earlier.source_hash) in wanted and answer.status not in unusable:
                carried[earlier.key] = Carried(answer, source)
    return carried


def append_carried(
    db: Database, evaluation: Evaluation, carried: Mapping[DocumentKey, Carried]
) -> None:
    for source in dict.fromkeys(each.source for each in carried.values()):
        answers = (each.answer for each in carried.values() if each.source is source)
        append_attempts(db, evaluation, answers, f"{source.version}/{source.name}")
