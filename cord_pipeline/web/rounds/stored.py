"""The rounds of a home: which can be chosen, and their history."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends

from cord_pipeline.comparison.ancestry import baselines_of, benchmark_evaluations, in_round_order
from cord_pipeline.comparison.pairs import find_pair
from cord_pipeline.model.scores import Signature
from cord_pipeline.model.versions import Evaluation, Version
from cord_pipeline.publishing.gathering import evaluation_date
from cord_pipeline.publishing.site.content import ShownRound
from cord_pipeline.store.database import Database, reads
from cord_pipeline.store.evaluations import list_evaluations
from cord_pipeline.store.home import Home
from cord_pipeline.store.scores import load_summary
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline.store.versions import find_version, list_versions
from cord_pipeline.web.pages import HomeParameter, link

PAIR = "/{version}/{input_path}/{baseline}/{candidate}"


@dataclass(frozen=True)
class Choice:
    """A version on one input path, and the rounds that can be compared there."""

    version: Version
    input_path: str
    evaluations: Sequence[Evaluation]  # of the whole benchmark

    @property
    def name(self) -> str:
        return f"{self.version.name}/{self.input_path}"

    @property
    def rounds(self) -> list[Evaluation]:
        ordered = in_round_order(self.evaluations, self.version.name)
        return [evaluation for evaluation in ordered if evaluation.usable_on(self.input_path)]

    def latest_pair(self) -> tuple[Evaluation, Evaluation]:
        """Return the last round, after the nearest of its baselines. It takes two rounds."""
        *_, before, last = self.rounds
        baselines = baselines_of(self.evaluations, last, self.input_path).rounds
        return next(iter(baselines.values()), before), last


@dataclass(frozen=True)
class ChosenPair:
    choice: Choice
    baseline: Evaluation
    candidate: Evaluation

    @property
    def state(self) -> str:
        """Name all that the comparison depends on. Other rounds bear on its gate."""
        rounds = [
            (e.version, e.name, e.parent, e.answered_at, e.usable) for e in self.choice.evaluations
        ]
        return repr((self.address, self.choice.version.frozen_at, rounds))

    @property
    def address(self) -> str:
        section = "rounds" if self.choice.version.has_labels else "disputes"
        place = self.choice.version.name, self.choice.input_path
        return link(section, *place, self.baseline.name, self.candidate.name)

    def stored(self, home: Home) -> tuple[StoredEvaluation, StoredEvaluation]:
        version, path = self.choice.version, self.choice.input_path
        return (
            StoredEvaluation(home, version, self.baseline, path),
            StoredEvaluation(home, version, self.candidate, path),
        )


@reads
def list_choices(db: Database) -> list[Choice]:
    """List the versions that have a round, with the one that was evaluated last first."""
    evaluations = list_evaluations(db, with_withdrawn=True)
    last = {found.version: place for place, found in enumerate(evaluations) if found.usable}
    versions = [v for v in list_versions(db, with_unlabelled=True) if v.name in last]
    by_benchmark = {
        name: benchmark_evaluations(db, name) for name in {v.benchmark for v in versions}
    }
    choices = (
        Choice(version, path, by_benchmark[version.benchmark])
        for version in sorted(versions, key=lambda version: -last[version.name])
        for path in version.input_paths
    )
    return [choice for choice in choices if choice.rounds]


@reads
def choose_pair(
    db: Database, version: str, input_path: str | None, baseline: str, candidate: str
) -> ChosenPair:
    found = find_version(db, version, with_unlabelled=True)
    old, new, path = find_pair(db, found, baseline, candidate, input_path)
    return ChosenPair(Choice(found, path, benchmark_evaluations(db, found.benchmark)), old, new)


def _pair(
    home: HomeParameter, version: str, input_path: str, baseline: str, candidate: str
) -> ChosenPair:
    return choose_pair(home, version, input_path, baseline, candidate)


PairParameter = Annotated[ChosenPair, Depends(_pair)]


@reads
def round_history(db: Database, signature: Signature) -> list[ShownRound]:
    """List the rounds that have a score under this signature."""
    version = find_version(db, signature.version)
    choice = Choice(version, signature.input_path, benchmark_evaluations(db, version.benchmark))
    summaries = ((e, load_summary(db, version, e, choice.input_path)) for e in choice.rounds)
    return [
        ShownRound(e.name, e.system, e.number, e.parent, evaluation_date(e), total)
        for e, summary in summaries
        if (total := summary.total(signature.protocol)) and total.value is not None
    ]
