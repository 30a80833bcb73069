"""Rules on disputes by a third reading of the document: a model's answer, or labels."""

from collections import Counter
from collections.abc import Iterator

from cord_pipeline.comparison.disputes.finding import align_answers
from cord_pipeline.comparison.disputes.pool import DisputedDocument
from cord_pipeline.comparison.disputes.settling import CHOICE_OF
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.disputes import Choice, Dispute
from cord_pipeline.model.tree import Tree
from cord_pipeline.scoring.protocols.alignment import Alignment


def choices_by_reference(
    disputed: DisputedDocument, reference: Tree, answers: tuple[Tree, Tree], config: ScoringConfig
) -> Iterator[tuple[Dispute, Choice]]:
    """Side with the round that the reference agrees with. `answers` has the baseline's first."""
    standings = [
        _standing(align_answers(disputed.document, reference, answer, config)) for answer in answers
    ]
    for dispute in disputed.disputes:
        old, new = (
            Counter(standing[path] for path in paths)
            for standing, paths in zip(standings, dispute.paths, strict=True)
        )
        are_right = _is_right(old, new), _is_right(new, old)
        a, b = are_right[::-1] if dispute.candidate_side == "a" else are_right
        yield dispute, CHOICE_OF[a, b]


def _standing(alignment: Alignment) -> dict[str, str]:
    """Say of each answered value whether the reference has it, has another there, or has none."""
    standing = {}
    for reference, answered in alignment.pairs:
        missed = {entry.value.key for entry in reference if not entry.matched}
        for entry in answered:
            unmatched = "wrong" if entry.value.key in missed else "extra"
            standing[entry.value.path] = "right" if entry.matched else unmatched
    return standing


def _is_right(side: Counter[str], other: Counter[str]) -> bool:
    """A row is right where most of it is; nothing is right where most of the other is extra."""
    return 2 * side["right"] > side.total() if side else 2 * other["extra"] > other.total()
