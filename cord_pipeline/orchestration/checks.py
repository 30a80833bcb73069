"""The asset checks. They run inside their asset's step, on the rows as they were stored."""

import warnings
from collections.abc import Collection, Iterator, Sequence

import dagster as dg

from cord_pipeline.comparison.sections import first_few
from cord_pipeline.comparison.stored import Standing
from cord_pipeline.comparison.wording import GATE_SAYS, reasons
from cord_pipeline.model.errors import InputError, some_of
from cord_pipeline.model.versions import Evaluation
from cord_pipeline.orchestration.partitions import PARTITIONS


def _check(name: str, asset: str, description: str, *, blocking: bool = True) -> dg.AssetCheckSpec:
    """Define a check that is kept by partition, so that one system's pass hides no failure."""
    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        return dg.AssetCheckSpec(
            name, asset=asset, description=description, blocking=blocking, partitions_def=PARTITIONS
        )


FINGERPRINT = _check(
    "fingerprint_holds",
    "sample_list",
    "The labels, files, attributes and config are those that were frozen.",
)
ALL_ANSWERED = _check(
    "every_document_has_a_row",
    "raw_predictions",
    "Failed and missing documents too have a row, and so stay in the denominator.",
)
ALL_SCORED = _check(
    "every_document_has_a_row",
    "doc_scores",
    "Each document has just one score under each protocol that applies.",
)
BREAKDOWN_SUMS = _check(
    "breakdown_sums_to_the_scores",
    "value_breakdown",
    "Each document's categories add up to its predicted and its supported values.",
)
ONE_VERSION = _check(
    "no_row_is_from_another_version",
    "value_breakdown",
    "Every answer, score and category bears this version's document and signature.",
)
NO_DROP = _check(
    "no_drop",
    "comparison",
    "The gate, against the system's previous evaluation and its parent or the last round: an "
    "error where it fails or the parent has no score, a warning where it is undecided.",
    blocking=False,
)
NOT_WORSE = _check(
    "not_worse",
    "disputes",
    "The gate by the rulings so far: an error where it fails or the parent has no answers, a "
    "warning where it is undecided.",
    blocking=False,
)
NO_SUDDEN_CHANGE = _check(
    "no_sudden_change",
    "disputes",
    "The system changed no more of its values since its previous evaluation than it usually does.",
    blocking=False,
)
LOGGED = _check(
    "logged", "mlflow_runs", "MLflow took the runs. The next run catches up.", blocking=False
)


def blocking(
    spec: dg.AssetCheckSpec, evaluation: Evaluation, faults: Sequence[str]
) -> Iterator[dg.AssetCheckResult]:
    """Report the check, and then stop the run in words that the command line can show."""
    found = some_of(faults)
    yield result(spec, _named(evaluation), found or None)
    if faults:
        raise InputError(
            f"The check {spec.name} failed: {found}. The database was changed from outside. "
            "Restore the home from a copy, or begin a new evaluation."
        )


def no_drop(evaluation: Evaluation, standings: Collection[Standing]) -> dg.AssetCheckResult:
    """Report the gate that decides on each input path, as `history` does."""
    errors = [standing.error for standing in standings if standing.error]
    deciding = [standing.deciding for standing in standings]
    stopped = [comparison for comparison in deciding if comparison and not comparison.gate.passed]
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
    problem = " ".join(dict.fromkeys(errors + said)) or None
    return result(NO_DROP, _named(evaluation), problem, only_warn=not certain)


def result(
    spec: dg.AssetCheckSpec, subject: str, problem: str | None, *, only_warn: bool = False
) -> dg.AssetCheckResult:
    """Report a check on a version or an evaluation, which the UI's history then names."""
    return dg.AssetCheckResult(
        asset_key=spec.asset_key,
        check_name=spec.name,
        passed=problem is None,
        description=problem,
        metadata={"checked": subject},
        severity=dg.AssetCheckSeverity.WARN if only_warn else dg.AssetCheckSeverity.ERROR,
    )


def _named(evaluation: Evaluation) -> str:
    return f"{evaluation.name} on {evaluation.version}"
