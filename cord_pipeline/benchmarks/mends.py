"""Finding accepted mends a place in later labels, so that freezing a file again keeps them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from cord_pipeline.model.documents import Document, DocumentKey
from cord_pipeline.model.places import changes_by_document, places, with_changes
from cord_pipeline.model.selection import LabelChange, Mended
from cord_pipeline.store.database import Database
from cord_pipeline.store.review.mends import Mend, load_mends
from cord_pipeline.store.versions import list_versions, load_documents


class KeptMends(NamedTuple):
    documents: list[Document]
    steps: list[Mended]  # the mends that were made again, by audited version
    overtaken: list[LabelChange]  # those whose label, line item or file has changed since


def keep_mends(db: Database, benchmark: str, documents: Sequence[Document]) -> KeptMends:
    """Make each accepted mend of the benchmark again, where its label is as it was audited."""
    kept, steps = list(documents), []
    overtaken: dict[tuple[DocumentKey, str], LabelChange] = {}
    for version in list_versions(db, benchmark, with_withdrawn=True):
        accepted = [mend for mend in load_mends(db, version.name) if mend.decision == "accepted"]
        if not accepted:
            continue
        audited, present = by_key(load_documents(db, version.name)), by_key(kept)
        keys, texts, fitting = version.scoring.kinds, texts_by_document(accepted), []
        for mend in accepted:
            if (key := (mend.input_path, mend.idx)) not in present:
                continue
            text = label_in(present[key], audited[key], keys, mend.path, texts[key])
            overtaken.pop((key, mend.path), None)  # a later mend of one label has the last word
            if text == mend.label:
                fitting.append(change_of(mend))
            elif text != mend.mended:
                overtaken[key, mend.path] = change_of(mend)
        if fitting:
            steps.append(Mended(version.name, tuple(fitting)))
            kept = mended_documents(kept, steps[-1])
    return KeptMends(kept, steps, list(overtaken.values()))


def mended_documents(documents: Sequence[Document], step: Mended) -> list[Document]:
    changes = changes_by_document(step.changes)
    return [with_changes(d, changes[d.key]) if d.key in changes else d for d in documents]


def change_of(mend: Mend) -> LabelChange:
    return LabelChange(mend.input_path, mend.idx, mend.path, mend.label, mend.mended or "")


def label_in(
    later: Document | None,
    audited: Document,
    keys: Collection[str],
    path: str,
    mends: Mapping[str, str],
) -> str | None:
    """Find the later text at this path, unless the path may no longer mean the same thing."""
    if later is None or later.source_hash != audited.source_hash:
        return None
    old = {value.path: value for value in places(audited.labels, keys)}
    new = {value.path: value.text for value in places(later.labels, keys)}
    # Paths count line items, so one is known again only by the rest of its values.
    row = [value for value in old.values() if value.row and value.row == old[path].row]
    if any(new.get(value.path, "") not in (value.text, mends.get(value.path)) for value in row):
        return None
    return new.get(path, "" if mends[path] == "" else None)


def by_key(documents: Sequence[Document]) -> dict[DocumentKey, Document]:
    return {document.key: document for document in documents}


def texts_by_document(mends: Sequence[Mend]) -> dict[DocumentKey, dict[str, str]]:
    texts: dict[DocumentKey, dict[str, str]] = defaultdict(dict)
    for mend in mends:
        texts[mend.input_path, mend.idx][mend.path] = (
            mend.label if mend.mended is None else mend.mended
        )
    return texts
