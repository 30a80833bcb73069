"""The rows of a system's table of documents, and the judged values that each opens onto."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cord_pipeline.model.breakdown import MATCH
from cord_pipeline.model.predictions import Prediction, Status
from cord_pipeline.model.scores import DocumentScore, Judgement
from cord_pipeline.publishing.archive.losses import Categories, categories_of, cause_of
from cord_pipeline.publishing.contents import CONTAINMENT, Disclosure
from cord_pipeline.scoring.protocols.containment import digits_of, text_form

MAX_DOCUMENTS = 1000
"""Past this, a page is too heavy for a phone; the lowest-scoring ones are listed."""


class JudgedValue(NamedTuple):
    side: str  # whose value and key this is: `label` or `prediction`
    key: str
    label: str | None
    predicted: str | None
    matched: bool | None  # None where it is not scored
    finding: str  # a category, a cause, `partial`, `not_found`, `unmatched` or `not_scored`


class DocumentRow(NamedTuple):
    position: int
    name: str
    note: str
    score: DocumentScore
    status: Status
    sec: float | None
    values: Sequence[JudgedValue] = ()


def document_rows(
    disclosure: Disclosure, lead: str, judgements: Sequence[Judgement]
) -> list[DocumentRow]:
    by_document = defaultdict(list)
    for judgement in judgements:
        by_document[judgement.id].append(judgement)
    categories = categories_of(disclosure.breakdown)
    scores = (score for score in disclosure.scores if score.protocol == lead)
    rows = [
        DocumentRow(position, row.id, row.note, score, outcome.status, outcome.sec)
        for position, (row, outcome, score) in enumerate(
            zip(disclosure.sample, disclosure.outcomes, scores, strict=True), 1
        )
    ]
    lowest = sorted(rows, key=lambda row: (row.score.score is None, row.score.score))
    answers = {a.id: a for a in disclosure.evidence.answers} if disclosure.evidence else {}
    listed = []
    for row in sorted(lowest[:MAX_DOCUMENTS], key=lambda row: row.position):
        values = list(_judged_values(by_document[row.name], categories))
        if judgements and row.name in answers:
            values += _unscored_values(answers[row.name], by_document[row.name])
        listed.append(row._replace(values=values))
    return listed


def _judged_values(
    judgements: Sequence[Judgement], categories: Categories
) -> Iterator[JudgedValue]:
    """List each label beside its counterpart, then the predicted values that no such row shows."""
    labels = [j for j in judgements if j.side == "label"]
    shown = {(j.other_path, j.matched) for j in labels}
    others = [j for j in judgements if j.side == "prediction" and (j.path, j.matched) not in shown]
    for j in (*labels, *others):
        finding = _kind_of_match(j) if j.matched else cause_of(j, categories)
        label, predicted = (j.text, j.other_text) if j.side == "label" else (j.other_text, j.text)
        yield JudgedValue(j.side, j.path if j.key else "", label, predicted, j.matched, finding)


def _unscored_values(answer: Prediction, judgements: Sequence[Judgement]) -> list[JudgedValue]:
    """List what the protocol passed over, such as the values of a key that no label has."""
    judged = {judgement.path for judgement in judgements if judgement.side == "prediction"}
    return [
        JudgedValue("prediction", value.path, None, value.text, None, "not_scored")
        for value in answer.values()
        if value.key and value.path not in judged
    ]


def _kind_of_match(judgement: Judgement) -> str:
    """Containment finds `1` in `100.000`, which should not look like an equality."""
    forms = {digits_of(t) or text_form(t) for t in (judgement.text, judgement.other_text or "")}
    return "partial" if judgement.protocol == CONTAINMENT and len(forms) > 1 else MATCH
