"""From the counts of documents to everything that is reported about a system."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import DEFAULT_PATH, Document, count_started_from
from cord_pipeline.model.fingerprints import config_hash, digest, labels_fingerprint
from cord_pipeline.model.predictions import STATUSES, Prediction
from cord_pipeline.model.scores import (
    NORMALIZED,
    SUPERSEDED,
    DocumentScore,
    Summary,
    Total,
    main_figure,
)
from cord_pipeline.scoring.defaults import complete_config
from cord_pipeline.scoring.pitfalls import find_pitfalls
from cord_pipeline.scoring.protocols.normalized.keys import ignored_keys
from cord_pipeline.scoring.protocols.protocol import Protocol
from cord_pipeline.scoring.protocols.registry import PROTOCOLS, choose_protocols
from cord_pipeline.scoring.statistics.intervals import bootstrap_intervals

UNFROZEN = "unfrozen"
LEFT_OUT = (
    "would take minutes on a document this long; force it with --protocol, or in a home as the "
    "config's headline"
)


def summarise(
    documents: Sequence[Document],
    predictions: Sequence[Prediction],
    scores: Sequence[DocumentScore],
    config: ScoringConfig,
    *,
    version: str = UNFROZEN,
    fingerprint: str | None = None,
) -> Summary:
    """Totals of the protocols in `scores`. Without a fingerprint, labels and config give one."""
    place = {document.id: index for index, document in enumerate(documents)}
    by_protocol = defaultdict(list)
    for score in sorted(scores, key=lambda score: place[score.id]):
        by_protocol[score.protocol].append(score)
    protocols = [protocol for protocol in PROTOCOLS if protocol.id in by_protocol]
    columns = [by_protocol[protocol.id] for protocol in protocols]
    totals = []
    for protocol, protocol_counts, interval in zip(
        protocols, columns, bootstrap_intervals(columns), strict=True
    ):
        figures = (
            protocol.figures(protocol_counts)
            if protocol.figures
            else {protocol.main: main_figure(protocol_counts)}
        )
        if protocol.chance:
            figures |= protocol.chance(documents, predictions)
        partial = (
            None
            if protocol_counts[0].partial is None
            else sum(score.partial or 0 for score in protocol_counts)
        )
        totals.append(Total(protocol.id, figures, protocol.main, interval, partial))
    statuses = Counter(prediction.status for prediction in predictions)
    repairs = Counter(repair for prediction in predictions for repair in prediction.repairs)
    headline = config.headline or str(complete_config(documents, config).headline)
    started_from = count_started_from(documents)
    return Summary(
        version=version,
        fingerprint=fingerprint or digest([labels_fingerprint(documents), config_hash(config)]),
        input_path=documents[0].input_path if documents else DEFAULT_PATH,
        documents=len(documents),
        headline=SUPERSEDED[headline] if SUPERSEDED.get(headline) in by_protocol else headline,
        totals=tuple(totals),
        statuses={status: statuses[status] for status in STATUSES},
        repairs=dict(sorted(repairs.items())),
        ignored_keys=ignored_keys(predictions, config) if NORMALIZED in by_protocol else {},
        warnings=(
            *started_from_warnings(started_from),  # first, as a short report cuts the list
            *find_pitfalls(documents, predictions, config),
        ),
        started_from=started_from,
    )


def started_from_warnings(started_from: Mapping[str, int]) -> list[str]:
    """Say whose answers the labels started from, if any did."""
    systems = [f"{name} ({count:,} of the documents)" for name, count in started_from.items()]
    said = f"The labels started from the answers of {' and '.join(systems)}, so they favour"
    if len(systems) > 1:
        return [f"{said} those systems and any trained from them."]
    return [f"{said} that system and any trained from it."] if systems else []


def not_applicable(summary: Summary, asked: Iterable[str] | None = None) -> list[Protocol]:
    """Of the protocols that were asked for (by default all), those without a total."""
    absent = [p for p in choose_protocols(asked) if not summary.total(p.name)]
    return [protocol for protocol in absent if protocol not in left_out(summary, asked)]


def left_out(summary: Summary, asked: Iterable[str] | None = None) -> list[Protocol]:
    """Lists the protocols that apply, but were passed over because a document is very long."""
    if asked or not summary.total(NORMALIZED):
        return []
    return [p for p in PROTOCOLS if p.is_quadratic and not summary.total(p.name)]


def named_totals(summary: Summary) -> dict[str, Total]:
    """Returns the totals by name. Beside its successor, a superseded protocol keeps its number."""
    return {t.name if summary.total(t.name) is t else t.protocol: t for t in summary.totals}


def summary_json(summary: Summary, asked: Iterable[str] | None = None) -> dict[str, Any]:
    """What `--json` prints. `scores` holds only numbers and nulls; the rest stands beside it."""
    totals = named_totals(summary)
    return {
        "version": summary.version,
        "fingerprint": summary.fingerprint,
        "input_path": summary.input_path,
        "documents": summary.documents,
        "headline": summary.headline,
        "scores": {name: dict(total.figures) for name, total in totals.items()},
        "intervals": {
            name: {total.main: total.interval and list(total.interval)}
            for name, total in totals.items()
        },
        "signatures": {name: str(summary.signature(total)) for name, total in totals.items()},
        "partial_matches": {
            name: total.partial_matches
            for name, total in totals.items()
            if total.partial_matches is not None
        },
        "not_applicable": [protocol.name for protocol in not_applicable(summary, asked)],
        "left_out": {protocol.name: LEFT_OUT for protocol in left_out(summary, asked)},
        "ignored_keys": dict(summary.ignored_keys),
        "statuses": dict(summary.statuses),
        "repairs": dict(summary.repairs),
        "started_from": dict(summary.started_from),
        "warnings": list(summary.warnings),
    }
