"""The text of an archive's own files, and the ZIP that holds them with the disclosure folders."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from cord_pipeline.formats.tabular.spreadsheet import csv_text
from cord_pipeline.publishing.archive.contents import ARCHIVE, FINDINGS, LOSSES, SLICES, Archive
from cord_pipeline.publishing.archive.findings import Findings, SystemFindings, archive_words
from cord_pipeline.publishing.archive.losses import LostPoints
from cord_pipeline.publishing.contents import MANIFEST, README
from cord_pipeline.publishing.format_2.figures import rounded
from cord_pipeline.publishing.format_2.readme import plain_markdown
from cord_pipeline.publishing.format_2.rendering import NUMBER, json_text, with_line_feeds

COLUMNS = {
    LOSSES: ("evaluation", "idx", "side", "key", "cause", "values"),
    SLICES: ("idx", "attribute", "slice"),
}


def archive_files(archive: Archive, findings: Findings) -> dict[str, str]:
    """Write each file that stands beside the disclosure folders, by name."""
    costs = {entrant.name: entrant.cost_per_1000 for entrant in archive.entrants}
    slices = ((id, *pair) for id in archive.ids for pair in archive.slices.get(id, {}).items())
    systems = [_system_record(system) for system in findings.systems]
    return {
        MANIFEST: json_text({"format": NUMBER, "kind": ARCHIVE, "cost_per_1000": costs}),
        LOSSES: losses_text(archive),
        SLICES: with_line_feeds(csv_text(COLUMNS[SLICES], slices)),
        FINDINGS: json_text({"protocol": findings.protocol, "systems": systems}),
        README: _readme(archive, findings),
    }


def losses_text(archive: Archive) -> str:
    rows = ((entrant.name, *loss) for entrant in archive.entrants for loss in entrant.losses)
    return with_line_feeds(csv_text(COLUMNS[LOSSES], rows))


def write_zip(path: Path, files: Mapping[str, str]) -> None:
    """Put the files in one folder that is named like the ZIP. No time is recorded."""
    with ZipFile(path, "w") as packed:
        for name, text in files.items():
            member = ZipInfo(f"{path.stem}/{name}")
            member.create_system, member.external_attr = 3, 0o100644 << 16
            packed.writestr(member, text, ZIP_DEFLATED)


def _system_record(system: SystemFindings) -> dict[str, Any]:
    standing, entrant = system.standing, system.entrant
    gap = standing.gap if standing else None
    return {
        "evaluation": entrant.name,
        "score": standing and rounded(standing.total.value),
        "behind_first": gap
        and {
            "size": rounded(gap.size),
            "interval": gap.interval and [rounded(end) for end in gap.interval],
            "p": rounded(gap.p),
            "outcome": gap.outcome,
        },
        "tied_with": standing and standing.tied_with,
        "median_sec": rounded(entrant.median_sec),
        "cost_per_1000": entrant.cost_per_1000,
        "losses_under": entrant.judged_by,
        "causes": _lost_record(system.causes),
        "keys": _lost_record(system.keys),
        "slices": {
            attribute: {
                s.name: {"documents": s.documents, "score": rounded(s.value)} for s in parts
            }
            for attribute, parts in system.slices.items()
        },
    }


def _lost_record(losses: Sequence[LostPoints]) -> dict[str, Any]:
    return {lost.name: {"values": lost.values, "lost": rounded(lost.share)} for lost in losses}


def _readme(archive: Archive, findings: Findings) -> str:
    said = archive.statement
    losses = filter(None, (system.losses_sentence for system in findings.systems))
    return str(archive_words(said.language)["readme"]).format(
        version=plain_markdown(said.version),
        opening="\n".join(map(plain_markdown, findings.opening)),
        losses="".join(f"- {plain_markdown(sentence)}\n" for sentence in losses),
    )
