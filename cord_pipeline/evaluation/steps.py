"""The lineage's steps from answers and labels to a summary, each from inputs to rows."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, groupby

from cord_pipeline.evaluation.inputs import DocScores, FlattenedLabels, RawPredictions
from cord_pipeline.model.breakdown import CATEGORIES
from cord_pipeline.model.progress import Progress, no_progress
from cord_pipeline.model.scores import Summary
from cord_pipeline.scoring.breakdown.categories import break_down, schema_of
from cord_pipeline.scoring.engine import score_documents
from cord_pipeline.scoring.totals import summarise
from cord_pipeline.store.evaluations import key_columns
from cord_pipeline.store.replacement import Replacement
from cord_pipeline.store.rescoring import add_score_rows
from cord_pipeline.store.scores import BREAKDOWN_COLUMNS, summary_rows
from cord_pipeline.store.tables import Rows


def score_answers(
    answers: RawPredictions, labels: FlattenedLabels, progress: Progress = no_progress
) -> Replacement:
    """Make the rows of `doc_scores`, and from the same pass those of `judgements`."""
    version, scope = answers.version, key_columns(answers.evaluation)
    scores, judgements = Rows("doc_scores"), Rows("judgements")
    for input_path, documents, predictions in labels.beside(answers):
        place = {**scope, "input_path": input_path}
        judged = score_documents(documents, predictions, version.scoring)
        for done, (_, results) in enumerate(groupby(judged, lambda result: result[0].id), 1):
            add_score_rows(scores, judgements, version, place, results)
            progress("Scoring", done, len(documents))
    return Replacement(scope, (scores, judgements))


def break_down_values(
    answers: RawPredictions, labels: FlattenedLabels
) -> tuple[Replacement, dict[str, int]]:
    """Make the rows of `value_breakdown`, and count those of each category."""
    scope, schema = key_columns(answers.evaluation), schema_of(chain(*labels.by_path.values()))
    rows, categories = Rows("value_breakdown"), Counter(dict.fromkeys(CATEGORIES, 0))
    for input_path, documents, predictions in labels.beside(answers):
        place = {**scope, "input_path": input_path}
        for document, prediction in zip(documents, predictions, strict=True):
            values = break_down(document, prediction, answers.version.scoring, schema)
            rows.extend_numbered(place, BREAKDOWN_COLUMNS, values)
            categories.update(value.category for value in values)
    return Replacement(scope, (rows,)), dict(categories)


def summarise_scores(
    answers: RawPredictions, labels: FlattenedLabels, scores: DocScores
) -> tuple[Replacement, Sequence[Summary]]:
    """Make the rows of `summary`, from one summary for each input path: they are never pooled."""
    version, scope = answers.version, key_columns(answers.evaluation)
    summaries = [
        summarise(
            documents,
            predictions,
            scores.on(input_path),
            version.scoring,
            version=version.name,
            fingerprint=version.fingerprint.whole,
        )
        for input_path, documents, predictions in labels.beside(answers)
    ]
    rows = ({**scope, **row} for summary in summaries for row in summary_rows(version, summary))
    return Replacement(scope, (Rows("summary", rows),), completes=True), summaries
