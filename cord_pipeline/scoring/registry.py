"""Every protocol, in the order that reports show them."""

from collections.abc import Iterable

from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.scoring import anls, containment, entities, fields, normalized, rows, tree
from cord_pipeline.scoring.protocol import Protocol

PROTOCOLS: tuple[Protocol, ...] = (
    containment.PROTOCOL,
    fields.PROTOCOL,
    tree.PROTOCOL,
    rows.PROTOCOL,
    anls.PROTOCOL,
    normalized.PROTOCOL,
    entities.PROTOCOL,
)


def find_protocol(name: str) -> Protocol:
    """By `fields/1`, or by `fields` for its latest number."""
    for protocol in reversed(PROTOCOLS):
        if name in (protocol.id, protocol.name):
            return protocol
    known = {protocol.id if "/" in name else protocol.name for protocol in PROTOCOLS}
    raise InputError(f"There is no protocol '{name}'. {suggest(name, known)}")


def choose_protocols(names: Iterable[str] | None) -> list[Protocol]:
    """The named protocols, each once and in the registry's order; all where none is named."""
    asked = {find_protocol(name).id for name in names or ()}
    return [protocol for protocol in PROTOCOLS if not asked or protocol.id in asked]
