"""The protocols and the document that `explain` shows."""

from dataclasses import dataclass

from cord_pipeline.model.documents import DEFAULT_PATH, Document
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.scores import Total
from cord_pipeline.scoring.protocols.registry import choose_protocols, find_protocol
from cord_pipeline.scoring.totals import left_out
from cord_pipeline.store.stored_evaluation import StoredEvaluation


@dataclass(frozen=True)
class Evidence:
    stored: StoredEvaluation
    total: Total  # of the protocol that is being explained

    @property
    def title(self) -> str:
        stored = self.stored
        path = "" if stored.input_path == DEFAULT_PATH else f", input path {stored.input_path}"
        return f"{stored.evaluation.name} on {stored.version.name}{path}"

    @property
    def judging(self) -> list[str]:
        """List the protocols whose judgements are shown: those with causes, and the asked one."""
        protocols = dict.fromkeys([*self._giving_causes, self.total.protocol])
        return [name for name in protocols if find_protocol(name).matches_values]

    @property
    def causes_under(self) -> list[str]:
        """List the asked protocol if it gives causes, else all that apply and do."""
        asked = find_protocol(self.total.protocol)
        return [asked.id] if asked.gives_causes else self._giving_causes

    @property
    def _giving_causes(self) -> list[str]:
        applies = self.stored.summary.total
        return [p.id for p in choose_protocols(None) if p.gives_causes and applies(p.id)]


def evidence_under(stored: StoredEvaluation, protocol: str | None) -> Evidence:
    summary = stored.summary
    if protocol is None:
        return Evidence(stored, summary.lead)
    asked = find_protocol(protocol)
    if total := summary.total(asked.id):
        return Evidence(stored, total)
    subject = f"{stored.evaluation.name} on {summary.version}"
    if asked in left_out(summary):
        reason = f"was left out of {subject}: it would take minutes on a document this long"
        remedy = "Score it with `score --protocol`, or choose"
    else:
        reason, remedy = f"is not applicable to {subject}", "Choose"
    scored = ", ".join(total.name for total in summary.totals)
    raise InputError(f"{protocol} {reason}. {remedy} from: {scored}.")


def choose_document(stored: StoredEvaluation, asked: str) -> Document:
    """Find a document by its id. `0004` finds `4`, as it does in an answer."""
    by_id = {document.id: document for document in stored.documents}
    alike = [name for name in by_id if asked.isdecimal() and name.lstrip("0") == asked.lstrip("0")]
    if asked in by_id or len(alike) == 1:
        return by_id.get(asked) or by_id[alike[0]]
    raise InputError(f"{stored.version.name} has no document '{asked}'. {suggest(asked, by_id)}")
