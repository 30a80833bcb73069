"""Proof that a frozen version is still what was frozen."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from cord_pipeline.model.documents import Document, DocumentKey, name_document
from cord_pipeline.model.errors import InputError, some_of
from cord_pipeline.model.fingerprints import attributes_hash, fingerprint, labels_hash
from cord_pipeline.model.versions import Version
from cord_pipeline.store.blobs import hash_file
from cord_pipeline.store.home import Home
from cord_pipeline.store.versions import frozen_hashes, load_documents


def intact_documents(home: Home, version: Version) -> list[Document]:
    """The version's documents, or an error that names those that were changed."""
    documents, hashes = load_documents(home, version.name), frozen_hashes(home, version.name)
    if found := _find_tampering(version, documents, hashes):
        raise InputError(
            f"{version.name} is not as it was frozen: {some_of(found)}. Freezing the original "
            "source again restores its files; anything else needs a copy of the home. To change a "
            "benchmark, freeze its next version."
        )
    return documents


def _find_tampering(
    version: Version, documents: Sequence[Document], hashes: Mapping[DocumentKey, tuple[str, str]]
) -> list[str]:
    found = []
    for document in documents:
        name = f"document {name_document(document.key)}"
        labels, attributes = hashes[document.key]
        if labels_hash(document) != labels:
            found.append(f"the labels of {name} were changed")
        if attributes_hash(document) != attributes:
            found.append(f"the slices or note of {name} were changed")
        if isinstance(document.source, Path):
            file_hash = hash_file(document.source)
            if file_hash != document.source_hash:
                state = "is gone" if file_hash is None else "was changed"
                found.append(f"the file of {name} {state} ({document.source})")
    if found:
        return found
    actual = vars(fingerprint(documents, version.scoring, version.run))
    return [
        f"the '{part}' part of its fingerprint no longer holds"
        for part, frozen in vars(version.fingerprint).items()
        if actual[part] != frozen
    ]
