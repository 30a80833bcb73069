"""The assets that take a version and a system to a verdict."""

from dataclasses import replace
from typing import Any

import dagster as dg

from cord_pipeline.benchmarks.integrity import stream_intact
from cord_pipeline.comparison.baselines import compare_with_baselines, comparison_rows
from cord_pipeline.evaluation import steps
from cord_pipeline.evaluation.answering import collect_answers
from cord_pipeline.evaluation.inputs import (
    DocScores,
    FlattenedLabels,
    RawPredictions,
    SampleList,
    Summaries,
    ValueBreakdown,
)
from cord_pipeline.evaluation.saved import OutputsReader
from cord_pipeline.evaluation.summaries import write_summary_file
from cord_pipeline.model.breakdown import MATCH
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.progress import Progress
from cord_pipeline.orchestration import checks
from cord_pipeline.orchestration.assets.defining import Events, stored, table_asset
from cord_pipeline.orchestration.metadata import headlines, preview, score_table, scores_in_points
from cord_pipeline.orchestration.partitions import split_key
from cord_pipeline.orchestration.run_config import AnswersConfig, GateConfig, request_of
from cord_pipeline.scoring.score_text import counted
from cord_pipeline.store import consistency
from cord_pipeline.store.home import Home
from cord_pipeline.store.lineage.answers import answers_at_a_glance, list_sample, make_current
from cord_pipeline.store.lineage.labels import flatten_labels
from cord_pipeline.store.versions import find_version


@table_asset(checks.FINGERPRINT)
def sample_list(context: dg.AssetExecutionContext, home: dg.ResourceParam[Home]) -> Events:
    """The version's documents in their frozen order, with notes and slices and without labels."""
    version = find_version(home, split_key(context.partition_key)[0], with_unlabelled=True)
    try:
        documents = [replace(d, labels={}, tags=None) for d in stream_intact(home, version)]
    except InputError as tampering:
        yield checks.result(checks.FINGERPRINT, version.name, str(tampering))
        raise
    yield stored(
        list_sample(version.name, documents),
        f"{version.name} has {counted(len(documents), 'document')}.",
        fingerprint=version.fingerprint.whole,
        source=version.provenance.source,
        without_a_file=sum(document.source is None for document in documents),
    )
    yield checks.result(checks.FINGERPRINT, version.name, None)


@table_asset(checks.ALL_ANSWERED)
def raw_predictions(
    context: dg.AssetExecutionContext,
    config: AnswersConfig,
    sample_list: SampleList,
    progress: dg.ResourceParam[Progress],
    outputs_reader: dg.ResourceParam[OutputsReader],
) -> Events:
    """The last attempt at each document. Resumes an unfinished evaluation, or else begins one."""
    home, system = sample_list.home, split_key(context.partition_key)[1]
    request = request_of(config)
    evaluation, notes = collect_answers(sample_list, system, request, progress, outputs_reader)
    statuses, first = answers_at_a_glance(home, evaluation)
    details: dict[str, Any] = {
        **({"notes": " ".join(notes)} if notes else {}),
        **statuses,
        "carried_over": evaluation.carried_over,
        "dagster/partition_row_count": sum(statuses.values()),
        "preview": preview(first),
    }
    counts = ", ".join(f"{count:,} {status}" for status, count in statuses.items() if count)
    # Each answer was stored as it arrived. What is left is to say which evaluation they make.
    yield stored(make_current(evaluation), f"{evaluation.name}: {counts}.", **details)
    faults = consistency.unanswered_documents(home, evaluation)
    yield from checks.blocking(checks.ALL_ANSWERED, evaluation, faults)


@table_asset(output_required=False)
def flattened_gt(sample_list: SampleList, raw_predictions: RawPredictions) -> Events:
    """One row for each label value. It waits until every document has its answer."""
    if not sample_list.version.has_labels:
        return  # and so every score below it is skipped
    rows = flatten_labels(raw_predictions.version.name, sample_list.frozen(with_files=False))
    documents = counted(len(sample_list.documents), "document")
    yield stored(rows, f"{counted(rows.tables[0].count, 'label')} in {documents}.")


@table_asset(checks.ALL_SCORED)
def doc_scores(
    raw_predictions: RawPredictions,
    flattened_gt: FlattenedLabels,
    progress: dg.ResourceParam[Progress],
) -> Events:
    """Each document's counts and score under each protocol. `judgements` has each value's."""
    evaluation = raw_predictions.evaluation
    rows = steps.score_answers(raw_predictions, flattened_gt, progress)
    scores, judgements = rows.tables
    documents = counted(sum(map(len, raw_predictions.by_path.values())), "document")
    yield stored(
        rows,
        f"{evaluation.name}: {documents} scored, with {counted(judgements.count, 'judgement')}.",
        preview=preview(scores_in_points(scores.preview)),
    )
    faults = consistency.unscored_documents(raw_predictions.home, evaluation)
    yield from checks.blocking(checks.ALL_SCORED, evaluation, faults)


@table_asset(checks.BREAKDOWN_SUMS, checks.ONE_VERSION)
def value_breakdown(
    raw_predictions: RawPredictions, flattened_gt: FlattenedLabels, doc_scores: DocScores
) -> Events:
    """Each predicted value under containment: a match, or one of seven reasons why not."""
    home, evaluation = doc_scores.home, doc_scores.evaluation
    rows, categories = steps.break_down_values(raw_predictions, flattened_gt)
    values = counted(rows.tables[0].count, "predicted value")
    yield stored(rows, f"{evaluation.name}: {categories[MATCH]:,} of {values} match.", **categories)
    foreign = consistency.foreign_rows(home, raw_predictions.version, evaluation)
    yield from checks.blocking(checks.ONE_VERSION, evaluation, foreign)
    mismatches = consistency.breakdown_mismatches(home, evaluation)
    yield from checks.blocking(checks.BREAKDOWN_SUMS, evaluation, mismatches)


@table_asset()
def summary(
    raw_predictions: RawPredictions,
    flattened_gt: FlattenedLabels,
    doc_scores: DocScores,
    value_breakdown: ValueBreakdown,
) -> Events:
    """Every figure with its signature, for each input path. Also written as JSON."""
    home, evaluation = doc_scores.home, value_breakdown.evaluation
    rows, summaries = steps.summarise_scores(raw_predictions, flattened_gt, doc_scores)
    file = write_summary_file(home, evaluation, summaries)
    answer, figures = headlines(evaluation, summaries)
    yield stored(
        rows,
        answer,
        **figures,
        json=dg.MetadataValue.path(file.relative_to(home.root)),
        preview=score_table(summaries),
    )


@table_asset(checks.NO_DROP)
def comparison(config: GateConfig, doc_scores: DocScores, summary: Summaries) -> Events:
    """The verdict against the previous evaluation, and against the parent or the last round."""
    evaluation = doc_scores.evaluation
    standings = compare_with_baselines(summary.home, summary.version, evaluation)
    verdicts = [c.sentence for s in standings.values() for c in s.comparisons.values()]
    errors = [standing.error for standing in standings.values() if standing.error]
    yield stored(
        comparison_rows(evaluation, standings),
        " ".join(verdicts + errors) or f"{evaluation.name} has no earlier round to compare with.",
        preview=None,
    )
    yield (gate := checks.no_drop(evaluation, standings.values()))
    if config.fail_run:
        checks.stop_on_errors([gate])


LINEAGE = [
    sample_list,
    raw_predictions,
    flattened_gt,
    doc_scores,
    value_breakdown,
    summary,
    comparison,
]
