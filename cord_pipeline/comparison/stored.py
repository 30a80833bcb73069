"""Compares stored evaluations: a pair that a user named, or a round with its baselines."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import NamedTuple

from cord_pipeline.comparison.ancestry import (
    Relation,
    baselines_of,
    benchmark_evaluations,
    earlier_rounds,
)
from cord_pipeline.comparison.result import Comparison
from cord_pipeline.comparison.rounds import (
    DEFAULT_GATE,
    EarlierRounds,
    GateOptions,
    ScoredRound,
    compare_rounds,
    counts_by_protocol,
)
from cord_pipeline.model.errors import suggest
from cord_pipeline.model.scores import Judgement
from cord_pipeline.model.versions import Evaluation, EvaluationName, Version
from cord_pipeline.scoring.statistics.gate import OUTCOMES
from cord_pipeline.store.database import reading
from cord_pipeline.store.evaluations import evaluate_command
from cord_pipeline.store.home import Home
from cord_pipeline.store.scores import load_judgements, load_scores, load_summary
from cord_pipeline.store.versions import load_documents

_JUDGEMENTS_AT_ONCE = 100_000


class Standing(NamedTuple):
    """A round against its baselines, on one input path."""

    comparisons: dict[Relation, Comparison]
    error: str | None  # why its parent could not be compared with

    @property
    def deciding(self) -> Comparison | None:
        """The one whose gate came out worst. After an error, only a failed one decides."""
        ranked = sorted(self.comparisons.values(), key=lambda c: -OUTCOMES.index(c.gate.outcome))
        return next((c for c in ranked if c.gate.outcome == "failed" or not self.error), None)


class StoredRounds:
    """The rounds of one version on one input path. Each round's counts are read once."""

    def __init__(self, home: Home, version: Version, input_path: str) -> None:
        self._home, self._version, self._input_path = home, version, input_path
        self._rounds: dict[str, ScoredRound] = {}
        with reading(home) as db:
            self._documents = load_documents(db, version.name, input_path)
            self._evaluations = benchmark_evaluations(db, version.benchmark)

    def scored(self, evaluation: Evaluation) -> ScoredRound:
        self._load([evaluation])
        return self._rounds[evaluation.name]

    def compare(
        self, baseline: Evaluation, candidate: Evaluation, options: GateOptions = DEFAULT_GATE
    ) -> Comparison:
        earlier = earlier_rounds(self._evaluations, baseline, candidate, self._input_path)
        self._load([baseline, candidate, *earlier.rounds])
        return compare_rounds(
            self._documents,
            self.scored(baseline),
            self.scored(candidate),
            self._version.scoring.critical,
            options,
            EarlierRounds(list(map(self.scored, earlier.rounds)), earlier.basis, earlier.absent),
        )

    def standing(self, candidate: Evaluation, options: GateOptions = DEFAULT_GATE) -> Standing:
        """Compare a round with each of its baselines that can be scored alike."""
        baselines = baselines_of(self._evaluations, candidate, self._input_path)
        error = baselines.absent_parent and self._absent(candidate, baselines.absent_parent)
        comparisons = {}
        for relation, baseline in baselines.rounds.items():
            shared = self.scored(baseline).counts.keys() & self.scored(candidate).counts.keys()
            if options.protocol in shared if options.protocol else shared:
                comparisons[relation] = self.compare(baseline, candidate, options)
            elif relation != "last round" and not options.protocol:
                error = f"No protocol applies to both {candidate.name} and {baseline.name}."
        return Standing(comparisons, error)

    def _absent(self, candidate: Evaluation, parent: str) -> str:
        system = EvaluationName.parse(parent).system
        known = {evaluation.system for evaluation in self._evaluations} - {candidate.system}
        hint = f" {suggest(system, known)}" if known and system not in known else ""
        return (
            f"{candidate.name} names the parent '{parent}', which has no usable evaluation on "
            f"{self._version.name}, so it was not compared with it. Run "
            f"`{evaluate_command(self._version.name, system)}`, or evaluate {candidate.system} "
            f"again with another --parent.{hint}"
        )

    def _load(self, evaluations: list[Evaluation]) -> None:
        if unread := [found for found in evaluations if found.name not in self._rounds]:
            with reading(self._home) as db:
                for evaluation in unread:
                    scores = load_scores(db, evaluation, self._input_path)
                    self._rounds[evaluation.name] = ScoredRound(
                        evaluation.name,
                        load_summary(db, self._version, evaluation, self._input_path),
                        counts_by_protocol(self._documents, scores),
                        partial(self._judgements, evaluation),
                    )

    def _judgements(self, evaluation: Evaluation, protocol: str) -> Iterator[Judgement]:
        """Read a page at a time, so that neither the memory nor the lock is held for all."""
        for start in count(0, _JUDGEMENTS_AT_ONCE):
            with reading(self._home) as db:
                page = load_judgements(
                    db,
                    evaluation,
                    self._input_path,
                    protocol,
                    skip=start,
                    limit=_JUDGEMENTS_AT_ONCE,
                )
            yield from page
            if len(page) < _JUDGEMENTS_AT_ONCE:
                return
