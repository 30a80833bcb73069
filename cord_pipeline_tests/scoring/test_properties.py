"""What holds for any labels and any answer."""

import random
from collections import Counter

import pytest

from cord_pipeline import score
from cord_pipeline.model.tree import tree_values
from cord_pipeline.scoring.breakdown.causes import CAUSES
from cord_pipeline.scoring.protocols.registry import PROTOCOLS, find_protocol
from cord_pipeline_tests.scoring.cases import AMOUNTS, KEYED, count, pair, random_pairs, shuffled

PAIRS = list(random_pairs(200))
JUDGING = [protocol.name for protocol in PROTOCOLS if protocol.matches_values]


def judge(protocol, labels, answer):
    return find_protocol(protocol).judge(*pair(labels, answer), AMOUNTS)


def verdicts(protocol, labels, answer):
    judgements = judge(protocol, labels, answer)[1]
    return Counter((j.side, j.key, j.text, j.matched, j.cause) for j in judgements)


@pytest.mark.parametrize("protocol", ["containment", *KEYED])
def test_labels_against_themselves_score_1(protocol):
    assert {count(protocol, labels, labels).score for labels, _ in PAIRS} == {1}


@pytest.mark.parametrize("protocol", ["containment", *KEYED])
def test_key_order_never_matters(protocol):
    draw = random.Random(0)
    for labels, answer in PAIRS:
        reordered = count(protocol, shuffled(draw, labels), shuffled(draw, answer))
        assert reordered == count(protocol, labels, answer)


@pytest.mark.parametrize("protocol", JUDGING)
def test_row_order_changes_no_count_and_no_cause(protocol):
    draw = random.Random(0)
    for trees in PAIRS:
        reordered = [shuffled(draw, tree, rows=True) for tree in trees]
        assert count(protocol, *reordered) == count(protocol, *trees)
        assert verdicts(protocol, *reordered) == verdicts(protocol, *trees)


@pytest.mark.parametrize("protocol", JUDGING)
def test_every_value_is_judged_once_and_the_judgements_give_the_counts(protocol):
    for labels, answer in PAIRS:
        counts, judgements = judge(protocol, labels, answer)
        assert counts == count(protocol, labels, answer)
        texts = {(j.side, j.path): j.text for j in judgements}
        for side, other, tree, matches in (
            ("label", "prediction", labels, counts.hit),
            ("prediction", "label", answer, counts.supported),
        ):
            own = [j for j in judgements if j.side == side]
            assert [j.path for j in own] == [value.path for value in tree_values(tree)]
            assert sum(j.matched for j in own) == matches
            assert all(texts[other, j.other_path] == j.other_text for j in own if j.matched)


@pytest.mark.parametrize("protocol", ["fields", "normalized"])
def test_causes_sum_to_the_loss(protocol):
    for start in range(0, len(PAIRS), 10):
        result = score(*zip(*PAIRS[start : start + 10], strict=True), protocols=protocol)
        assert sum(c.points for c in result.causes) == pytest.approx(100 - 100 * result.headline)
        assert {cause.cause for cause in result.causes} <= CAUSES.keys()


def test_rows_is_never_kinder_than_fields_or_the_first_normalized():
    for trees in PAIRS:
        hits = {name: count(name, *trees).hit for name in ("rows", "fields", "normalized/1")}
        assert hits["rows"] == min(hits.values())
