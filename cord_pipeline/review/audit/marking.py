"""An evaluation under audit, and a person's marks on its `misread_or_invented` values."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from cord_pipeline.model.breakdown import AUDIT_MARKS, MISREAD
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.scores import SUPERSEDED, Total
from cord_pipeline.scoring.protocols.registry import find_protocol, judging_protocol
from cord_pipeline.store.database import Database
from cord_pipeline.store.review.audit_views import PlacedDocument, misread_counts
from cord_pipeline.store.review.audits import AuditMark, add_mark, load_marks
from cord_pipeline.store.review.changes import ConflictError, Difference
from cord_pipeline.store.stored_evaluation import StoredEvaluation


class Audit(StoredEvaluation):
    """A stored evaluation with its marks."""

    @cached_property
    def misread(self) -> dict[str, int]:
        return misread_counts(self.home, self.evaluation, self.input_path)

    @cached_property
    def marks(self) -> list[AuditMark]:
        return load_marks(self.home, self.evaluation, self.input_path)

    @property
    def total(self) -> int:
        return sum(self.misread.values())

    @property
    def mark_counts(self) -> dict[str, int]:
        """They add up to `total`."""
        given = Counter(stored_mark.mark for stored_mark in self.marks)
        counts = {mark: given[mark] for mark in AUDIT_MARKS}
        return {**counts, "unreviewed": self.total - len(self.marks)}

    @cached_property
    def unmarked(self) -> Counter[str]:
        """By document id."""
        return Counter(self.misread) - Counter(stored_mark.id for stored_mark in self.marks)

    @property
    def judging(self) -> list[Total]:
        """Of the protocols that judge single values."""
        current = (total for total in self.summary.totals if total.protocol not in SUPERSEDED)
        return [total for total in current if find_protocol(total.protocol).judge]

    def shown_total(self, protocol: str | None) -> Total:
        """The asked protocol's, else that of the one that judges values by default."""
        known = {total.name: total for total in self.judging}
        if protocol and protocol not in known:
            raise InputError(
                f"No values were judged under '{protocol}'. {suggest(protocol, known)}"
            )
        lead = self.summary.lead
        judge = judging_protocol([total.protocol for total in self.judging], lead.protocol)
        return known[protocol] if protocol else self.summary.total(judge or "") or lead


@dataclass(frozen=True)
class MarkRequest:
    path: str
    text: str  # as the reviewer saw it; a retried document may have another answer by now
    mark: str | None  # None takes the mark back
    reviewer: str
    replaces: str | None = None  # the mark that the reviewer saw there


def mark_value(db: Database, audit: Audit, document: PlacedDocument, request: MarkRequest) -> None:
    path, mark = request.path, request.mark
    if mark is not None and mark not in AUDIT_MARKS:
        raise InputError(f"There is no mark {mark!a}. {suggest(mark, AUDIT_MARKS)}")
    last = next((m for m in audit.marks if (m.id, m.path) == (document.id, path)), None)
    if last and last.mark not in (request.replaces, mark):
        theirs = Difference(path, path, last.mark, last.reviewer)
        raise ConflictError(f"{last.reviewer} marked this value meanwhile.", [theirs])
    for value in audit.breakdown(document.id):
        if (value.path, value.value, value.category) == (path, request.text, MISREAD):
            add_mark(db, audit.evaluation, audit.input_path, value, mark, request.reviewer)
            return
    raise InputError(f"Document {document.id} has no such {MISREAD} value. Reload the page.")
