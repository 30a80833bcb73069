"""The asset checks. They run inside their asset's step, on the rows as they were stored."""

import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence

import dagster as dg

from cord_pipeline.comparison.disputes.rounds import JudgedStanding
from cord_pipeline.comparison.disputes.wording import reasons as judged_reasons
from cord_pipeline.comparison.sections import first_few
from cord_pipeline.comparison.stored import Standing
from cord_pipeline.comparison.wording import GATE_SAYS, reasons
from cord_pipeline.model.errors import InputError, some_of
from cord_pipeline.model.versions import Evaluation
from cord_pipeline.orchestration.partitions import PARTITIONS
from cord_pipeline.scoring.statistics.gate import Outcome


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
PROMISE = dg.AssetCheckSpec(
    "promised_error_holds",
    asset="correction_rate",
    description="The reviewed sample of what skips review is wrong no more often than promised.",
)


def blocking(
    spec: dg.AssetCheckSpec, evaluation: Evaluation, faults: Sequence[str]
) -> Iterator[dg.AssetCheckResult]:
    """Report the check, and then stop the run in words that the command line can show."""
    found = some_of(faults)
    yield result(spec, evaluation.full_name, found or None)
    if faults:
        raise InputError(
            f"The check {spec.name} failed: {found}. The database was changed from outside. "
            "Restore the home from a copy, or begin a new evaluation."
        )


def no_drop(evaluation: Evaluation, standings: Collection[Standing]) -> dg.AssetCheckResult:
    """Report the gate that decides on each input path, as `history` does."""
    deciding = filter(None, (standing.deciding for standing in standings))
    gates = [(c.gate.outcome, c.baseline.name, reasons(c)) for c in deciding]
    return _gate(NO_DROP, evaluation, gates, [s.error for s in standings if s.error])


def not_worse(evaluation: Evaluation, standings: Collection[JudgedStanding]) -> dg.AssetCheckResult:
    """Report the gate against each baseline, on a version without labels."""
    compared = (c for standing in standings for c in standing.comparisons.values())
    gates = [(c.assessment.outcome, c.baseline, judged_reasons(c)) for c in compared]
    return _gate(NOT_WORSE, evaluation, gates, [s.error for s in standings if s.error])


def stop_on_errors(results: Iterable[dg.AssetCheckResult]) -> None:
    """Fail the run with what its failed checks say. A warning fails none."""
    failed = (r for r in results if not r.passed and r.severity == dg.AssetCheckSeverity.ERROR)
    if said := " ".join(str(error.description) for error in failed):
        raise InputError(said)


def result(
    spec: dg.AssetCheckSpec, subject: str, problem: str | None, *, only_warn: bool = False
) -> dg.AssetCheckResult:
    """Report a check on a version or an evaluation, which the UI's history then names."""
    return dg.AssetCheckResult(
        asset_key=spec.asset_key,
        check_name=spec.name,
        passed=problem is None,
        # The UI reads this as Markdown, and would fetch a picture that a key or slice names.
        description=problem and problem.replace("![", "! ["),
        metadata={"checked": subject},
        severity=dg.AssetCheckSeverity.WARN if only_warn else dg.AssetCheckSeverity.ERROR,
    )


def _gate(
    spec: dg.AssetCheckSpec,
    evaluation: Evaluation,
    gates: Sequence[tuple[Outcome, str, list[str]]],
    errors: list[str],
) -> dg.AssetCheckResult:
    """Each gate is its outcome, its baseline and its reasons. An undecided one only warns."""
    said = [
        " ".join([f"The gate {GATE_SAYS[outcome]} against {baseline}.", *first_few(why)])
        for outcome, baseline, why in gates
        if outcome != "passed"
    ]
    certain = errors or any(outcome == "failed" for outcome, *_ in gates)
    problem = " ".join(dict.fromkeys(errors + said)) or None
    return result(spec, evaluation.full_name, problem, only_warn=not certain)
