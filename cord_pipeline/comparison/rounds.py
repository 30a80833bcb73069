"""Comparing two stored evaluations of one version."""

from collections.abc import Iterator, Sequence

import numpy as np

from cord_pipeline.comparison.ancestry import Earlier, benchmark_evaluations, earlier_rounds
from cord_pipeline.comparison.fairness import shared_protocol
from cord_pipeline.comparison.gate import run_gate
from cord_pipeline.comparison.paired import Counts, bootstrap_spread, counts_of
from cord_pipeline.comparison.result import Comparison
from cord_pipeline.comparison.slices import slice_members
from cord_pipeline.comparison.verdicts import contrast, smallest_detectable
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import some_of
from cord_pipeline.model.scores import DocumentScore, Summary
from cord_pipeline.model.versions import Evaluation, Version
from cord_pipeline.scoring.registry import PROTOCOLS, find_protocol
from cord_pipeline.store.database import Database, reading
from cord_pipeline.store.home import Home
from cord_pipeline.store.paired import KeyCount, load_key_counts, load_value_changes
from cord_pipeline.store.scores import load_scores, load_summary
from cord_pipeline.store.versions import load_documents

LISTED_VALUES = 1000  # of the fixed, and of the broken; all are counted


def compare_evaluations(
    home: Home,
    version: Version,
    baseline: Evaluation,
    candidate: Evaluation,
    input_path: str,
    protocol: str | None = None,
) -> Comparison:
    """Under the headline by default, or where one of them has no keys under containment."""
    pair = (baseline, candidate)
    with reading(home) as db:
        summaries = [(each, load_summary(db, version, each, input_path)) for each in pair]
        chosen = shared_protocol(version, summaries, protocol)
        documents = load_documents(db, version.name, input_path)
        old, new = (
            _counts_by_protocol(db, each, summary, documents) for each, summary in summaries
        )
        evaluations = benchmark_evaluations(db, version.benchmark)
        earlier = earlier_rounds(evaluations, baseline, candidate, input_path)
        past = {
            each.name: _counts_in_order(documents, scores)
            for each in earlier.rounds
            if (scores := load_scores(db, each, input_path, chosen))
        }
        shared = [each for each in old if each in new]
        values, critical = None, {}
        if value_protocol := _judging_protocol(chosen, shared):
            values = load_value_changes(db, *pair, input_path, value_protocol, LISTED_VALUES)
        # Containment would find a wrong total's digits in the subtotal.
        keyless = find_protocol(chosen).needs == "values"
        if field_protocol := _judging_protocol(None if keyless else chosen, shared):
            keys = version.scoring.critical
            found = (load_key_counts(db, each, input_path, field_protocol, keys) for each in pair)
            before, after = (_counts_by_key(documents, keys, own, field_protocol) for own in found)
            critical = {key: (before[key], after[key]) for key in keys}

    gate = run_gate(
        baseline.name, old[chosen], new[chosen], slice_members(documents), past, critical
    )
    spread = bootstrap_spread(old[chosen], new[chosen])
    detectable = None
    if spread and not np.array_equal(old[chosen], new[chosen]):
        detectable = smallest_detectable(spread.standard_error, gate.overall.documents)
    headline = summaries[0][1].headline
    return Comparison(
        signature=version.signature(chosen, input_path, find_protocol(chosen).averaging),
        baseline=baseline,
        candidate=candidate,
        documents=len(documents),
        totals=tuple(total for _, summary in summaries if (total := summary.total(chosen))),
        gate=gate,
        interval=spread.interval if spread else None,
        smallest_detectable=detectable,
        earlier=earlier._replace(rounds=[each for each in earlier.rounds if each.name in past]),
        protocols={
            name: contrast(old[name], new[name]) if name in old and name in new else None
            for name in old | new
        },
        field_protocol=field_protocol,
        values=values,
        lost_headline=headline if not protocol and headline in old.keys() - new.keys() else None,
        notes=tuple(dict.fromkeys(_notes(summaries, earlier, chosen if not protocol else None))),
    )


def _counts_in_order(documents: Sequence[Document], scores: Sequence[DocumentScore]) -> Counts:
    by_id = {score.id: score for score in scores}
    return counts_of(by_id[document.id] for document in documents)


def _counts_by_protocol(
    db: Database, evaluation: Evaluation, summary: Summary, documents: Sequence[Document]
) -> dict[str, Counts]:
    return {
        total.protocol: _counts_in_order(
            documents, load_scores(db, evaluation, summary.input_path, total.protocol)
        )
        for total in summary.totals
    }


def _judging_protocol(chosen: str | None, shared: Sequence[str]) -> str | None:
    """The chosen one if it judges single values, which tree and anls do not; else the next best."""
    judging = [each.id for each in PROTOCOLS if each.matches_values and each.id in shared]
    preferred = (chosen, find_protocol("normalized").id, *judging)
    return next((each for each in preferred if each in judging), None)


def _counts_by_key(
    documents: Sequence[Document], keys: Sequence[str], found: Sequence[KeyCount], protocol: str
) -> dict[str, Counts]:
    """Of each key's pooled F1; of its recall where the protocol ignores the answers' keys."""
    keyed = find_protocol(protocol).needs != "values"
    position = {document.id: index for index, document in enumerate(documents)}
    counts = {key: np.zeros((len(documents), 2)) for key in keys}
    for each in found:
        counts[each.key][position[each.id]] = (
            (each.hit + each.supported, each.gt_n + each.our_n) if keyed else (each.hit, each.gt_n)
        )
    return counts


def _notes(
    summaries: Sequence[tuple[Evaluation, Summary]], earlier: Earlier, default: str | None
) -> Iterator[str]:
    for evaluation, summary in summaries:
        if default and not summary.total(summary.headline):
            yield (
                f"The headline, {summary.headline}, is not applicable to {evaluation.name}, "
                f"so this is under {default}."
            )
        counts = {status: summary.statuses.get(status) for status in ("failed", "missing")}
        if lost := [f"{count:,} {status}" for status, count in counts.items() if count]:
            yield (
                f"{evaluation.name} has {' and '.join(lost)} of {summary.documents:,} answers; "
                "they score as empty."
            )
    if earlier.absent:
        yield (
            f"Forgetting was not checked against {some_of(earlier.absent)}: not evaluated on "
            "this version and input path."
        )
