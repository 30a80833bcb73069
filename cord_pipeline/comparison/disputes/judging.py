"""Judging two stored rounds: the next dispute, a ruling, undo, and the progress so far."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from cord_pipeline.comparison.ancestry import ancestors
from cord_pipeline.comparison.disputes.pool import Pool, build_pool, seed_of
from cord_pipeline.comparison.disputes.result import JudgedComparison, judge_rounds
from cord_pipeline.comparison.disputes.settling import Choices, check_right_value, settle
from cord_pipeline.comparison.disputes.verdict import Assessment
from cord_pipeline.comparison.pairs import find_pair
from cord_pipeline.comparison.rounds import DEFAULT_GATE, GateOptions
from cord_pipeline.model.disputes import Choice, Dispute, Ruling
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.scores import DISPUTES
from cord_pipeline.model.versions import EvaluationName
from cord_pipeline.store.database import Database, reading, writing
from cord_pipeline.store.evaluations import list_evaluations
from cord_pipeline.store.home import Home
from cord_pipeline.store.review.changes import Receipt, apply_once
from cord_pipeline.store.review.rulings import append_rulings, load_rulings, training_files
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline.store.tables import now
from cord_pipeline.store.versions import find_version


class Decision(NamedTuple):
    """A ruling as a judge gives it."""

    dispute: str
    choice: Choice
    right_value: str | None = None


class Stored(NamedTuple):
    new: int
    changed: int  # they replace another ruling
    repeated: int  # they were there already, and were not stored again


@dataclass(frozen=True)
class Judging:
    """A pair of rounds on a version without labels.

    Keep one for as long as the pair is judged: it aligns the answers once, and reads the rulings
    afresh at every call.
    """

    baseline: StoredEvaluation
    candidate: StoredEvaluation

    @classmethod
    def find(
        cls, home: Home, version: str, baseline: str, candidate: str, input_path: str | None = None
    ) -> "Judging":
        with reading(home) as db:
            found = find_version(db, version, with_unlabelled=True)
            if found.has_labels:
                raise InputError(
                    f"{found.name} has labels, which settle every dispute: use `compare`. To judge "
                    "more documents, run `cord-pipeline freeze NAME FOLDER --unlabelled` and "
                    "evaluate both rounds on that."
                )
            old, new, path = find_pair(db, found, baseline, candidate, input_path)
        return cls(
            StoredEvaluation(home, found, old, path), StoredEvaluation(home, found, new, path)
        )

    @cached_property
    def pool(self) -> Pool:
        new, version = self.candidate, self.candidate.version
        with reading(new.home) as db:
            evaluations = list_evaluations(db, with_withdrawn=True)
            systems = {self.baseline.evaluation.system, new.evaluation.system}
            parents = (name for system in systems for name in ancestors(evaluations, system))
            trained = training_files(
                db, systems | {EvaluationName.parse(p).system for p in parents}
            )
        return build_pool(
            new.documents,
            self.baseline.predictions,
            new.predictions,
            version.scoring,
            seed_of(version.benchmark),
            {document.id for document in new.documents if document.source_hash in trained},
        )

    def rulings(self, *, by_model: bool = False) -> list[Ruling]:
        """List the standing rulings on the disputed documents, whatever rounds they were for."""
        home, benchmark = self.candidate.home, self.candidate.version.benchmark
        return load_rulings(home, benchmark, self._files, by_model=by_model)

    def progress(self) -> Assessment:
        """Return the verdict so far, with `open`, `choices` and `rulings_needed`."""
        pool = self.pool
        return Assessment(pool, settle(pool, self.rulings()), critical=pool.config.critical)

    def compare(self, options: GateOptions = DEFAULT_GATE) -> JudgedComparison:
        new = self.candidate
        if options.protocol:
            raise InputError(
                f"{new.version.name} has no labels, so no protocol can score it. Leave out "
                "--protocol."
            )
        return judge_rounds(
            new.version.signature(DISPUTES, new.input_path, "pooled"),
            (self.baseline.evaluation.name, new.evaluation.name),
            self.pool,
            self.rulings() + self.rulings(by_model=True),
            options.tolerance,
            options.critical,
        )

    def upcoming(self, choices: Choices, taken: Collection[str] = ()) -> Iterator[Dispute]:
        """Yield the open disputes in the order of judging, those outside the samples last.

        `taken` has the ids of the documents that other judges have open.
        """
        free = [found for found in self.pool.disputed if found.document.id not in taken]
        yield from (d for found in free for d in found.asked if d.id not in choices)
        for found in free:
            yield from (
                d for d in found.disputes if d.id not in choices and d.id not in found.sample
            )

    def rule(self, change_id: str, judge: str, decision: Decision) -> Receipt:
        """Store a ruling once, however often a change of this id arrives."""
        self._align()
        with writing(self.candidate.home) as db:
            return apply_once(db, change_id, lambda db: self._append(db, judge, [decision]))

    def undo(self, change_id: str, judge: str, dispute: str) -> Receipt:
        """Take back this judge's last ruling on a dispute. An earlier one then holds again."""

        def take_back(db: Database) -> None:
            made = [r for r in self.rulings() if (r.dispute, r.judge) == (dispute, judge)]
            if not made:
                raise InputError(f"{judge} has no ruling on this dispute to take back.")
            benchmark = self.candidate.version.benchmark
            append_rulings(db, benchmark, self._files, made[-1:], taken_back=True)

        self._align()
        with writing(self.candidate.home) as db:
            return apply_once(db, change_id, take_back)

    def rule_all(
        self, judge: str, decisions: Sequence[Decision], *, by_model: bool = False
    ) -> Stored:
        """Store all the rulings or none. Those that say what is stored already are passed over."""
        self._align()
        with writing(self.candidate.home) as db:
            earlier = [
                r for r in self.rulings(by_model=by_model) if not by_model or r.judge == judge
            ]
            choices = settle(self.pool, earlier)
            right_values = {ruling.dispute: ruling.right_value for ruling in earlier}
            fresh = [d for d in decisions if _is_news(d, choices, right_values)]
            self._append(db, judge, fresh, by_model=by_model)
        changed = sum(decision.dispute in choices for decision in fresh)
        return Stored(len(fresh) - changed, changed, len(decisions) - len(fresh))

    @cached_property
    def _files(self) -> dict[str, str | None]:
        return {found.document.id: found.document.source_hash for found in self.pool.disputed}

    def _align(self) -> Pool:
        """Do the slow part before the database is locked."""
        return self.pool

    def _append(
        self, db: Database, judge: str, decisions: Iterable[Decision], *, by_model: bool = False
    ) -> None:
        if not judge.strip():
            raise InputError("A ruling needs its judge's name. Give one.")
        rulings = []
        for name, choice, right_value in decisions:
            if not (dispute := self.pool.by_id.get(name)):
                raise InputError(f"These two rounds have no dispute '{name}'.")
            if right_value:
                check_right_value(self.pool, dispute, choice, right_value)
            asked = dispute.document, dispute.question
            rulings.append(
                Ruling(name, *asked, choice, judge.strip(), now(), right_value, by_model)
            )
        append_rulings(db, self.candidate.version.benchmark, self._files, rulings)


def _is_news(decision: Decision, choices: Choices, right_values: Mapping[str, str | None]) -> bool:
    if decision.dispute not in choices:
        return True
    corrects = decision.right_value not in (None, right_values.get(decision.dispute))
    return corrects or decision.choice not in ("skip", choices[decision.dispute])
