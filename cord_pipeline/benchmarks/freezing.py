"""Freezing documents, their labels and the evaluation config into a version."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from cord_pipeline.benchmarks.mends import KeptMends, keep_mends
from cord_pipeline.model.config import RunConfig, ScoringConfig
from cord_pipeline.model.documents import Document, input_paths_of, name_document
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.fingerprints import Fingerprint, fingerprint
from cord_pipeline.model.names import check_name
from cord_pipeline.model.progress import Progress, no_progress
from cord_pipeline.model.scores import DISPUTES
from cord_pipeline.model.versions import Provenance, Version
from cord_pipeline.scoring.defaults import complete_config, scores_alike
from cord_pipeline.store.blobs import store_blob
from cord_pipeline.store.database import reading, writing
from cord_pipeline.store.home import Home
from cord_pipeline.store.tables import now
from cord_pipeline.store.versions import (
    add_version,
    complete_provenance,
    find_version,
    list_versions,
)


class Frozen(NamedTuple):
    version: Version
    documents: list[Document]
    is_new: bool
    mends: KeptMends | None = None  # where they were asked for


def freeze(
    home: Home,
    benchmark: str,
    documents: Sequence[Document],
    provenance: Provenance,
    scoring: ScoringConfig | None = None,
    run: RunConfig | None = None,
    progress: Progress = no_progress,
    *,
    with_mends: bool = False,
    unlabelled: bool = False,
) -> Frozen:
    """Make the benchmark's next version, unless one of its versions has just this content.

    `with_mends` makes the accepted mends of its audits again, as a source's labels lack them.
    """
    check_name(benchmark, "benchmark")
    if not documents:
        raise InputError(f"{provenance.source} holds no documents, so there is nothing to freeze.")
    for input_path in input_paths_of(documents):
        check_name(input_path, "input path")
    asked, run = scoring or ScoringConfig(), run or RunConfig()
    # Without labels, each pair of rounds shows the keys and kinds that the config does not.
    scoring = replace(asked, headline=DISPUTES) if unlabelled else complete_config(documents, asked)
    # Here too a home in a newer format is refused, before any file is copied into it.
    for other in list_versions(home, benchmark, with_withdrawn=True, with_unlabelled=True):
        if other.has_labels == unlabelled:
            raise InputError(
                f"{other.name} has {'' if unlabelled else 'no '}labels, and a benchmark's versions "
                "all have them or none has. Choose another name."
            )
    stored = []
    for document in documents:
        stored.append(_with_stored_file(home, document))
        progress("Freezing", len(stored), len(documents))
    mends = None
    if with_mends:
        with reading(home) as db:
            mends = keep_mends(db, benchmark, stored)
        if mends.steps:
            stored, provenance = mends.documents, provenance.then(*mends.steps)
            scoring = complete_config(stored, asked)
    parts = fingerprint(stored, scoring, run)
    with writing(home) as db:
        earlier = list_versions(db, benchmark, with_unlabelled=True)
        if same := next(
            (version for version in earlier if _is_same(version, parts, scoring, stored)), None
        ):
            complete_provenance(db, same.name, provenance)
            found = find_version(db, same.name, with_unlabelled=True)
            return Frozen(found, stored, is_new=False, mends=mends)
        number = len(list_versions(db, benchmark, with_withdrawn=True, with_unlabelled=True)) + 1
        paths = input_paths_of(stored)
        version = Version(benchmark, number, parts, scoring, run, provenance, paths, now())
        add_version(db, version, stored)
    return Frozen(version, stored, is_new=True, mends=mends)


def _is_same(
    version: Version, parts: Fingerprint, scoring: ScoringConfig, documents: Sequence[Document]
) -> bool:
    """A version of format 1 records less of its config, so that part is compared by its effect."""
    if replace(version.fingerprint, scoring=parts.scoring) != parts:
        return False
    return version.fingerprint == parts or (
        version.has_labels and scores_alike(version.scoring, scoring, documents)
    )


def _with_stored_file(home: Home, document: Document) -> Document:
    """A document whose file is absent stays in the benchmark, without one."""
    source = document.source
    if source is None or (isinstance(source, Path) and not source.is_file()):
        return replace(document, source=None, source_hash=None)
    try:
        blob = store_blob(home.documents, source, document.file_name)
    except InputError as error:
        raise InputError(f"Document {name_document(document.key)}: {error}") from error
    return replace(document, source=home.documents / blob.name, source_hash=blob.hash)
