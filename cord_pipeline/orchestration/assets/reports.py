"""The assets that report to others. Each imports its own work, which `evaluate` need not await."""

from typing import Any

import dagster as dg
from pydantic import Field

from cord_pipeline.evaluation.inputs import AllSummaries, Summaries
from cord_pipeline.orchestration import checks
from cord_pipeline.orchestration.assets.defining import Events, plain_asset
from cord_pipeline.orchestration.metadata import preview, table_metadata
from cord_pipeline.orchestration.partitions import PARTITIONS
from cord_pipeline.scoring.score_text import counted, points
from cord_pipeline.store.home import Home


class DisclosureConfig(dg.Config):
    out: str | None = Field(None, description="By default published/VERSION/SYSTEM in the home.")
    evaluation: str | None = Field(None, description="SYSTEM@N. By default the latest.")
    input_path: str | None = None
    lang: str = Field("en", description="en or ko.")
    conditions: str | None = Field(None, description="The run conditions, in your own words.")
    licence: str | None = Field(None, description="The data set's, where none was frozen.")
    public: bool = Field(False, description="Publish values, though no open licence is recorded.")
    figures_only: bool = Field(False, description="Publish no label and no answer.")


class SiteConfig(dg.Config):
    out: str = Field("site", description="Relative to the home.")
    versions: list[str] = Field([], description="By default all.")
    systems: list[str] = Field([], description="By default all.")
    public: list[str] = Field([], description="Versions whose values anyone may see.")
    lang: str = Field("en", description="en or ko.")
    figures_only: bool = Field(False, description="Publish no label and no answer.")


@plain_asset(partitions_def=PARTITIONS, check_specs=[checks.LOGGED], kinds={"mlflow"})
def mlflow_runs(summary: Summaries) -> Events:
    """The version's evaluations as MLflow runs. Present when the config has `[mlflow]`."""
    from cord_pipeline.publishing.mlflow_runs import update_mlflow

    logged, problem = update_mlflow(summary.home, summary.version)
    yield dg.Output(None, metadata={"answer": problem or f"Logged {counted(logged, 'new run')}."})
    yield checks.result(checks.LOGGED, summary.version.name, problem, only_warn=True)


@plain_asset(partitions_def=PARTITIONS)
def disclosure(config: DisclosureConfig, summary: AllSummaries) -> Events:
    """The folder of evidence that a stranger can verify."""
    from cord_pipeline.publishing.folder import publish

    chosen = summary.choose(config.evaluation, config.input_path)
    home, evaluation = chosen.home, chosen.evaluation
    out = home.root / (config.out or f"published/{evaluation.version}/{evaluation.system}")
    options = config.model_dump(exclude={"out", "evaluation"})
    name = config.evaluation or evaluation.system
    files, advice = publish(home, evaluation.version, name, out, **options)
    answer = f"Published {evaluation.name} in {counted(len(files), 'file')}. {advice or ''}"
    metadata: dict[str, Any] = {"answer": answer.strip(), "folder": dg.MetadataValue.path(out)}
    yield dg.Output((files, advice), metadata=metadata)


# It reads every version and system, so no one partition of `summary` is its input.
@plain_asset(deps=["summary"])
def site(config: SiteConfig, home: dg.ResourceParam[Home]) -> Events:
    """The static benchmark page, with the disclosure folders that it links to."""
    from cord_pipeline.publishing.site.building import build_site

    page, advice = build_site(home, home.root / config.out, **config.model_dump(exclude={"out"}))
    answer = " ".join([f"Wrote {page.name}.", *advice])
    metadata: dict[str, Any] = {"answer": answer, "page": dg.MetadataValue.path(page)}
    yield dg.Output((page, advice), metadata=metadata)


@plain_asset(
    metadata=table_metadata("correction_rate"), check_specs=[checks.PROMISE], kinds={"duckdb"}
)
def correction_rate(home: dg.ResourceParam[Home]) -> Events:
    """How much reviewers corrected in production, by system, key, slice, week and badge."""
    from cord_pipeline.review.correction_rate import store_correction_rates
    from cord_pipeline.review.thresholds.monitoring import broken_promises, check_promises
    from cord_pipeline.review.thresholds.wording import check_text

    rates = store_correction_rates(home)
    first = [
        {
            "of": rate.system,
            "by": rate.dimension,
            "name": rate.name,
            "fields": rate.fields,
            "corrected %": points(rate.rate),
        }
        for rate in rates[:10]
    ]
    overall = [
        f"{rate.system}: {points(rate.rate)}% of {counted(rate.fields, 'field')} corrected."
        for rate in rates
        if rate.dimension == "system"
    ]
    answer = " ".join(overall) or "No review is finished."
    yield dg.Output(
        None,
        metadata={"answer": answer, "dagster/row_count": len(rates), "preview": preview(first)},
    )
    promises = check_promises(home)
    problem = " ".join(map(check_text, broken_promises(promises))) or None
    yield checks.result(checks.PROMISE, counted(len(promises), "threshold"), problem)
