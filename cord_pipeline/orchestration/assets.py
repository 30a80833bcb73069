"""The six assets that take a version and a system to a summary."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import dagster as dg
from pydantic import Field

from cord_pipeline.evaluation import rows
from cord_pipeline.evaluation.answering import collect_answers
from cord_pipeline.evaluation.request import Request
from cord_pipeline.evaluation.summaries import summarise_evaluation, write_summary_file
from cord_pipeline.formats.config import parse_settings
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import STATUSES
from cord_pipeline.model.reading import OPTION_NAMES, ReadingOptions
from cord_pipeline.orchestration import checks
from cord_pipeline.orchestration.metadata import (
    preview,
    rows_metadata,
    scores_metadata,
    table_metadata,
)
from cord_pipeline.orchestration.partitions import PARTITIONS
from cord_pipeline.orchestration.resources import Partition
from cord_pipeline.store import consistency
from cord_pipeline.store.database import reading
from cord_pipeline.store.replacement import Replacement

# One group, because the UI opens with each of several folded into a box.
GROUP = "evaluation"

Events = Iterator[dg.Output[Any] | dg.AssetCheckResult]


class AnswersConfig(dg.Config):
    """The options of `evaluate`, for a run that starts in the UI."""

    predictions: str | None = Field(None, description="Saved outputs; relative to the home.")
    encoding: str | None = Field(None, description="Of those outputs, where it cannot be told.")
    input_path: str | None = Field(None, description="Evaluate this input path alone.")
    parent: str | None = Field(None, description="The system that this one was trained from.")
    hardware: str | None = Field(None, description="The machine or instance type.")
    price_per_hour: float | None = Field(None, description="What that machine costs.")
    scheduler: str | None = Field(None, description="The address of a Dask scheduler.")
    retry_failed: bool = Field(False, description="Run the failed documents again.")
    restart: bool = Field(False, description="Begin anew instead of resuming.")
    carry_over: bool | None = Field(
        None, description="Reuse another version's answers. Unset: if the system is the same."
    )
    reading_options: dict[str, Any] = Field(
        default_factory=dict, description=f"How answers are read: {', '.join(OPTION_NAMES)}."
    )

    def request(self) -> Request:
        options = parse_settings(
            ReadingOptions, self.reading_options, Path("config"), "reading_options"
        )
        return Request(**self.model_dump(exclude={"reading_options"}), reading_options=options)


def table_asset(
    *deps: str, check_specs: Sequence[dg.AssetCheckSpec] = ()
) -> Callable[[Callable[..., Any]], dg.AssetsDefinition]:
    """An asset that is the table of its own name."""

    def define(function: Callable[..., Any]) -> dg.AssetsDefinition:
        return dg.asset(
            deps=deps,
            partitions_def=PARTITIONS,
            check_specs=check_specs,
            metadata=table_metadata(function.__name__),
            group_name=GROUP,
            kinds={"duckdb"},
        )(function)

    return define


def stored(replacement: Replacement, **metadata: Any) -> dg.Output[Replacement]:
    return dg.Output(replacement, metadata=rows_metadata(replacement.tables[0]) | metadata)


@table_asset(check_specs=[checks.FINGERPRINT])
def sample_list(partition: dg.ResourceParam[Partition]) -> Events:
    """The version's documents in their frozen order, with notes and slices and without labels."""
    version = partition.version
    try:
        documents = partition.documents
    except InputError as tampering:
        yield checks.result(checks.FINGERPRINT, str(tampering))
        raise
    yield stored(
        rows.sample_list(version, documents),
        fingerprint=version.fingerprint.whole,
        source=version.provenance.source,
        without_a_file=sum(document.source is None for document in documents),
    )
    yield checks.result(checks.FINGERPRINT, None)


@table_asset("sample_list", check_specs=[checks.ALL_ANSWERED])
def raw_predictions(config: AnswersConfig, partition: dg.ResourceParam[Partition]) -> Events:
    """The last attempt at each document. Resumes an unfinished evaluation, or else begins one."""
    partition.evaluation = evaluation = collect_answers(
        partition.home,
        partition.version,
        partition.documents,
        partition.system,
        config.request(),
        partition.progress,
    )
    answers = partition.answered.answers.values()
    statuses = Counter(answer.status for answer in answers)
    first = [
        {"idx": a.id, "status": a.status, "values": len(a.values()), "sec": a.sec, "err": a.err}
        for a in islice(answers, 10)
    ]
    # Nothing is left for the IO manager: each answer was stored as it arrived.
    yield dg.Output(
        None,
        metadata={
            "evaluation": evaluation.name,
            "dagster/partition_row_count": len(answers),
            **{status: statuses[status] for status in STATUSES},
            "carried_over": evaluation.carried_over,
            "preview": preview(first),
        },
    )
    with reading(partition.home) as db:
        faults = consistency.documents_without_rows(db, evaluation, "raw_predictions")
    yield from checks.blocking(checks.ALL_ANSWERED, faults)


@table_asset("sample_list", "raw_predictions")
def flattened_gt(partition: dg.ResourceParam[Partition]) -> dg.Output[Replacement]:
    """One row for each label value. It follows the answers, which are given without it."""
    return stored(rows.flattened_gt(partition.version, partition.documents))


@table_asset("raw_predictions", "flattened_gt", check_specs=[checks.ALL_SCORED])
def doc_scores(partition: dg.ResourceParam[Partition]) -> Events:
    """Each document's counts and score under each protocol. `judgements` has each value's."""
    replacement = rows.doc_scores(partition.answered, partition.progress)
    yield stored(
        replacement, evaluation=partition.evaluation.name, judgements=replacement.tables[1].count
    )
    with reading(partition.home) as db:
        faults = consistency.documents_without_rows(db, partition.evaluation, "doc_scores")
    yield from checks.blocking(checks.ALL_SCORED, faults)


@table_asset(
    "raw_predictions",
    "flattened_gt",
    "doc_scores",
    check_specs=[checks.BREAKDOWN_SUMS, checks.ONE_VERSION],
)
def value_breakdown(partition: dg.ResourceParam[Partition]) -> Events:
    """Each predicted value under containment: a match, or one of seven reasons why not."""
    replacement, categories = rows.value_breakdown(partition.answered)
    yield stored(replacement, evaluation=partition.evaluation.name, **categories)
    with reading(partition.home) as db:
        foreign = consistency.foreign_rows(db, partition.version, partition.evaluation)
        mismatches = consistency.breakdown_mismatches(db, partition.evaluation)
    yield from checks.blocking(checks.ONE_VERSION, foreign)
    yield from checks.blocking(checks.BREAKDOWN_SUMS, mismatches)


@table_asset("raw_predictions", "flattened_gt", "doc_scores", "value_breakdown")
def summary(partition: dg.ResourceParam[Partition]) -> dg.Output[Replacement]:
    """Every figure with its signature, for each input path. Also written as JSON."""
    summaries = summarise_evaluation(partition.home, partition.answered)
    file = write_summary_file(partition.home, partition.evaluation, summaries)
    return stored(
        rows.summary(partition.answered, summaries),
        evaluation=partition.evaluation.name,
        **scores_metadata(summaries),
        json=dg.MetadataValue.path(file.relative_to(partition.home.root)),
    )


LINEAGE = [sample_list, raw_predictions, flattened_gt, doc_scores, value_breakdown, summary]
