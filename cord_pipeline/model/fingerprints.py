"""Hashes of documents, and the fingerprint of a version that is built from them.

Stored homes and published folders depend on every byte that is hashed here.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

from cord_pipeline.model.config import RunConfig, ScoringConfig, config_table
from cord_pipeline.model.documents import Document
from cord_pipeline.model.tree import tree_types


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


def digest(content: object) -> str:
    """SHA-256 of the content as compact ASCII JSON with sorted keys."""
    text = json.dumps(content, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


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
    return Fingerprint(
        labels=labels_fingerprint(documents),
        sources=digest([document.source_hash for document in documents]),
        attributes=digest([attributes_hash(document) for document in documents]),
        scoring=config_hash(scoring),
        run=config_hash(run),
    )
