"""Deciding on labels, and freezing the accepted mends into a benchmark's next version."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from cord_pipeline.benchmarks.freezing import Frozen, freeze
from cord_pipeline.benchmarks.integrity import intact_documents
from cord_pipeline.model.documents import Document, DocumentKey
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.tree import Tree, tree_values
from cord_pipeline.model.versions import Version
from cord_pipeline.review.corrections import typed_text
from cord_pipeline.scoring.score_text import counted
from cord_pipeline.store.audit_views import PlacedDocument
from cord_pipeline.store.database import Database, reading
from cord_pipeline.store.home import Home
from cord_pipeline.store.mends import Decision, Mend, add_mend, load_mends
from cord_pipeline.store.tables import now
from cord_pipeline.store.versions import find_version, list_versions, load_documents


@dataclass(frozen=True)
class MendWish:
    path: str
    decision: Decision | None  # None takes the decision back
    reviewer: str
    text: str = ""  # where accepted


class Fate(NamedTuple):
    """What the versions since have made of an accepted mend."""

    state: Literal["waiting", "frozen", "overtaken"]
    version: str | None = None  # the first that has it, or that changed its label otherwise


class Plan(NamedTuple):
    latest: Version  # what the next version is built on
    fates: dict[Mend, Fate]

    @property
    def waiting(self) -> list[Mend]:
        return [mend for mend, fate in self.fates.items() if fate.state == "waiting"]


def decide(db: Database, version: str, document: PlacedDocument, wish: MendWish) -> None:
    label = next((v.text for v in tree_values(document.labels) if v.path == wish.path), None)
    if label is None:
        raise InputError(f"Document {document.id} has no label at {wish.path!a}.")
    mended = typed_text(wish.text) if wish.decision == "accepted" else None
    if mended in ("", label):
        raise InputError("Type the label as the page has it, or reject the mend to keep it.")
    place = (document.input_path, document.id, wish.path)
    add_mend(db, version, Mend(*place, label, wish.decision, mended, wish.reviewer, now()))


def plan_mends(db: Database, version: Version) -> Plan:
    versions = list_versions(db, version.benchmark)
    accepted = [mend for mend in load_mends(db, version.name) if mend.decision == "accepted"]
    fates = dict.fromkeys(accepted, Fate("waiting"))
    later = versions[version.number :]
    if accepted and later:
        audited, texts = _by_key(load_documents(db, version.name)), _texts_by_document(accepted)
        for each in later:
            documents = _by_key(load_documents(db, each.name))
            for mend in Plan(each, fates).waiting:
                key = (mend.input_path, mend.idx)
                held = _label_in(documents.get(key), audited[key], mend.path, texts[key])
                if held != mend.label:
                    fates[mend] = Fate("frozen" if held == mend.mended else "overtaken", each.name)
    return Plan(versions[-1], fates)


def freeze_mends(home: Home, version_name: str, base: str) -> Frozen:
    """The latest version, which the person saw as `base`, with the mends that still fit it."""
    with reading(home) as db:
        plan = plan_mends(db, find_version(db, version_name))
    latest = plan.latest
    if latest.name != base:
        raise InputError(f"{latest.name} was frozen meanwhile. Reload the page, and look again.")
    if not plan.waiting:
        raise InputError("No accepted mend is waiting, so there is nothing to freeze.")
    texts = _texts_by_document(plan.waiting)
    documents = [
        replace(each, labels=with_texts(each.labels, texts.get(each.key, {})))
        for each in intact_documents(home, latest)
    ]
    mended = f"with {counted(len(plan.waiting), 'label')} mended in an audit"
    selection = f"{latest.name} ({latest.provenance.selection}), {mended}"
    provenance = replace(latest.provenance, selection=selection)
    return freeze(home, latest.benchmark, documents, provenance, latest.scoring, latest.run)


def with_texts(tree: Tree, texts: Mapping[str, str]) -> Tree:
    """The same tree, with other texts at these paths."""
    return _refilled(tree, (texts.get(value.path, value.text) for value in tree_values(tree)))


def _refilled(tree: Tree, texts: Iterator[str]) -> Tree:
    return {
        name: [next(texts) if isinstance(item, str) else _refilled(item, texts) for item in items]
        for name, items in tree.items()
    }


def _label_in(
    later: Document | None, audited: Document, path: str, mends: Mapping[str, str]
) -> str | None:
    """The later text at this path, unless the path may no longer mean the same thing."""
    if later is None or later.source_hash != audited.source_hash:
        return None
    old, new = ({v.path: v for v in tree_values(each.labels)} for each in (audited, later))
    # Paths count line items, so one is known again only by the rest of its values.
    row = [value for value in old.values() if value.row and value.row == old[path].row]
    is_same_row = all(
        value.path in new and new[value.path].text in (value.text, mends.get(value.path))
        for value in row
    )
    return new[path].text if is_same_row and path in new else None


def _by_key(documents: Sequence[Document]) -> dict[DocumentKey, Document]:
    return {document.key: document for document in documents}


def _texts_by_document(mends: Sequence[Mend]) -> dict[DocumentKey, dict[str, str]]:
    texts: dict[DocumentKey, dict[str, str]] = defaultdict(dict)
    for mend in mends:
        texts[mend.input_path, mend.idx][mend.path] = mend.mended or mend.label
    return texts
