"""The protocols under which two rounds are compared, and the refusal where there is none."""

from collections.abc import Collection, Sequence

from cord_pipeline.model.errors import InputError
from cord_pipeline.model.scores import NORMALIZED, Summary, lead_protocol
from cord_pipeline.scoring.protocols.registry import PROTOCOLS, find_protocol, judging_protocol


def named_protocol(name: str) -> str:
    """Return the id of a protocol that a user named."""
    family, numbered, _ = name.partition("/")
    known = [protocol.id for protocol in PROTOCOLS if protocol.name == family]
    if numbered and known and name not in known:
        raise InputError(
            f"No score here is under {name}, and scores under different protocol numbers are "
            f"never compared. Run the command again with `--protocol {known[-1]}`."
        )
    return find_protocol(name).id


def verdict_protocol(
    summaries: Sequence[tuple[str, Summary]], shared: Sequence[str], asked: str | None
) -> str:
    """Return the asked protocol, else the headline or its fallback. Summaries come with names."""
    headline = summaries[0][1].headline
    if shared and not asked:
        return lead_protocol(headline, shared)
    wanted = named_protocol(asked) if asked else headline
    for name, summary in summaries:
        if summary.total(wanted):
            continue
        if other := summary.total(find_protocol(wanted).name):
            raise InputError(
                f"{name} was scored under {other.protocol}, not {wanted}, and scores under "
                f"different protocol numbers are never compared. Use `--protocol {other.protocol}`."
            )
        remedy = f"Compare with `--protocol {shared[0]}`." if shared else "None applies to both."
        raise InputError(
            f"{wanted} is not applicable to {name}: it needs "
            f"{find_protocol(wanted).needs} in both the labels and the answers. {remedy}"
        )
    return wanted


def key_protocol(chosen: str, shared: Collection[str]) -> str | None:
    """Return the protocol that judges keys: the chosen one only if it tells keys apart."""
    protocol = find_protocol(chosen)
    # Containment would find a wrong total's digits in the subtotal.
    unfit = protocol.needs == "values" or protocol.name == find_protocol(NORMALIZED).name
    return judging_protocol(shared, None if unfit else chosen)
