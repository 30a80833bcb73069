"""Filling a home quickly: the assets' own functions, without Dagster around them."""

from dataclasses import replace
from pathlib import Path

from cord_pipeline.benchmarks.freezing import freeze
from cord_pipeline.benchmarks.integrity import intact_documents
from cord_pipeline.benchmarks.sources import load_source
from cord_pipeline.comparison.disputes.rounds import dispute_rows, judged_standing
from cord_pipeline.evaluation import steps
from cord_pipeline.evaluation.answering import collect_answers
from cord_pipeline.evaluation.inputs import (
    DocScores,
    FlattenedLabels,
    Inputs,
    RawPredictions,
    SampleList,
)
from cord_pipeline.evaluation.request import Request
from cord_pipeline.store.database import writing
from cord_pipeline.store.evaluations import reload_evaluation
from cord_pipeline.store.lineage.answers import list_sample, make_current
from cord_pipeline.store.lineage.labels import flatten_labels
from cord_pipeline.store.replacement import replace_rows
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline.store.versions import find_version
from cord_pipeline_tests.conftest import write_jsonl


def frozen(home, name, records, scoring=None, run=None, **provenance):
    """`records` is a labels file, or its lines; their file names start beside the home."""
    if not isinstance(records, Path):
        records = write_jsonl(home.root.parent / f"{name}-labels.jsonl", records)
    documents, found = load_source(str(records))
    return freeze(home, name, documents, replace(found, **provenance), scoring, run).version


def evaluated(home, version, system, answers=None, **request):
    """`answers` is a predictions file or its lines; None runs the configured system."""
    name = version if isinstance(version, str) else version.name
    if answers is not None and not isinstance(answers, Path):
        answers = write_jsonl(home.root.parent / f"{name}-{system}.jsonl", answers)
    get = Inputs(home, name, system).get

    def store(rows):
        with writing(home) as db:
            replace_rows(db, rows)

    documents = intact_documents(home, found := find_version(home, name, with_unlabelled=True))
    store(list_sample(name, documents))
    asked = Request(predictions=answers and str(answers), **request)
    evaluation, _ = collect_answers(get(SampleList), system, asked)
    store(make_current(evaluation))
    if not found.has_labels:
        rounds = StoredEvaluation.on_each_path(home, found, evaluation)
        store(dispute_rows(evaluation, list(map(judged_standing, rounds))))
        return reload_evaluation(home, evaluation)
    store(flatten_labels(name, documents))
    answered = get(RawPredictions), get(FlattenedLabels)
    store(steps.score_answers(*answered))
    store(steps.break_down_values(*answered)[0])
    store(steps.summarise_scores(*answered, get(DocScores))[0])
    return reload_evaluation(home, evaluation)
