"""The result of a leak check, in the terminal and as JSON."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

from rich.console import Console
from rich.text import Text

from cord_pipeline.benchmarks.leaks.check import blind_spots
from cord_pipeline.benchmarks.leaks.records import name_candidate
from cord_pipeline.benchmarks.leaks.search import Leak, Search
from cord_pipeline.model.documents import name_document
from cord_pipeline.model.errors import some_of
from cord_pipeline.scoring.score_text import counted

SHOWN_UNREAD = 10

_HOW = {
    "bytes": "an exact copy",
    "text": "the same text",
    "pixels": "the same picture",
    "likeness": "the same picture, but too noisy to check single digits",
}


def print_leaks(console: Console, found: Search, system: str | None = None) -> None:
    """One unwrapped line for each find, so that its path can be copied; the outcome last."""
    lines: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for leak in found.leaks:
        lines[_describe(leak)].append(leak.version)
    for (candidate, document, how), versions in lines.items():
        line = Text.assemble((candidate, "bold"), f" is {document} of {', '.join(versions)}: {how}")
        console.print(line, soft_wrap=True)
    for version in dict.fromkeys(leak.version for leak in found.in_pools):
        ids = dict.fromkeys(leak.id for leak in found.in_pools if leak.version == version)
        outcome = (
            f"Comparisons of {system}, and of rounds trained from it, now leave them out."
            if system
            else "That is no leak. Add --system NAME, and that round's comparisons leave them out."
        )
        size = counted(len(ids), "unlabelled document")
        console.print(f"It holds {size} of {version}: {some_of(ids)}. {outcome}", soft_wrap=True)
    warnings = [
        _text(f"Could not read {name}: {reason}") for name, reason in found.unread[:SHOWN_UNREAD]
    ]
    if len(found.unread) > SHOWN_UNREAD:
        warnings.append(f"Could not read {len(found.unread) - SHOWN_UNREAD:,} more; see --json.")
    for warning in [*warnings, *blind_spots(found)]:
        console.print(Text.assemble(("Warning: ", "bold yellow"), warning), soft_wrap=True)
    style = "bold red" if found.leaks else "bold green" if found.passed else "bold yellow"
    console.print(Text(_outcome(found), style), soft_wrap=True)


def leaks_json(found: Search) -> dict[str, Any]:
    return {
        "passed": found.passed,
        "leaks": [{**asdict(leak), "candidate": _text(leak.candidate)} for leak in found.leaks],
        "unlabelled": [{**asdict(x), "candidate": _text(x.candidate)} for x in found.in_pools],
        "checked": found.checked,
        "versions": list(found.versions),
        "unreadable": [{"name": _text(name), "reason": _text(why)} for name, why in found.unread],
        "warnings": list(blind_spots(found)),
    }


def _text(name: object) -> str:
    """A file's name need not be valid Unicode."""
    return str(name).encode(errors="backslashreplace").decode()


def _describe(leak: Leak) -> tuple[str, str, str]:
    candidate = _text(name_candidate(leak.candidate, leak.part))
    document = f"document {name_document((leak.input_path, leak.id))}"
    if leak.candidate_page:
        candidate += f", page {leak.candidate_page}"
    if leak.document_page:
        document = f"page {leak.document_page} of {document}"
    return candidate, document, _HOW[leak.how]


def _outcome(found: Search) -> str:
    searched = [
        name for name, frozen in found.versions.items() if any(d.source_hash for d in frozen)
    ]
    scope = f"Checked {counted(found.checked, 'training document')} against {some_of(searched)}"
    if found.unread:
        scope += f"; {len(found.unread):,} more could not be read"
    if found.passed:
        return f"{scope}. No leak was found in what was checked."
    if not found.leaks:
        remedy = "Convert or remove those files" if found.unread else "Restore the frozen files"
        return f"{scope}. Not passed: what cannot be read may hide a leak. {remedy}."
    leaking = len({(leak.candidate, leak.part) for leak in found.leaks})
    return f"{scope}. Found {counted(leaking, 'leak')} to take out of the training set."
