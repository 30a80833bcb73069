"""From a home to what may be published of one evaluation. All that is private stops here."""

from dataclasses import replace

from cord_pipeline.model.fingerprints import labels_hash
from cord_pipeline.model.versions import Evaluation, Provenance, Version
from cord_pipeline.publishing.contents import (
    CHANCE,
    CONTAINMENT,
    Disclosure,
    LabelHash,
    Language,
    Mark,
    SampleRow,
    Statement,
    this_release,
)
from cord_pipeline.publishing.format_2.answers import answers_file, public_answer
from cord_pipeline.publishing.format_2.cord import CORD_LICENCE, is_cord
from cord_pipeline.publishing.format_2.figures import rounded
from cord_pipeline.store.database import Database
from cord_pipeline.store.review.audits import load_marks
from cord_pipeline.store.scores import Evaluated, load_breakdown, load_scores
from cord_pipeline.store.versions import load_documents


def gather_disclosure(
    db: Database,
    evaluated: Evaluated,
    language: Language,
    conditions: str | None = None,
    licence: str | None = None,
) -> Disclosure:
    version, evaluation, path = evaluated.version, evaluated.evaluation, evaluated.input_path
    containment = evaluated.summary.total(CONTAINMENT)
    answers = [public_answer(prediction) for prediction in evaluated.predictions]
    statement = Statement(
        language=language,
        release=this_release(),
        version=version.name,
        evaluation=evaluation.name,
        input_path=path,
        date=evaluation_date(evaluation),
        provenance=licensed_provenance(version, licence),
        fingerprint=version.fingerprint,
        conditions=(conditions or "").strip() or None,
        chance=rounded(containment.figures[CHANCE], 10) if containment else None,
    )
    return Disclosure(
        statement=statement,
        config=version.scoring,
        label_hashes=[
            LabelHash(*document.key, labels_hash(document))
            for document in load_documents(db, version.name)
        ],
        sample=[SampleRow(each.id, each.split, each.note) for each in evaluated.documents],
        answers=answers,
        answers_file=answers_file(answers),
        scores=load_scores(db, evaluation, path),
        breakdown=load_breakdown(db, evaluation, path) if containment else [],
        marks={
            (each.id, each.path): Mark(each.mark, each.marked_at.date())
            for each in load_marks(db, evaluation, path)
        },
    )


def evaluation_date(evaluation: Evaluation) -> str:
    return (evaluation.answered_at or evaluation.started_at).date().isoformat()


def licensed_provenance(version: Version, licence: str | None = None) -> Provenance:
    provenance = version.provenance
    known = CORD_LICENCE if is_cord(provenance, version.fingerprint) else None
    return replace(provenance, licence=licence or provenance.licence or known)
