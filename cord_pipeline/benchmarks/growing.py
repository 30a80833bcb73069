"""Splitting a new domain's documents between the next version and training."""

import tempfile
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from cord_pipeline.benchmarks.label_export import write_labels_folder
from cord_pipeline.benchmarks.leaks.duplicates import find_duplicates
from cord_pipeline.benchmarks.leaks.search import find_leaks
from cord_pipeline.model.documents import DEFAULT_PATH, Document, input_paths_of
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.fingerprints import digest
from cord_pipeline.model.progress import Progress
from cord_pipeline.model.selection import Filtered, Grown, Taken
from cord_pipeline.model.versions import Provenance, Version
from cord_pipeline.scoring.statistics.regrouping import SMALL_SLICE
from cord_pipeline.store.blobs import store_blob
from cord_pipeline.store.home import Home

HELD_OUT_SHARE = 0.2
TRAINING_MARKER = ".cord-pipeline-training"


@dataclass(frozen=True)
class Split:
    held_out: list[Document]
    training: list[Document]
    left_out: dict[str, str]  # why, by id


def split_domain(
    home: Home,
    base: Version,
    frozen: Sequence[Document],
    new: Sequence[Document],
    *,
    count: int | None,
    by: Sequence[str],
    seed: int,
    progress: Progress,
) -> Split:
    """A document's input paths stay together, and no copy of a frozen one goes to training."""
    if DEFAULT_PATH not in base.input_paths and DEFAULT_PATH in input_paths_of(new):
        raise InputError(
            f"New documents name no input path, and would be scored apart from {base.name}'s "
            f"{' and '.join(base.input_paths)}. Give each line of their labels an `input_path`."
        )
    left_out, frozen_elsewhere = _already_frozen(home, base, frozen, new, progress)
    twins, unread = find_duplicates(new, home.cache, progress)
    for first, copy in twins:
        left_out.setdefault(copy.id, f"a copy of {first.id}")
    fresh = [document for document in new if document.id not in left_out]
    strata = _strata(fresh, by)
    held_out = draw(strata, _how_many(count, len(strata), base), seed)
    unchecked = {d.id: f"not checked for leaks. {fault}" for d, fault in unread}
    for document_id, why in (frozen_elsewhere | unchecked).items():
        if document_id not in held_out:
            left_out.setdefault(document_id, why)
    return Split(
        held_out=[document for document in fresh if document.id in held_out],
        training=[d for d in fresh if d.id not in held_out and d.id not in left_out],
        left_out=left_out,
    )


def grown_provenance(base: Version, added: Provenance, split: Split, seed: int) -> Provenance:
    """Name both sources and both licences, so that it is open only if each part is."""

    def both(old: str | None, new: str | None) -> str | None:
        return old if old == new else f"{old or 'not stated'}; {new or 'not stated'}"

    count = len({document.id for document in split.held_out})
    drawn_from = tuple(step for step in added.selection if isinstance(step, Taken | Filtered))
    old = base.provenance
    return Provenance(
        source=both(old.source, added.source) or old.source,
        revision=both(old.revision, added.revision),
        licence=both(old.licence, added.licence),
        selection=old.selection,
        credit=old.credit or added.credit,
    ).then(Grown(base.name, count, seed, added.source, drawn_from))


@contextmanager
def with_files_on_disk(documents: Sequence[Document]) -> Iterator[list[Document]]:
    """A data set's images come as bytes, and the leak guard reads files."""
    with tempfile.TemporaryDirectory() as folder:

        def on_disk(document: Document) -> Document:
            source = document.source
            if isinstance(source, bytes):
                source = Path(folder, store_blob(Path(folder), source, document.file_name).name)
            return replace(document, source=source if source and source.is_file() else None)

        yield [on_disk(document) for document in documents]


def write_training(documents: Sequence[Document], out: Path) -> None:
    """Write a folder of the files and their `labels.jsonl`, which `check-leaks` reads."""
    write_labels_folder(documents, out, TRAINING_MARKER)


def _already_frozen(
    home: Home,
    base: Version,
    frozen: Sequence[Document],
    new: Sequence[Document],
    progress: Progress,
) -> tuple[dict[str, str], dict[str, str]]:
    """Those in the base version; and those in another, which may be drawn but not trained on."""
    files = [document.source for document in new if isinstance(document.source, Path)]
    leaks = find_leaks(home, files, progress).leaks if files else []
    in_base: dict[str, str] = {}
    elsewhere: dict[str, str] = {}
    ids = {file: [d.id for d in new if d.source == file] for file in {k.candidate for k in leaks}}
    for leak in leaks:
        why = f"already in {leak.version}, as {leak.id}"
        found = in_base if leak.version == base.name else elsewhere
        found |= dict.fromkeys(ids[leak.candidate], why)
    labels = {document.key: document.labels for document in frozen}
    frozen_ids = {document.id for document in frozen}
    for document in new:
        if document.id in in_base or document.id not in frozen_ids:
            continue
        if document.source is not None or labels.get(document.key) != document.labels:
            raise InputError(
                f"{base.name} already has another document with the id '{document.id}'. Give the "
                "new documents ids of their own; to mend a frozen one, use `freeze`."
            )
        in_base[document.id] = f"already in {base.name}"
    return in_base, {
        document_id: why for document_id, why in elsewhere.items() if document_id not in in_base
    }


def _strata(documents: Sequence[Document], by: Sequence[str]) -> dict[str, tuple[str, ...]]:
    names = sorted({name for document in documents for name in document.slices})
    for name in by:
        if documents and name not in names:
            raise InputError(f"The new documents have no slice '{name}'. {suggest(name, names)}")
    return {d.id: tuple(d.slices.get(name, "") for name in by or names) for d in documents}


def _how_many(asked: int | None, available: int, base: Version) -> int:
    if not available:
        raise InputError(f"{base.name} already holds all of these documents. Give it new ones.")
    if asked is None:
        enough = min(SMALL_SLICE.start, max(1, available - 1))
        return max(enough, round(HELD_OUT_SHARE * available))
    if asked > available:
        raise InputError(f"There are only {available} new documents. Lower --hold-out.")
    return asked


def draw(strata: Mapping[str, tuple[str, ...]], count: int, seed: int) -> set[str]:
    """Draw `count` ids to hold out, given each one's stratum. Their order does not matter.

    Every stratum gets one before any gets a second, the largest first, so that no issuer goes
    unwatched. The rest follow the strata's sizes, and take a stratum's last document last.
    """
    sizes = Counter(strata.values())
    taken: Counter[Hashable] = Counter()
    claims = []
    for document_id in sorted(strata, key=lambda document_id: digest([seed, document_id])):
        stratum = strata[document_id]
        rank, size = taken[stratum], sizes[stratum]
        taken[stratum] += 1
        turn = 0 if rank == 0 else 2 if rank == size - 1 else 1
        claims.append(((turn, (rank + 0.5) / size), document_id))
    claims.sort(key=lambda claim: claim[0])
    return {document_id for _, document_id in claims[:count]}
