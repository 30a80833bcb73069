"""Deciding on labels, and freezing the accepted mends into a benchmark's next version."""

import hashlib
import json
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from cord_pipeline.benchmarks.freezing import Frozen, freeze
from cord_pipeline.benchmarks.integrity import intact_documents
from cord_pipeline.benchmarks.mends import (
    by_key,
    change_of,
    label_in,
    mended_documents,
    texts_by_document,
)
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.places import moves_others, places
from cord_pipeline.model.selection import Mended
from cord_pipeline.model.tree import tree_values
from cord_pipeline.model.versions import Version
from cord_pipeline.review.corrections import typed_text
from cord_pipeline.scoring.defaults import inherited_config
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
    if moves_others(document.labels, keys, texts_by_document([*decided.values(), mend])[key]):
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
    audited, texts = by_key(load_documents(db, version.name)), texts_by_document(accepted)
    for successor in later:
        documents = by_key(load_documents(db, successor.name))
        for mend in plan.waiting:
            key = (mend.input_path, mend.idx)
            text = label_in(documents.get(key), audited[key], keys, mend.path, texts[key])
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
    step = Mended(audited.name, tuple(map(change_of, plan.waiting)))
    frozen = intact_documents(home, latest)
    documents, provenance = mended_documents(frozen, step), latest.provenance.then(step)
    # A key whose last label was removed has no kind any more.
    left = {value.key for document in documents for value in tree_values(document.labels)}
    scoring = inherited_config(latest.scoring, frozen)
    scoring = replace(scoring, kinds={k: kind for k, kind in scoring.kinds.items() if k in left})
    return freeze(home, latest.benchmark, documents, provenance, scoring, latest.run)
