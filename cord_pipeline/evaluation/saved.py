"""An evaluation from saved outputs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from cord_pipeline.evaluation.carry_over import Carried, append_carried, carried_answers
from cord_pipeline.evaluation.request import Request
from cord_pipeline.formats.answers.saved_answers import SavedAnswers, read_saved_answers
from cord_pipeline.model.documents import Document, DocumentKey
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.fingerprints import digest
from cord_pipeline.model.predictions import Prediction, answer_record
from cord_pipeline.model.tree import tree_values
from cord_pipeline.model.versions import SAVED, Evaluation, Prices, Version
from cord_pipeline.store.database import Database, reading, writing
from cord_pipeline.store.evaluations import (
    add_evaluation,
    append_attempts,
    describe_evaluation,
    list_evaluations,
)
from cord_pipeline.store.home import Home
from cord_pipeline.store.tables import now
from cord_pipeline.store.versions import stream_documents

_LABELS_KEPT = 10_000  # documents on each input path


class OutputsReader:
    """Reads the saved outputs that a request names. One that was read ahead is not read twice."""

    def __init__(self) -> None:
        self._ahead: dict[Request, SavedAnswers] = {}

    def read(self, home: Home, version: Version, request: Request) -> SavedAnswers:
        return self._ahead.pop(request, None) or read_saved_answers(
            home.root / (request.predictions or ""),
            list(_with_telling_labels(stream_documents(home, version.name))),
            request.reading_options,
            input_path=request.input_path,
            encoding=request.encoding,
            asked_keys=version.scoring.keys,
        )._replace(documents=[])

    def read_ahead(self, home: Home, version: Version, request: Request) -> SavedAnswers:
        self._ahead[request] = self.read(home, version, request)
        return self._ahead[request]


def _with_telling_labels(documents: Iterable[Document]) -> Iterator[Document]:
    """Drop the labels that tell a reader nothing new. It needs their keys, and a sample."""
    seen: Counter[str] = Counter()
    paths: set[tuple[str, str]] = set()
    for document in documents:
        seen[document.input_path] += 1
        if seen[document.input_path] <= _LABELS_KEPT:
            yield document
            continue
        known = len(paths)
        paths.update((document.input_path, value.path) for value in tree_values(document.labels))
        yield document if len(paths) > known else replace(document, labels={})


def save_answers(
    home: Home,
    version: Version,
    documents: Sequence[Document],
    system: str,
    request: Request,
    reader: OutputsReader,
) -> tuple[Evaluation, tuple[str, ...]]:
    """Store the answers in one transaction, and return the notes on how they were read.

    Unchanged content makes no new evaluation.
    """
    if request.retry_failed or request.scheduler:
        raise InputError(
            f"'{system}' is a set of saved outputs, so there is nothing to run. Leave out "
            "--retry-failed and --scheduler."
        )
    if request.predictions is None:
        request = _remembered(home, version, system, request)
    if request.predictions is None:
        asked = [d for d in documents if request.input_path in (None, d.input_path)]
        absent = [Prediction(d.id, d.input_path, missing=True) for d in asked]
        saved = SavedAnswers(asked, absent, ())
    else:
        saved = reader.read(home, version, request)
    answers = {answer.key: answer for answer in saved.predictions}
    carried: dict[DocumentKey, Carried] = {}
    if request.carry_over is not False and any(answer.missing for answer in answers.values()):
        with reading(home) as db:
            asked = [document for document in documents if document.key in answers]
            carried = _gaps_filled(answers, carried_answers(db, version, asked, system, None))
    if request.predictions is None:
        answers = _on_carried_paths(version, system, answers, carried)
    whole = (carried[key].answer if key in carried else answer for key, answer in answers.items())
    evaluation = Evaluation(
        version=version.name,
        system=system,
        number=0,
        input_paths=tuple(sorted({input_path for input_path, _ in answers})),
        kind=SAVED,
        settings_hash=digest([_content_hash(answer) for answer in whole]),
        started_at=now(),
        answered_at=now(),
        origin=request.predictions and _portable(home, home.root / request.predictions),
        encoding=request.encoding,
        reading_options=request.reading_options,
        parent=request.parent or next((answer.source.parent for answer in carried.values()), None),
        hardware=request.hardware,
        prices=Prices(per_hour=request.price_per_hour),
        carried_over=len(carried),
    )
    with writing(home) as db:
        if same := _unchanged(db, evaluation):
            return describe_evaluation(db, same, evaluation), saved.notes
        evaluation = add_evaluation(db, evaluation)
        append_carried(db, evaluation, carried)
        append_attempts(db, evaluation, (a for key, a in answers.items() if key not in carried))
    return evaluation, saved.notes


def _content_hash(answer: Prediction) -> str:
    """Without the error's kind, so that a file which format 1 stored is still the same file."""
    record = answer_record(answer)
    record.pop("err_kind", None)
    return digest(record)


def _remembered(home: Home, version: Version, system: str, request: Request) -> Request:
    earlier = list_evaluations(home, version.name, system)
    on_path = [e for e in earlier if request.input_path in (None, *e.input_paths)]
    if not on_path or on_path[-1].origin is None:
        return request
    last, origin = on_path[-1], home.root / on_path[-1].origin
    if not origin.exists():
        raise InputError(
            f"The outputs of {last.name} were read from {origin}, which is gone. Its scores are "
            "kept; to read outputs again, give their place with --predictions PATH."
        )
    only_path = last.input_paths[0] if len(last.input_paths) == 1 else None
    return replace(
        request,
        predictions=last.origin,
        encoding=request.encoding or last.encoding,
        reading_options=request.reading_options.over(last.reading_options),
        input_path=request.input_path or only_path,
        carry_over=request.carry_over is not False and last.carried_over > 0,
    )


def _gaps_filled(
    answers: Mapping[DocumentKey, Prediction], earlier: Mapping[DocumentKey, Carried]
) -> dict[DocumentKey, Carried]:
    """A file that contradicts the earlier answers is another system's, and borrows none."""
    for key, carried in earlier.items():
        if not answers[key].missing and answers[key].values() != carried.answer.values():
            return {}
    return {key: carried for key, carried in earlier.items() if answers[key].missing}


def _on_carried_paths(
    version: Version,
    system: str,
    answers: Mapping[DocumentKey, Prediction],
    carried: Mapping[DocumentKey, Carried],
) -> dict[DocumentKey, Prediction]:
    paths = {input_path for input_path, _ in carried}
    if not paths:
        raise InputError(
            f"No saved answer of '{system}' carries over to {version.name}: that needs an earlier "
            "version with the same files and run settings. Give its outputs with --predictions."
        )
    return {key: answer for key, answer in answers.items() if answer.input_path in paths}


def _unchanged(db: Database, new: Evaluation) -> Evaluation | None:
    earlier = list_evaluations(db, new.version, new.system)
    rivals = [other for other in earlier if set(other.input_paths) & set(new.input_paths)]
    return rivals[-1] if rivals and rivals[-1].settings_hash == new.settings_hash else None


def _portable(home: Home, path: Path) -> str:
    return str(path.relative_to(home.root) if path.is_relative_to(home.root) else path)
