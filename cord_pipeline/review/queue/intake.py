"""Puts documents and a system's answers into the queue, scored as they are now."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath

from cord_pipeline.formats.answers.label_keys import LabelKeys
from cord_pipeline.formats.pages.images import page_count
from cord_pipeline.model.config import RunConfig, ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.names import check_name
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.progress import Progress, no_progress
from cord_pipeline.model.schema import Schema
from cord_pipeline.model.versions import Evaluation
from cord_pipeline.review.field_scores import PastAccuracy
from cord_pipeline.review.labelling.form import fit_to_form
from cord_pipeline.review.queue.rows import ScoredAnswer, score_answer
from cord_pipeline.review.rules.settings import Rules, configured_rules, suggest_rule_set
from cord_pipeline.review.thresholds.screening import Screening, is_sampled
from cord_pipeline.store.blobs import store_blob
from cord_pipeline.store.database import Database, reading, writing
from cord_pipeline.store.evaluations import list_evaluations
from cord_pipeline.store.home import Home
from cord_pipeline.store.review.queue import (
    NO_SYSTEM,
    Answers,
    Known,
    add_documents,
    known_documents,
    last_number,
    recent_keys,
)
from cord_pipeline.store.review.rates import past_accuracy
from cord_pipeline.store.review.thresholds import count_passing
from cord_pipeline.store.tables import Row, now
from cord_pipeline.store.versions import find_version, list_versions, load_documents
from cord_pipeline.systems.config import System
from cord_pipeline.systems.interface import Task
from cord_pipeline.systems.runner.feeding import run_system
from cord_pipeline.systems.tasks import make_tasks

_BATCH = 1000

SchemasById = Mapping[str, Schema]
_KnownByName = dict[tuple[str, str, str], Known]


@dataclass
class Intake:
    """What became of the documents."""

    badges: Counter[str] = field(default_factory=Counter)  # of those queued, by lowest score
    statuses: Counter[str] = field(default_factory=Counter)
    bases: Counter[str] = field(default_factory=Counter)  # of their fields
    routes: Counter[str] = field(default_factory=Counter)  # under a threshold
    already_queued: int = 0
    seconded: int = 0  # of those queued, the documents that had another system's answer already
    disputed: int = 0  # fields
    unasked_keys: set[str] = field(default_factory=set)  # answered, but not in the schema
    left_out: list[str] = field(default_factory=list)  # why, for each one with no usable file

    @property
    def queued(self) -> int:
        return self.statuses.total()


@dataclass(frozen=True)
class _Stored:
    document: Document  # with its copy in the home as its source
    pages: int


def queue_answers(
    home: Home,
    system: str,
    documents: Sequence[Document],
    predictions: Sequence[Prediction],
    progress: Progress = no_progress,
    schemas: SchemasById | None = None,
    screening: Screening | None = None,
) -> Intake:
    """Queue saved answers, one for each document. With schemas, they are to become labels."""
    queue = _Queue(home, system, _keys_in(predictions), schemas, screening)
    answers = {prediction.key: prediction for prediction in predictions}
    stored = queue.store_files(documents, progress)
    for start in range(0, len(stored), _BATCH):
        batch = stored[start : start + _BATCH]
        queue.add([(queued, answers[queued.document.key]) for queued in batch])
        progress("Scoring fields", start + len(batch), len(stored))
    return queue.intake


def queue_unanswered(
    home: Home,
    documents: Sequence[Document],
    schemas: SchemasById,
    progress: Progress = no_progress,
) -> Intake:
    """Queue documents with an empty form."""
    blanks = [Prediction(d.id, d.input_path, missing=True) for d in documents]
    return queue_answers(home, NO_SYSTEM, documents, blanks, progress, schemas)


def queue_by_running(
    home: Home,
    system: System,
    documents: Sequence[Document],
    progress: Progress = no_progress,
    schemas: SchemasById | None = None,
    screening: Screening | None = None,
) -> Intake:
    """Run the system and queue each answer as it arrives, so that a stopped run can go on."""
    queue = _Queue(home, system.name, (), schemas, screening)
    stored = queue.store_files(documents, progress)
    with reading(home) as db:
        known = queue.known(db, stored)
        waiting = {
            queued.document.key: queued
            for queued in stored
            if queue.merged(_same(queued.document, known), Prediction(queued.document.id))
        }
        tasks = _tasks(db, system.name, [queued.document for queued in waiting.values()], schemas)
    queue.intake.already_queued = len(stored) - len(waiting)
    queue.keys.update(key.replace("[]", "") for task in tasks[:1] for key in task.keys)

    def save(prediction: Prediction) -> None:
        queue.keys.update(_keys_in([prediction]))
        queue.add([(waiting[prediction.key], prediction)])
        progress(f"Running {system.name}", queue.intake.queued, len(tasks))

    run_system(system, tasks, save)
    return queue.intake


def run_second_reader(
    home: Home, system: System, documents: Sequence[Document], progress: Progress = no_progress
) -> list[Prediction]:
    """Return a system's answers without queueing them."""
    with reading(home) as db:
        tasks = _tasks(db, system.name, documents, None)
    answers: list[Prediction] = []

    def keep(prediction: Prediction) -> None:
        answers.append(prediction)
        progress(f"Running {system.name}", len(answers), len(tasks))

    run_system(system, tasks, keep)
    return answers


class _Queue:
    """One system's way into the queue."""

    def __init__(
        self,
        home: Home,
        system: str,
        keys: Iterable[str],
        schemas: SchemasById | None,
        screening: Screening | None,
    ) -> None:
        self.home, self.schemas = home, schemas or {}
        self.screening, self.threshold = screening, screening.threshold if screening else None
        self.system = system if schemas and system == NO_SYSTEM else check_name(system, "system")
        self.rules: Rules = configured_rules(home.config())
        self.intake = Intake()
        with reading(home) as db:
            self.past: dict[str, PastAccuracy] = {system: past_accuracy(db, system)}
            usual = () if schemas else (*self.past[system], *recent_keys(db, system))
            self.keys = {*keys, *usual}

    def store_files(self, documents: Sequence[Document], progress: Progress) -> list[_Stored]:
        stored = []
        for done, document in enumerate(documents, 1):
            try:
                stored.append(self._store_file(document))
            except InputError as error:
                self.intake.left_out.append(f"{document.id}: {error}")
            progress("Copying documents", done, len(documents))
        if not stored:
            raise InputError("\n".join(["No document can be queued.", *self.intake.left_out]))
        return stored

    def add(self, answered: Sequence[tuple[_Stored, Prediction]]) -> None:
        usual_rule_set = suggest_rule_set(self.keys)
        documents: list[Row] = []
        fields: list[Row] = []
        screened = {p.key: self.screening.screen(p) for _, p in answered if self.screening}
        with writing(self.home) as db:
            known, last = self.known(db, [document for document, _ in answered]), last_number(db)
            passing = count_passing(db, self.threshold.number) if self.threshold else 0
            for document, prediction in answered:
                same = _same(document.document, known)
                answers = self.merged(same, self._fitted(prediction))
                if answers is None:
                    self.intake.already_queued += 1
                    continue
                if answers.system not in self.past:
                    self.past[answers.system] = past_accuracy(db, answers.system)
                past, fitted = self.past[answers.system], screened.get(prediction.key)
                answer = score_answer(answers, past, self.rules, usual_rule_set, fitted)
                passes = fitted is not None and fitted.passes
                row = {
                    **self._row(document, same),
                    **answer.columns,
                    **self._route(passes, passing),
                }
                passing += passes
                number = same.number if same else (last := last + 1)
                documents.append({"document": number, **row})
                fields += ({"document": number, **row} for row in answer.fields)
                self._count(answer)
            add_documents(db, documents, fields)

    def known(self, db: Database, stored: Sequence[_Stored]) -> _KnownByName:
        hashes = sorted({queued.document.source_hash or "" for queued in stored})
        return {
            name: found
            for found in known_documents(db, self.system, hashes, labelling=bool(self.schemas))
            for name in _names(found.source_hash, found.id, found.file_name)
        }

    def merged(self, same: Known | None, prediction: Prediction) -> Answers | None:
        """Return what to queue the document with, or None where it stays as it is."""
        schema = self.schemas.get(prediction.id)
        fresh = Answers(self.system, prediction, schema)
        if same is None or same.untouched is None:
            return None if same else fresh
        old = same.untouched
        if schema and schema != old.schema:
            return fresh
        if prediction.missing or (old.schema and not schema):
            return None
        if old.prediction.missing:
            return fresh
        if self.system == old.system or old.second:
            return None
        return replace(old, second_system=self.system, second=prediction)

    def _fitted(self, prediction: Prediction) -> Prediction:
        if schema := self.schemas.get(prediction.id):
            prediction, unasked = fit_to_form(prediction, schema)
            self.intake.unasked_keys |= unasked
        return prediction

    def _store_file(self, document: Document) -> _Stored:
        source, folder = document.source, self.home.review_documents
        if source is None:
            raise InputError("it has no file_name. Add one.")
        if isinstance(source, Path) and not source.is_file():
            raise InputError(f"{source} does not exist. Put it there and add it again.")
        pages = page_count(source) if isinstance(source, Path) else None
        blob = store_blob(folder, source, document.file_name)
        copy = replace(document, source=folder / blob.name, source_hash=blob.hash)
        return _Stored(copy, pages or page_count(folder / blob.name))

    def _row(self, stored: _Stored, same: Known | None) -> Row:
        document = stored.document
        assert isinstance(document.source, Path)
        return {
            "input_path": document.input_path,
            "idx": document.id,
            "file_name": document.file_name or document.id + document.source.suffix,
            "source_hash": document.source_hash,
            "stored_as": document.source.relative_to(self.home.review_documents).as_posix(),
            "pages": stored.pages,
            "slices": {**(same.slices if same else {}), **document.slices},
            "queued_at": now(),
            "state": "new",
        }

    def _route(self, passes: bool, passed_before: int) -> Row:
        if self.threshold is None:
            return {}
        route = "review"
        if passes:
            route = "sample" if is_sampled(self.threshold, passed_before) else "passed"
        self.intake.routes[route] += 1
        state = "passed" if route == "passed" else "new"
        return {"threshold": self.threshold.number, "route": route, "state": state}

    def _count(self, answer: ScoredAnswer) -> None:
        self.intake.statuses[answer.status] += 1
        self.intake.badges[answer.columns["badge"]] += 1
        self.intake.bases.update(row["basis"] for row in answer.fields)
        self.intake.seconded += answer.columns["second_system"] is not None
        self.intake.disputed += len(answer.columns["disputes"] or ())


def _keys_in(predictions: Iterable[Prediction]) -> set[str]:
    return {value.key for prediction in predictions for value in prediction.values()}


def _same(document: Document, known: _KnownByName) -> Known | None:
    names = _names(document.source_hash or "", document.id, document.file_name or "")
    return next((known[name] for name in names if name in known), None)


def _names(source_hash: str, document_id: str, file_name: str) -> list[tuple[str, str, str]]:
    """A document is the same as another with its bytes and its id, or else its file's name."""
    return [
        (source_hash, "id", document_id),
        (source_hash, "file", PureWindowsPath(file_name).name),
    ]


def expected_keys(home: Home, system: str, schemas: SchemasById | None = None) -> LabelKeys:
    """Return the schemas' keys, or the last evaluated version's: the system's, or else any."""
    if schemas:
        asked = _tasks_by_schema([Document(document_id, {}) for document_id in schemas], schemas)
        return LabelKeys.of_task(dict.fromkeys(key for task in asked for key in task.keys))
    if not home.database.exists():
        return LabelKeys({})
    with reading(home) as db:
        evaluations = _labelled_evaluations(db, system) or _labelled_evaluations(db, None)
        documents = load_documents(db, evaluations[-1].version) if evaluations else []
    return LabelKeys.of_documents(documents)


def _labelled_evaluations(db: Database, system: str | None) -> list[Evaluation]:
    labelled = {version.name for version in list_versions(db)}
    return [found for found in list_evaluations(db, system=system) if found.version in labelled]


def _tasks_by_schema(documents: Sequence[Document], schemas: SchemasById) -> list[Task]:
    texts = {document_id: schema.text for document_id, schema in schemas.items()}
    return make_tasks(documents, RunConfig(), ScoringConfig(document_schemas=texts))


def _tasks(
    db: Database, system: str, documents: Sequence[Document], schemas: SchemasById | None
) -> list[Task]:
    """Ask by the schemas, or else as in the version that the system was last evaluated on."""
    if schemas:
        return _tasks_by_schema(documents, schemas)
    evaluations = _labelled_evaluations(db, system)
    if not evaluations:
        return make_tasks(documents, RunConfig())
    version = find_version(db, evaluations[-1].version)
    examples = make_tasks(load_documents(db, version.name), version.run, version.scoring)
    by_path = {example.input_path: example for example in examples}
    tasks = make_tasks(documents, version.run)
    like = (by_path.get(task.input_path, examples[0]) for task in tasks)
    return [
        replace(task, keys=example.keys, schema=example.schema)
        for task, example in zip(tasks, like, strict=True)
    ]
