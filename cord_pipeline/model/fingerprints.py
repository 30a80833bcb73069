"""Hashes of documents, and the fingerprint of a version that is built from them.

Stored homes and published folders depend on every byte that is hashed here.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple

from cord_pipeline.model.config import RunConfig, ScoringConfig, config_table
from cord_pipeline.model.documents import Document
from cord_pipeline.model.tree import tree_types

_as_json = json.JSONEncoder(sort_keys=True, check_circular=False, separators=(",", ":")).encode


@dataclass(frozen=True)
class Fingerprint:
    """Separate parts, so that a stranger can check the labels without the image bytes."""

    labels: str
    sources: str
    attributes: str  # slices, notes and splits
    scoring: str
    run: str

    @property
    def whole(self) -> str:
        return digest(asdict(self))


class DocumentHashes(NamedTuple):
    labels: str
    source: str | None
    attributes: str


def digest(content: object) -> str:
    """SHA-256 of the content as compact ASCII JSON with sorted keys."""
    return hashlib.sha256(_as_json(content).encode()).hexdigest()


def labels_hash(document: Document) -> str:
    return digest([document.input_path, document.id, document.labels, document.tags])


def attributes_hash(document: Document) -> str:
    return digest([dict(document.slices), document.note, document.split])


def labels_fingerprint(documents: Iterable[Document]) -> str:
    return digest([labels_hash(document) for document in documents])


def config_hash(config: ScoringConfig | RunConfig) -> str:
    # Unset options are left out, so that a release can add one without moving a fingerprint.
    options = config_table(config) if isinstance(config, ScoringConfig) else asdict(config)
    return digest({name: option for name, option in options.items() if option is not None})


def label_types_hash(documents: Iterable[Document]) -> str | None:
    """Hashes which labels are numbers or bare arrays. None where none is."""
    typed = [
        [*document.key, types] for document in documents if (types := tree_types(document.labels))
    ]
    return digest(sorted(typed)) if typed else None


def fingerprint(
    documents: Sequence[Document], scoring: ScoringConfig, run: RunConfig
) -> Fingerprint:
    return fingerprint_of_hashes(list(map(document_hashes, documents)), scoring, run)


def document_hashes(document: Document) -> DocumentHashes:
    return DocumentHashes(labels_hash(document), document.source_hash, attributes_hash(document))


def fingerprint_of_hashes(
    hashes: Sequence[DocumentHashes], scoring: ScoringConfig, run: RunConfig
) -> Fingerprint:
    return Fingerprint(
        labels=digest([of_one.labels for of_one in hashes]),
        sources=digest([of_one.source for of_one in hashes]),
        attributes=digest([of_one.attributes for of_one in hashes]),
        scoring=config_hash(scoring),
        run=config_hash(run),
    )
