"""From a home to the folder of a judged comparison. All that is private stops here."""

import json
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, time
from pathlib import Path

from cord_pipeline.comparison.disputes.judging import Judging
from cord_pipeline.files import replacing_folder
from cord_pipeline.formats.config import config_text
from cord_pipeline.model.disputes import Ruling
from cord_pipeline.model.predictions import Prediction, answer_record
from cord_pipeline.publishing.contents import CONFIG, check_language, this_release
from cord_pipeline.publishing.folder import Published
from cord_pipeline.publishing.format_2.rendering import with_line_feeds
from cord_pipeline.publishing.gathering import public_answer
from cord_pipeline.publishing.judged import files
from cord_pipeline.publishing.permission import withheld_values
from cord_pipeline.publishing.settings import SiteSettings


def publish_judged(
    judging: Judging,
    out: Path,
    *,
    lang: str = "en",
    conditions: str | None = None,
    licence: str | None = None,
    public: bool = False,
    figures_only: bool = False,
) -> Published:
    """Write the folder whole or not at all. It has values only if the version is public."""
    old, new, pool = judging.baseline, judging.candidate, judging.pool
    licence = licence or new.version.provenance.licence
    version = replace(new.version, provenance=replace(new.version.provenance, licence=licence))
    settings = new.home.config().section("site", SiteSettings)
    withheld = withheld_values(version, settings, public=public, figures_only=figures_only)
    said = files.JudgedStatement(
        language=check_language(lang),
        release=this_release(),
        version=version.name,
        fingerprint=version.fingerprint.whole,
        input_path=new.input_path,
        baseline=old.evaluation.name,
        candidate=new.evaluation.name,
        seed=pool.seed,
        documents=pool.overall.documents,
        values=pool.overall.values,
        licence=None if withheld else licence,
        conditions=(conditions or "").strip() or None,
    )
    evidence = _gather(judging)
    comparison = files.compare_evidence(said, evidence)
    whole = None if withheld else (evidence, comparison)
    texts = files.judged_files(said, files.differences_of(comparison), whole)
    out = out.resolve()
    with replacing_folder(out, marker=files.VERDICT) as draft:
        for name, text in texts.items():
            (draft / name).write_bytes(text.encode())
    for stale in set(files.JUDGED_FILES) - texts.keys():
        (out / stale).unlink(missing_ok=True)
    return Published([out / name for name in texts], withheld and withheld.advice("publish"))


def _gather(judging: Judging) -> files.JudgedEvidence:
    new, trained_on = judging.candidate, judging.pool.left_out
    baseline, candidate = (
        [_fields_only(answer) for answer in stored.predictions]
        for stored in (judging.baseline, new)
    )
    rulings = [*_without_names(judging.rulings()), *judging.rulings(by_model=True)]
    left_out = set(trained_on)
    texts = {
        CONFIG: with_line_feeds(config_text(new.version.scoring)),
        files.DOCUMENTS: _lines(
            {
                "id": d.id,
                "sha256": d.source_hash,  # disputes' ids, sides and samples are drawn from it
                "slices": dict(d.slices),
                "trained_on": d.id in left_out,
            }
            for d in new.documents
        ),
        files.BASELINE: _lines(map(answer_record, baseline)),
        files.CANDIDATE: _lines(map(answer_record, candidate)),
        files.RULINGS: _lines(map(_ruling_record, rulings)),
    }
    return files.JudgedEvidence(
        new.version.scoring, new.documents, trained_on, baseline, candidate, rulings, texts
    )


def _fields_only(answer: Prediction) -> Prediction:
    """Leave out the words of the page, which no dispute is about."""
    return replace(public_answer(answer), cells=(), text_blocks=(), words=(), tags=None)


def _without_names(rulings: list[Ruling]) -> list[Ruling]:
    """Number the people, and keep only the day on which each ruled."""
    people = list(dict.fromkeys(ruling.judge for ruling in rulings))
    return [
        replace(
            ruling,
            judge=f"judge {people.index(ruling.judge) + 1}",
            ruled_at=datetime.combine(ruling.ruled_at, time()),
        )
        for ruling in rulings
    ]


def _ruling_record(ruling: Ruling) -> dict[str, object]:
    return {
        "dispute": ruling.dispute,
        "id": ruling.document,
        **ruling.question._asdict(),
        "ruling": ruling.choice,
        "right_value": ruling.right_value,
        "judge": ruling.judge,
        "model_labelled": ruling.by_model,
        "day": ruling.ruled_at.date().isoformat(),
    }


def _lines(records: Iterable[object]) -> str:
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
