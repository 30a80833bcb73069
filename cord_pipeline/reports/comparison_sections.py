"""What a comparison shows, as plain text that the terminal and Markdown each lay out."""

from collections.abc import Iterator
from typing import NamedTuple

from cord_pipeline.comparison.gate import Finding
from cord_pipeline.comparison.result import Comparison, p_text, signed_points
from cord_pipeline.comparison.verdicts import FEWEST_TO_TEST, Contrast
from cord_pipeline.model.errors import some_of
from cord_pipeline.scoring.registry import find_protocol
from cord_pipeline.scoring.score_text import counted, figure_name, points
from cord_pipeline.store.paired import ChangedValue, ValueChanges

SHOWN_SLICES = 20  # besides those with a verdict or a warning
SHOWN_VALUES = 8
LONGEST_VALUE = 60

_EARLIER_BY = {
    "parents": "the candidate's ancestors",
    "evaluations": "its own earlier evaluations",
    "order": "all that came before it, as it names no parent",
}


class Section(NamedTuple):
    title: str
    columns: tuple[str, ...]
    rows: list[tuple[str, ...]]
    figures: range = range(0)  # the columns that hold numbers
    note: str = ""
    has_verdicts: bool = False  # in the last column


def overview(comparison: Comparison) -> list[tuple[str, str]]:
    """The main figures, each as a subject and a line about it."""
    overall, (old, new) = comparison.gate.overall, comparison.totals
    size = counted(comparison.documents, "document")
    change = f"{signed_points(overall.change)} points" if overall.change is not None else "–"
    if comparison.interval:
        change += f", 95% interval {' to '.join(map(signed_points, comparison.interval))}"
    lines = [
        (figure_name(old.main), f"{points(overall.before)} → {points(overall.after)} on {size}"),
        ("change", change),
        ("smallest detectable", _detectable(comparison)),
    ]
    if "f1_chance" in old.figures:
        lines += [
            ("chance", " → ".join(points(each.figures["f1_chance"]) for each in (old, new))),
            ("partial matches", " → ".join(f"{e.partial_matches or 0:,}" for e in (old, new))),
        ]
    return [*lines, ("forgetting", _forgetting(comparison))]


def sections(comparison: Comparison) -> list[Section]:
    return [section for section in _all_sections(comparison) if section.rows]


def _detectable(comparison: Comparison) -> str:
    if comparison.smallest_detectable is not None:
        return f"about {points(comparison.smallest_detectable)} points, four times in five"
    if comparison.gate.overall.documents < FEWEST_TO_TEST:
        return f"none: a verdict needs at least {FEWEST_TO_TEST} documents"
    return "unknown: no document's score changed"


def _forgetting(comparison: Comparison) -> str:
    if not comparison.gate.of("slice"):
        return "not checked: the version has no slices"
    found = some_of(each.name for each in comparison.gate.forgotten) or "none"
    against = f"checked against {comparison.baseline.name}"
    if rounds := [each.name for each in comparison.earlier.rounds]:
        against += f" and {_EARLIER_BY[comparison.earlier.basis]}: {some_of(rounds)}"
    return f"{found}; {against}"


def _all_sections(comparison: Comparison) -> Iterator[Section]:
    gate, names = comparison.gate, (comparison.baseline.name, comparison.candidate.name)
    tested = ("change", "corrected p", "verdict")
    rows, rest = _finding_rows(gate.of("slice"))
    yield Section("Slices", ("slice", "docs", *names, *tested), rows, range(1, 6), rest, True)

    in_baseline = {each.name: each.contrast.before or 0 for each in gate.of("slice")}
    higher = [
        each
        for each in gate.of("earlier")
        if (each.contrast.change or 0) < 0
        and (each.verdict == "worse" or (each.contrast.before or 0) > in_baseline[each.name])
    ]
    rows, rest = _finding_rows(higher, name_round=True)
    columns = ("slice", "best round", "docs", "then", names[1], *tested)
    yield Section(
        "Slices that were better in an earlier round", columns, rows, range(2, 7), rest, True
    )

    if protocol := comparison.field_protocol:
        figure = "recall" if find_protocol(protocol).needs == "values" else "F1"
        rows, rest = _finding_rows(gate.of("field"))
        title = f"Critical fields, {figure} under {protocol}"
        yield Section(title, ("field", "docs", *names, *tested), rows, range(1, 6), rest, True)

    rows = [(name, *_protocol_cells(each)) for name, each in comparison.protocols.items()]
    titles = ("protocol", *names, "change", "p", "verdict")
    yield Section("Protocols", titles, rows, range(1, 5), has_verdicts=True)
    if comparison.values:
        yield from _value_sections(comparison.values, names)


def _finding_rows(
    findings: list[Finding], *, name_round: bool = False
) -> tuple[list[tuple[str, ...]], str]:
    """The worst first, and a note on the quiet ones that are left out."""
    ordered = sorted(findings, key=lambda f: (f.verdict != "worse", f.contrast.change or 0))
    shown = [
        each
        for rank, each in enumerate(ordered)
        if rank < SHOWN_SLICES or each.halved or each.verdict != "no clear change"
    ]
    rows = [
        (
            each.name,
            *([each.against] if name_round else []),
            f"{each.contrast.documents:,}",
            *_score_cells(each.contrast),
            p_text(each.adjusted_p),
            _finding_verdict(each),
        )
        for each in shown
    ]
    rest = len(ordered) - len(shown)
    return rows, f"{rest:,} more show no clear change; --json lists all." if rest else ""


def _finding_verdict(finding: Finding) -> str:
    if finding.verdict != "no clear change":
        return finding.verdict
    if finding.halved:
        return "warning"
    return "too small" if finding.adjusted_p is None else finding.verdict


def _score_cells(tested: Contrast) -> tuple[str, ...]:
    return (points(tested.before), points(tested.after), signed_points(tested.change))


def _protocol_cells(tested: Contrast | None) -> tuple[str, ...]:
    if tested is None:
        return ("", "", "", "", "not applicable")
    return (*_score_cells(tested), p_text(tested.p), tested.verdict)


def _value_sections(values: ValueChanges, names: tuple[str, str]) -> Iterator[Section]:
    rows: list[tuple[str, ...]] = [
        (each.key, f"{each.fixed:,}", f"{each.broken:,}") for each in values.by_key[:SHOWN_VALUES]
    ]
    if rest := values.by_key[SHOWN_VALUES:]:
        fixed, broken = sum(e.fixed for e in rest), sum(e.broken for e in rest)
        rows.append((f"({len(rest):,} more)", f"{fixed:,}", f"{broken:,}"))
    was, now = values.unsupported
    if rows or was != now:
        rows.append(("(all)", f"{values.fixed_count:,}", f"{values.broken_count:,}"))
    note = f"Predicted values that match no label: {was:,} → {now:,}."
    title = f"Label values fixed and broken, under {values.protocol}"
    yield Section(title, ("key", "fixed", "broken"), rows, range(1, 3), note)
    for word, listed, count in (
        ("Broken", values.broken, values.broken_count),
        ("Fixed", values.fixed, values.fixed_count),
    ):
        rows = [_value_row(each) for each in listed[:SHOWN_VALUES]]
        note = f"{count - len(rows):,} more; see --json." if count > len(rows) else ""
        yield Section(word, ("document", "value", "label", *names), rows, note=note)


def _answer(value: ChangedValue, text: str | None, path: str | None) -> str:
    """With its place, where the same text in another place is all that differs."""
    moved = value.baseline == value.candidate and path not in (None, value.path)
    return f"{text} at {path}" if moved else text or "–"


def _value_row(value: ChangedValue) -> tuple[str, ...]:
    answers = ((value.baseline, value.baseline_path), (value.candidate, value.candidate_path))
    texts = [value.label, *(_answer(value, *each) for each in answers)]
    short = (t if len(t) <= LONGEST_VALUE else t[: LONGEST_VALUE - 1] + "…" for t in texts)
    return (value.id, value.path, *short)
