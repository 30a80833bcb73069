"""A document of a benchmark."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from cord_pipeline.model.tree import Tree

DEFAULT_PATH = "default"
"""The input path of a benchmark that names none."""

DocumentKey = tuple[str, str]
"""The input path and the id."""


@dataclass(frozen=True, slots=True)
class Document:
    """One receipt or invoice on one input path, with its ground truth."""

    id: str
    labels: Tree
    input_path: str = DEFAULT_PATH
    tags: tuple[str, ...] | None = None  # BIO or BIOES, one a word
    slices: Mapping[str, str] = field(default_factory=dict)
    note: str = ""
    split: str = ""
    file_name: str | None = None  # as the labels wrote it
    source: Path | bytes | None = field(default=None, compare=False, repr=False)
    source_hash: str | None = None  # SHA-256, set by freezing
    # Keys that its labels leave null. They are asked for, so the frozen config records them.
    empty_keys: frozenset[str] = field(default=frozenset(), compare=False, repr=False)
    started_from: tuple[str, ...] = ()  # the systems whose answers a person corrected into labels

    @property
    def key(self) -> DocumentKey:
        return (self.input_path, self.id)


def name_document(key: DocumentKey) -> str:
    """How messages call a document."""
    input_path, document_id = key
    return document_id if input_path == DEFAULT_PATH else f"{document_id} ({input_path})"


def count_started_from(documents: Iterable[Document]) -> dict[str, int]:
    """Count, for each system, the documents whose labels started from its answers."""
    counts = Counter(system for document in documents for system in document.started_from)
    return dict(sorted(counts.items()))


def input_paths_of(documents: Iterable[Document]) -> tuple[str, ...]:
    return tuple(sorted({document.input_path for document in documents}))
