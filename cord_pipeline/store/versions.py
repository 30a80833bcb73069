"""Frozen versions and their documents."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields
from itertools import count
from pathlib import Path
from typing import Any

from cord_pipeline.formats.config import parse_settings
from cord_pipeline.formats.records.record import Columns
from cord_pipeline.model.config import RunConfig, ScoringConfig, config_table
from cord_pipeline.model.documents import Document, DocumentKey
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.fingerprints import Fingerprint, attributes_hash, labels_hash
from cord_pipeline.model.tree import Tree, listed_tree, plain_tree, tree_types, typed_tree
from cord_pipeline.model.versions import Provenance, Version
from cord_pipeline.store.database import Database, reading, reads
from cord_pipeline.store.home import Home
from cord_pipeline.store.withdrawals import Subject, load_withdrawals

_DOCUMENTS_AT_ONCE = 5_000


@reads
def list_versions(
    db: Database,
    benchmark: str | None = None,
    *,
    with_withdrawn: bool = False,
    with_unlabelled: bool = False,
) -> list[Version]:
    """By benchmark, oldest first."""
    rows = db.rows(
        "SELECT * FROM versions WHERE benchmark = coalesce(?, benchmark) "
        "ORDER BY benchmark, number",
        [benchmark],
    )
    reasons = load_withdrawals(db)
    versions = [_version(row, reasons.get(Subject(row["version"]))) for row in rows]
    usable = (version for version in versions if with_withdrawn or version.withdrawn is None)
    return [version for version in usable if with_unlabelled or version.has_labels]


@reads
def find_version(
    db: Database, name: str, *, with_withdrawn: bool = False, with_unlabelled: bool = False
) -> Version:
    """Find a version by its name. One without labels is refused, unless the caller needs none."""
    stored = {v.name: v for v in list_versions(db, with_withdrawn=True, with_unlabelled=True)}
    versions = {v.name: v for v in stored.values() if with_withdrawn or v.withdrawn is None}
    if name in versions:
        if not with_unlabelled:
            require_labels(versions[name])
        return versions[name]
    if name in stored:
        raise InputError(
            f"{name} is withdrawn ({stored[name].withdrawn}). "
            f"Use another version, or put it back with `{Subject(name).undo_command}`."
        )
    if not versions:
        hint = "Make one with `cord-pipeline freeze NAME SOURCE`, or choose another --home."
    elif benchmark_versions := [
        version_name for version_name, version in versions.items() if version.benchmark == name
    ]:
        hint = f"Name one of its versions; the latest is {benchmark_versions[-1]}."
    else:
        hint = suggest(name, versions)
    raise InputError(f"There is no benchmark version '{name}' in {db.home.root}. {hint}")


def require_labels(version: Version) -> None:
    if not version.has_labels:
        raise InputError(
            f"{version.name} has no labels, which this needs. On it, use `evaluate`, `compare`, "
            "`disputes` and `history`; to add documents, freeze its folder again."
        )


@reads
def load_documents(
    db: Database, version: str, input_path: str | None = None, *, with_labels: bool = True
) -> list[Document]:
    """In frozen order. Each one's `source` is its copy in the home."""
    columns = "*" if with_labels else "* REPLACE (NULL AS labels, NULL AS tags)"
    rows = db.stream(
        f"SELECT {columns} FROM documents "
        "WHERE version = ? AND input_path = coalesce(?, input_path) ORDER BY position",
        [version, input_path],
    )
    return [_document(db.home, row) for row in rows]


def stream_documents(home: Home, version: str) -> Iterator[Document]:
    """Yield what `load_documents` lists, holding neither all of them nor the lock."""
    for start in count(0, _DOCUMENTS_AT_ONCE):
        with reading(home) as db:
            rows = db.rows(
                "FROM documents WHERE version = ? AND position >= ? ORDER BY position LIMIT ?",
                [version, start, _DOCUMENTS_AT_ONCE],
            )
        yield from (_document(home, row) for row in rows)
        if len(rows) < _DOCUMENTS_AT_ONCE:
            return


@reads
def frozen_hashes(db: Database, version: str) -> dict[DocumentKey, tuple[str, str]]:
    """The hashes of each document's labels and attributes, as they were at freezing."""
    rows = db.stream(
        "SELECT input_path, idx, labels_hash, attributes_hash FROM documents WHERE version = ?",
        [version],
    )
    return {(r["input_path"], r["idx"]): (r["labels_hash"], r["attributes_hash"]) for r in rows}


def add_version(db: Database, version: Version, documents: Sequence[Document]) -> None:
    row = {
        "version": version.name,
        "benchmark": version.benchmark,
        "number": version.number,
        "fingerprint": version.fingerprint.whole,
        "fingerprint_parts": asdict(version.fingerprint),
        "scoring": config_table(version.scoring),
        "run": asdict(version.run),
        **asdict(version.provenance),
        "input_paths": version.input_paths,
        "frozen_at": version.frozen_at,
    }
    db.insert("versions", [row])
    db.insert(
        "documents",
        (
            {
                "version": version.name,
                "input_path": document.input_path,
                "idx": document.id,
                "position": position,
                "labels": plain_tree(document.labels),
                "tree_types": tree_types(document.labels),
                "started_from": document.started_from or None,
                "from_table": isinstance(document.labels, Columns),
                "tags": document.tags,
                "slices": document.slices,
                "note": document.note,
                "split": document.split,
                "file_name": document.file_name,
                "source_hash": document.source_hash,
                "stored_as": _stored_as(db, document),
                "labels_hash": labels_hash(document),
                "attributes_hash": attributes_hash(document),
            }
            for position, document in enumerate(documents)
        ),
    )


def complete_provenance(db: Database, version: str, provenance: Provenance) -> None:
    """Fill in a licence or revision that was not known at freezing. Neither moves a score."""
    db.execute(
        "UPDATE versions SET licence = coalesce(licence, ?), revision = coalesce(revision, ?) "
        "WHERE version = ?",
        [provenance.licence, provenance.revision, version],
    )


def _document(home: Home, row: dict[str, Any]) -> Document:
    return Document(
        id=row["idx"],
        labels={} if row["labels"] is None else _labels(row),
        input_path=row["input_path"],
        tags=None if row["tags"] is None else tuple(row["tags"]),
        slices=row["slices"],
        note=row["note"],
        split=row["split"],
        file_name=row["file_name"],
        source=row["stored_as"] and home.documents / row["stored_as"],
        source_hash=row["source_hash"],
        started_from=tuple(row["started_from"] or ()),
    )


def _labels(row: dict[str, Any]) -> Tree:
    tree = typed_tree(listed_tree(row["labels"]), row["tree_types"])
    return Columns(tree) if row["from_table"] else tree


def _stored_as(db: Database, document: Document) -> str | None:
    if not isinstance(document.source, Path):
        return None
    return document.source.relative_to(db.home.documents).as_posix()


def _version(row: dict[str, Any], withdrawn: str | None) -> Version:
    provenance = {part.name: row[part.name] for part in fields(Provenance)}
    return Version(
        benchmark=row["benchmark"],
        number=row["number"],
        fingerprint=Fingerprint(**row["fingerprint_parts"]),
        scoring=parse_settings(ScoringConfig, row["scoring"], Path(row["version"]), "scoring"),
        run=RunConfig(**row["run"]),
        provenance=parse_settings(Provenance, provenance, Path(row["version"]), "provenance"),
        input_paths=tuple(row["input_paths"]),
        frozen_at=row["frozen_at"],
        withdrawn=withdrawn,
    )
