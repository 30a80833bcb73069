"""The rows of a system's table of documents, and the judged values that each opens onto."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from cord_pipeline.model.breakdown import MATCH
from cord_pipeline.model.predictions import Prediction, Status
from cord_pipeline.model.scores import DocumentScore, Judgement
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
    categories = {(value.id, value.path): value.category for value in disclosure.breakdown}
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


def without_values(row: DocumentRow) -> DocumentRow:
    """An id is often a file's name or an invoice's number, so it goes too."""
    score = row.score._replace(id="")
    return row._replace(name=f"#{row.position}", note="", score=score, values=())


def _judged_values(
    judgements: Sequence[Judgement], categories: Mapping[tuple[str, str], str]
) -> Iterator[JudgedValue]:
    """Each label beside its counterpart, then the predicted values that no such row shows."""
    labels = [each for each in judgements if each.side == "label"]
    shown = {(each.other_path, each.matched) for each in labels}
    for each in labels:
        finding = _kind_of_match(each) if each.matched else each.cause or "not_found"
        yield JudgedValue(each.side, each.path, each.text, each.other_text, each.matched, finding)
    for each in judgements:
        if each.side == "prediction" and (each.path, each.matched) not in shown:
            category = each.protocol == CONTAINMENT and categories.get((each.id, each.path))
            finding = (
                _kind_of_match(each) if each.matched else each.cause or category or "unmatched"
            )
            key = each.path if each.key else ""
            yield JudgedValue(each.side, key, each.other_text, each.text, each.matched, finding)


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
