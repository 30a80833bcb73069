"""Deriving the verdict of a judged comparison again, from its published folder."""

import json
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from cord_pipeline.comparison.disputes.pool import seed_of
from cord_pipeline.formats.config import parse_settings
from cord_pipeline.model.disputes import CHOICES, Question, Ruling
from cord_pipeline.model.documents import Document
from cord_pipeline.publishing.contents import MANIFEST
from cord_pipeline.publishing.judged import files
from cord_pipeline.publishing.verify.answers import read_answers
from cord_pipeline.publishing.verify.disagreement import (
    Disagreement,
    compare_file,
    csv_rows,
    quoted,
)
from cord_pipeline.publishing.verify.manifest import vouched_texts
from cord_pipeline.publishing.verify.reading import read_config_text


def check_judged(folder: Path, manifest: Mapping[str, Any]) -> tuple[files.JudgedStatement, str]:
    """Return the statement and the verdict's sentence, or raise at the first disagreement."""
    absent = {MANIFEST, *(files.EVIDENCE_FILES if manifest.get("figures_only") else ())}
    names = [name for name in files.JUDGED_FILES if name not in absent]
    try:
        texts = vouched_texts(folder, names, manifest["files"])
        stated = manifest["statement"]
        said = parse_settings(files.JudgedStatement, stated, Path(MANIFEST), "statement")
        if said.seed != seed_of(said.version.rpartition("-v")[0]):
            raise Disagreement(f"{MANIFEST} has a seed that is not its benchmark's.")
        derived = _derive(said, texts)
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
        fault = quoted(str(error))
        raise Disagreement(f"The files are not as `publish` writes them: {fault}") from error
    for name in names:
        compare_file(name, texts[name], derived[name], "the folder's rows")
    if json.loads(derived[MANIFEST])["statement"] != stated:
        raise Disagreement(f"{MANIFEST} counts other documents or values than the answers have.")
    return said, files.verdict_sentence(said, json.loads(derived[files.VERDICT]))


def _derive(said: files.JudgedStatement, texts: Mapping[str, str]) -> dict[str, str]:
    if files.RULINGS not in texts:
        return files.judged_files(said, _read_differences(texts[files.DIFFERENCES]), None)
    listed = _records(texts[files.DOCUMENTS])
    documents = [
        Document(row["id"], {}, said.input_path, slices=row["slices"], source_hash=row["sha256"])
        for row in listed
    ]
    ids = [document.id for document in documents]
    evidence = files.JudgedEvidence(
        config=read_config_text(texts),
        documents=documents,
        trained_on=[row["id"] for row in listed if row["trained_on"]],
        baseline=read_answers(texts[files.BASELINE], said.input_path, ids, files.BASELINE),
        candidate=read_answers(texts[files.CANDIDATE], said.input_path, ids, files.CANDIDATE),
        rulings=list(map(_ruling, _records(texts[files.RULINGS]))),
        texts={name: texts[name] for name in files.EVIDENCE_FILES},
    )
    comparison = files.compare_evidence(said, evidence)
    pool = comparison.assessment.pool
    for ruling in evidence.rulings:
        dispute = pool.by_id.get(ruling.dispute)
        if dispute and (dispute.document, dispute.question) != (ruling.document, ruling.question):
            fault = f"the dispute {quoted(ruling.dispute)} is about other values in the answers"
            raise Disagreement(f"{files.RULINGS}: {fault}.")
    said = replace(said, documents=pool.overall.documents, values=pool.overall.values)
    return files.judged_files(said, files.differences_of(comparison), (evidence, comparison))


def _records(text: str) -> list[Any]:
    return [json.loads(line) for line in text.split("\n") if line]


def _ruling(row: Mapping[str, Any]) -> Ruling:
    a, b, beside = (tuple(map(tuple, row[name])) for name in ("a", "b", "row"))
    return Ruling(
        row["dispute"],
        row["id"],
        Question(row["key"], a, b, beside, row["copy"]),
        CHOICES[CHOICES.index(row["ruling"])],
        row["judge"],
        datetime.fromisoformat(row["day"]),
        row["right_value"],
        row["model_labelled"],
    )


def _read_differences(text: str) -> list[files.Difference]:
    differences: list[files.Difference] = []
    for number, (stake, saved, skipped) in enumerate(list(csv_rows(text))[1:], 2):
        follows_a_gap = bool(differences) and differences[-1][1] is None
        if int(stake) < 1 or (saved and (follows_a_gap or not abs(float(saved)) <= int(stake))):
            raise Disagreement(f"{files.DIFFERENCES}, row {number}: no rulings can give it.")
        size = float(stake)
        differences.append((size, float(saved), float(skipped)) if saved else (size, None, None))
    return differences
