"""From a home to what may be published of one evaluation. All that is private stops here."""

import json
from dataclasses import replace

from cord_pipeline.formats.config import config_text
from cord_pipeline.model.fingerprints import labels_hash
from cord_pipeline.model.predictions import Prediction, answer_record
from cord_pipeline.model.versions import Evaluation, Provenance
from cord_pipeline.publishing.contents import (
    CHANCE,
    CONTAINMENT,
    Disclosure,
    Evidence,
    LabelHash,
    Language,
    Mark,
    Outcome,
    SampleRow,
    StartedFrom,
    Statement,
    this_release,
)
from cord_pipeline.publishing.format_2 import FORMAT
from cord_pipeline.publishing.format_2.figures import rounded
from cord_pipeline.store.database import reading
from cord_pipeline.store.review.audits import load_marks
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline.store.versions import load_documents


def gather_disclosure(
    stored: StoredEvaluation, language: Language, conditions: str | None = None
) -> Disclosure:
    """Gather the disclosure with its values. `without_values` takes them out."""
    version, evaluation, path = stored.version, stored.evaluation, stored.input_path
    with reading(stored.home) as db:  # all from one moment, whatever is being evaluated
        containment = stored.summary.total(CONTAINMENT)
        answers = [public_answer(prediction) for prediction in stored.predictions]
        scores, marks = stored.scores(), load_marks(db, evaluation, path)
        breakdown = list(stored.breakdown()) if containment else []
        breakdown_rules = stored.breakdown_rules()
    statement = Statement(
        language=language,
        release=this_release(),
        version=version.name,
        evaluation=evaluation.name,
        input_path=path,
        date=evaluation_date(evaluation),
        provenance=version.provenance,
        fingerprint=version.fingerprint,
        breakdown_rules=breakdown_rules,
        headline=stored.summary.headline,
        conditions=(conditions or "").strip() or None,
        chance=rounded(containment.figures[CHANCE], 10) if containment else None,
        started_from=tuple(StartedFrom(*n) for n in stored.summary.started_from.items()),
    )
    lines = (json.dumps(answer_record(answer), ensure_ascii=False) for answer in answers)
    evidence = Evidence(
        config=version.scoring,
        config_file=config_text(version.scoring),
        answers=answers,
        answers_file="".join(line + "\n" for line in lines),
        label_hashes=[
            LabelHash(*document.key, labels_hash(document))
            for document in load_documents(stored.home, version.name)
        ],
    )
    return Disclosure(
        statement=statement,
        sample=[SampleRow(d.id, d.split, d.note) for d in stored.documents],
        outcomes=[Outcome.of(answer) for answer in answers],
        scores=[s for s in scores if s.protocol in FORMAT.protocols],
        breakdown=breakdown,
        marks={(mark.id, mark.path): Mark(mark.mark, mark.marked_at.date()) for mark in marks},
        evidence=evidence,
    )


def without_values(disclosure: Disclosure) -> Disclosure:
    """Keep the figures, and no text that can hold a value.

    An id is often an invoice's number, and a key or a note can be a name. A hash of one document's
    labels would let anyone confirm a guess at them.
    """
    said = disclosure.statement
    numbers = {row.id: f"#{number}" for number, row in enumerate(disclosure.sample, 1)}
    breakdown = {
        (value.id, value.path): value._replace(
            id=numbers[value.id], path=str(position), value="", nearest_gt=None
        )
        for position, value in enumerate(disclosure.breakdown)
    }
    return Disclosure(
        statement=replace(said, provenance=credit_only(said.provenance)),
        sample=[SampleRow(number, "", "") for number in numbers.values()],
        outcomes=disclosure.outcomes,
        scores=[score._replace(id=numbers[score.id]) for score in disclosure.scores],
        breakdown=list(breakdown.values()),
        marks={(breakdown[k].id, breakdown[k].path): mark for k, mark in disclosure.marks.items()},
        evidence=None,
    )


def credit_only(provenance: Provenance) -> Provenance:
    """A source's name, a slice that was chosen and a mend can each hold a value."""
    return Provenance("", selection=(), credit=provenance.credit)


def evaluation_date(evaluation: Evaluation) -> str:
    return (evaluation.answered_at or evaluation.started_at).date().isoformat()


def public_answer(answer: Prediction) -> Prediction:
    """Drop its error's text and its token counts, which may tell of a command or a prompt."""
    err = None if answer.err is None else answer.err_kind
    return replace(answer, err=err, input_tokens=None, output_tokens=None, cached_tokens=None)
