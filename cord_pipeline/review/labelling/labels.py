"""Turns finished reviews into the labelled documents of a version."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document, DocumentKey
from cord_pipeline.model.errors import InputError, some_of
from cord_pipeline.model.schema import Schema
from cord_pipeline.model.versions import Provenance
from cord_pipeline.review.finished import FinishedDocument, finished_documents, why_none_finished
from cord_pipeline.scoring.schema_rules import with_schemas
from cord_pipeline.scoring.score_text import counted
from cord_pipeline.store.blobs import hash_file
from cord_pipeline.store.database import reading
from cord_pipeline.store.home import Home
from cord_pipeline.store.review.queue import count_unfinished


@dataclass
class ReviewedLabels:
    provenance: Provenance
    documents: list[Document] = field(default_factory=list)
    schemas: dict[str, Schema] = field(default_factory=dict)  # by id, where one was followed

    def with_schemas(
        self, config: ScoringConfig, chosen: Sequence[Document], warn: Callable[[str], None]
    ) -> ScoringConfig:
        """Put in the schemas that the chosen documents were labelled by, if they all were."""
        lacking = [document.id for document in chosen if document.id not in self.schemas]
        if 0 < len(lacking) < len(chosen):
            warn(
                f"No schema is frozen, since some were reviewed without one: {some_of(lacking)}. "
                "Give --schema for all, or leave those out with --system or --only."
            )
        return config if lacking else with_schemas(config, self.schemas, chosen)


def reviewed_labels(home: Home, system: str | None, warn: Callable[[str], None]) -> ReviewedLabels:
    """Take each finished document once, in the order of queueing, with its latest review."""
    finished = list(finished_documents(home, system))
    keyless = [review for review in finished if _has_only_text_lines(review)]
    usable = [review for review in finished if not _has_only_text_lines(review)]
    if not finished:
        raise InputError(why_none_finished(home, system))
    if not usable:
        raise InputError("The finished reviews have text without keys. Label them with --schema.")
    latest = {
        (review.document.source_hash, review.document.prediction.key): review
        for review in sorted(usable, key=lambda review: review.document.changed_at or 0)
    }
    labels = ReviewedLabels(Provenance("finished reviews" + (f" of {system}" if system else "")))
    taken: Counter[DocumentKey] = Counter()
    for review in sorted(latest.values(), key=lambda review: review.document.number):
        queued = review.document
        taken[queued.prediction.key] += 1
        document_id = queued.id
        if taken[queued.prediction.key] > 1:
            document_id = f"{queued.id}~{queued.number}"
            warn(
                f"Two different files have the id {queued.id}, so the later one is {document_id}. "
                "Saved answers must call it that."
            )
        labels.documents.append(_document(review, document_id))
        if queued.schema:
            labels.schemas[document_id] = queued.schema
    with reading(home) as db:
        unfinished = count_unfinished(db, system)
    left_out = {
        "unfinished": unfinished,
        "reviewed again later": len(usable) - len(latest),
        "with text but no keys": len(keyless),
    }
    if said := [f"{counted(count, 'document')} {why}" for why, count in left_out.items() if count]:
        warn(f"Left out: {some_of(said)}.")
    return labels


def _has_only_text_lines(review: FinishedDocument) -> bool:
    return not review.tree and any(field.text for field in review.fields)


def _document(review: FinishedDocument, document_id: str) -> Document:
    queued = review.document
    if hash_file(queued.file) != queued.source_hash:
        raise InputError(
            f"The home's copy of document {queued.id} is gone or has changed. Run `cord-pipeline "
            f"review add` on {queued.file_name} again, which mends it and keeps the review."
        )
    answers = ((queued.system, queued.prediction), (queued.second_system, queued.second))
    return Document(
        id=document_id,
        labels=review.tree,
        input_path=queued.prediction.input_path,
        slices=queued.slices,
        file_name=queued.file_name,
        source=queued.file,
        started_from=tuple(name for name, answer in answers if name and answer and answer.tree),
    )
