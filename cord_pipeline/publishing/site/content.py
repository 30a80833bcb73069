"""What the page says of each version. Templates see only this, so what is private stays out."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from cord_pipeline.comparison.slices import SliceScore, slice_scores
from cord_pipeline.model.scores import Summary, Total
from cord_pipeline.model.versions import Provenance, Speed
from cord_pipeline.publishing.contents import CONTAINMENT, Disclosure
from cord_pipeline.publishing.format_2.figures import audit_counts, audit_dates, summary_of
from cord_pipeline.publishing.gathering import credit_only
from cord_pipeline.publishing.permission import Withheld
from cord_pipeline.publishing.settings import Reference
from cord_pipeline.publishing.site.documents import DocumentRow, document_rows, without_values
from cord_pipeline.scoring.breakdown.losses import sum_losses
from cord_pipeline.scoring.breakdown.totals import count_categories, hypothetical_precision
from cord_pipeline.scoring.protocols.registry import find_protocol, judging_protocol
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline.systems.speed import measure_speed
from cord_pipeline.systems.speed_columns import speed_cells


class Round(NamedTuple):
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
class Entry:
    """One evaluation, shown in full."""

    name: str  # SYSTEM@N
    system: str
    number: int
    date: str
    conditions: str | None
    summary: Summary
    slices: Mapping[str, Sequence[SliceScore]]  # by attribute, under the headline
    categories: Mapping[str, int] | None
    hypothetical: float | None
    causes: Mapping[str, float]  # the points that each cost under the headline
    audit: Audit | None
    speed: Speed
    speed_cells: Sequence[str]
    judged_by: str | None
    documents: Sequence[DocumentRow]
    links: Mapping[str, str]  # to its disclosure's files, by name

    @property
    def headline(self) -> Total | None:
        return self.summary.total(self.summary.headline)


@dataclass(frozen=True)
class Section:
    """One input path of one version."""

    version: str
    input_path: str
    provenance: Provenance
    entries: Sequence[Entry]
    rounds: Sequence[Round]
    references: Sequence[Reference]
    withheld: Withheld | None = None  # why it has figures only


def make_entry(stored: StoredEvaluation, disclosure: Disclosure, links: Mapping[str, str]) -> Entry:
    evaluation, summary = stored.evaluation, summary_of(disclosure)
    judge = judging_protocol([total.protocol for total in summary.totals], summary.lead.protocol)
    judgements = list(stored.judgements(judge)) if judge else []
    has_causes = judge == summary.headline and find_protocol(summary.headline).gives_causes
    causes = sum_losses(summary.headline, judgements).causes if has_causes else ()
    headline_scores = [score for score in disclosure.scores if score.protocol == summary.headline]
    slices = slice_scores(stored.documents, headline_scores) if headline_scores else []
    counts = count_categories(disclosure.breakdown)
    speed = measure_speed(evaluation, stored.predictions)
    return Entry(
        name=evaluation.name,
        system=evaluation.system,
        number=evaluation.number,
        date=disclosure.statement.date,
        conditions=disclosure.statement.conditions,
        summary=summary,
        slices=_by_attribute(slices),
        categories=counts if summary.total(CONTAINMENT) else None,
        hypothetical=hypothetical_precision(counts),
        causes={cause.cause: cause.points for cause in causes},
        audit=Audit(audit_counts(disclosure), audit_dates(disclosure))
        if disclosure.marks
        else None,
        speed=speed,
        speed_cells=list(speed_cells(evaluation, speed).values()),
        judged_by=judge,
        documents=document_rows(disclosure, summary.lead.protocol, judgements),
        links=links,
    )


def only_figures(section: Section, withheld: Withheld) -> Section:
    """Without values, and without what may quote one: ids, notes, slices' names, the source."""
    entries = [
        replace(
            entry,
            slices={attribute: _numbered(own) for attribute, own in entry.slices.items()},
            documents=[without_values(row) for row in entry.documents],
            links={},
        )
        for entry in section.entries
    ]
    provenance = credit_only(section.provenance)
    return replace(section, provenance=provenance, entries=entries, withheld=withheld)


def _numbered(slices: Sequence[SliceScore]) -> list[SliceScore]:
    return [each._replace(name=f"#{number}") for number, each in enumerate(slices, 1)]


def _by_attribute(slices: Sequence[SliceScore]) -> dict[str, list[SliceScore]]:
    """Each attribute's slices, named by their value alone, the largest first."""
    grouped = defaultdict(list)
    for each in sorted(slices, key=lambda each: -each.documents):
        attribute, _, value = each.name.partition("=")
        grouped[attribute].append(each._replace(name=value))
    return dict(sorted(grouped.items()))
