"""Every protocol, in the order that reports show them."""

from collections.abc import Collection, Iterable

from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.scores import NORMALIZED, SUPERSEDED
from cord_pipeline.scoring.protocols import (
    anls,
    containment,
    entities,
    fields,
    normalized_1,
    rows,
    tree,
)
from cord_pipeline.scoring.protocols.normalized import protocol as normalized
from cord_pipeline.scoring.protocols.protocol import Protocol

PROTOCOLS: tuple[Protocol, ...] = (
    containment.PROTOCOL,
    fields.PROTOCOL,
    tree.PROTOCOL,
    rows.PROTOCOL,
    anls.PROTOCOL,
    normalized_1.PROTOCOL,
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
    """The named protocols, each once and in the registry's order; by default the current ones."""
    asked = {find_protocol(name).id for name in names or ()}
    return [p for p in PROTOCOLS if (p.id in asked if asked else p.id not in SUPERSEDED)]


def judging_protocol(available: Collection[str], preferred: str | None = None) -> str | None:
    """Chooses the protocol that says which values are right.

    That is `preferred` if it judges values, else normalized/2, else the first that does.
    """
    judging = [p.id for p in PROTOCOLS if p.matches_values and p.id in available]
    return next((name for name in (preferred, NORMALIZED, *judging) if name in judging), None)
