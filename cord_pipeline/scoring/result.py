"""One system's result on one input path: what `cord_pipeline.score` returns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.scores import DocumentScore, Judgement, Summary, Total
from cord_pipeline.scoring.breakdown.losses import Cause, KeyScore, Losses, sum_losses
from cord_pipeline.scoring.defaults import with_key_rules
from cord_pipeline.scoring.engine import count_documents
from cord_pipeline.scoring.protocols.registry import find_protocol
from cord_pipeline.scoring.score_text import summary_text
from cord_pipeline.scoring.totals import UNFROZEN, named_totals, summarise, summary_json

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, repr=False)
class Result:
    """Totals and documents' counts are held; keys and causes are derived when first read."""

    summary: Summary
    documents: tuple[DocumentScore, ...]  # for each document, for each protocol that applies
    _labels: Sequence[Document]
    _predictions: Sequence[Prediction]
    _config: ScoringConfig
    _asked: tuple[str, ...] | None

    @property
    def headline(self) -> float | None:
        """The headline's main figure, or the first protocol's where that was not scored."""
        return self.summary.lead.value if self.summary.totals else None

    @property
    def totals(self) -> Mapping[str, Total]:
        """By the protocol's name. One that does not apply is left out."""
        return named_totals(self.summary)

    @property
    def answers(self) -> Sequence[Prediction]:
        """Each document's answer as it was read, in the labels' order."""
        return self._predictions

    @property
    def ignored_keys(self) -> Mapping[str, int]:
        """How many predicted values `normalized` passed over, by their key outside the schema."""
        return self.summary.ignored_keys

    @property
    def keys(self) -> tuple[KeyScore, ...]:
        """For each protocol that matches values, for each key."""
        return tuple(key for losses in self._losses for key in losses.keys)

    @property
    def causes(self) -> tuple[Cause, ...]:
        """For each protocol that gives causes, the costliest first."""
        return tuple(cause for losses in self._losses for cause in losses.causes)

    def judgements(self, document: str | int, protocol: str) -> list[Judgement]:
        """What a protocol decided about each of one document's values, labels first."""
        place, chosen = self._places.get(str(document)), find_protocol(protocol)
        if place is None:
            hint = suggest(str(document), self._places)
            raise InputError(f"There is no document '{document}'. {hint}")
        if not chosen.judge or not self.summary.total(chosen.id):
            judged = [name for name in self.totals if find_protocol(name).matches_values]
            raise InputError(
                f"This result has no judgements under {chosen.id}. "
                f"It has them under: {', '.join(judged) or 'no protocol'}."
            )
        return chosen.judge(self._labels[place], self._predictions[place], self._config)[1]

    def unmatched(self) -> Iterator[Judgement]:
        """Yield the values that lost points under the leading protocol."""
        lead = self.summary.totals and find_protocol(self.summary.lead.protocol)
        for score in self.documents if lead and lead.matches_values else ():
            if score.protocol == self.summary.lead.protocol and score.score != 1:
                yield from (j for j in self.judgements(score.id, score.protocol) if not j.matched)

    def to_dict(self) -> dict[str, Any]:
        """What `score --json` prints."""
        return summary_json(self.summary, self._asked)

    def to_dataframe(
        self, table: Literal["totals", "documents", "keys", "causes"] = "documents"
    ) -> "pandas.DataFrame":
        """One of the four tables, with a row for each protocol and item. Undefined is `<NA>`."""
        from cord_pipeline.scoring import frames

        makers = {
            "totals": lambda: frames.totals_frame(self.summary),
            "documents": lambda: frames.documents_frame(self.documents, self._predictions),
            "keys": lambda: frames.keys_frame(self.keys),
            "causes": lambda: frames.causes_frame(self.causes),
        }
        if table not in makers:
            raise InputError(f"A result has no table '{table}'. {suggest(table, makers)}")
        return makers[table]()

    def __repr__(self) -> str:
        return summary_text(self.summary, self._asked)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {document.id: place for place, document in enumerate(self._labels)}

    @cached_property
    def _losses(self) -> list[Losses]:
        return [
            sum_losses(
                total.protocol,
                (
                    judgement
                    for id_ in self._places
                    for judgement in self.judgements(id_, total.protocol)
                ),
            )
            for total in self.summary.totals
            if find_protocol(total.protocol).matches_values
        ]


def build_result(
    documents: Sequence[Document],
    predictions: Sequence[Prediction],
    config: ScoringConfig,
    protocols: Iterable[str] | None = None,
    *,
    version: str = UNFROZEN,
    fingerprint: str | None = None,
) -> Result:
    """From joined lists of one input path and a completed config."""
    asked = tuple(protocols or ()) or None
    scores = tuple(count_documents(documents, predictions, config, asked))
    summary = summarise(
        documents, predictions, scores, config, version=version, fingerprint=fingerprint
    )
    return Result(summary, scores, documents, predictions, with_key_rules(documents, config), asked)
