"""The rows of a system's table of documents, and the judged values that each opens onto."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from cord_pipeline.model.breakdown import MATCH
from cord_pipeline.model.predictions import Status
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
    matched: bool
    finding: str  # a category, a cause, `partial`, `not_found` or `unmatched`


class DocumentRow(NamedTuple):
    position: int
    name: str
    note: str
    score: DocumentScore
    status: Status
    sec: float | None
    values: Sequence[JudgedValue] = ()


def document_rows(disclosure: Disclosure, judgements: Sequence[Judgement]) -> list[DocumentRow]:
    by_document = defaultdict(list)
    for judgement in judgements:
        by_document[judgement.id].append(judgement)
    categories = {(value.id, value.path): value.category for value in disclosure.breakdown}
    lead = disclosure.summary.lead.protocol
    scores = (score for score in disclosure.scores if score.protocol == lead)
    rows = [
        DocumentRow(position, row.id, row.note, score, answer.status, answer.sec)
        for position, (row, answer, score) in enumerate(
            zip(disclosure.sample, disclosure.answers, scores, strict=True), 1
        )
    ]
    lowest = sorted(rows, key=lambda row: (row.score.score is None, row.score.score))
    return [
        row._replace(values=list(_judged_values(by_document[row.name], categories)))
        for row in sorted(lowest[:MAX_DOCUMENTS], key=lambda row: row.position)
    ]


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


def _kind_of_match(judgement: Judgement) -> str:
    """Containment finds `1` in `100.000`, which should not look like an equality."""
    forms = {digits_of(t) or text_form(t) for t in (judgement.text, judgement.other_text or "")}
    return "partial" if judgement.protocol == CONTAINMENT and len(forms) > 1 else MATCH
