"""`[site]` in the home's config. `publish` follows its `figures_only` and `public` too."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cord_pipeline.formats.config import Config
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.versions import Evaluation, Version


@dataclass(frozen=True)
class Reference:
    """Someone else's published score. It is shown as given, and never ranked with ours."""

    model: str
    score: float
    metric: str
    source: str
    benchmark: str | None = None  # a benchmark or one version; by default, all

    def __post_init__(self) -> None:
        if not (self.model.strip() and self.metric.strip() and self.source.strip()):
            raise InputError(
                "a reference needs its model, its metric and its source. Fill them in."
            )


@dataclass(frozen=True)
class SiteSettings:
    title: str | None = None
    program: str | None = None  # the address at which readers get cord-pipeline's source
    conditions: Mapping[str, str] | str | None = None  # by system, or for all
    figures_only: bool = False  # so that no run, from the UI either, can publish values
    public: tuple[str, ...] = ()  # versions whose values anyone may see, whatever their licence
    references: tuple[Reference, ...] = ()

    def __post_init__(self) -> None:
        if self.program and not self.program.startswith(("https://", "http://")):
            raise InputError("program must be a web address. Begin it with https://.")

    def conditions_of(self, evaluation: Evaluation) -> str | None:
        if isinstance(self.conditions, Mapping):
            return self.conditions.get(evaluation.name, self.conditions.get(evaluation.system))
        return self.conditions

    def references_of(self, version: Version) -> list[Reference]:
        names = (None, version.benchmark, version.name)
        return [reference for reference in self.references if reference.benchmark in names]


def read_settings(
    config: Config, versions: Sequence[Version], evaluations: Sequence[Evaluation]
) -> SiteSettings:
    """A misspelt name is refused, because what it stands over would silently be left out."""
    settings = config.section("site", SiteSettings)
    benchmarks = {name for version in versions for name in (version.benchmark, version.name)}
    systems = {name for evaluation in evaluations for name in (evaluation.system, evaluation.name)}
    for option, names, known in (
        ("public", settings.public, {version.name for version in versions}),
        ("references", [reference.benchmark for reference in settings.references], benchmarks),
        (
            "conditions",
            settings.conditions if isinstance(settings.conditions, Mapping) else (),
            systems,
        ),
    ):
        for name in names:
            if name is not None and name not in known:
                raise InputError(
                    f"{config.path}: site.{option} names '{name}', which is not in this home. "
                    f"{suggest(name, known)}"
                )
    return settings
