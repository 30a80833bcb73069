"""The lineage's steps from answers and labels to a summary, each from inputs to rows."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain

from cord_pipeline.evaluation.inputs import DocScores, FlattenedLabels, RawPredictions
from cord_pipeline.model.breakdown import BREAKDOWN_RULES, CATEGORIES
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.progress import Progress, no_progress
from cord_pipeline.model.scores import Summary
from cord_pipeline.model.versions import Version
from cord_pipeline.scoring.breakdown.categories import break_down, schema_of
from cord_pipeline.scoring.engine import Scorer, scorer_for
from cord_pipeline.scoring.parallel import PART_DOCUMENTS, in_parts
from cord_pipeline.scoring.totals import summarise
from cord_pipeline.store.evaluations import key_columns
from cord_pipeline.store.replacement import Replacement
from cord_pipeline.store.rescoring import score_rows
from cord_pipeline.store.scores import BREAKDOWN_COLUMNS, summary_rows
from cord_pipeline.store.tables import Row, Rows


def score_answers(
    answers: RawPredictions, labels: FlattenedLabels, progress: Progress = no_progress
) -> Replacement:
    """Make the rows of `doc_scores`, and from the same pass those of `judgements`."""
    version, scope = answers.version, key_columns(answers.evaluation)
    scores, judgements = Rows("doc_scores"), Rows("judgements")
    for input_path, documents, predictions in labels.beside(answers):
        place = {**scope, "input_path": input_path}
        scorer = scorer_for(documents, predictions, version.scoring)
        parts = in_parts(partial(_score_part, scorer, version, place), documents, predictions)
        for done, (more_scores, more_judgements) in enumerate(parts, 1):
            scores.add_part(more_scores)
            judgements.add_part(more_judgements)
            progress("Scoring", min(done * PART_DOCUMENTS, len(documents)), len(documents))
    return Replacement(scope, (scores, judgements))


def _score_part(
    scorer: Scorer,
    version: Version,
    place: Row,
    documents: list[Document],
    predictions: list[Prediction],
) -> tuple[Rows, Rows]:
    return score_rows(version, place, scorer.judge(documents, predictions))


def break_down_values(
    answers: RawPredictions, labels: FlattenedLabels
) -> tuple[Replacement, dict[str, int]]:
    """Make the rows of `value_breakdown`, and count those of each category."""
    scope, schema = key_columns(answers.evaluation), schema_of(chain(*labels.by_path.values()))
    rows, categories = Rows("value_breakdown"), Counter(dict.fromkeys(CATEGORIES, 0))
    for input_path, documents, predictions in labels.beside(answers):
        place = {**scope, "input_path": input_path, "rules": BREAKDOWN_RULES}
        work = partial(_break_down_part, answers.version.scoring, schema, place)
        # Named fields are sorted in a fraction of the time that scoring them takes.
        is_light = not any(p.cells or p.text_blocks for p in predictions[:PART_DOCUMENTS])
        for more_rows, counts in in_parts(work, documents, predictions, is_light=is_light):
            rows.add_part(more_rows)
            categories.update(counts)
    return Replacement(scope, (rows,)), dict(categories)


def _break_down_part(
    config: ScoringConfig,
    schema: frozenset[str],
    place: Row,
    documents: list[Document],
    predictions: list[Prediction],
) -> tuple[Rows, Counter[str]]:
    pairs = zip(documents, predictions, strict=True)
    values = [value for pair in pairs for value in break_down(*pair, config, schema)]
    rows = Rows("value_breakdown")
    rows.extend_tuples(place, BREAKDOWN_COLUMNS, values)
    return rows, Counter(value.category for value in values)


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
