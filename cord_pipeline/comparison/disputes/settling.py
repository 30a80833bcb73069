"""Which disputes the rulings settle, whatever pair of rounds they were made for."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

from cord_pipeline.comparison.disputes.pool import Pool
from cord_pipeline.model.disputes import Cells, Choice, Dispute, Question, Ruling
from cord_pipeline.model.errors import InputError
from cord_pipeline.scoring.protocols.normalized.reading import ValueReader

Choices = Mapping[str, Choice]
"""By dispute id."""

CHOICE_OF: dict[tuple[bool, bool], Choice] = {
    (True, False): "a",
    (False, True): "b",
    (True, True): "both",
    (False, False): "neither",
}
"""By whether `a` is right, and whether `b` is."""


def settle(pool: Pool, rulings: Iterable[Ruling]) -> dict[str, Choice]:
    """Return a choice for each settled dispute. Of two rulings on one question, the later holds."""
    choices: dict[str, Choice] = {}
    of_other_rounds = defaultdict(list)
    for ruling in rulings:
        if ruling.dispute in pool.by_id:
            if ruling.choice != "skip" or ruling.dispute not in choices:
                choices[ruling.dispute] = ruling.choice
        elif ruling.document in pool.by_document and ruling.choice != "skip":
            of_other_rounds[ruling.document].append(ruling)
    for document, earlier in of_other_rounds.items():
        disputed = pool.by_document[document]
        reader = ValueReader(pool.config, disputed.document)
        for dispute, choice in _implied(disputed.disputes, earlier, reader):
            choices.setdefault(dispute, choice)
    return choices


def check_right_value(pool: Pool, dispute: Dispute, choice: Choice, right_value: str) -> None:
    """Refuse a right value that cannot go with this choice."""
    question, where = dispute.question, f"(document {dispute.document})"
    if choice != "neither" or question.weight > 1:
        raise InputError(f"only `neither` on a single value takes the right value {where}.")
    reader = ValueReader(pool.config, pool.by_document[dispute.document].document)
    for key, text in (*question.a, *question.b):
        if reader.read(text, key) == reader.read(right_value, key):
            raise InputError(
                f"'{right_value[:40]}' reads the same as '{text[:40]}' {where}. Choose that one "
                "in place of `neither`."
            )


def _implied(
    disputes: Sequence[Dispute], rulings: Sequence[Ruling], reader: ValueReader
) -> Iterator[tuple[str, Choice]]:
    """Settle the disputes whose two sides have each been ruled right or wrong in their place.

    One right value does not make a new one wrong, as a judge may accept both.
    """

    def meaning(cells: Cells) -> frozenset[tuple[str, Hashable]]:
        spelt = ((reader.key_of(key) or key, text) for key, text in cells)
        return frozenset((key, reader.read(text, key)) for key, text in spelt)

    def claims(question: Question) -> list[Hashable]:
        # "Nothing" is right or wrong only as the denial of one value: a list may hold others.
        a, b = meaning(question.a), meaning(question.b)
        return [(question.copy, a or ("not", b)), (question.copy, b or ("not", a))]

    asking = defaultdict(list)
    for dispute in disputes:
        for side, claim in enumerate(claims(dispute.question)):
            asking[claim].append((dispute.id, side, meaning(dispute.question.row)))
    known: dict[str, dict[int, bool]] = defaultdict(dict)
    for ruling in rulings:
        question, row = ruling.question, meaning(ruling.question.row)
        are_right = (ruling.choice in ("a", "both"), ruling.choice in ("b", "both"))
        facts = list(zip(claims(question), are_right, strict=True))
        if ruling.right_value:
            facts.append(((question.copy, meaning(((question.key, ruling.right_value),))), True))
        for claim, is_right in facts:
            places = [place for place in asking.get(claim, ()) if _may_be_one_row(row, place[2])]
            if len(places) == 1:
                known[places[0][0]][places[0][1]] = is_right
    for dispute_id, sides in known.items():
        if len(sides) == 2:
            yield dispute_id, CHOICE_OF[sides[0], sides[1]]


def _may_be_one_row(
    one: frozenset[tuple[str, Hashable]], other: frozenset[tuple[str, Hashable]]
) -> bool:
    """Tell whether two rows share most of their agreed values, and contradict in none."""
    contradict = {key for key, _ in one - other} & {key for key, _ in other - one}
    return not contradict and 2 * len(one & other) >= max(len(one), len(other))
