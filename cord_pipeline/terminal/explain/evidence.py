"""The stored scores, judgements and categories that `explain` shows."""

from collections.abc import Mapping
from dataclasses import dataclass

from cord_pipeline.model.breakdown import CategorisedValue
from cord_pipeline.model.documents import DEFAULT_PATH
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.scores import DocumentScore, Judgement, Total
from cord_pipeline.scoring.protocols import containment
from cord_pipeline.scoring.protocols.registry import choose_protocols, find_protocol
from cord_pipeline.store.database import reading
from cord_pipeline.store.home import Home
from cord_pipeline.store.scores import (
    Evaluated,
    load_breakdown,
    load_evaluated,
    load_judgements,
    load_scores,
)


@dataclass(frozen=True)
class Evidence:
    """For all documents, or for the one that was asked about."""

    evaluated: Evaluated
    total: Total  # of the protocol that is being explained
    causes_under: list[str]  # that protocol if it gives causes, else all that apply and do
    scores: list[DocumentScore]  # under that protocol; for one document, under all
    judgements: Mapping[str, list[Judgement]]  # by protocol
    breakdown: list[CategorisedValue]  # only under containment

    @property
    def title(self) -> str:
        evaluated = self.evaluated
        path = (
            "" if evaluated.input_path == DEFAULT_PATH else f", input path {evaluated.input_path}"
        )
        return f"{evaluated.evaluation.name} on {evaluated.version.name}{path}"


def load_evidence(
    home: Home,
    version: str,
    system: str,
    document: str | None,
    protocol: str | None,
    input_path: str | None,
) -> Evidence:
    with reading(home) as db:
        evaluated = load_evaluated(db, version, system, input_path)
        total = _choose_total(evaluated, protocol)
        document = None if document is None else _choose_document(evaluated, document)
        where = (db, evaluated.evaluation, evaluated.input_path)
        current = [p for p in choose_protocols(None) if evaluated.summary.total(p.id)]
        explaining = [p.id for p in current if p.gives_causes]
        gives_causes = find_protocol(total.protocol).gives_causes
        judged = [*explaining, total.protocol]
        scores = load_scores(*where, None if document else total.protocol)
        return Evidence(
            evaluated,
            total,
            causes_under=[total.protocol] if gives_causes else explaining,
            scores=[score for score in scores if document in (None, score.id)],
            judgements={
                name: load_judgements(*where, name, document)
                for name in dict.fromkeys(judged)
                if find_protocol(name).matches_values
            },
            breakdown=load_breakdown(*where, document) if total.protocol == containment.ID else [],
        )


def _choose_total(evaluated: Evaluated, protocol: str | None) -> Total:
    summary = evaluated.summary
    if protocol is None:
        return summary.lead
    if total := summary.total(find_protocol(protocol).id):
        return total
    raise InputError(
        f"{protocol} is not applicable to {evaluated.evaluation.name} on {summary.version}. "
        f"Choose from: {', '.join(total.name for total in summary.totals)}."
    )


def _choose_document(evaluated: Evaluated, asked: str) -> str:
    """`0004` finds `4`, as it does in an answer."""
    ids = [document.id for document in evaluated.documents]
    if asked in ids:
        return asked
    alike = [each for each in ids if asked.isdecimal() and each.lstrip("0") == asked.lstrip("0")]
    if len(alike) == 1:
        return alike[0]
    raise InputError(f"{evaluated.version.name} has no document '{asked}'. {suggest(asked, ids)}")
