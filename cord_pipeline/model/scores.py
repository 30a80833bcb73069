"""What protocols produce: judgements of values, counts for documents, and totals."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, NamedTuple

NORMALIZED = "normalized/2"
SUPERSEDED = {"normalized/1": NORMALIZED}
"""Protocols that are computed only on request, each with the one that took its place."""

DISPUTES = "disputes/1"
"""The headline of a version without labels: rounds are judged where they differ, and not scored."""


@dataclass(frozen=True)
class Signature:
    """Scores with different signatures are never compared."""

    version: str  # `unfrozen` for files scored outside a home
    fingerprint: str
    protocol: str  # `containment/1`
    input_path: str
    averaging: str  # `macro` or `pooled`

    def __str__(self) -> str:
        version = f"{self.version}#{self.fingerprint[:12]}"
        return "|".join((version, self.protocol, self.input_path, self.averaging))


def ratio(numerator: float | None, denominator: float | None) -> float | None:
    """None where undefined; never 0 and never NaN in its place."""
    return numerator / denominator if numerator is not None and denominator else None


class DocumentScore(NamedTuple):
    """One protocol's counts for one document.

    A protocol's main figure over any set of documents is sum(numerator) / sum(denominator).
    A macro figure has denominator 1, or 0 where it is undefined; a pooled F1 has
    2 × hit over gt_n + our_n. Totals, slices, intervals and tests all follow from that.
    """

    id: str
    protocol: str
    numerator: float
    denominator: float
    gt_n: int | None = None  # label values
    our_n: int | None = None  # predicted values
    hit: int | None = None  # label values recovered
    supported: int | None = None  # predicted values found in the labels
    partial: int | None = None  # of `hit`, the matches that are not equalities
    edits: int | None = None

    @property
    def score(self) -> float | None:
        return ratio(self.numerator, self.denominator)

    @property
    def recall(self) -> float | None:
        return ratio(self.hit, self.gt_n)

    @property
    def precision(self) -> float | None:
        return ratio(self.supported, self.our_n)

    @property
    def f1(self) -> float | None:
        return None if self.hit is None else self.score


def main_figure(scores: Iterable[DocumentScore]) -> float | None:
    """One protocol's main figure over these documents."""
    listed = list(scores)
    return ratio(sum(s.numerator for s in listed), sum(s.denominator for s in listed))


class Judgement(NamedTuple):
    """What a protocol decided about one value, and against which value of the other side."""

    id: str
    protocol: str
    side: Literal["label", "prediction"]
    path: str
    key: str
    text: str
    matched: bool
    other_path: str | None = None
    other_text: str | None = None
    cause: str | None = None  # why it is unmatched, under the protocols that say


judgement_of: Callable[[tuple[object, ...]], Judgement] = partial(tuple.__new__, Judgement)
"""Makes a `Judgement` from all ten parts, in half the time of its constructor."""


@dataclass(frozen=True)
class Total:
    """One protocol's figures over the documents of one input path."""

    protocol: str
    figures: Mapping[str, float | None]  # `f1_macro`, `recall_pooled`, `f1_chance`, …
    main: str  # the figure that the interval and verdicts are about
    interval: tuple[float, float] | None  # 95%
    partial_matches: int | None = None

    @property
    def name(self) -> str:
        return self.protocol.partition("/")[0]

    @property
    def value(self) -> float | None:
        return self.figures[self.main]

    @property
    def averaging(self) -> str:
        return averaging_of(self.main)


def averaging_of(figure: str) -> str:
    return "pooled" if figure.endswith("_pooled") else "macro"


def current_protocol(protocol: str) -> str:
    return SUPERSEDED.get(protocol, protocol)


def lead_protocol(headline: str, available: Collection[str]) -> str:
    """Chooses the headline; where it does not apply, containment, or else the first that does."""
    wanted = (current_protocol(headline), headline, "containment/1")
    return next(protocol for protocol in (*wanted, *available) if protocol in available)


@dataclass(frozen=True)
class Summary:
    """Everything that is reported about one system on one input path."""

    version: str
    fingerprint: str
    input_path: str
    documents: int
    headline: str  # the config's protocol
    totals: tuple[Total, ...]  # of the protocols that apply
    statuses: Mapping[str, int]  # answered, empty, failed, missing; zeros too
    repairs: Mapping[str, int]
    warnings: tuple[str, ...] = ()
    ignored_keys: Mapping[str, int] = field(default_factory=dict)  # predicted values, by key
    started_from: Mapping[str, int] = field(default_factory=dict)  # labelled documents, by system

    def total(self, protocol: str) -> Total | None:
        """By `fields/1`, or `fields` for the latest; None where that protocol does not apply."""
        return next((t for t in reversed(self.totals) if protocol in (t.protocol, t.name)), None)

    @property
    def lead(self) -> Total:
        """The headline's total, or that of its fallback where the headline does not apply."""
        totals = {total.protocol: total for total in self.totals}
        return totals[lead_protocol(self.headline, totals)]

    def signature(self, total: Total) -> Signature:
        return Signature(
            self.version, self.fingerprint, total.protocol, self.input_path, total.averaging
        )
