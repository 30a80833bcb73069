"""Filling a home quickly: the assets' own functions, without Dagster around them."""

from dataclasses import replace
from pathlib import Path

from cord_pipeline.benchmarks.freezing import freeze
from cord_pipeline.benchmarks.integrity import intact_documents
from cord_pipeline.benchmarks.sources import load_source
from cord_pipeline.evaluation import rows
from cord_pipeline.evaluation.answering import collect_answers
from cord_pipeline.evaluation.request import Request
from cord_pipeline.evaluation.summaries import summarise_evaluation
from cord_pipeline.store.database import reading, writing
from cord_pipeline.store.evaluations import load_answers, reload_evaluation
from cord_pipeline.store.replacement import replace_rows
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
    if isinstance(version, str):
        with reading(home) as db:
            version = find_version(db, version)
    if answers is not None and not isinstance(answers, Path):
        answers = write_jsonl(home.root.parent / f"{version.name}-{system}.jsonl", answers)
    documents = intact_documents(home, version)
    asked = Request(predictions=answers and str(answers), **request)
    evaluation = collect_answers(home, version, documents, system, asked)
    with writing(home) as db:
        answered = rows.Answered(version, evaluation, documents, load_answers(db, evaluation))
        replace_rows(db, rows.sample_list(version, documents))
        replace_rows(db, rows.flattened_gt(version, documents))
        replace_rows(db, rows.doc_scores(answered))
        replace_rows(db, rows.value_breakdown(answered)[0])
    summaries = summarise_evaluation(home, answered)
    with writing(home) as db:
        replace_rows(db, rows.summary(answered, summaries))
        return reload_evaluation(db, evaluation)
