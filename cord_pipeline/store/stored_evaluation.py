"""One evaluation on one input path, and everything that is stored of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Self

from cord_pipeline.model.breakdown import BREAKDOWN_RULES, CategorisedValue
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import Prediction, RunFacts
from cord_pipeline.model.scores import DocumentScore, Judgement, Summary
from cord_pipeline.model.versions import Evaluation, Version
from cord_pipeline.scoring.protocols.registry import find_protocol
from cord_pipeline.store.consistency import refuse_stale
from cord_pipeline.store.database import reading
from cord_pipeline.store.evaluations import (
    OF_EVALUATION,
    find_evaluation,
    key_of,
    load_answers,
    reload_evaluation,
)
from cord_pipeline.store.home import Home
from cord_pipeline.store.scores import (
    BREAKDOWN_COLUMNS,
    JUDGEMENT_COLUMNS,
    choose_path,
    load_scores,
    load_summary,
)
from cord_pipeline.store.versions import find_version, load_documents

_OF_PATH = f"{OF_EVALUATION} AND input_path = ?"
_POSITIONS_AT_ONCE = 100_000


@dataclass(frozen=True)
class StoredEvaluation:
    """Reads each part when it is asked for, in a short connection of its own.

    Inside `with reading(home)` or `with writing(home)` it uses that block's connection, so that
    several parts come from one moment. Properties are read once, and methods at every call.
    """

    home: Home
    version: Version
    evaluation: Evaluation
    input_path: str

    @classmethod
    def find(cls, home: Home, version: str, name: str, input_path: str | None = None) -> Self:
        """Find the usable evaluation that a user named. A system's only path may be left out."""
        with reading(home) as db:
            found = find_version(db, version)
            path = choose_path(db, found, [name], input_path)
            return cls(home, found, find_evaluation(db, found.name, name, path), path)

    @classmethod
    def on_each_path(cls, home: Home, version: Version, evaluation: Evaluation) -> list[Self]:
        return [cls(home, version, evaluation, path) for path in evaluation.input_paths]

    @cached_property
    def summary(self) -> Summary:
        return load_summary(self.home, self.version, self.evaluation, self.input_path)

    @cached_property
    def documents(self) -> list[Document]:
        return load_documents(self.home, self.version.name, self.input_path)

    @cached_property
    def predictions(self) -> list[Prediction]:
        """Return the answer to each of `documents`."""
        answers = load_answers(self.home, self.evaluation, self.input_path)
        if lost := [f"document {d.id} has no row" for d in self.documents if d.key not in answers]:
            refuse_stale("raw_predictions", self.evaluation.full_name, lost)
        return [answers[document.key] for document in self.documents]

    @cached_property
    def run_facts(self) -> list[RunFacts]:
        """Return how each document fared, without reading its answer's values."""
        with reading(self.home) as db:
            rows = db.tuples(
                "SELECT idx, input_path, status, sec, err, input_tokens, output_tokens, "
                f"cached_tokens, (answer ->> 'cost')::DOUBLE FROM attempts WHERE {_OF_PATH} "
                "ORDER BY attempt",
                [*key_of(self.evaluation), self.input_path],
            )
        return list({row[0]: RunFacts(*row) for row in rows}.values())

    def prediction(self, document: str) -> Prediction:
        (answer,) = load_answers(self.home, self.evaluation, self.input_path, document).values()
        return answer

    def scores(
        self, protocol: str | None = None, document: str | None = None
    ) -> list[DocumentScore]:
        """List scores in the documents' order. `protocol` has its number: `fields/1`."""
        return load_scores(self.home, self.evaluation, self.input_path, protocol, document)

    def judgements(
        self, protocol: str, document: str | None = None, *, matched: bool | None = None
    ) -> Iterator[Judgement]:
        rows = self._in_order(
            "judgements", JUDGEMENT_COLUMNS, protocol=protocol, idx=document, matched=matched
        )
        if (first := next(rows, None)) is not None:
            yield from map(Judgement._make, chain([first], rows))
        elif document is None and matched is None and self._judged_labels(protocol):
            # Without them no key would seem to have fallen, and the gate would pass.
            fault = f"it has no judgements under {protocol}"
            refuse_stale("doc_scores", self.evaluation.full_name, [fault])

    def breakdown(self, document: str | None = None) -> Iterator[CategorisedValue]:
        rows = self._in_order("value_breakdown", BREAKDOWN_COLUMNS, idx=document)
        return map(CategorisedValue._make, rows)

    def breakdown_rules(self) -> int:
        """Return the number of the rule that gave the stored categories."""
        with reading(self.home) as db:
            number = db.value(
                f"SELECT max(coalesce(rules, 1)) FROM value_breakdown WHERE {_OF_PATH}",
                [*key_of(self.evaluation), self.input_path],
            )
        return int(number or BREAKDOWN_RULES)

    def _judged_labels(self, protocol: str) -> bool:
        has_labels = any(score.gt_n for score in self.scores(protocol))
        return has_labels and find_protocol(protocol).matches_values

    def _in_order(
        self, table: str, columns: Sequence[str], **filters: object
    ) -> Iterator[Sequence[Any]]:
        """Yield a table's rows a page at a time, holding neither all of them nor the lock."""
        given = {column: value for column, value in filters.items() if value is not None}
        source = f"FROM {table} WHERE {_OF_PATH}" + "".join(f" AND {name} = ?" for name in given)
        parameters = [*key_of(self.evaluation), self.input_path, *given.values()]
        start = 0
        while True:
            with reading(self.home) as db:
                if (
                    reload_evaluation(db, self.evaluation).answered_at
                    != self.evaluation.answered_at
                ):
                    raise InputError(
                        f"{self.evaluation.name} got new answers while it was being read. "
                        "Run the command again."
                    )
                first, last = db.tuples(
                    f"SELECT min(position), max(position) {source} AND position >= ?",
                    [*parameters, start],
                )[0]
                if first is None:
                    return
                start = first + _POSITIONS_AT_ONCE
                page = db.tuples(
                    f"SELECT {', '.join(columns)} {source} AND position >= ? AND position < ? "
                    "ORDER BY position",
                    [*parameters, first, start],
                )
            yield from page
            if start > last:
                return
