"""Proof that a frozen version is still what was frozen."""

from collections.abc import Iterator
from pathlib import Path

from cord_pipeline.model.documents import Document, name_document
from cord_pipeline.model.errors import InputError, some_of
from cord_pipeline.model.fingerprints import document_hashes, fingerprint_of_hashes
from cord_pipeline.model.versions import Version
from cord_pipeline.store.blobs import hash_file
from cord_pipeline.store.home import Home
from cord_pipeline.store.versions import frozen_hashes, stream_documents


def intact_documents(home: Home, version: Version) -> list[Document]:
    """The version's documents, or an error that names those that were changed."""
    return list(stream_intact(home, version))


def stream_intact(home: Home, version: Version, *, with_files: bool = True) -> Iterator[Document]:
    """Yield the documents, and after the last raise if any was changed. So read them all first."""
    hashes, found = [], []
    for document in stream_documents(home, version.name):
        hashes.append(document_hashes(document))
        if with_files and isinstance(document.source, Path):
            file_hash = hash_file(document.source)
            if file_hash != document.source_hash:
                state = "is gone" if file_hash is None else "was changed"
                name = name_document(document.key)
                found.append(f"the file of document {name} {state} ({document.source})")
        yield document
    actual = vars(fingerprint_of_hashes(hashes, version.scoring, version.run))
    if actual != vars(version.fingerprint):
        found = [*_changed_documents(home, version), *found]
    found = found or [
        f"the '{part}' part of its fingerprint no longer holds"
        for part, stored in vars(version.fingerprint).items()
        if actual[part] != stored
    ]
    if found:
        raise InputError(
            f"{version.name} is not as it was frozen: {some_of(found)}. Freezing the original "
            "source again restores its files; anything else needs a copy of the home. To change a "
            "benchmark, freeze its next version."
        )


def _changed_documents(home: Home, version: Version) -> Iterator[str]:
    frozen = frozen_hashes(home, version.name)
    for document in stream_documents(home, version.name):
        now, (labels, attributes) = document_hashes(document), frozen[document.key]
        if now.labels != labels:
            yield f"the labels of document {name_document(document.key)} were changed"
        if now.attributes != attributes:
            yield f"the slices or note of document {name_document(document.key)} were changed"
