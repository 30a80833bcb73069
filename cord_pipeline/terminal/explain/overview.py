"""`explain` for a whole evaluation: causes, categories, keys and the worst documents."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from rich.console import Console
from rich.text import Text

from cord_pipeline.model.breakdown import CATEGORIES, MATCH
from cord_pipeline.model.errors import some_of
from cord_pipeline.model.scores import NORMALIZED, Judgement, ratio
from cord_pipeline.scoring.breakdown.causes import KEY_CONFUSIONS
from cord_pipeline.scoring.breakdown.losses import Cause, KeyScore, Losses, sum_losses
from cord_pipeline.scoring.breakdown.totals import (
    HYPOTHETICAL_WARNING,
    hypothetical_precision,
)
from cord_pipeline.scoring.protocols import containment, fields, normalized_1, rows
from cord_pipeline.scoring.score_text import (
    answer_sentence,
    describe_documents,
    figure_name,
    points,
)
from cord_pipeline.terminal.explain.evidence import Evidence
from cord_pipeline.terminal.explain.style import Cell, differences, print_section, shown

_EXAMPLE_LENGTH = 40
_FEW, _FEW_CAUSES = 3, 5


def print_costliest(console: Console, evidence: Evidence) -> None:
    """Print one screen: the few causes, keys and documents that cost most."""
    _print_score(console, evidence)
    protocol = evidence.total.protocol
    if protocol == containment.ID:
        print_categories(console, evidence)
    elif evidence.causes_under:
        protocol = evidence.causes_under[0]
        losses = sum_losses(protocol, evidence.stored.judgements(protocol))
        lines: Iterator[Sequence[Cell]]
        lines = ((c.cause, f"{c.points:.2f}", _example(c)) for c in losses.causes[:_FEW_CAUSES])
        title = f"The causes that cost most under {protocol}"
        print_section(console, title, ("=cause", ">points", "example"), lines)
        keys = sorted(filter(_unmatched, losses.keys), key=lambda key: -_unmatched(key))[:_FEW]
        lines = (
            (shown(k.key), points(k.f1), f"{k.gt_n - k.hit:,}", f"{k.our_n - k.supported:,}")
            for k in keys
        )
        columns = ("key", ">F1", ">labels missed", ">answers wrong")
        print_section(console, "The keys that cost most", columns, lines)
    if worst := [str(line[0]) for line in islice(_worst(evidence), _FEW_CAUSES)]:
        console.print(Text(f"\nWorst documents: {', '.join(worst)}"), soft_wrap=True)


def _print_score(console: Console, evidence: Evidence) -> None:
    summary, total = evidence.stored.summary, evidence.total
    name = f"{evidence.stored.evaluation.name} on {summary.version}"
    sentence = answer_sentence(summary, name, total)
    console.print(Text(sentence, "bold"), soft_wrap=True)
    console.print(f"{describe_documents(summary)}. {figure_name(total.main)}, {total.protocol}")
    console.print(Text(str(summary.signature(total)), "dim"), soft_wrap=True)
    for warning in summary.warnings:
        console.print(Text.assemble(("Warning: ", "bold yellow"), warning), soft_wrap=True)


def print_overview(console: Console, evidence: Evidence, limit: int) -> None:
    _print_score(console, evidence)
    summary, total = evidence.stored.summary, evidence.total
    if total.protocol == containment.ID:
        print_categories(console, evidence)
        _print_missed(console, evidence, limit)
    losses = {name: sum_losses(name, evidence.stored.judgements(name)) for name in evidence.judging}
    if explained := {name: losses[name] for name in evidence.causes_under}:
        _print_causes(console, explained)
        _print_keys(console, losses, total.protocol)
        _print_confusions(console, next(iter(explained.values())), limit)
    elif total.protocol in losses:
        _print_recall(console, losses[total.protocol].keys)
    if total.protocol == NORMALIZED:
        ignored = ((shown(key), f"{times:,}") for key, times in summary.ignored_keys.items())
        print_section(
            console, "Ignored keys, which no label has", ("key", ">values"), ignored, limit
        )
    _print_worst(console, evidence, limit)


def print_categories(console: Console, evidence: Evidence) -> None:
    counts = Counter(dict.fromkeys(CATEGORIES, 0))
    examples: dict[str, dict[str, None]] = defaultdict(dict)
    for value in evidence.stored.breakdown():
        counts[value.category] += 1
        if value.category != MATCH and len(examples[value.category]) < 4:
            examples[value.category][value.value] = None
    if not counts.total():
        return
    room = max(console.width - 42, 20)
    print_section(
        console,
        "Predicted values under containment",
        ("=category", ">values", ">share", "examples"),
        (
            (
                category,
                f"{count:,}",
                f"{points(ratio(count, counts.total()))}%",
                shown(" | ".join(examples[category]), longest=room),
            )
            for category, count in counts.items()
        ),
    )
    measured = points(evidence.total.figures["precision_pooled"])
    hypothetical = points(hypothetical_precision(counts))
    console.print(f"\nPooled precision: {measured} measured, {hypothetical} hypothetical.")
    console.print(Text(HYPOTHETICAL_WARNING, "yellow"))


def _missed(evidence: Evidence) -> Iterator[Judgement]:
    return (
        j for j in evidence.stored.judgements(containment.ID, matched=False) if j.side == "label"
    )


def _print_missed(console: Console, evidence: Evidence, limit: int) -> None:
    missed = list(_missed(evidence))
    unanswered = {p.id for p in evidence.stored.run_facts if p.status != "answered"}
    title = f"Missed label values: {len(missed):,}"
    if lost := sum(judgement.id in unanswered for judgement in missed):
        title += f", of which {lost:,} in documents without an answer"
    missed.sort(key=lambda judgement: judgement.id in unanswered)
    lines = ((shown(j.id), shown(j.path), shown(j.text)) for j in missed)
    print_section(console, title, ("document", "place", "label"), lines, limit)


def _print_causes(console: Console, losses: Mapping[str, Losses]) -> None:
    columns = [{cause.cause: cause for cause in loss.causes} for loss in losses.values()]
    first = {name: cause for column in reversed(columns) for name, cause in column.items()}
    lines: list[Sequence[Cell]] = [
        (
            name,
            *(f"{column[name].points:.2f}" if name in column else "" for column in columns),
            _example(first[name]),
        )
        for name in sorted(first, key=lambda name: (-first[name].points, name))
    ]
    if lines:
        sums = (sum(cause.points for cause in column.values()) for column in columns)
        lines.append((Text("100 − F1", "bold"), *(Text(f"{lost:.2f}", "bold") for lost in sums)))
    headers = (f">{name.partition('/')[0]}" for name in losses)
    print_section(console, "Points lost, by cause", ("=cause", *headers, "example"), lines)


def _example(cause: Cause) -> Text:
    """The first that is neither trivial nor long, as `document: label → prediction`."""
    judgement = min(
        cause.examples, key=lambda j: (len(j.text) < 4, max(len(j.text + (j.other_text or "")), 24))
    )
    place = shown(f"{judgement.id}: ", "dim", _EXAMPLE_LENGTH)
    if judgement.other_text is None:
        key = shown(f"{judgement.key} ", "dim", _EXAMPLE_LENGTH)
        return Text.assemble(place, key, shown(judgement.text, longest=_EXAMPLE_LENGTH))
    if cause.cause in (*KEY_CONFUSIONS, "wrong_line_item"):
        moved = shown(f" {judgement.path} → {judgement.other_path}", "dim")
        return Text.assemble(place, shown(judgement.text, longest=_EXAMPLE_LENGTH), moved)
    texts = (judgement.text, judgement.other_text)[:: 1 if judgement.side == "label" else -1]
    label, predicted = differences(texts[0], texts[1], _EXAMPLE_LENGTH)
    if cause.cause == "merged_or_split":
        min(label, predicted, key=len).append(" + …", "dim")
    return Text.assemble(place, label, (" → ", "dim"), predicted)


def _print_keys(console: Console, losses: Mapping[str, Losses], explained: str) -> None:
    titles = {fields.ID: "exact", rows.ID: "rows", NORMALIZED: "normalized"}
    titles[normalized_1.ID] = normalized_1.ID
    titles = {name: title for name, title in titles.items() if name in losses}
    columns = [{key.key: key for key in losses[name].keys} for name in titles]
    lead = columns[list(titles).index(explained) if explained in titles else -1]
    print_section(
        console,
        "F1 by key, the costliest first (exact is fields/1)",
        ("key", ">labels", ">predicted", *(f">{title}" for title in titles.values())),
        (
            (
                shown(key.key),
                f"{key.gt_n:,}",
                f"{key.our_n:,}",
                *(points(column[key.key].f1 if key.key in column else None) for column in columns),
            )
            for key in sorted(lead.values(), key=lambda key: -_unmatched(key))
        ),
    )


def _unmatched(key: KeyScore) -> int:
    return key.gt_n - key.hit + key.our_n - key.supported


def _print_recall(console: Console, keys: Sequence[KeyScore]) -> None:
    print_section(
        console,
        "Recall by key, the costliest first",
        ("key", ">labels", ">missed", ">recall"),
        (
            (shown(key.key), f"{key.gt_n:,}", f"{key.gt_n - key.hit:,}", points(key.recall))
            for key in sorted(keys, key=lambda key: key.hit - key.gt_n)
        ),
    )


def _print_confusions(console: Console, losses: Losses, limit: int) -> None:
    lines = (
        (
            shown(confusion.label_key),
            shown(confusion.predicted_key),
            f"{confusion.times:,}",
            shown(confusion.example.id),
        )
        for confusion in losses.confusions
    )
    columns = ("labelled as", "predicted as", ">times", "first in")
    print_section(console, "Confused keys", columns, lines, limit)


def _print_worst(console: Console, evidence: Evidence, limit: int) -> None:
    title = f"Worst documents under {evidence.total.protocol}"
    print_section(console, title, ("document", ">score", "why"), _worst(evidence), limit)


def _worst(evidence: Evidence) -> Iterator[Sequence[Cell]]:
    predictions = {prediction.id: prediction for prediction in evidence.stored.run_facts}
    reasons: dict[str, Counter[str]] = defaultdict(Counter)
    for document, reason in _reasons(evidence):
        reasons[document][reason] += 1
    scores = evidence.stored.scores(evidence.total.protocol)
    imperfect = [s for s in scores if s.score is not None and s.score < 1]
    imperfect.sort(key=lambda score: score.score or 0)
    unanswered = defaultdict(list)  # one line for each reason, so that they crowd out nothing
    for score in imperfect:
        if (prediction := predictions[score.id]).status != "answered":
            why = prediction.status + (f": {prediction.err}" if prediction.err else "")
            unanswered[why].append(score.id)
    for why, ids in unanswered.items():
        yield shown(some_of(ids, 7)), points(0), shown(why)
    for score in imperfect:
        if predictions[score.id].status == "answered":
            why = ", ".join(f"{name} {n}" for name, n in reasons[score.id].most_common(3))
            yield shown(score.id), points(score.score), shown(why)


def _reasons(evidence: Evidence) -> Iterator[tuple[str, str]]:
    """A document's id and a reason, for each value that lost points."""
    stored = evidence.stored
    if evidence.total.protocol == containment.ID:
        yield from ((v.id, v.category) for v in stored.breakdown() if v.category != MATCH)
        yield from ((j.id, "missed") for j in _missed(evidence))
    elif evidence.causes_under:
        unmatched = stored.judgements(evidence.causes_under[0], matched=False)
        yield from ((j.id, j.cause) for j in unmatched if j.cause)
