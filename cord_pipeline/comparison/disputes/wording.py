"""A comparison without labels, in sentences and tables."""

import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from cord_pipeline.comparison.disputes.pool import Part, PartKind
from cord_pipeline.comparison.disputes.result import JudgedComparison, ModelOpinion, figures_json
from cord_pipeline.comparison.disputes.verdict import Assessment, Estimate
from cord_pipeline.comparison.sections import SHOWN_AT_FIRST, SHOWN_FINDINGS, Section, View
from cord_pipeline.model.documents import DEFAULT_PATH
from cord_pipeline.model.errors import some_of
from cord_pipeline.scoring.score_text import counted, points

NO_ACCURACY = "Disputes show which round is better. They cannot tell how accurate either is."

_MOSTLY = 0.5
_KINDS: tuple[PartKind, ...] = ("key", "slice")


def judged_json(comparison: JudgedComparison) -> dict[str, Any]:
    """Return what `compare --json` prints."""
    figures = figures_json(comparison)
    figures["gate"]["reasons"] = reasons(comparison)
    said = {"verdict": figures["verdict"], "sentence": sentence(comparison)}
    remarks = {
        "changes": dict(change_lines(comparison.assessment)),
        "accuracy": NO_ACCURACY,
        "warnings": list(_warnings(comparison)),
    }
    return said | figures | remarks


def judged_view(comparison: JudgedComparison) -> View:
    assessment = comparison.assessment
    lines = list(_overview(comparison))
    return View(
        verdict=assessment.verdict,
        sentence=sentence(comparison),
        outcome=assessment.outcome,
        reasons=reasons(comparison),
        overview=lines,
        detailed_overview=lines,
        sections=[section for kind in _KINDS if (section := _section(assessment, kind)).rows],
        remark=NO_ACCURACY,
        warnings=list(_warnings(comparison)),
        more="every key and slice",
    )


def sentence(comparison: JudgedComparison) -> str:
    assessment, old, new = comparison.assessment, comparison.baseline, comparison.candidate
    overall, path = assessment.overall, comparison.signature.input_path
    old += "" if path == DEFAULT_PATH else f" on {path}"
    if not assessment.pool.disputed:
        return f"{new} shows no clear change from {old}: they disagree on no value."
    if overall.verdict == "unjudged":
        more = " more" * bool(assessment.choices)
        return (
            f"{new} against {old} is unjudged: {counted(assessment.open, 'dispute')} "
            f"{'is' if assessment.open == 1 else 'are'} open, and a verdict would take about "
            f"{counted(assessment.rulings_needed, f'{more} ruling'.strip())}."
        )
    claim = f"is {overall.verdict} than"
    if overall.verdict == "no clear change":
        claim = "shows no clear change from"
    said = f"{new} {claim} {old}: it {_saving(overall)}"
    if worse := [f.part.name for f in assessment.failures if f is not overall]:
        joint = "and" if overall.verdict == "worse" else "but"
        said += f", {joint} it is worse on {some_of(worse, SHOWN_AT_FIRST)}"
    return f"{said}."


def reasons(comparison: JudgedComparison) -> list[str]:
    """Say why the gate does not pass, and what would settle the comparison."""
    assessment = comparison.assessment
    if failures := assessment.failures:
        return [f"It {_saving(failure)} {_where(failure.part)}." for failure in failures]
    if not assessment.pool.overall.values:
        return ["Neither round gave a value under a key, so there is nothing to compare."]
    said = [
        f"{points(-doubt.per_value(doubt.lowest))} more corrections per 100 values cannot be ruled "
        f"out {_where(doubt.part)}; the tolerance is {100 * assessment.tolerance:g}."
        for doubt in assessment.doubts
    ]
    if len(assessment.run) == len(assessment.pool.disputed):
        if said:
            said.append("More rulings cannot settle it, as the documents are few. Freeze more.")
    elif said or assessment.verdict == "unjudged":
        sheet = f"{disputes_command(comparison)} --out disputes.xlsx"
        said.append(f"Judge under Rounds in `cord-pipeline review`, or in a sheet: `{sheet}`.")
    return said


def disputes_command(comparison: JudgedComparison) -> str:
    signature = comparison.signature
    words = [signature.version, comparison.baseline, comparison.candidate]
    path = [] if signature.input_path == DEFAULT_PATH else ["--input-path", signature.input_path]
    return shlex.join(["cord-pipeline", "disputes", *words, *path])


def change_lines(assessment: Assessment) -> Iterator[tuple[str, str]]:
    """Say how much changed between the rounds, and where most. It needs no ruling."""
    pool = assessment.pool
    whole = pool.overall
    yield (
        "changed",
        f"{points(whole.disputed_share)}% of {counted(whole.values, 'value')}, "
        f"in {len(whole.stakes):,} of {counted(whole.documents, 'document')}",
    )
    for kind in _KINDS:
        changed = [part for part in pool.parts if part.kind == kind and part.stakes]
        # By the excess over the usual share, so that neither size nor one rare value comes first.
        changed.sort(key=lambda p: p.values * (whole.disputed_share or 0) - p.disputed_values)
        if shown := [f"{p.name} {points(p.disputed_share)}%" for p in changed[:SHOWN_AT_FIRST]]:
            yield f"{kind}s changed", ", ".join(shown)


def _overview(comparison: JudgedComparison) -> Iterator[tuple[str, str]]:
    assessment, pool = comparison.assessment, comparison.assessment.pool
    yield from change_lines(assessment)
    by = f" by {some_of(comparison.judges, SHOWN_AT_FIRST)}" if assessment.choices else ""
    yield "disputes", f"{len(assessment.choices):,} judged{by}, {assessment.open:,} open"
    if tally := assessment.tally:
        names = {
            "candidate": f"for {comparison.candidate}",
            "baseline": f"for {comparison.baseline}",
        }
        names |= {"both": "both", "neither": "neither", "skip": "skipped"}
        listed = ", ".join(f"{tally[key]:,} {name}" for key, name in names.items() if tally[key])
        yield "counted", f"{listed}, on {counted(len(assessment.run), 'document')}"
        if assessment.verdict == "unjudged":
            yield "so far", f"it {_saving(assessment.overall)}"
    for kind in _KINDS:
        for verdict in ("worse", "better"):
            if found := [
                e for e in assessment.parts if (e.part.kind, e.verdict) == (kind, verdict)
            ]:
                yield f"{kind}s {verdict}", some_of(map(_named_saving, found), SHOWN_AT_FIRST)
    for opinion in comparison.opinions:
        yield "model-labelled", _opinion(opinion)
    if pool.left_out:
        yield "left out", f"{counted(len(pool.left_out), 'document')} that a round was trained on"
    yield "signature", str(comparison.signature)


def _opinion(opinion: ModelOpinion) -> str:
    overall = opinion.assessment.overall
    said = f"{counted(len(opinion.assessment.choices), 'ruling')} by {opinion.model}"
    if overall.saved is not None:
        said += f" suggest {overall.per_100_documents(overall.saved):+.1f} per 100 documents"
    if not opinion.compared:
        return f"{said}; not yet checked against a person, and no verdict"
    return (
        f"{said}; it agrees with the person on {opinion.agreed:,} of {opinion.compared:,} drawn at "
        f"random ({opinion.agreed / opinion.compared:.0%})"
    )


def _warnings(comparison: JudgedComparison) -> Iterator[str]:
    assessment, pool = comparison.assessment, comparison.assessment.pool
    if assessment.choices and len(assessment.run) < len(pool.disputed):
        later = pool.disputed[len(assessment.run) + 1 :]
        if waiting := sum(d.id in assessment.choices for found in later for d in found.asked):
            yield (
                f"{counted(waiting, 'ruling')} will count once the documents before them are "
                f"judged. The next is {pool.disputed[len(assessment.run)].document.id}."
            )
    if skipped := assessment.tally["skip"]:
        yield f"The gate counts {counted(skipped, 'skipped dispute')} against the candidate."
    one_sided = sum(d.question.weight for d in pool.disputes() if not all(d.paths))
    if one_sided > _MOSTLY * pool.overall.values:
        yield (
            "Most values are in only one round. If that round did not fail, its keys may differ: "
            "evaluate it again with --answer-key or --map, or freeze with --schema."
        )


def _where(part: Part) -> str:
    return "overall" if part.kind == "overall" else f"on the {part.kind} {part.name}"


def _saving(estimate: Estimate) -> str:
    saved = estimate.per_100_documents(estimate.saved or 0)
    verb, sign = ("saves", 1) if saved >= 0 else ("costs", -1)
    low, high = sorted(
        sign * estimate.per_100_documents(end) for end in estimate.interval or (0, 0)
    )
    return (
        f"{verb} {abs(saved):.1f} corrections per 100 documents "
        f"(95% interval {low:.1f} to {high:.1f})"
    )


def _named_saving(estimate: Estimate) -> str:
    return f"{estimate.part.name} {estimate.per_100_documents(estimate.saved or 0):+.1f}"


def _section(assessment: Assessment, kind: PartKind) -> Section:
    found = [e for e in assessment.parts if e.part.kind == kind and e.part.stakes]
    found.sort(key=lambda e: (e.verdict != "worse", e.verdict != "better", -e.part.disputed_values))
    rows = [
        _row(estimate)
        for rank, estimate in enumerate(found)
        if rank < SHOWN_FINDINGS or estimate.verdict in ("better", "worse")
    ]
    rest = len(found) - len(rows)
    return Section(
        f"{kind.capitalize()}s, in corrections saved per 100 documents",
        (kind, "changed", "judged docs", "saved", "interval", "verdict"),
        rows,
        range(1, 5),
        f"{rest:,} more have no verdict; --json lists all." if rest else "",
        has_verdicts=True,
    )


def _row(estimate: Estimate) -> tuple[str, ...]:
    def signed(figures: Sequence[float | None]) -> str:
        known = (figure for figure in figures if figure is not None)
        return " to ".join(f"{estimate.per_100_documents(figure):+.1f}" for figure in known)

    return (
        estimate.part.name,
        f"{points(estimate.part.disputed_share)}%",
        f"{estimate.judged_documents:,} of {len(estimate.part.stakes):,}",
        signed([estimate.saved]),
        signed(estimate.interval or ()),
        estimate.verdict,
    )
