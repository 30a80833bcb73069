"""What a comparison shows, as plain text that the terminal, Markdown and `print` each lay out."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from cord_pipeline.comparison import wording
from cord_pipeline.comparison.values import ChangedValue, ValueChanges
from cord_pipeline.comparison.wording import p_text
from cord_pipeline.model.errors import some_of
from cord_pipeline.scoring.protocols.registry import find_protocol
from cord_pipeline.scoring.score_text import UNDEFINED, counted, figure_name, points, signed_points
from cord_pipeline.scoring.statistics.findings import Finding
from cord_pipeline.scoring.statistics.gate import Outcome
from cord_pipeline.scoring.statistics.verdicts import FEWEST_TO_TEST, Contrast

if TYPE_CHECKING:
    from cord_pipeline.comparison.result import Comparison

SHOWN_AT_FIRST = 3  # reasons, warnings, and the keys or slices that lost or gained most
SHOWN_FINDINGS = 20  # besides those with a verdict
SHOWN_VALUES = 8
LONGEST_VALUE = 60


class Section(NamedTuple):
    title: str
    columns: tuple[str, ...]
    rows: list[tuple[str, ...]]
    figures: range = range(0)  # the columns that hold numbers
    note: str = ""
    has_verdicts: bool = False  # in the last column


class View(NamedTuple):
    """All that is shown of a comparison, with or without labels."""

    verdict: str
    sentence: str
    outcome: Outcome
    reasons: list[str]
    overview: list[tuple[str, str]]  # each a subject, and a line about it
    detailed_overview: list[tuple[str, str]]
    sections: list[Section]
    remark: str | None
    warnings: list[str]
    more: str | None  # what `--details` adds


def comparison_view(comparison: "Comparison") -> View:
    return View(
        verdict=comparison.verdict,
        sentence=comparison.sentence,
        outcome=comparison.gate.outcome,
        reasons=wording.reasons(comparison),
        overview=overview(comparison),
        detailed_overview=overview(comparison, details=True),
        sections=[section for section in _all_sections(comparison) if section.rows],
        remark=wording.disagreement(comparison),
        warnings=wording.warnings(comparison),
        more="every key, slice and protocol, and the values that broke",
    )


def comparison_text(comparison: "Comparison") -> str:
    """Write the first screen as plain text."""
    lines = overview(comparison)
    width = max(len(subject) for subject, _ in lines)
    return "\n".join(
        [
            comparison.sentence,
            wording.gate_sentence(comparison.gate.outcome),
            *(f" {reason}" for reason in first_few(wording.reasons(comparison))),
            "",
            *(f" {subject:{width}}  {line}" for subject, line in lines),
            *(f"Warning: {warning}" for warning in first_few(wording.warnings(comparison))),
        ]
    )


def first_few(lines: list[str]) -> list[str]:
    rest = len(lines) - SHOWN_AT_FIRST
    return lines if rest <= 1 else [*lines[:SHOWN_AT_FIRST], f"And {rest:,} more."]


def overview(comparison: "Comparison", *, details: bool = False) -> list[tuple[str, str]]:
    """List the main figures, each as a subject and a line about it."""
    gate, old, new = comparison.gate, comparison.baseline.total, comparison.candidate.total
    size = counted(comparison.documents, "document")
    scores = f"{points(gate.overall.before)} → {points(gate.overall.after)} on {size}"
    lines = [(figure_name(old.main), scores), ("change", _change(comparison))]
    if "f1_chance" in old.figures:
        lines += [
            ("chance", " → ".join(points(total.figures["f1_chance"]) for total in (old, new))),
            ("partial matches", " → ".join(f"{t.partial_matches or 0:,}" for t in (old, new))),
        ]
    if values := comparison.values:
        lines.append(("values", f"{values.fixed_count:,} fixed, {values.broken_count:,} broken"))
    for noun, findings in (("keys", gate.of("key")), ("slices", verdict_slices(comparison))):
        for word, sign in (("down", -1), ("up", 1)):
            if moved := _moved_most(findings, sign):
                lines.append((f"{noun} {word}", moved))
    if details:
        lines += [
            ("largest drop", _largest_drop(comparison)),
            ("smallest detectable", _detectable(comparison)),
        ]
    if rounds := comparison.earlier_rounds:
        basis = f" ({comparison.earlier_basis})" if details else ""
        lines.append(("earlier rounds", some_of(rounds, SHOWN_AT_FIRST) + basis))
    return [*lines, ("signature", str(comparison.signature))]


def _change(comparison: "Comparison") -> str:
    if comparison.change is None:
        return UNDEFINED
    ends = " to ".join(map(signed_points, comparison.interval or ()))
    return f"{signed_points(comparison.change)} points" + (ends and f", 95% interval {ends}")


def verdict_slices(comparison: "Comparison") -> list[Finding]:
    """List the slices' findings under the protocol of the verdict."""
    protocol = comparison.signature.protocol
    return [finding for finding in comparison.gate.of("slice") if finding.protocol == protocol]


def weighed_change(finding: Finding) -> float:
    """Return the change times the size, so that one value of a rare key does not rank first."""
    return (finding.contrast.change or 0) * float(finding.contrast.baseline[:, 1].sum())


def _moved_most(findings: list[Finding], sign: int) -> str:
    moved = [finding for finding in findings if sign * weighed_change(finding) > 0]
    moved.sort(key=lambda finding: -sign * weighed_change(finding))
    return ", ".join(f"{f.name} {signed_points(f.contrast.change)}" for f in moved[:SHOWN_AT_FIRST])


def _largest_drop(comparison: "Comparison") -> str:
    lowest = comparison.gate.bounds[0].lowest_change
    if lowest is None:
        return UNDEFINED
    tolerance = f"the tolerance is {100 * comparison.gate.tolerance:g}"
    return f"{points(max(0.0, -lowest))} points, with 95% confidence; {tolerance}"


def _detectable(comparison: "Comparison") -> str:
    if comparison.smallest_detectable is not None:
        return f"about {points(comparison.smallest_detectable)} points, four times in five"
    if comparison.gate.overall.documents < FEWEST_TO_TEST:
        return f"none: a verdict needs at least {FEWEST_TO_TEST} documents"
    return "unknown: no document's score changed"


def _all_sections(comparison: "Comparison") -> Iterator[Section]:
    gate, names = comparison.gate, (comparison.baseline.name, comparison.candidate.name)
    tested = ("change", "corr. p", "verdict")
    for protocol in (finding.protocol for finding in gate.of("overall")):
        under = "" if protocol == comparison.signature.protocol else f", under {protocol}"
        findings = [finding for finding in gate.findings if finding.protocol == protocol]
        rows, rest = _finding_rows([f for f in findings if f.part == "slice" and not f.earlier])
        of_slices = ("slice", "docs", *names, *tested)
        yield Section(f"Slices{under}", of_slices, rows, range(1, 6), rest, True)

        in_baseline = {(f.part, f.name): f.contrast.before or 0 for f in findings if not f.earlier}
        higher = [
            f
            for f in findings
            if f.earlier
            and (f.contrast.change or 0) < 0
            and (f.verdict == "worse" or (f.contrast.before or 0) > in_baseline[f.part, f.name])
        ]
        rows, rest = _finding_rows(higher)
        columns = ("part", "best round", "docs", "then", names[1], *tested)
        title = f"What was better in an earlier round{under}"
        yield Section(title, columns, rows, range(2, 7), rest, True)

    if values := comparison.values:
        figure = "recall" if find_protocol(values.protocol).needs == "values" else "F1"
        for critical, noun in ((True, "Critical keys"), (False, "Keys")):
            rows, rest = _finding_rows([f for f in gate.of("key") if f.critical == critical])
            title = f"{noun}, {figure} under {values.protocol}"
            yield Section(title, ("key", "docs", *names, *tested), rows, range(1, 6), rest, True)

    rows = [(name, *_protocol_cells(found)) for name, found in comparison.protocols.items()]
    titles = ("protocol", *names, "change", "p", "verdict")
    yield Section("Protocols", titles, rows, range(1, 5), has_verdicts=True)
    if values:
        yield from _value_sections(values, names)


def _finding_rows(findings: list[Finding]) -> tuple[list[tuple[str, ...]], str]:
    """Return rows with the worst first, and a note on the quiet ones that are left out."""
    ordered = sorted(
        findings, key=lambda f: (f.verdict != "worse", f.adjusted_p is None, f.contrast.change or 0)
    )
    rows = [
        (
            finding.name,
            *filter(None, [finding.earlier]),
            f"{finding.contrast.documents:,}",
            *_score_cells(finding.contrast),
            p_text(finding.adjusted_p),
            "too small" if finding.adjusted_p is None else finding.verdict,
        )
        for rank, finding in enumerate(ordered)
        if rank < SHOWN_FINDINGS or finding.verdict != "no clear change"
    ]
    rest = len(ordered) - len(rows)
    return rows, f"{rest:,} more show no clear change; --json lists all." if rest else ""


def _score_cells(tested: Contrast) -> tuple[str, ...]:
    return (points(tested.before), points(tested.after), signed_points(tested.change))


def _protocol_cells(tested: Contrast | None) -> tuple[str, ...]:
    if tested is None:
        return ("", "", "", "", "not applicable")
    return (*_score_cells(tested), p_text(tested.p), tested.verdict)


def _value_sections(values: ValueChanges, names: tuple[str, str]) -> Iterator[Section]:
    rows: list[tuple[str, ...]] = [
        (change.key, f"{change.fixed:,}", f"{change.broken:,}")
        for change in values.by_key[:SHOWN_VALUES]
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
        rows = [_value_row(value) for value in listed[:SHOWN_VALUES]]
        note = f"{count - len(rows):,} more; see --json." if count > len(rows) else ""
        yield Section(word, ("document", "value", "label", *names), rows, note=note)


def _answer(value: ChangedValue, text: str | None, path: str | None) -> str:
    """Write an answer, with its place where the text alone would not show what differs."""
    alike = value.baseline == value.candidate or text == value.label
    moved = alike and path not in (None, value.path)
    return f"{text} at {path}" if moved else text or "–"


def _value_row(value: ChangedValue) -> tuple[str, ...]:
    answers = ((value.baseline, value.baseline_path), (value.candidate, value.candidate_path))
    texts = [value.label, *(_answer(value, *answer) for answer in answers)]
    short = (t if len(t) <= LONGEST_VALUE else t[: LONGEST_VALUE - 1] + "…" for t in texts)
    return (value.id, value.path, *short)
