"""The text of every file in the folder of a judged comparison.

`verify` writes the files again and compares them, so this text is part of the format.
"""

import json
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cord_pipeline.comparison.disputes.pool import Part, build_pool
from cord_pipeline.comparison.disputes.result import (
    JudgedComparison,
    estimate_json,
    figures_json,
    judge_rounds,
)
from cord_pipeline.comparison.disputes.verdict import estimate
from cord_pipeline.formats.tabular.spreadsheet import csv_text
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.disputes import Ruling
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.scores import DISPUTES, Signature
from cord_pipeline.publishing.contents import CONFIG, MANIFEST, README, Language
from cord_pipeline.publishing.format_2.figures import rounded
from cord_pipeline.publishing.format_2.readme import plain_markdown
from cord_pipeline.publishing.format_2.rendering import NUMBER, file_hash, json_text

JUDGED = "judged comparison"
"""The manifest's `kind`."""

VERDICT, DIFFERENCES = "verdict.json", "differences.csv"
BASELINE, CANDIDATE = "baseline.jsonl", "candidate.jsonl"
DOCUMENTS, RULINGS = "documents.jsonl", "rulings.jsonl"
EVIDENCE_FILES = (CONFIG, DOCUMENTS, BASELINE, CANDIDATE, RULINGS)
JUDGED_FILES = (*EVIDENCE_FILES, DIFFERENCES, VERDICT, README, MANIFEST)
_TOLERANCE = 5  # corrections per 100 values
DIFFERENCE_COLUMNS = ("disputed_values", "saved", "skipped")


@dataclass(frozen=True)
class JudgedStatement:
    """What the publisher says, and no row determines."""

    language: Language
    release: str
    version: str
    fingerprint: str
    input_path: str
    baseline: str
    candidate: str
    seed: str
    documents: int
    values: int  # the places that either round fills
    licence: str | None = None
    conditions: str | None = None

    @property
    def signature(self) -> Signature:
        return Signature(self.version, self.fingerprint, DISPUTES, self.input_path, "pooled")


class JudgedEvidence(NamedTuple):
    """What lets a stranger find the disputes again. All of it can hold the documents' values."""

    config: ScoringConfig
    documents: Sequence[Document]
    trained_on: Sequence[str]
    baseline: Sequence[Prediction]
    candidate: Sequence[Prediction]
    rulings: Sequence[Ruling]
    texts: Mapping[str, str]  # of `EVIDENCE_FILES`, as published


Difference = tuple[float, float | None, float | None]
"""A disputed document under `DIFFERENCE_COLUMNS`. The last two are None until it counts."""


def compare_evidence(said: JudgedStatement, evidence: JudgedEvidence) -> JudgedComparison:
    config, documents, trained_on, baseline, candidate, rulings, _ = evidence
    pool = build_pool(documents, baseline, candidate, config, said.seed, set(trained_on))
    return judge_rounds(said.signature, (said.baseline, said.candidate), pool, rulings, _TOLERANCE)


def differences_of(comparison: JudgedComparison) -> list[Difference]:
    assessment = comparison.assessment
    saved, skipped, stakes = (row.tolist() for row in assessment.series(assessment.pool.overall))
    return [
        (stake, *((rounded(saved[at]), rounded(skipped[at])) if at < len(saved) else (None, None)))
        for at, stake in enumerate(stakes)
    ]


def judged_files(
    said: JudgedStatement,
    differences: Sequence[Difference],
    whole: tuple[JudgedEvidence, JudgedComparison] | None,
) -> dict[str, str]:
    """Write each file, after those that it is derived from. Without `whole`, figures only."""
    figures = figures_json(whole[1]) if whole else _overall_figures(said, differences)
    files = dict(whole[0].texts) if whole else {}
    files[DIFFERENCES] = csv_text(DIFFERENCE_COLUMNS, differences)
    files[VERDICT] = json_text(json.loads(json.dumps(figures), parse_float=_six_places))
    files[README] = _readme(said, figures, has_values=whole is not None)
    manifest = {
        "format": NUMBER,
        "kind": JUDGED,
        "figures_only": whole is None,
        "files": {name: file_hash(files[name]) for name in sorted(files)},
        "statement": asdict(said),
    }
    return files | {MANIFEST: json_text(manifest)}


def verdict_sentence(said: JudgedStatement, figures: Mapping[str, Any]) -> str:
    words = _words(said.language)
    names = {name: plain_markdown(getattr(said, name)) for name in ("baseline", "candidate")}
    sentence: str = words["verdicts"][figures["verdict"]].format(**names)
    if figures["interval"] is None:
        return sentence
    saving: str = words["saving"].format(figures["saved_per_100_documents"], *figures["interval"])
    return f"{sentence} {saving}"


def _overall_figures(said: JudgedStatement, differences: Sequence[Difference]) -> dict[str, Any]:
    stakes, saved, skipped = (
        np.array([row[column] for row in differences if row[column] is not None], float)
        for column in range(3)
    )
    part = Part("overall", "", said.documents, said.values, dict(enumerate(map(int, stakes))))
    return estimate_json(estimate(part, saved, skipped, stakes))


def _six_places(written: str) -> float | None:
    return rounded(float(written))


def _readme(said: JudgedStatement, figures: Mapping[str, Any], *, has_values: bool) -> str:
    words = _words(said.language)
    stated = {name: plain_markdown(str(fact)) for name, fact in asdict(said).items()}
    optional = [name for name in ("licence", "conditions") if getattr(said, name)]
    names = ["method", "no_accuracy", *optional, "files" if has_values else "figures_only"]
    blocks = [
        f"# {words['title'].format(**stated)}",
        f"**{verdict_sentence(said, figures)}**",
        *(words[name].format_map(stated | dict(figures)) for name in names),
        words["verify"].format(**stated),
        "```sh\ncord-pipeline verify .\n```",
        plain_markdown(str(said.signature)),
    ]
    return "\n\n".join(blocks) + "\n"


def _words(language: Language) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "words" / f"{language}.toml").read_text("utf-8"))
