"""The asset checks. They run inside their asset's step, on the rows as they were stored."""

from collections.abc import Collection, Iterator, Sequence

import dagster as dg

from cord_pipeline.comparison.sections import first_few
from cord_pipeline.comparison.stored import Standing
from cord_pipeline.comparison.wording import GATE_SAYS, reasons
from cord_pipeline.model.errors import InputError, some_of

FINGERPRINT = dg.AssetCheckSpec(
    "fingerprint_holds",
    asset="sample_list",
    blocking=True,
    description="The labels, files, attributes and config are those that were frozen.",
)
ALL_ANSWERED = dg.AssetCheckSpec(
    "every_document_has_a_row",
    asset="raw_predictions",
    blocking=True,
    description="Failed and missing documents too have a row, and so stay in the denominator.",
)
ALL_SCORED = dg.AssetCheckSpec(
    "every_document_has_a_row",
    asset="doc_scores",
    blocking=True,
    description="Each document has just one score under each protocol that applies.",
)
BREAKDOWN_SUMS = dg.AssetCheckSpec(
    "breakdown_sums_to_the_scores",
    asset="value_breakdown",
    blocking=True,
    description="Each document's categories add up to its predicted and its supported values.",
)
ONE_VERSION = dg.AssetCheckSpec(
    "no_row_is_from_another_version",
    asset="value_breakdown",
    blocking=True,
    description="Every answer, score and category bears this version's document and signature.",
)
NO_DROP = dg.AssetCheckSpec(
    "no_drop",
    asset="comparison",
    description="The gate, against the system's previous evaluation and its parent or the last "
    "round: an error where it fails or the parent has no score, a warning where it is undecided.",
)
LOGGED = dg.AssetCheckSpec(
    "logged", asset="mlflow_runs", description="MLflow took the runs. The next run catches up."
)


def blocking(spec: dg.AssetCheckSpec, faults: Sequence[str]) -> Iterator[dg.AssetCheckResult]:
    """Report the check, and then stop the run in words that the command line can show."""
    found = some_of(faults)
    yield result(spec, found or None)
    if faults:
        raise InputError(
            f"The check {spec.name} failed: {found}. The database was changed from outside. "
            "Restore the home from a copy, or begin a new evaluation."
        )


def no_drop(standings: Collection[Standing]) -> dg.AssetCheckResult:
    """Report the gate against every baseline of a round."""
    errors = [standing.error for standing in standings if standing.error]
    stopped = [
        comparison
        for standing in standings
        for comparison in standing.comparisons.values()
        if not comparison.gate.passed
    ]
    said = [
        " ".join(
            [
                f"The gate {GATE_SAYS[c.gate.outcome]} against {c.baseline.name}.",
                *first_few(reasons(c)),
            ]
        )
        for c in stopped
    ]
    certain = errors or any(comparison.gate.outcome == "failed" for comparison in stopped)
    return result(NO_DROP, " ".join(dict.fromkeys(errors + said)) or None, only_warn=not certain)


def result(
    spec: dg.AssetCheckSpec, problem: str | None, *, only_warn: bool = False
) -> dg.AssetCheckResult:
    return dg.AssetCheckResult(
        asset_key=spec.asset_key,
        check_name=spec.name,
        passed=problem is None,
        description=problem,
        severity=dg.AssetCheckSeverity.WARN if only_warn else dg.AssetCheckSeverity.ERROR,
    )
