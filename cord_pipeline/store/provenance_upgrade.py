"""Turning the sentences that format 1 stored about a version's sample into steps, once."""

import json
import re
from dataclasses import asdict, replace

from cord_pipeline.model.credit import credited
from cord_pipeline.model.places import label_texts
from cord_pipeline.model.selection import Filtered, Grown, LabelChange, Mended, Stated, Taken
from cord_pipeline.model.versions import Provenance
from cord_pipeline.store.database import Database
from cord_pipeline.store.versions import frozen_hashes, list_versions, load_documents

_TAKEN = re.compile(
    r"(?:all|the first ([\d,]+)) documents(?: of the split (.+?))?, in order"
    r"(?:; those with ([^=]+=.+))?"
)
_GROWN = re.compile(
    r"and (\d+) more drawn with seed (-?\d+), stratified, from (.+?) \(((?:all|the first) .+)\)"
)
_MENDED = re.compile(r"with [\d,]+ labels? mended in an audit")


def upgrade_provenance(db: Database) -> None:
    """Store each version's steps and credit. A sentence that is not known stays as it is."""
    upgraded: dict[str, tuple[str, Provenance]] = {}  # by how a later sentence quotes it
    for version in list_versions(db, with_withdrawn=True):
        match version.provenance.selection:
            case (Stated(text),):
                provenance = replace(version.provenance, selection=_taken(text))
            case _:
                continue
        for opening, (base, parent) in upgraded.items():
            if not text.startswith(opening):
                continue
            inherited = replace(provenance, selection=parent.selection, credit=parent.credit)
            if grown := _GROWN.fullmatch(text.removeprefix(opening)):
                step = Grown(base, int(grown[1]), int(grown[2]), grown[3], _taken(grown[4]))
                provenance = inherited.then(step)
            elif _MENDED.fullmatch(text.removeprefix(opening)):
                inherited = replace(inherited, licence=provenance.licence or parent.licence)
                provenance = inherited.then(Mended(base, _changes(db, base, version.name)))
        hashes = frozen_hashes(db, version.name).values()
        provenance = credited(provenance, (labels for labels, _ in hashes))
        upgraded[f"{version.name} ({text}), "] = (version.name, provenance)
        steps = json.dumps([asdict(step) for step in provenance.selection])
        db.execute(
            "UPDATE versions SET selection = ?, licence = ?, credit = ? WHERE version = ?",
            [steps, provenance.licence, provenance.credit, version.name],
        )


def _taken(text: str) -> tuple[Taken | Filtered | Stated, ...]:
    if not (found := _TAKEN.fullmatch(text)):
        return (Stated(text),)
    first, split, rule = found.groups()
    taken = Taken(split, int(first.replace(",", "")) if first else None)
    if not rule:
        return (taken,)
    pairs = (part.partition("=") for part in re.split(r" and (?=(?:(?! and )[^=])+=)", rule))
    return (taken, Filtered({name: tuple(values.split(" or ")) for name, _, values in pairs}))


def _changes(db: Database, base: str, mended: str) -> tuple[LabelChange, ...]:
    """A mend moves no other label, so the two versions differ by just the mends."""
    changes = []
    for before, after in zip(load_documents(db, base), load_documents(db, mended), strict=True):
        old, new = label_texts(before.labels), label_texts(after.labels)
        texts = ((path, old.get(path, ""), new.get(path, "")) for path in old | new)
        changes += [LabelChange(*before.key, *pair) for pair in texts if pair[1] != pair[2]]
    return tuple(changes)
