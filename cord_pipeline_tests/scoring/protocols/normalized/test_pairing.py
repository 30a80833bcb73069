"""The pairing against an exhaustive search, and against SciPy on tables too long for that."""

import random
from itertools import permutations

import pytest
from scipy.optimize import linear_sum_assignment

from cord_pipeline import score
from cord_pipeline.scoring.protocols.normalized import pairing, protocol
from cord_pipeline_tests.scoring.cases import damaged, random_tree, score_one, shuffled

TEXTS = ("5", "$5", "€5", "6", "$6", "tea")


def same(label, predicted):
    """`5` equals both `$5` and `€5`, which differ."""
    return label == predicted or label == predicted[1:] or predicted == label[1:]


@pytest.fixture(autouse=True)
def score_whatever_the_keys(monkeypatch):
    """Random trees can share almost no key, which users would be told about."""
    monkeypatch.setattr("cord_pipeline.formats.answers.saved_answers.diagnose", lambda *_, **__: [])


def most_equal(label, predicted):
    if isinstance(label, str) or isinstance(predicted, str):
        return isinstance(label, str) and isinstance(predicted, str) and same(label, predicted)
    total = 0
    for key in label.keys() & predicted.keys():
        fewer, more = sorted((label[key], predicted[key]), key=len)
        weights = [[most_equal(one, other) for other in more] for one in fewer]
        orders = permutations(range(len(more)), len(fewer))
        total += max(sum(row[at] for row, at in zip(weights, o, strict=True)) for o in orders)
    return total


def counts(labels, answer, **options):
    return score_one(labels, answer, protocols="normalized", **options).documents[0]


def all_amounts(*trees, parent=""):
    rules = {}
    for key, items in (item for tree in trees for item in tree.items()):
        inner = [item for item in items if isinstance(item, dict)]
        rules |= {parent + key: {"kind": "amount"}} | all_amounts(*inner, parent=f"{parent}{key}.")
    return rules


def cases(number):
    for seed in range(number):
        draw = random.Random(seed)
        labels = random_tree(draw, texts=TEXTS)
        answer = damaged(draw, labels, TEXTS)
        if answer.keys() & labels.keys():  # otherwise one side looks wrapped, and is unwrapped
            yield draw, labels, answer


@pytest.mark.parametrize(
    ("lifted", "trees"), [(None, 150), ("DENSE_CELLS", 40), ("DENSE_INNER_CELLS", 150)]
)
def test_rows_at_every_depth_are_paired_for_the_most_equal_values(monkeypatch, lifted, trees):
    if lifted:
        monkeypatch.setattr(pairing, lifted, 0)
    for _, labels, answer in cases(trees):
        found = counts(labels, answer, config={"keys": all_amounts(labels)})
        assert found.hit == most_equal(labels, answer)


def test_neither_a_wrapping_key_nor_the_order_of_rows_changes_a_score():
    for draw, labels, answer in cases(100):
        plain = counts(labels, answer)
        assert counts({"all": labels}, {"all": answer}) == plain
        assert counts(shuffled(draw, labels, True), shuffled(draw, answer, True)) == plain


def test_counting_alone_gives_the_counts_of_judging():
    for _, labels, answer in cases(200):
        result = score_one(labels, answer, protocols="normalized")
        judged, _ = protocol.judge(result._labels[0], result.answers[0], result._config)
        assert result.documents[0] == judged


def test_a_bare_array_scores_as_the_same_rows_under_a_key():
    for seed in range(50):
        draw = random.Random(seed)
        labels = [random_tree(draw, 1) for _ in range(3)]
        answer = [damaged(draw, row) or row for row in reversed(labels)]
        assert counts(labels, answer) == counts({"all": labels}, {"all": answer})


def test_an_array_of_parts_or_pages_is_still_one_object():
    tea, pie = {"name": "Tea"}, {"name": "Pie"}
    labels = {"items": [tea, pie], "total": "9"}
    assert counts(labels, [{"items": [tea, pie]}, {"total": "9"}]).f1 == 1
    assert counts(labels, [{"items": [tea]}, {"items": [pie], "total": "9"}]).f1 == 1


def most_in_pairs(labels, answer, weigh=lambda one, other: len(one.items() & other.items())):
    weights = [[weigh(one, other) for other in answer] for one in labels]
    best = zip(*linear_sum_assignment(weights, maximize=True), strict=True)
    return sum(weights[row][column] for row, column in best)


@pytest.mark.parametrize("seed", range(8))
def test_long_tables_with_common_values_are_paired_as_well_as_by_a_dense_solver(seed):
    draw = random.Random(seed)
    spreads = {"name": draw.choice((40, 400)), "price": 60, "count": 3, "unit": 2, "tax": 1}

    def row():
        return {k: f"v {draw.randrange(n)}" for k, n in spreads.items() if draw.random() < 0.9}

    labels = [row() for _ in range(130)]
    answer = [r | {k: v for k, v in row().items() if draw.random() < 0.6} for r in labels[9:]]
    best = most_in_pairs(labels, answer)
    assert counts({"rows": labels}, {"rows": answer}).hit == best
    within = ([{"inner": row} for row in side] for side in (labels, answer))
    assert counts(*({"rows": side} for side in within)).hit == best


@pytest.mark.parametrize("as_matrix", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_long_tables_with_tolerances_are_paired_as_by_a_dense_solver(monkeypatch, seed, as_matrix):
    if as_matrix:
        monkeypatch.setattr(pairing, "_MOST_LINKS", -1)
        monkeypatch.setattr(pairing, "_LINKS_A_ROW", -1)
    draw = random.Random(seed)

    def row(name):
        return {
            "name": f"{name} {draw.randrange(99)}",
            "n": draw.randrange(9),
            "m": draw.randrange(5),
        }

    def weigh(one, other):
        return sum(abs(one[key] - other[key]) <= limit for key, limit in limits.items()) + (
            one["name"] == other["name"]
        )

    limits = {"n": seed % 2, "m": seed // 2}
    labels, answer = [row("a") for _ in range(140)], [row(draw.choice("ab")) for _ in range(130)]
    config = {"keys": {f"rows.{key}": {"tolerance": limit} for key, limit in limits.items()}}
    found = counts({"rows": labels}, {"rows": answer}, config=config)
    assert found.hit == most_in_pairs(labels, answer, weigh)


@pytest.mark.parametrize("seed", range(4))
def test_tables_within_rows_are_paired_as_well_as_by_weighing_every_pair(seed):
    draw = random.Random(seed)

    def table():
        return [{key: f"v {draw.randrange(4)}" for key in "abc"} for _ in range(12)]

    labels = [table() for _ in range(34)]
    answer = [kept[:8] + table()[:3] for kept in labels[8:]] + [table() for _ in range(6)]
    found = counts(*({"boxes": [{"rows": rows} for rows in side]} for side in (labels, answer)))
    assert found.hit == most_in_pairs(labels, answer, most_in_pairs)


def test_deeply_nested_lists_are_weighed_once():
    def nested(leaf):
        tree = {"v": leaf}
        for _ in range(28):
            tree = {"rows": [tree, {"v": "other"}, {"v": leaf + "!"}]}
        return tree

    assert score([nested("a")], [nested("b")], protocols="normalized").documents[0].hit == 28
