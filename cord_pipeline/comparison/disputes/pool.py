"""All the disputes between two rounds, in the seeded order in which they are judged."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nsmallest
from typing import Literal, NamedTuple

from cord_pipeline.comparison.disputes.finding import config_from_answers, find_disputes
from cord_pipeline.comparison.slices import slice_members
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.disputes import Dispute
from cord_pipeline.model.documents import Document
from cord_pipeline.model.fingerprints import digest
from cord_pipeline.model.predictions import Prediction

MOST_ASKED = 3
"""Of one document. Its errors come in clumps, so a seeded sample stands for the other disputes."""

PartKind = Literal["overall", "key", "slice"]


@dataclass(frozen=True)
class DisputedDocument:
    document: Document
    disputes: Sequence[Dispute]
    sample: Mapping[str, float]  # by id, the disputed values that each asked dispute stands for

    @cached_property
    def asked(self) -> list[Dispute]:
        """The disputes that must have a ruling before the document counts."""
        return [dispute for dispute in self.disputes if dispute.id in self.sample]


class Part(NamedTuple):
    """The whole pool, a key or a slice, and what is at stake in it."""

    kind: PartKind
    name: str
    documents: int
    values: int  # the places that either round fills
    stakes: Mapping[int, int]  # its disputed values, by the document's place in the order

    @property
    def disputed_values(self) -> int:
        return sum(self.stakes.values())

    @property
    def disputed_share(self) -> float | None:
        return self.disputed_values / self.values if self.values else None

    def weight(self, dispute: Dispute) -> int:
        """Count this part's values in a dispute of one of its documents."""
        question = dispute.question
        if self.kind != "key":
            return question.weight
        return sum(key == self.name for key, _ in question.a or question.b)


@dataclass(frozen=True)
class Pool:
    """Two rounds' disputes on the documents of one input path."""

    seed: str
    config: ScoringConfig  # completed from the two rounds' answers
    disputed: Sequence[DisputedDocument]  # in the seeded order
    overall: Part
    parts: Sequence[Part]  # the keys, then the slices
    left_out: Sequence[str]  # the documents that either round was trained on

    def disputes(self) -> Iterator[Dispute]:
        for disputed in self.disputed:
            yield from disputed.disputes

    @cached_property
    def by_id(self) -> dict[str, Dispute]:
        return {dispute.id: dispute for dispute in self.disputes()}

    @cached_property
    def by_document(self) -> dict[str, DisputedDocument]:
        return {disputed.document.id: disputed for disputed in self.disputed}


def seed_of(benchmark: str) -> str:
    """Return the seed of all a benchmark's versions, so that every pair meets judged documents."""
    return digest(["disputes", benchmark])[:16]


def build_pool(
    documents: Sequence[Document],
    baseline: Sequence[Prediction],
    candidate: Sequence[Prediction],
    config: ScoringConfig,
    seed: str,
    trained_on: Collection[str] = (),
) -> Pool:
    """Find the disputes. A failed or missing answer has no values, so it disputes all others."""
    kept = [document for document in documents if document.id not in trained_on]
    kept.sort(key=lambda document: digest([seed, document.id]))
    old, new = ({p.id: p.tree or {} for p in answers} for answers in (baseline, candidate))
    trees = [[answers.get(document.id, {}) for document in kept] for answers in (old, new)]
    config = config_from_answers(config, *trees)
    disputed: list[DisputedDocument] = []
    sizes, stakes, places = [], {}, {}
    key_values: Counter[str] = Counter()
    key_stakes: dict[str, dict[int, int]] = defaultdict(dict)
    for position, (document, *answers) in enumerate(zip(kept, *trees, strict=True)):
        disputes, agreed = find_disputes(document, answers[0], answers[1], config)
        at_stake = Counter(key for d in disputes for key, _ in d.question.a or d.question.b)
        key_values.update(agreed + at_stake)
        sizes.append(agreed.total() + at_stake.total())
        if disputes:
            places[position] = place = len(disputed)
            stakes[place] = at_stake.total()
            for key, count in at_stake.items():
                key_stakes[key][place] = count
            disputed.append(DisputedDocument(document, disputes, _sample(disputes, seed)))
    parts = [
        Part("key", key, len(kept), n, key_stakes[key]) for key, n in sorted(key_values.items())
    ]
    for name, members in slice_members(kept).items():
        in_slice = {places[m]: stakes[places[m]] for m in members if m in places}
        parts.append(Part("slice", name, len(members), sum(sizes[m] for m in members), in_slice))
    overall = Part("overall", "overall", len(kept), sum(sizes), stakes)
    left_out = sorted(document.id for document in documents if document.id in trained_on)
    return Pool(seed, config, disputed, overall, parts, left_out)


def _sample(disputes: list[Dispute], seed: str) -> dict[str, float]:
    """Draw among the disputed values, so that a row is asked as often as it weighs."""
    if len(disputes) <= MOST_ASKED:
        return {dispute.id: dispute.question.weight for dispute in disputes}
    values = [(d.id, number) for d in disputes for number in range(d.question.weight)]
    drawn = Counter(name for name, _ in nsmallest(MOST_ASKED, values, lambda v: digest([seed, v])))
    return {name: times * len(values) / MOST_ASKED for name, times in drawn.items()}
