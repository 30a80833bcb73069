"""What the screen shows of two rounds. The app and the offline file both draw it from here."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from markupsafe import Markup

from cord_pipeline.comparison.sections import comparison_view, verdict_slices, weighed_change
from cord_pipeline.comparison.side_by_side.lines import Line
from cord_pipeline.comparison.side_by_side.pair import ComparedPair
from cord_pipeline.comparison.slices import slice_members
from cord_pipeline.comparison.wording import gate_sentence
from cord_pipeline.model.predictions import Prediction, Region
from cord_pipeline.publishing.site import charts
from cord_pipeline.publishing.site.content import ShownRound
from cord_pipeline.scoring.breakdown.causes import CAUSES
from cord_pipeline.scoring.score_text import figure_name, points, signed_points
from cord_pipeline.scoring.statistics.findings import Finding
from cord_pipeline.web.templating import templates

SHOWN_PARTS = 200  # of the keys, and of the slices: those that moved most
_IN_TABLES = ("keys down", "keys up", "slices down", "slices up")


class PartRow(NamedTuple):
    """A key or a slice."""

    finding: Finding
    changes: Counter[str]
    bar: float  # what it gained, from -1 to 1 of the largest move


def draw_screen(
    pair: ComparedPair, lines: Sequence[Sequence[Line]], history: Sequence[ShownRound]
) -> Markup:
    """Draw the verdict, keys and slices. `rounds/page.js` adds the documents."""
    comparison = pair.comparison
    view, members = comparison_view(comparison), slice_members(pair.documents)
    by_key: dict[str, Counter[str]] = defaultdict(Counter)
    for line in chain.from_iterable(lines):
        by_key[line.key][line.change] += 1
    by_slice = {
        name: Counter[str](line.change for place in places for line in lines[place])
        for name, places in members.items()
    }
    drawn = templates.get_template("rounds/screen.html").render(
        comparison=comparison,
        view=view,
        gate=gate_sentence(view.outcome),
        figures=[figure for figure in view.overview if figure[0] not in _IN_TABLES],
        figure=figure_name(comparison.baseline.total.main),
        keys=_ranked(comparison.gate.of("key"), by_key),
        slices=_ranked(verdict_slices(comparison), by_slice),
        shown_parts=SHOWN_PARTS,
        history=history,
        chart=charts.rounds_plot(history) if history else None,
        chart_bottom=charts.BOTTOM,
        index=_index(pair, lines, members),
    )
    return Markup(drawn)


def document_json(
    lines: Sequence[Line], answers: Sequence[Prediction], names: Sequence[str]
) -> dict[str, Any]:
    """Give one document as `rounds/document.js` draws it."""
    old, new = map(Prediction.regions, answers)

    def region(line: Line) -> Region | None:
        return new.get(line.candidate.path or "") or old.get(line.baseline.path or "")

    return {
        "lines": [(*line, region(line)) for line in lines],
        "notes": [
            f"The answer of {name} is {answer.status}."
            if answer.status != "failed"
            else f"{name} failed on this document ({answer.err_kind})."
            for name, answer in zip(names, answers, strict=True)
            if answer.status != "answered"
        ],
    }


def _ranked(findings: Iterable[Finding], changes: Mapping[str, Counter[str]]) -> list[PartRow]:
    """List the losses, then the gains, each with the greatest first; then the unchanged."""
    moved = sorted(
        findings, key=lambda f: (f.verdict == "no clear change", -abs(weighed_change(f)))
    )[:SHOWN_PARTS]
    largest = max((abs(weighed_change(finding)) for finding in moved), default=0) or 1
    rows = [PartRow(f, changes[f.name], weighed_change(f) / largest) for f in moved]
    return sorted(rows, key=lambda row: (row.bar >= 0, row.bar == 0, -abs(row.bar)))


def _index(
    pair: ComparedPair, lines: Sequence[Sequence[Line]], members: Mapping[str, list[int]]
) -> dict[str, Any]:
    """List the documents for the browser to filter. Faults recur, so each is written once."""
    faults: dict[tuple[str, str, tuple[str, ...]], int] = {}
    documents = []
    for document, listed, (old, new) in zip(pair.documents, lines, pair.scores(), strict=True):
        wrong = [(line.change, line.key, line.causes) for line in listed if line.change != "right"]
        numbers = [faults.setdefault(fault, len(faults)) for fault in wrong]
        change = None if old is None or new is None else new - old
        documents.append((document.id, points(old), points(new), signed_points(change), numbers))
    causes = {cause for _, _, of_line in faults for cause in of_line}
    return {
        "documents": documents,
        "faults": list(faults),
        "slices": list(members.items()),
        "causes": [(cause, meaning) for cause, meaning in CAUSES.items() if cause in causes],
    }
