"""The rows of each table of the lineage."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from cord_pipeline.model.breakdown import CATEGORIES, CategorisedValue
from cord_pipeline.model.documents import Document, DocumentKey
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.progress import Progress, no_progress
from cord_pipeline.model.scores import Summary
from cord_pipeline.model.tree import tree_values
from cord_pipeline.model.versions import Evaluation, Version
from cord_pipeline.scoring.breakdown.categories import break_down, schema_of
from cord_pipeline.scoring.engine import score_documents
from cord_pipeline.store.evaluations import key_columns
from cord_pipeline.store.replacement import Replacement
from cord_pipeline.store.rescoring import add_score_rows
from cord_pipeline.store.scores import summary_rows
from cord_pipeline.store.tables import Row, Rows


@dataclass(frozen=True)
class Answered:
    """An evaluation in which every document has an answer, ready to be scored."""

    version: Version
    evaluation: Evaluation
    documents: Sequence[Document]  # of the whole version
    answers: Mapping[DocumentKey, Prediction]

    def by_path(self) -> Iterator[tuple[str, list[Document], list[Prediction]]]:
        for input_path in self.evaluation.input_paths:
            own = [document for document in self.documents if document.input_path == input_path]
            yield input_path, own, [self.answers[document.key] for document in own]


def sample_list(version: Version, documents: Sequence[Document]) -> Replacement:
    rows = (
        {
            **_place(version, document),
            "position": position,
            "split": document.split,
            "note": document.note,
            "slices": document.slices,
            "source_hash": document.source_hash,
        }
        for position, document in enumerate(documents)
    )
    return Replacement({"version": version.name}, (Rows("sample_list", rows),))


def flattened_gt(version: Version, documents: Sequence[Document]) -> Replacement:
    rows = (
        {
            **_place(version, document),
            "position": position,
            "path": value.path,
            "key": value.key,
            "line_item": value.row or None,
            "value": value.text,
        }
        for document in documents
        for position, value in enumerate(tree_values(document.labels))
    )
    return Replacement({"version": version.name}, (Rows("flattened_gt", rows),))


def doc_scores(answered: Answered, progress: Progress = no_progress) -> Replacement:
    """The judgements come from the same pass, and are stored in the same transaction."""
    version, scope = answered.version, key_columns(answered.evaluation)
    scores, judgements = Rows("doc_scores"), Rows("judgements")
    for input_path, documents, predictions in answered.by_path():
        place = {**scope, "input_path": input_path}
        judged = score_documents(documents, predictions, version.scoring)
        for done, (_, own) in enumerate(groupby(judged, lambda result: result[0].id), 1):
            add_score_rows(scores, judgements, version, place, own)
            progress("Scoring", done, len(documents))
    return Replacement(scope, (scores, judgements))


def value_breakdown(answered: Answered) -> tuple[Replacement, dict[str, int]]:
    """The rows, and how many there are of each category."""
    scope, schema = key_columns(answered.evaluation), schema_of(answered.documents)
    rows, categories = Rows("value_breakdown"), Counter(dict.fromkeys(CATEGORIES, 0))
    for input_path, documents, predictions in answered.by_path():
        place = {**scope, "input_path": input_path}
        for document, prediction in zip(documents, predictions, strict=True):
            values = break_down(document, prediction, answered.version.scoring, schema)
            rows.extend(_breakdown_row(place, *each) for each in enumerate(values, rows.count))
            categories.update(value.category for value in values)
    return Replacement(scope, (rows,)), dict(categories)


def summary(answered: Answered, summaries: Sequence[Summary]) -> Replacement:
    scope = key_columns(answered.evaluation)
    rows = ({**scope, **row} for each in summaries for row in summary_rows(answered.version, each))
    return Replacement(scope, (Rows("summary", rows),))


def _place(version: Version, document: Document) -> Row:
    return {"version": version.name, "input_path": document.input_path, "idx": document.id}


def _breakdown_row(place: Row, position: int, value: CategorisedValue) -> Row:
    parts = value._asdict()
    return {**place, "idx": parts.pop("id"), "position": position, **parts}
