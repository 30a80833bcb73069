"""Compares stored evaluations: a pair that a user named, or a round with its baselines."""

from collections import Counter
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
from cord_pipeline.comparison.side_by_side.pair import ComparedPair
from cord_pipeline.model.errors import suggest
from cord_pipeline.model.scores import SUPERSEDED, DocumentScore
from cord_pipeline.model.versions import Evaluation, EvaluationName, Version
from cord_pipeline.scoring.statistics.gate import OUTCOMES
from cord_pipeline.store.consistency import refuse_stale
from cord_pipeline.store.database import reading
from cord_pipeline.store.evaluations import evaluate_command
from cord_pipeline.store.home import Home
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline.store.versions import load_documents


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
        self._documents = load_documents(home, version.name, input_path, with_labels=False)
        self._evaluations = benchmark_evaluations(home, version.benchmark)

    def stored(self, evaluation: Evaluation) -> StoredEvaluation:
        return StoredEvaluation(self._home, self._version, evaluation, self._input_path)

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

    def pair(
        self, baseline: Evaluation, candidate: Evaluation, options: GateOptions = DEFAULT_GATE
    ) -> ComparedPair:
        return ComparedPair(
            self.compare(baseline, candidate, options),
            self.stored(candidate).documents,
            (self.scored(baseline), self.scored(candidate)),
            lambda: (self.stored(baseline).predictions, self.stored(candidate).predictions),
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
            with reading(self._home):  # one connection, as there can be hundreds
                for evaluation in unread:
                    stored = self.stored(evaluation)
                    counts = counts_by_protocol(self._documents, self._all_scores(stored))
                    self._rounds[evaluation.name] = ScoredRound(
                        evaluation.name, stored.summary, counts, stored.judgements
                    )

    def _all_scores(self, stored: StoredEvaluation) -> list[DocumentScore]:
        """Refuse a round that lost rows, or it would seem to share no protocol with others."""
        scores = stored.scores()
        scored, expected = Counter(score.protocol for score in scores), len(self._documents)
        # Scoring an old round again drops a superseded protocol, which its summary may still name.
        dropped = SUPERSEDED.keys() - scored.keys()
        if faults := [
            f"{scored[total.protocol]:,} of {expected:,} documents have a {total.protocol} score"
            for total in stored.summary.totals
            if scored[total.protocol] != expected and total.protocol not in dropped
        ]:
            refuse_stale("doc_scores", stored.evaluation.full_name, faults)
        return scores
