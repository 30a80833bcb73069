"""The assets below `summary`. Each imports its own work, which `evaluate` need not wait for."""

import dagster as dg
from pydantic import Field

from cord_pipeline.comparison.baselines import compare_with_baselines, comparison_rows
from cord_pipeline.orchestration import checks
from cord_pipeline.orchestration.assets import GROUP, Events, stored, table_asset
from cord_pipeline.orchestration.metadata import preview, table_metadata
from cord_pipeline.orchestration.partitions import PARTITIONS
from cord_pipeline.orchestration.resources import Partition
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


@table_asset("doc_scores", "summary", check_specs=[checks.NO_DROP])
def comparison(partition: dg.ResourceParam[Partition]) -> Events:
    """The verdict against the previous evaluation, and against the parent or the last round."""
    found = compare_with_baselines(partition.home, partition.version, partition.evaluation)
    said = [c.sentence for standing in found.values() for c in standing.comparisons.values()]
    verdicts = {"verdicts": "\n".join(said)} if said else {}
    yield stored(comparison_rows(partition.evaluation, found), **verdicts)
    yield checks.no_drop(found.values())


@dg.asset(
    deps=["doc_scores", "summary"],
    partitions_def=PARTITIONS,
    check_specs=[checks.LOGGED],
    group_name=GROUP,
    kinds={"mlflow"},
)
def mlflow_runs(partition: dg.ResourceParam[Partition]) -> Events:
    """The version's evaluations as MLflow runs. Present when the config has `[mlflow]`."""
    from cord_pipeline.publishing.mlflow_runs import update_mlflow

    logged, problem = update_mlflow(partition.home, partition.version)
    yield dg.Output(None, metadata={"logged": logged})
    yield checks.result(checks.LOGGED, problem, only_warn=True)


@dg.asset(
    deps=["sample_list", "raw_predictions", "doc_scores", "value_breakdown", "summary"],
    partitions_def=PARTITIONS,
    group_name=GROUP,
)
def disclosure(config: DisclosureConfig, partition: dg.ResourceParam[Partition]) -> dg.Output[None]:
    """The folder of evidence that a stranger can verify."""
    from cord_pipeline.publishing.folder import publish

    documents = partition.documents  # nothing is published from a version that was tampered with
    out = partition.home.root / (
        config.out or f"published/{partition.version_name}/{partition.system}"
    )
    files, advice = publish(
        partition.home,
        partition.version_name,
        config.evaluation or partition.system,
        out,
        input_path=config.input_path,
        lang=config.lang,
        conditions=config.conditions,
        licence=config.licence,
        public=config.public,
        figures_only=config.figures_only,
    )
    return dg.Output(
        None,
        metadata={
            "folder": dg.MetadataValue.path(out),
            "files": dg.MetadataValue.json([file.name for file in files]),
            "documents": len(documents),
            **({"advice": advice} if advice else {}),
        },
    )


@dg.asset(deps=["summary"], group_name=GROUP)
def site(config: SiteConfig, home: dg.ResourceParam[Home]) -> dg.Output[None]:
    """The static benchmark page, with the disclosure folders that it links to."""
    from cord_pipeline.publishing.site.building import build_site

    page, advice = build_site(
        home,
        home.root / config.out,
        versions=config.versions,
        systems=config.systems,
        public=config.public,
        lang=config.lang,
        figures_only=config.figures_only,
    )
    said = {"advice": "\n".join(advice)} if advice else {}
    return dg.Output(None, metadata={"page": dg.MetadataValue.path(page), **said})


@dg.asset(metadata=table_metadata("correction_rate"), group_name=GROUP, kinds={"duckdb"})
def correction_rate(home: dg.ResourceParam[Home]) -> dg.Output[None]:
    """How much reviewers corrected in production, by system, key, slice, week and badge."""
    from cord_pipeline.review.correction_rate import store_correction_rates

    rates = store_correction_rates(home)
    first = [
        {
            "of": each.system,
            "by": each.dimension,
            "name": each.name,
            "fields": each.fields,
            "rate": each.rate,
        }
        for each in rates[:10]
    ]
    return dg.Output(None, metadata={"dagster/row_count": len(rates), "preview": preview(first)})
