"""Finished documents, with what their reviewers left."""

from collections.abc import Iterator
from dataclasses import dataclass

from cord_pipeline.model.errors import suggest
from cord_pipeline.model.tree import Tree
from cord_pipeline.review.corrections import current_fields
from cord_pipeline.review.fields import Field, fields_tree
from cord_pipeline.review.labelling.form import form_boxes
from cord_pipeline.store.database import reading
from cord_pipeline.store.home import Home
from cord_pipeline.store.review.corrections import finished_corrections
from cord_pipeline.store.review.queue import QueuedDocument, load_finished, queued_systems


@dataclass(frozen=True)
class FinishedDocument:
    document: QueuedDocument  # its file and its prediction
    fields: list[Field]  # deleted ones too; `path` ties each to the prediction

    @property
    def tree(self) -> Tree:
        """The corrected values, in the order of the screen."""
        if schema := self.document.schema:
            return fields_tree(f for box in form_boxes(self.fields, schema) for f in box.fields)
        return fields_tree(self.fields)


def finished_documents(home: Home, system: str | None = None) -> Iterator[FinishedDocument]:
    """In the order in which they were queued. No connection is held between two."""
    with reading(home) as db:
        documents, steps = load_finished(db, system), finished_corrections(db)
    for document in documents:
        yield FinishedDocument(document, current_fields(document, steps[document.number]))


def why_none_finished(home: Home, system: str | None) -> str:
    with reading(home) as db:
        queued = queued_systems(db)
    if system and queued and system not in queued:
        return f"The queue has no system '{system}'. {suggest(system, queued)}"
    whose = f" of {system}" if system else ""
    return f"{home.root} has no finished review{whose}. Finish some in `cord-pipeline review`."
