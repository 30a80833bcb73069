"""What the page says of each version. Templates see only this, so what is private stays out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cord_pipeline.comparison.slices import SliceScore
from cord_pipeline.model.scores import Judgement, Summary, Total
from cord_pipeline.model.versions import Evaluation, Provenance, Speed
from cord_pipeline.publishing.archive.findings import SystemFindings
from cord_pipeline.publishing.archive.losses import LostPoints
from cord_pipeline.publishing.archive.standings import Standing
from cord_pipeline.publishing.contents import CONTAINMENT
from cord_pipeline.publishing.format_2.figures import audit_counts, audit_dates
from cord_pipeline.publishing.permission import Withheld
from cord_pipeline.publishing.settings import Reference
from cord_pipeline.publishing.site.documents import DocumentRow, document_rows
from cord_pipeline.scoring.breakdown.totals import count_categories, hypothetical_precision
from cord_pipeline.systems.speed_columns import speed_cells


class ShownRound(NamedTuple):
    name: str  # SYSTEM@N
    system: str
    number: int
    parent: str | None
    date: str
    total: Total  # under the headline


class Audit(NamedTuple):
    counts: Mapping[str, int]
    dates: tuple[str, str]


@dataclass(frozen=True)
class ShownEvaluation:
    """One evaluation, shown in full."""

    name: str  # SYSTEM@N
    system: str
    number: int
    date: str
    conditions: str | None
    summary: Summary
    standing: Standing | None
    judged_by: str | None
    losses_sentence: str | None
    causes: Sequence[LostPoints]
    keys: Sequence[LostPoints]
    slices: Mapping[str, Sequence[SliceScore]]  # by attribute
    categories: Mapping[str, int] | None
    hypothetical: float | None
    audit: Audit | None
    speed: Speed
    speed_cells: Sequence[str]
    documents: Sequence[DocumentRow]
    readme: str | None  # the link to its disclosure folder's

    @property
    def headline(self) -> Total | None:
        return self.standing.total if self.standing else None


@dataclass(frozen=True)
class Section:
    """One input path of one version."""

    version: str
    input_path: str
    provenance: Provenance
    protocol: str  # that the systems are ranked by
    opening: Sequence[str]
    entries: Sequence[ShownEvaluation]  # the best first
    rounds: Sequence[ShownRound]
    references: Sequence[Reference]
    archive: str  # its file's name
    withheld: Withheld | None  # why it has figures only


def make_entry(
    found: SystemFindings,
    evaluation: Evaluation,
    speed: Speed,
    judgements: Sequence[Judgement],
    readme: str | None,
) -> ShownEvaluation:
    disclosure, summary = found.entrant.disclosure, found.entrant.summary
    counts = count_categories(disclosure.breakdown)
    audit = Audit(audit_counts(disclosure), audit_dates(disclosure)) if disclosure.marks else None
    return ShownEvaluation(
        name=evaluation.name,
        system=evaluation.system,
        number=evaluation.number,
        date=disclosure.statement.date,
        conditions=disclosure.statement.conditions,
        summary=summary,
        standing=found.standing,
        judged_by=found.entrant.judged_by,
        losses_sentence=found.losses_sentence,
        causes=found.causes,
        keys=found.keys,
        slices=found.slices,
        categories=counts if summary.total(CONTAINMENT) else None,
        hypothetical=hypothetical_precision(counts),
        audit=audit,
        speed=speed,
        speed_cells=list(speed_cells(evaluation, speed).values()),
        documents=document_rows(disclosure, summary.lead.protocol, judgements),
        readme=readme,
    )
