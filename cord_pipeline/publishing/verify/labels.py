"""Matching a stranger's copy of the labels to those that a folder was scored against."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from cord_pipeline.model.documents import DEFAULT_PATH, Document
from cord_pipeline.model.fingerprints import labels_fingerprint, labels_hash
from cord_pipeline.model.places import changes_by_document, label_texts, with_changes
from cord_pipeline.model.selection import mended_steps
from cord_pipeline.model.tree import tree_values
from cord_pipeline.publishing.contents import (
    CONTAINMENT,
    COUNTS,
    MENDS,
    Disclosure,
    Evidence,
    Statement,
)
from cord_pipeline.publishing.verify.disagreement import Disagreement, quoted
from cord_pipeline.scoring.breakdown.categories import schema_of


class Matched(NamedTuple):
    sample: list[Document]
    unsampled: int  # documents of the sample's input path that the source has besides
    mended: int  # documents that matched only with the folder's mends


def match_labels(said: Statement, evidence: Evidence, source: Sequence[Document]) -> Matched:
    """Find each frozen document in the source, as it is there or with the listed mends."""
    path, source = said.input_path, _on_path(source, said.input_path)
    by_key = {document.key: document for document in source}
    mends = [changes_by_document(step.changes) for step in mended_steps(said.provenance.selection)]
    known, mended = [], 0
    for input_path, id, expected in evidence.label_hashes:
        document = by_key.get((input_path, id))
        if document is None and input_path != path:
            continue
        if document is None:
            raise Disagreement(f"The labels lack the document {quoted(id)}, which was scored.")
        if labels_hash(document) != expected:
            mended += 1
            for changes in filter(None, (step.get(document.key) for step in mends)):
                texts = label_texts(document.labels)
                if wrong := [c.path for c in changes if texts.get(c.path, "") != c.label]:
                    raise Disagreement(
                        f"{MENDS} mends {quoted(wrong[0])} of the document {quoted(id)}, "
                        "but your labels have another text there than it says."
                    )
                document = with_changes(document, changes)
            if labels_hash(document) != expected:
                raise Disagreement(
                    f"The labels of the document {quoted(id)} are not those that were frozen."
                )
        known.append(document)
    sample = [document for document in known if document.input_path == path]
    sampled = {document.id for document in sample}
    unsampled = {d.id: d for d in source if d.input_path == path and d.id not in sampled}
    frozen = {entry.sha256 for entry in evidence.label_hashes}
    if hidden := next((id for id, d in unsampled.items() if labels_hash(d) in frozen), None):
        raise Disagreement(f"The document {quoted(hidden)} is in the version, but was left out.")
    keys, schema = schema_of(known), set(evidence.config.kinds)
    if not keys <= schema or (len(known) == len(evidence.label_hashes) and keys != schema):
        raise Disagreement("The labels' keys are not those that the README says they cover.")
    return Matched(sample, len(unsampled), mended)


def check_whole_labels(disclosure: Disclosure, source: Sequence[Document]) -> None:
    """Check a folder of figures only, which names no document, against the version's labels."""
    said = disclosure.statement
    source = _on_path(source, said.input_path)
    if labels_fingerprint(source) != said.fingerprint.labels:
        raise Disagreement(
            "The labels are not those of the version's fingerprint. A folder of figures only "
            "needs just the version's documents, in their order, with any mends made."
        )
    sample = [document for document in source if document.input_path == said.input_path]
    if len(sample) != len(disclosure.sample):
        raise Disagreement(
            f"The folder has {len(disclosure.sample):,} documents, and the labels {len(sample):,}."
        )
    contained = (score for score in disclosure.scores if score.protocol == CONTAINMENT)
    for document, score in zip(sample, contained, strict=False):
        if score.gt_n != (values := len(tree_values(document.labels))):
            raise Disagreement(
                f"{COUNTS}, idx {quoted(score.id)}, {CONTAINMENT}: "
                f"gt_n is {score.gt_n}, but the labels have {values} values."
            )


def _on_path(source: Sequence[Document], input_path: str) -> Sequence[Document]:
    """Labels that name no input path are taken to be those of the published one."""
    if all(document.input_path == DEFAULT_PATH for document in source):
        return [replace(document, input_path=input_path) for document in source]
    return source
