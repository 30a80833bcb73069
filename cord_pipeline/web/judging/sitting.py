"""The judging of one pair of rounds: who gets which disputes, and what a judge is shown.

Nothing that leaves here may depend on which round gave which value.
"""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import groupby, islice
from operator import attrgetter
from pathlib import Path
from typing import Any

from cord_pipeline.comparison.disputes.judging import Judging
from cord_pipeline.comparison.disputes.verdict import Assessment
from cord_pipeline.formats.pages.images import is_pdf
from cord_pipeline.formats.pages.text_layer import read_text_pages
from cord_pipeline.formats.text import read_text
from cord_pipeline.model.disputes import Cells, Dispute
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import Word
from cord_pipeline.store.evaluations import list_evaluations
from cord_pipeline.store.review.audit_views import document_positions
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline.web.audit.pages import address, differing, pages_of
from cord_pipeline.web.judging.locating import boxed_words, locate

DOCUMENTS_AHEAD = 6  # that a judge is given at a time
CLAIM_SECONDS = 60.0  # after which an idle judge's documents go to the others
FORECAST_EVERY = 10  # documents

_LONGEST_TEXT = 50_000


class Sitting:
    def __init__(self, judging: Judging) -> None:
        self.judging, self._pool = judging, judging.pool
        new = judging.candidate
        self._version = new.version.name
        self._positions = document_positions(new.home, self._version, new.input_path)
        self._answers = {
            before.id: (before, after)
            for before, after in zip(judging.baseline.predictions, new.predictions, strict=True)
        }
        self._reader = self._find_reader()
        self._claims: dict[str, tuple[float, list[str]]] = {}  # by browser tab: when, and which
        self._lock = threading.Lock()
        self._shown = lru_cache(256)(self._show_document)

    def upcoming(self, tab: str, showing: str | None) -> dict[str, Any]:
        """Give a tab the first open disputes that no other has, and the progress of all.

        `showing` is the document on its screen, which it keeps.
        """
        progress = self.judging.progress()
        with self._lock:
            since = time.monotonic() - CLAIM_SECONDS
            self._claims = {t: c for t, c in self._claims.items() if c[0] > since and t != tab}
            taken = {name for _, names in self._claims.values() for name in names}
            grouped = groupby(
                self.judging.upcoming(progress.choices, taken), attrgetter("document")
            )
            disputes = [d for _, group in islice(grouped, DOCUMENTS_AHEAD) for d in group]
            claimed = [*(dispute.document for dispute in disputes), *filter(None, [showing])]
            self._claims[tab] = time.monotonic(), claimed
        return {
            "disputes": [self._shown(dispute.document)[dispute.id] for dispute in disputes],
            "judged": len(progress.choices),
            "open": progress.open,
            "forecast": self._forecast(progress),
            "hasVerdict": progress.verdict != "unjudged",
        }

    def release(self, tab: str) -> None:
        """Free the documents of a tab that has left, since no later one counts without them."""
        with self._lock:
            self._claims.pop(tab, None)

    def _forecast(self, progress: Assessment) -> int:
        """Estimate the rulings that a verdict takes in all.

        It is renewed only now and then, or its rise or fall would tell whom a ruling favoured.
        """
        counted = progress.run[: len(progress.run) // FORECAST_EVERY * FORECAST_EVERY]
        choices = {d.id: progress.choices[d.id] for disputed in counted for d in disputed.asked}
        return len(choices) + Assessment(self._pool, choices).rulings_needed

    def _show_document(self, name: str) -> dict[str, dict[str, Any]]:
        """Give each of a document's disputes as `judging/dispute.js` draws it, by its id."""
        disputed, answers = self._pool.by_document[name], self._answers[name]
        file = disputed.document.source if isinstance(disputed.document.source, Path) else None
        pages = range(pages_of(file))
        words = self._words(disputed.document, file) if pages else []
        whole = {
            "document": name,
            "pages": [address(self._version, "images", self._positions[name], n) for n in pages],
            "text": None if pages else _text_of(file),
        }
        return {
            dispute.id: {
                **whole,
                **_question(dispute),
                "regions": [region._asdict() for region in locate(dispute, answers, words)],
            }
            for dispute in disputed.disputes
        }

    def _words(self, document: Document, file: Path | None) -> Sequence[Word]:
        """Take a PDF's own text, else what a third system read, else what either round read."""
        with suppress(InputError):
            if file and is_pdf(file):
                return [word for page in read_text_pages(file) for word in page.words]
        if self._reader and (words := boxed_words(self._reader.prediction(document.id))):
            return words
        return max(map(boxed_words, self._answers[document.id]), key=len)

    def _find_reader(self) -> StoredEvaluation | None:
        """Find another evaluation of the version that gives the pages' words, such as OCR."""
        new = self.judging.candidate
        pair = {self.judging.baseline.evaluation.name, new.evaluation.name}
        tried = [disputed.document.id for disputed in self._pool.disputed[:3]]
        for evaluation in reversed(list_evaluations(new.home, self._version)):
            if evaluation.usable_on(new.input_path) and evaluation.name not in pair:
                stored = StoredEvaluation(new.home, new.version, evaluation, new.input_path)
                if any(boxed_words(stored.prediction(name)) for name in tried):
                    return stored
        return None


def _question(dispute: Dispute) -> dict[str, Any]:
    question = dispute.question

    def marked(cells: Cells, others: Cells) -> list[tuple[str, list[tuple[str, bool]]]]:
        return [(key, differing(text, dict(others).get(key, text))) for key, text in cells]

    return {
        "id": dispute.id,
        "key": question.key,
        "a": marked(question.a, question.b),
        "b": marked(question.b, question.a),
        "beside": dispute.beside,
        "repeat": question.repeat_note,
        "isRow": question.weight > 1,
    }


def _text_of(file: Path | None) -> str | None:
    try:
        return read_text(file)[:_LONGEST_TEXT] if file else None
    except InputError:
        return None
