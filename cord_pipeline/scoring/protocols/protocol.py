"""What a protocol is, and the counts and figures that several of them share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.scores import DocumentScore, Judgement, averaging_of, main_figure, ratio

Need = Literal["values", "keys", "tags"]
Figures = dict[str, float | None]
Judged = tuple[DocumentScore, list[Judgement]]


@dataclass(frozen=True)
class Protocol:
    """A scoring rule. Once released it never changes; a different rule gets the next number."""

    id: str  # `fields/1`
    description: str
    needs: Need  # what both the labels and the system must have
    main: str  # the figure that intervals and verdicts are about
    count: Callable[[Document, Prediction, ScoringConfig], DocumentScore]
    figures: Callable[[Sequence[DocumentScore]], Figures] | None = None  # besides `main`
    judge: Callable[[Document, Prediction, ScoringConfig], Judged] | None = None  # same counts
    chance: Callable[[Sequence[Document], Sequence[Prediction]], Figures] | None = None
    gives_causes: bool = False
    is_quadratic: bool = False  # its time grows with label values times predicted values

    @property
    def name(self) -> str:
        return self.id.partition("/")[0]

    @property
    def averaging(self) -> str:
        return averaging_of(self.main)

    @property
    def matches_values(self) -> bool:
        return self.judge is not None


def pooled_score(
    document: Document, protocol: str, gt_n: int, our_n: int, hit: int, edits: int | None = None
) -> DocumentScore:
    """The counts of a protocol that matches one to one and pools its F1."""
    return DocumentScore(
        document.id, protocol, 2 * hit, gt_n + our_n, gt_n, our_n, hit, hit, None, edits
    )


def pooled_figures(scores: Sequence[DocumentScore]) -> Figures:
    hit = sum(score.hit or 0 for score in scores)
    return {
        "precision_pooled": ratio(hit, sum(score.our_n or 0 for score in scores)),
        "recall_pooled": ratio(hit, sum(score.gt_n or 0 for score in scores)),
        "f1_pooled": main_figure(scores),
    }
