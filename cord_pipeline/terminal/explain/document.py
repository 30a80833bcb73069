"""`explain` for one document: labels beside the prediction, rows aligned, differences marked."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby, zip_longest
from operator import itemgetter

from rich.console import Console
from rich.text import Text

from cord_pipeline.model.breakdown import MATCH, OUT_OF_SCOPE, CategorisedValue
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import some_of
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.scores import NORMALIZED, Judgement
from cord_pipeline.scoring.breakdown.causes import KEY_CONFUSIONS
from cord_pipeline.scoring.defaults import with_key_rules
from cord_pipeline.scoring.protocols import containment, entities, rows
from cord_pipeline.scoring.protocols.alignment import Row
from cord_pipeline.scoring.protocols.kinds import comparable
from cord_pipeline.scoring.protocols.normalized.keys import ignored_keys
from cord_pipeline.scoring.protocols.normalized.matching import align_trees
from cord_pipeline.scoring.protocols.normalized.reading import ValueReader
from cord_pipeline.scoring.protocols.registry import judging_protocol
from cord_pipeline.scoring.protocols.top_level_rows import align
from cord_pipeline.scoring.score_text import points
from cord_pipeline.scoring.totals import named_totals
from cord_pipeline.terminal.explain.evidence import Evidence
from cord_pipeline.terminal.explain.style import Cell, differences, new_table, print_section, shown

_LEGEND = "≠ differs   − only in the labels   + only in the prediction   ≈ same meaning"
_INDEX = re.compile(r"\[\d+\]")
_LONG = 100  # lines; a list up to this length is printed whole

Line = tuple[Judgement | None, Judgement | None]
Group = tuple[list[str], list[Line]]  # the places of a pair of rows, and its lines


def print_document(
    console: Console, evidence: Evidence, document: Document, limit: int | None = None
) -> None:
    """A long list is cut to its first `limit` differences. Without a limit, all is printed."""
    stored, protocol = evidence.stored, evidence.total.protocol
    prediction = stored.prediction(document.id)
    _print_heading(console, evidence, document, prediction)
    if evidence.causes_under:
        # The nearest protocol that sees keys stands in for one that judges no fields.
        keyed = judging_protocol(set(evidence.judging) - {containment.ID}, protocol)
        config = with_key_rules(stored.documents, stored.version.scoring)
        judgements = list(stored.judgements(str(keyed), document.id))
        _print_rows(console, document, prediction, config, judgements, limit)
    if protocol == containment.ID:
        _print_containment(console, evidence, document.id, limit)
    if protocol == entities.ID:
        _print_entities(console, document, prediction, limit)


def _print_heading(
    console: Console, evidence: Evidence, document: Document, prediction: Prediction
) -> None:
    summary = evidence.stored.summary
    console.print(shown(f"Document {document.id}: {evidence.title}", "bold", 300))
    scores = {score.protocol: score.score for score in evidence.stored.scores(document=document.id)}
    console.print(
        Text("  ").join(
            Text(f"{name} {points(scores[t.protocol])}", "bold" if t is evidence.total else "")
            for name, t in named_totals(summary).items()
        )
    )
    console.print(Text(str(summary.signature(evidence.total)), "dim"), soft_wrap=True)
    if prediction.status != "answered":
        reason = f": {prediction.err}" if prediction.err else "."
        console.print(shown(f"{prediction.status.capitalize()} answer{reason}", "yellow", 1000))
    if prediction.repairs:
        console.print(shown(f"Repairs: {', '.join(dict.fromkeys(prediction.repairs))}"))
    if document.note:
        console.print(shown(f"Note: {document.note}", longest=1000))


def _print_rows(
    console: Console,
    document: Document,
    prediction: Prediction,
    config: ScoringConfig,
    judgements: Sequence[Judgement],
    limit: int | None,
) -> None:
    if not judgements:
        return
    protocol = judgements[0].protocol
    if protocol == NORMALIZED:
        reader = ValueReader(config, document)
        pairs = align_trees(reader.labels, prediction.tree or {}, reader).pairs
    else:
        compare = rows.as_written if protocol == rows.ID else partial(comparable, config=config)
        pairs = align(document.labels, prediction.tree or {}, compare).pairs
    at: dict[tuple[str, str], Judgement] = {(j.side, j.path): j for j in judgements}
    order = {judgement: index for index, judgement in enumerate(judgements)}

    def first(line: Line) -> int:
        return min(order[judgement] for judgement in line if judgement)

    groups = [
        ([row[0].value.row for row in pair if row], sorted(_lines(*pair, at), key=first))
        for pair in pairs
    ]
    groups.sort(key=lambda group: first(group[1][0]))
    tops = list(dict.fromkeys(_top_key(places[0]) for places, _ in groups))
    groups.sort(key=lambda group: tops.index(_top_key(group[0][0])))
    groups, left_out = _shortened(groups, limit)
    table = new_table(("key", "label", "=", "prediction", "cause"))
    for places, lines in groups:
        if places[0]:
            table.add_row(shown(" → ".join(dict.fromkeys(places)), "bold"))
        for line in lines:
            table.add_row(*_cells(*line, places[0]))
    console.print()
    console.print(Text(f"Labels beside the prediction, under {protocol}", "bold cyan"))
    if groups:
        console.print(table)
        console.print(Text(_LEGEND, "dim"))
    if left_out:
        console.print(left_out)
    if protocol == NORMALIZED and (ignored := ignored_keys([prediction], config)):
        console.print(shown(f"Ignored keys: {some_of(ignored, 20)}", "dim", 1000))


def _shortened(groups: list[Group], limit: int | None) -> tuple[list[Group], str | None]:
    """Keep a long document's first differences, and say what is left out."""
    lines = [(number, line) for number, (_, lines) in enumerate(groups) for line in lines]
    if limit is None or len(lines) <= _LONG:
        return groups, None
    wrong = [(number, line) for number, line in lines if any(j and not j.matched for j in line)]
    kept = [
        (groups[number][0], [line for _, line in found])
        for number, found in groupby(wrong[:limit], itemgetter(0))
    ]
    note = f"Lines that differ: {len(wrong):,} of {len(lines):,}."
    if len(wrong) > limit:
        note += f" These are the first {limit:,}; --limit N shows more."
    return kept, f"{note} Add --details for every line."


def _print_list(
    console: Console,
    title: str,
    columns: Sequence[str],
    lines: Iterable[Sequence[Cell]],
    limit: int | None,
) -> None:
    listed = list(lines)
    print_section(console, title, columns, listed, limit if len(listed) > _LONG else None)


def _top_key(row: str) -> str:
    return row.partition("[")[0]


def _lines(labels: Row, predicted: Row, at: Mapping[tuple[str, str], Judgement]) -> Iterator[Line]:
    """Within a pair of rows and a key, counterparts share a line; the rest follow in order."""
    judged = [at["label", entry.value.path] for entry in labels]
    judged += [at["prediction", entry.value.path] for entry in predicted]
    for _, group in groupby(sorted(judged, key=lambda j: j.key), lambda j: j.key):
        key_judgements = list(group)
        free = {j.path: j for j in key_judgements if j.side == "prediction"}
        alone = []
        for label in (j for j in key_judgements if j.side == "label"):
            if label.other_path in free:
                yield label, free.pop(label.other_path)
            else:
                alone.append(label)
        yield from zip_longest(alone, free.values())


def _cells(label: Judgement | None, predicted: Judgement | None, row: str) -> Sequence[Cell]:
    present = [judgement for judgement in (label, predicted) if judgement]
    wrong = [judgement for judgement in present if not judgement.matched]
    key = present[0].key
    depth = _INDEX.sub("", row).count(".") + bool(_top_key(row))
    name = shown("  " + key.split(".", depth)[-1] if row else key)
    style = "" if wrong else "dim"
    if label and predicted and label.text != predicted.text:
        texts = differences(label.text, predicted.text)
    else:
        texts = shown(label and label.text, style), shown(predicted and predicted.text, style)
    if not wrong:
        same_line = label and predicted and label.other_path == predicted.path
        mark = "≈" if same_line and texts[0].plain != texts[1].plain else ""
        return name, texts[0], mark, texts[1], "" if same_line else Text("in another row", "dim")
    mark = "≠" if label and predicted else "−" if label else "+"
    causes = dict.fromkeys(_cause(judgement) for judgement in wrong if judgement.cause)
    return name, texts[0], Text(mark, "bold red"), texts[1], Text("\n").join(map(shown, causes))


def _cause(judgement: Judgement) -> str:
    if judgement.cause in (*KEY_CONFUSIONS, "wrong_line_item"):
        return (
            f"{judgement.cause} {'→' if judgement.side == 'label' else '←'} {judgement.other_path}"
        )
    return judgement.cause or ""


def _print_containment(
    console: Console, evidence: Evidence, document: str, limit: int | None
) -> None:
    stored, only_losses = evidence.stored, bool(evidence.causes_under)
    labels = [j for j in stored.judgements(containment.ID, document) if j.side == "label"]
    if only_losses:
        missed = ((shown(j.path), shown(j.text)) for j in labels if not j.matched)
        _print_list(
            console, "Missed label values under containment", ("place", "label"), missed, limit
        )
    else:
        nowhere = Text("missed", "bold red")
        found = (
            (shown(j.path), shown(j.text), shown(j.other_text) if j.matched else nowhere)
            for j in labels
        )
        _print_list(console, "Label values", ("place", "label", "found in"), found, limit)
    _print_list(
        console,
        "Unsupported values under containment" if only_losses else "Predicted values",
        ("value", "=category", "nearest label"),
        (
            _categorised(v)
            for v in stored.breakdown(document)
            if not (only_losses and v.category == MATCH)
        ),
        limit,
    )


def _categorised(value: CategorisedValue) -> Sequence[Cell]:
    nearest = None if value.category in OUT_OF_SCOPE else value.nearest_gt
    style = "dim" if value.category == MATCH else ""
    return [shown(text, style) for text in (value.value, value.category, nearest)]


def _print_entities(
    console: Console, document: Document, prediction: Prediction, limit: int | None
) -> None:
    labels = set(entities.entity_spans(document.tags or ()))
    predicted = set(entities.entity_spans(prediction.tags or ()))
    lines = []
    for span in sorted(labels | predicted, key=lambda span: (span[1:], span[0])):
        name, start, end = span
        lines.append(
            (
                f"{start + 1}–{end}",
                shown(name if span in labels else ""),
                Text(
                    "−" if span not in predicted else "+" if span not in labels else "", "bold red"
                ),
                shown(name if span in predicted else ""),
                shown(" ".join(word.text for word in prediction.words[start:end])),
            )
        )
    _print_list(console, "Entities", (">words", "label", "=", "prediction", "text"), lines, limit)
