"""The asset checks. They run inside their asset's step, on the rows as they were stored."""

from collections.abc import Iterator, Sequence

import dagster as dg

from cord_pipeline.comparison.verdicts import ONE_POINT
from cord_pipeline.evaluation.baselines import PREVIOUS, Against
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
    description="Against the system's previous evaluation: an error where the gate fails, and "
    "a warning for a drop of a point or more that could be chance.",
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


def no_drop(found: Sequence[Against]) -> dg.AssetCheckResult:
    drops = [
        each
        for each in found
        if each.relation == PREVIOUS
        and (not each.comparison.gate_passed or (each.comparison.change or 0) <= -ONE_POINT)
    ]
    certain = any(not each.comparison.gate_passed for each in drops)
    said = " ".join(f"A drop since {e.baseline.name}. {e.comparison.sentence}" for e in drops)
    return result(NO_DROP, said or None, only_warn=not certain)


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
