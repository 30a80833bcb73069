"""Choosing among a source's documents, and adding notes to them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.selection import Filtered
from cord_pipeline.model.versions import Provenance


def only_slices(
    documents: Sequence[Document], provenance: Provenance, wanted: Sequence[tuple[str, str]]
) -> tuple[list[Document], Provenance]:
    """Values of one attribute are alternatives; different attributes must all hold."""
    present_slices = {
        f"{name}={value}" for document in documents for name, value in document.slices.items()
    }
    allowed: dict[str, list[str]] = {}
    for name, value in wanted:
        if f"{name}={value}" not in present_slices:
            hint = (
                suggest(f"{name}={value}", present_slices)
                if present_slices
                else "Its labels name no slices."
            )
            raise InputError(f"No document of {provenance.source} has {name}={value}. {hint}")
        allowed.setdefault(name, []).append(value)
    if not allowed:
        return list(documents), provenance
    rule = " and ".join(f"{name}={' or '.join(values)}" for name, values in allowed.items())
    kept = [d for d in documents if all(d.slices.get(n) in vs for n, vs in allowed.items())]
    if not kept:
        raise InputError(f"No document of {provenance.source} has {rule}. Leave out an --only.")
    return kept, provenance.then(Filtered({name: tuple(texts) for name, texts in allowed.items()}))


def with_notes(documents: Sequence[Document], notes: Mapping[str, str]) -> list[Document]:
    ids = {document.id for document in documents}
    for noted in notes:
        if noted not in ids:
            raise InputError(
                f"--note names the document '{noted}', which is not among those "
                f"being frozen. {suggest(noted, ids)}"
            )
    return [replace(document, note=notes.get(document.id, document.note)) for document in documents]
