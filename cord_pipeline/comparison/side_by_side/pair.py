"""A comparison together with the documents and answers that it was made from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from cord_pipeline.comparison.result import Comparison
from cord_pipeline.comparison.rounds import ScoredRound
from cord_pipeline.comparison.side_by_side.lines import Line, document_lines
from cord_pipeline.comparison.values import by_document
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.scores import ratio


@dataclass(frozen=True)
class ComparedPair:
    """Everything is in the documents' order, with the baseline before the candidate."""

    comparison: Comparison
    documents: Sequence[Document]
    rounds: Sequence[ScoredRound]
    load_answers: Callable[[], Sequence[Sequence[Prediction]]]

    def lines(self) -> Iterator[list[Line]]:
        """Yield each document's lines. It has none where no protocol judges single values."""
        ids, values = [document.id for document in self.documents], self.comparison.values
        judged = (side.judgements(values.protocol) if values else () for side in self.rounds)
        return map(document_lines, *(by_document(ids, judgements) for judgements in judged))

    def scores(self) -> Iterator[tuple[float | None, ...]]:
        """Yield each document's two scores, under the protocol of the verdict."""
        protocol = self.comparison.signature.protocol
        for counts in zip(*(side.counts[protocol].tolist() for side in self.rounds), strict=True):
            yield tuple(ratio(*fraction) for fraction in counts)
