"""An evaluation from saved outputs."""

import pickle
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from cord_pipeline.evaluation.carry_over import Carried, append_carried, carried_answers
from cord_pipeline.evaluation.request import Request
from cord_pipeline.formats.answers.saved_answers import read_saved_answers
from cord_pipeline.model.documents import Document, DocumentKey
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.fingerprints import digest
from cord_pipeline.model.predictions import Prediction, answer_record
from cord_pipeline.model.tree import tree_values
from cord_pipeline.model.versions import SAVED, Evaluation, Prices, Version
from cord_pipeline.scoring.parallel import PART_DOCUMENTS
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
_MOST_HELD = 10_000  # answers


class SavedOutputs(NamedTuple):
    answers: Iterable[Prediction]  # may be gone through many times
    notes: tuple[str, ...] = ()


class OutputsReader:
    """Reads the saved outputs that a request names. One that was read ahead is not read twice."""

    def __init__(self) -> None:
        self._ahead: dict[Request, SavedOutputs] = {}

    def read(self, home: Home, version: Version, request: Request) -> SavedOutputs:
        if request in self._ahead:
            return self._ahead.pop(request)
        _, answers, notes = read_saved_answers(
            home.root / (request.predictions or ""),
            list(_with_telling_labels(stream_documents(home, version.name))),
            request.reading_options,
            input_path=request.input_path,
            encoding=request.encoding,
            asked_keys=version.scoring.keys,
        )
        return SavedOutputs(_Pickled(answers) if len(answers) > _MOST_HELD else answers, notes)

    def read_ahead(self, home: Home, version: Version, request: Request) -> SavedOutputs:
        self._ahead[request] = self.read(home, version, request)
        return self._ahead[request]


class _Pickled:
    """Many answers, in a tenth of the memory that they take as objects."""

    def __init__(self, answers: Sequence[Prediction]) -> None:
        starts = range(0, len(answers), PART_DOCUMENTS)
        self._parts = [pickle.dumps(answers[at : at + PART_DOCUMENTS]) for at in starts]

    def __iter__(self) -> Iterator[Prediction]:
        return chain.from_iterable(map(pickle.loads, self._parts))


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
        saved = SavedOutputs([Prediction(d.id, d.input_path, missing=True) for d in asked])
    else:
        saved = reader.read(home, version, request)
    answers = saved.answers
    is_missing = {answer.key: answer.missing for answer in answers}
    carried: dict[DocumentKey, Carried] = {}
    if request.carry_over is not False and any(is_missing.values()):
        with reading(home) as db:
            asked = [document for document in documents if document.key in is_missing]
            earlier = carried_answers(db, version, asked, system, None)
        if not _contradict(answers, earlier):
            carried = {key: found for key, found in earlier.items() if is_missing[key]}
    paths = {input_path for input_path, _ in is_missing}
    if request.predictions is None:
        paths = _carried_paths(version, system, carried)
        answers = [answer for answer in answers if answer.input_path in paths]
    whole = (carried[answer.key].answer if answer.key in carried else answer for answer in answers)
    evaluation = Evaluation(
        version=version.name,
        system=system,
        number=0,
        input_paths=tuple(sorted(paths)),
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
        append_attempts(db, evaluation, (a for a in answers if a.key not in carried))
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


def _contradict(answers: Iterable[Prediction], earlier: Mapping[DocumentKey, Carried]) -> bool:
    """A file that contradicts the earlier answers is another system's, and borrows none."""
    both = (answer for answer in answers if answer.key in earlier and not answer.missing)
    return any(answer.values() != earlier[answer.key].answer.values() for answer in both)


def _carried_paths(
    version: Version, system: str, carried: Mapping[DocumentKey, Carried]
) -> set[str]:
    paths = {input_path for input_path, _ in carried}
    if not paths:
        raise InputError(
            f"No saved answer of '{system}' carries over to {version.name}: that needs an earlier "
            "version with the same files and run settings. Give its outputs with --predictions."
        )
    return paths


def _unchanged(db: Database, new: Evaluation) -> Evaluation | None:
    earlier = list_evaluations(db, new.version, new.system)
    rivals = [other for other in earlier if set(other.input_paths) & set(new.input_paths)]
    return rivals[-1] if rivals and rivals[-1].settings_hash == new.settings_hash else None


def _portable(home: Home, path: Path) -> str:
    return str(path.relative_to(home.root) if path.is_relative_to(home.root) else path)
