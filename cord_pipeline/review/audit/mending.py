"""Deciding on labels, and freezing the accepted mends into a benchmark's next version."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from cord_pipeline.benchmarks.freezing import Frozen, freeze
from cord_pipeline.benchmarks.integrity import intact_documents
from cord_pipeline.model.documents import Document, DocumentKey
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.tree import tree_values
from cord_pipeline.model.versions import Version
from cord_pipeline.review.audit.places import moves_others, places, with_texts
from cord_pipeline.review.corrections import typed_text
from cord_pipeline.scoring.defaults import inherited_config
from cord_pipeline.scoring.score_text import counted
from cord_pipeline.store.database import Database, reading
from cord_pipeline.store.home import Home
from cord_pipeline.store.review.audit_views import PlacedDocument
from cord_pipeline.store.review.changes import ConflictError, Difference
from cord_pipeline.store.review.mends import Decision, Mend, add_mend, load_mends
from cord_pipeline.store.tables import now
from cord_pipeline.store.versions import find_version, list_versions, load_documents


@dataclass(frozen=True)
class MendRequest:
    path: str
    decision: Decision | None  # None takes the decision back
    reviewer: str
    text: str = ""  # where accepted; empty removes the label
    replaces: tuple[Decision | None, str | None] = (None, None)  # what the reviewer saw there


class MendOutcome(NamedTuple):
    """What the versions since have made of a mend."""

    state: Literal["waiting", "frozen", "overtaken"]
    version: str | None = None  # the first that has it, or that changed its label otherwise


class Plan(NamedTuple):
    latest: Version  # what the next version is built on
    outcomes: dict[Mend, MendOutcome]  # of accepted mends, and of rejections that were overtaken

    @property
    def waiting(self) -> list[Mend]:
        return [mend for mend, outcome in self.outcomes.items() if outcome.state == "waiting"]

    @property
    def digest(self) -> str:
        """Identify what a freeze would change, so that it takes in only what a screen showed."""
        changes = sorted((m.input_path, m.idx, m.path, m.mended) for m in self.waiting)
        return hashlib.sha256(json.dumps(changes).encode()).hexdigest()


def decide(db: Database, version: Version, document: PlacedDocument, request: MendRequest) -> None:
    keys, key, path = version.scoring.kinds, (document.input_path, document.id), request.path
    label = next((v.text for v in places(document.labels, keys) if v.path == path), None)
    if label is None:
        raise InputError(f"Document {document.id} has no place for a label at {path!a}.")
    mended = typed_text(request.text) if request.decision == "accepted" else None
    if mended == label:
        raise InputError("That is the label as it stands. Type it as the page has it.")
    mend = Mend(*key, path, label, request.decision, mended, request.reviewer, now())
    decided = {m.path: m for m in load_mends(db, version.name) if (m.input_path, m.idx) == key}
    last = decided.get(path)
    if last and (last.decision, last.mended) != (mend.decision, mended):
        _check_replaceable(db, version, last, request)
    if moves_others(document.labels, keys, _texts_by_document([*decided.values(), mend])[key]):
        raise InputError(
            "That would remove a line item, or one of a key's several values. "
            "Do that in the labels file, and freeze it."
        )
    add_mend(db, version.name, mend)


def _check_replaceable(db: Database, version: Version, last: Mend, request: MendRequest) -> None:
    outcome = plan_mends(db, version).outcomes.get(last)
    if outcome and outcome.state == "frozen":
        raise InputError(
            f"This mend is frozen in {outcome.version}. Change the label in the latest version."
        )
    if (last.decision, last.mended) != request.replaces:
        text = last.label if last.mended is None else last.mended
        theirs = Difference(last.path, last.path, text, last.reviewer)
        raise ConflictError(f"{last.reviewer} decided on this label meanwhile.", [theirs])


def plan_mends(db: Database, version: Version) -> Plan:
    versions, mends = list_versions(db, version.benchmark), load_mends(db, version.name)
    accepted = [mend for mend in mends if mend.decision == "accepted"]
    plan = Plan(versions[-1], dict.fromkeys(accepted, MendOutcome("waiting")))
    later, keys = [v for v in versions if v.number > version.number], version.scoring.kinds
    if not (mends and later):
        return plan
    audited, texts = _by_key(load_documents(db, version.name)), _texts_by_document(accepted)
    for successor in later:
        documents = _by_key(load_documents(db, successor.name))
        for mend in plan.waiting:
            key = (mend.input_path, mend.idx)
            text = _label_in(documents.get(key), audited[key], keys, mend.path, texts[key])
            if text != mend.label:
                outcome = MendOutcome(
                    "frozen" if text == mend.mended else "overtaken", successor.name
                )
                plan.outcomes[mend] = outcome
        for mend in mends:
            document = documents.get((mend.input_path, mend.idx))
            if mend.decision == "rejected" and document:
                labels = {value.path: value.text for value in tree_values(document.labels)}
                if labels.get(mend.path, "") != mend.label:
                    plan.outcomes.setdefault(mend, MendOutcome("overtaken", successor.name))
    return plan


def freeze_mends(home: Home, version_name: str, base: str, digest: str) -> Frozen:
    """Freeze the latest version with the mends that still fit it.

    `base` and `digest` are the version and the `Plan.digest` that the person saw.
    """
    with reading(home) as db:
        audited = find_version(db, version_name)
        plan = plan_mends(db, audited)
    latest = plan.latest
    if latest.name != base:
        raise InputError(f"{latest.name} was frozen meanwhile. Reload the page, and look again.")
    if not plan.waiting:
        raise InputError("No accepted mend is waiting, so there is nothing to freeze.")
    if plan.digest != digest:
        raise InputError("The accepted mends changed meanwhile. Reload the page, and look again.")
    texts, keys = _texts_by_document(plan.waiting), audited.scoring.kinds
    frozen = intact_documents(home, latest)
    documents = [
        replace(each, labels=with_texts(each.labels, keys, texts.get(each.key, {})))
        for each in frozen
    ]
    mended = f"with {counted(len(plan.waiting), 'label')} mended in an audit"
    selection = f"{latest.name} ({latest.provenance.selection}), {mended}"
    provenance = replace(latest.provenance, selection=selection)
    # A key whose last label was removed has no kind any more.
    left = {value.key for each in documents for value in tree_values(each.labels)}
    scoring = inherited_config(latest.scoring, frozen)
    scoring = replace(scoring, kinds={k: kind for k, kind in scoring.kinds.items() if k in left})
    return freeze(home, latest.benchmark, documents, provenance, scoring, latest.run)


def _label_in(
    later: Document | None,
    audited: Document,
    keys: Collection[str],
    path: str,
    mends: Mapping[str, str],
) -> str | None:
    """The later text at this path, unless the path may no longer mean the same thing."""
    if later is None or later.source_hash != audited.source_hash:
        return None
    old = {value.path: value for value in places(audited.labels, keys)}
    new = {value.path: value.text for value in places(later.labels, keys)}
    # Paths count line items, so one is known again only by the rest of its values.
    row = [value for value in old.values() if value.row and value.row == old[path].row]
    if any(new.get(each.path, "") not in (each.text, mends.get(each.path)) for each in row):
        return None
    return new.get(path, "" if mends[path] == "" else None)


def _by_key(documents: Sequence[Document]) -> dict[DocumentKey, Document]:
    return {document.key: document for document in documents}


def _texts_by_document(mends: Sequence[Mend]) -> dict[DocumentKey, dict[str, str]]:
    texts: dict[DocumentKey, dict[str, str]] = defaultdict(dict)
    for mend in mends:
        texts[mend.input_path, mend.idx][mend.path] = (
            mend.label if mend.mended is None else mend.mended
        )
    return texts
