"""An evaluation's totals and speed, as `--json` and the summary file give them."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from cord_pipeline.files import write_atomically
from cord_pipeline.model.predictions import STATUSES, RunFacts
from cord_pipeline.model.scores import Summary
from cord_pipeline.model.versions import Evaluation, Speed
from cord_pipeline.scoring.totals import summary_json
from cord_pipeline.store.home import Home
from cord_pipeline.systems.speed import measure_speed


def evaluation_json(evaluation: Evaluation, summaries: Sequence[Summary]) -> dict[str, Any]:
    """With several input paths, each has its own scores under `input_paths`."""
    about = _about(evaluation)
    if len(summaries) == 1:
        return about | summary_json(summaries[0])
    by_path = {summary.input_path: summary_json(summary) for summary in summaries}
    return about | {
        "documents": sum(summary.documents for summary in summaries),
        "scores": {input_path: part["scores"] for input_path, part in by_path.items()},
        "input_paths": by_path,
    }


def unscored_json(
    evaluation: Evaluation,
    answers: Sequence[RunFacts],
    broken_rules: Mapping[str, int] | None,
    comparisons: Sequence[Mapping[str, Any]],
) -> dict[str, Any]:
    """Give what needs no labels. `comparisons` are as `compare --json` prints them."""
    return _about(evaluation) | {
        "documents": len(answers),
        "scores": {},
        "statuses": status_counts(answers),
        "broken_rules": broken_rules,
        "comparisons": comparisons,
    }


def status_counts(answers: Sequence[RunFacts]) -> dict[str, int]:
    counts = Counter(answer.status for answer in answers)
    return {status: counts[status] for status in STATUSES}


def split_speed(
    evaluation: Evaluation, answers: Sequence[RunFacts]
) -> tuple[Speed, dict[str, Speed]]:
    """The run's speed, and with several input paths the latency of each, which is not pooled."""
    whole = measure_speed(evaluation, answers)
    if len(evaluation.input_paths) == 1:
        return whole, {}
    by_path = {
        path: measure_speed(evaluation, (facts for facts in answers if facts.input_path == path))
        for path in evaluation.input_paths
    }
    return replace(whole, median_sec=None, p95_sec=None), by_path


def write_summary_file(home: Home, evaluation: Evaluation, summaries: Sequence[Summary]) -> Path:
    path = home.summaries / evaluation.version / f"{evaluation.name}.json"
    text = json.dumps(evaluation_json(evaluation, summaries), ensure_ascii=False, indent=2)
    write_atomically(path, f"{text}\n".encode())
    return path


def _about(evaluation: Evaluation) -> dict[str, Any]:
    return {
        "version": evaluation.version,
        "system": evaluation.system,
        "evaluation": evaluation.number,
        "parent": evaluation.parent,
        "hardware": evaluation.hardware,
        "carried_over": evaluation.carried_over,
    }
