"""What an evidence archive holds: the systems of one input path of one version."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import NamedTuple

from cord_pipeline.model.scores import DocumentScore, Summary
from cord_pipeline.publishing.contents import Disclosure, Statement
from cord_pipeline.publishing.format_2.figures import rounded, summary_of
from cord_pipeline.scoring.protocols.registry import judging_protocol

ARCHIVE = "archive"  # the manifest's `kind`
FINDINGS = "findings.json"
LOSSES = "losses.csv"
SLICES = "slices.csv"


class Loss(NamedTuple):
    """How many values of one document are unmatched, on one side, under one key, for one cause."""

    id: str
    side: str  # `label` or `prediction`
    key: str  # empty where there is none, and in figures only
    cause: str
    values: int


@dataclass(frozen=True)
class Entrant:
    """One evaluation in an archive."""

    disclosure: Disclosure
    losses: Sequence[Loss]  # under `judged_by`
    cost_per_1000: float | None  # as the publisher states it

    @property
    def name(self) -> str:
        return self.disclosure.statement.evaluation

    @cached_property
    def summary(self) -> Summary:
        return summary_of(self.disclosure)

    @property
    def judged_by(self) -> str | None:
        protocols = [total.protocol for total in self.summary.totals]
        return judging_protocol(protocols, self.summary.lead.protocol)

    @property
    def median_sec(self) -> float | None:
        attempted = (outcome for outcome in self.disclosure.outcomes if outcome.status != "missing")
        # Rounded first, as a folder of figures only has them.
        seconds = [sec for outcome in attempted if (sec := rounded(outcome.sec)) is not None]
        return median(seconds) if seconds else None

    def scores(self, protocol: str | None) -> list[DocumentScore]:
        return [score for score in self.disclosure.scores if score.protocol == protocol]


@dataclass(frozen=True)
class Archive:
    entrants: Sequence[Entrant]
    slices: Mapping[str, Mapping[str, str]]  # by document id, then by attribute

    @property
    def statement(self) -> Statement:
        """The first entrant's. All agree on the version, the input path and the language."""
        return self.entrants[0].disclosure.statement

    @property
    def ids(self) -> list[str]:
        return [row.id for row in self.entrants[0].disclosure.sample]

    @property
    def figures_only(self) -> bool:
        return self.entrants[0].disclosure.evidence is None

    @property
    def protocol(self) -> str:
        """What the systems are ranked by: the headline, unless it applies to none of them."""
        leads = [entrant.summary.lead.protocol for entrant in self.entrants]
        return next((lead for lead in leads if lead == self.statement.headline), leads[0])
