"""Verifying what an evidence archive adds to its disclosure folders."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from cord_pipeline.formats.files import document_files
from cord_pipeline.formats.tabular.spreadsheet import unescape
from cord_pipeline.model.documents import Document
from cord_pipeline.model.fingerprints import attributes_hash, digest
from cord_pipeline.publishing.archive.contents import (
    FINDINGS,
    LOSSES,
    SLICES,
    Archive,
    Entrant,
    Loss,
)
from cord_pipeline.publishing.archive.files import COLUMNS, archive_files, losses_text
from cord_pipeline.publishing.archive.findings import Findings, archive_words, findings_of
from cord_pipeline.publishing.archive.losses import count_losses
from cord_pipeline.publishing.contents import COUNTS, MANIFEST, README, Disclosure
from cord_pipeline.publishing.verify.disagreement import (
    Disagreement,
    compare_file,
    csv_rows,
    quoted,
)
from cord_pipeline.publishing.verify.manifest import read_text
from cord_pipeline.scoring.engine import score_documents

_FILES = (MANIFEST, LOSSES, SLICES, FINDINGS, README)
_COUNT = re.compile("[1-9][0-9]{0,8}")


def disclosure_folders(folder: Path) -> list[Path]:
    """List the archive's folders. They are found on disk, as a stranger's names are not opened."""
    places = [path.relative_to(folder).parts for path in document_files(folder)]
    if added := [parts[0] for parts in places if len(parts) == 1 and parts[0] not in _FILES]:
        raise Disagreement(f"{quoted(added[0])} is no part of this archive; it was added.")
    return sorted({folder / parts[0] for parts in places if len(parts) > 1})


def check_archive(
    folder: Path, manifest: Mapping[str, Any], disclosures: Sequence[Disclosure]
) -> tuple[Archive, Findings]:
    """Read the archive's rows, write its files again and compare them."""
    texts = {name: read_text(folder / name) for name in _FILES}
    archive = _read_archive(manifest.get("cost_per_1000"), texts, disclosures)
    for entrant in archive.entrants:
        _check_losses_add_up(entrant)
    findings = findings_of(archive)
    for name, text in archive_files(archive, findings).items():
        compare_file(name, texts[name], text, "the archive's rows")
    return archive, findings


def slices_are_frozen(archive: Archive) -> bool:
    """Check the slices against the fingerprint. False where the archive lacks what it covers."""
    first = archive.entrants[0].disclosure
    if not first.evidence or len(first.evidence.label_hashes) != len(first.sample):
        return False
    documents = [
        Document(id, {}, slices=archive.slices.get(id, {}), split=split, note=note)
        for id, split, note in first.sample
    ]
    if digest(list(map(attributes_hash, documents))) == archive.statement.fingerprint.attributes:
        return True
    if any("\n" in text for d in documents for text in (d.note, d.split, *d.slices.values())):
        return False  # published with other line ends than were frozen
    raise Disagreement(f"{SLICES} and the notes are not those that the fingerprint covers.")


def check_losses(archive: Archive, documents: Sequence[Document]) -> None:
    """Judge the answers afresh against the labels."""
    entrants = []
    for entrant in archive.entrants:
        evidence, protocol = entrant.disclosure.evidence, entrant.judged_by
        if evidence and protocol:
            judged = score_documents(documents, evidence.answers, evidence.config, [protocol])
            judgements = (judgement for _, of_document in judged for judgement in of_document)
            losses = count_losses(judgements, entrant.disclosure)
            entrants.append(replace(entrant, losses=losses))
    fresh = losses_text(replace(archive, entrants=entrants))
    compare_file(LOSSES, losses_text(archive), fresh, "the labels and the answers")


def _read_archive(
    costs: object, texts: Mapping[str, str], disclosures: Sequence[Disclosure]
) -> Archive:
    named = {disclosure.statement.evaluation: disclosure for disclosure in disclosures}
    if not (isinstance(costs, dict) and costs and all(map(_is_cost, costs.values()))):
        raise Disagreement(f"{MANIFEST} is malformed: it needs each evaluation's cost, or null.")
    if costs.keys() != named.keys() or len(named) < len(disclosures):
        raise Disagreement(f"The folders are not those of the evaluations that {MANIFEST} lists.")
    if any(_common(disclosure) != _common(disclosures[0]) for disclosure in disclosures):
        raise Disagreement("The folders are not of one version, input path, sample and language.")
    first = disclosures[0]
    ids, causes = {row.id for row in first.sample}, archive_words("en")["causes"]
    losses: dict[str, list[Loss]] = defaultdict(list)
    slices: dict[str, dict[str, str]] = defaultdict(dict)
    for place, (name, id, side, key, cause, values) in _rows(LOSSES, texts):
        if id not in ids or cause not in causes or not _COUNT.fullmatch(values):
            raise Disagreement(f"{place}: there is no such document, cause or count.")
        losses[name].append(Loss(id, side, key if first.evidence else "", cause, int(values)))
    for _, (id, attribute, value) in _rows(SLICES, texts):
        slices[id][attribute] = value
    return Archive([Entrant(named[name], losses[name], costs[name]) for name in costs], slices)


def _is_cost(cost: object) -> bool:
    return cost is None or (isinstance(cost, int | float) and 0 <= cost < 1e300)


def _common(disclosure: Disclosure) -> tuple[object, ...]:
    said = disclosure.statement
    place = (said.version, said.fingerprint, said.input_path, said.headline, said.language)
    return (*place, said.release, disclosure.sample, disclosure.evidence is None)


def _rows(name: str, texts: Mapping[str, str]) -> Iterator[tuple[str, list[str]]]:
    for number, row in enumerate(list(csv_rows(texts[name]))[1:], 2):
        if len(row) != len(COLUMNS[name]):
            raise Disagreement(f"{name}, row {number}: it has {len(row)} cells.")
        yield f"{name}, row {number}", [unescape(cell) for cell in row]


def _check_losses_add_up(entrant: Entrant) -> None:
    listed: Counter[tuple[str, str]] = Counter()
    for loss in entrant.losses:
        listed[loss.id, loss.side] += loss.values
    counted: Counter[tuple[str, str]] = Counter()
    for score in entrant.scores(entrant.judged_by):
        counted[score.id, "label"] = (score.gt_n or 0) - (score.hit or 0)
        counted[score.id, "prediction"] = (score.our_n or 0) - (score.supported or 0)
    for place in (*counted, *listed):
        if listed[place] != counted[place]:
            raise Disagreement(
                f"{LOSSES}, {entrant.name}, idx {quoted(place[0])}: it has {listed[place]} "
                f"unmatched {quoted(place[1])} values, but {COUNTS} has {counted[place]}."
            )
