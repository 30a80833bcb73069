import math

import numpy as np
import pytest

from cord_pipeline.comparison.disputes.verdict import Assessment
from cord_pipeline.scoring.statistics.anytime import looks
from cord_pipeline_tests.comparison.disputes.pools import pool_of, side_of

RIGHT = {f"k{n}": "right" for n in range(10)}


def wrong(*keys):
    return RIGHT | dict.fromkeys(keys, "wrong")


def by_truth(pool, documents=None):
    return {
        d.id: "a" if d.question.text("a") == "right" else "b"
        for disputed in pool.disputed[:documents]
        for d in disputed.disputes
    }


def test_the_margin_is_where_the_mixture_reaches_twenty():
    differences = np.array([2.0, -1, 2, 2, 1])
    total, squares, rho = 5 * looks(differences, np.full(9, 2.0)).margin[-1], 14, 1 / 12
    mixture = math.exp(rho * total**2 / (2 * (1 + rho * squares))) / math.sqrt(1 + rho * squares)
    assert mixture == pytest.approx(20)


@pytest.mark.parametrize("case", ["even", "clumps", "rare crashes against small slips"])
def test_a_judge_who_looks_after_every_document_is_seldom_misled(case):
    random, shape = np.random.default_rng(0), (1000, 400)
    stakes = np.where(random.random(shape) < (case != "even") / 31, 30.0, 1.0)
    signs = np.where(stakes > 1, -1, 1) if "crashes" in case else random.choice([-1, 1], shape)
    assert looks(signs * stakes, stakes).is_clear.any(axis=1).mean() <= 0.05


def test_the_verdict_comes_when_the_rulings_are_enough_and_mirrors_with_the_rounds():
    old, new = [wrong("k0")] * 60 + [RIGHT] * 40, [RIGHT] * 100
    pool = pool_of(old, new)
    before = Assessment(pool, {})
    assert (before.verdict, before.outcome, before.open) == ("unjudged", "undecided", 60)
    assert Assessment(pool, by_truth(pool, 5)).verdict == "unjudged"
    after = Assessment(pool, by_truth(pool, 12))
    assert (after.verdict, after.outcome, after.rulings_needed) == ("better", "passed", 0)
    assert after.overall.per_100_documents(after.overall.saved) == pytest.approx(60)
    assert after.overall.interval[0] > 0
    back = Assessment(pool_of(new, old), by_truth(pool, 12))
    assert (back.verdict, back.outcome) == ("worse", "failed")


def test_rulings_after_an_open_dispute_do_not_count():
    pool = pool_of([wrong("k0")] * 60, [RIGHT] * 60)
    choices = by_truth(pool)
    del choices[pool.disputed[2].disputes[0].id]
    assessment = Assessment(pool, choices)
    assert (assessment.verdict, len(assessment.run)) == ("unjudged", 2)
    assert assessment.rulings_needed == 1


def test_rounds_that_hardly_differ_pass_without_a_ruling_unless_the_key_is_critical():
    pool = pool_of([RIGHT] * 200, [wrong("k0")] * 20 + [RIGHT] * 180)
    assert (Assessment(pool, {}).verdict, Assessment(pool, {}).outcome) == ("unjudged", "passed")
    assert Assessment(pool, {}, tolerance=0.005).outcome == "undecided"
    assert Assessment(pool, {}, critical=["k0"]).outcome == "undecided"


def test_equal_answers_need_no_judge_and_no_answers_pass_no_gate():
    same = Assessment(pool_of([RIGHT] * 9, [RIGHT] * 9), {})
    assert (same.verdict, same.outcome) == ("no clear change", "passed")
    assert Assessment(pool_of([None] * 9, [None] * 9), {}).outcome == "undecided"


@pytest.mark.parametrize(("choice", "outcome"), [("both", "passed"), ("skip", "undecided")])
def test_skipping_everything_passes_no_gate(choice, outcome):
    pool = pool_of([RIGHT] * 100, [wrong("k0")] * 100)
    assessment = Assessment(pool, dict.fromkeys(pool.by_id, choice))
    assert (assessment.verdict, assessment.outcome) == ("no clear change", outcome)
    assert assessment.tally == {choice: 100}


def test_a_better_round_that_forgot_a_slice_and_a_key_fails():
    old = [RIGHT] * 30 + [wrong("k1")] * 170
    new = [wrong("k0")] * 30 + [RIGHT] * 170
    pool = pool_of(old, new, slices=lambda n: {"issuer": "acme" if n < 30 else "other"})
    assessment = Assessment(pool, by_truth(pool))
    assert (assessment.verdict, assessment.outcome) == ("better", "failed")
    lost = {f.part.name: f.per_100_documents(f.saved) for f in assessment.failures}
    assert lost == {"k0": pytest.approx(-15), "issuer=acme": pytest.approx(-100)}


def test_a_sample_is_scaled_up_to_its_document():
    pool = pool_of([wrong(*RIGHT)] * 20, [RIGHT] * 20)
    choices = {d.id: side_of(d, "candidate") for found in pool.disputed for d in found.asked}
    assessment = Assessment(pool, choices)
    assert (len(choices), assessment.verdict) == (60, "better")
    assert assessment.overall.saved == pytest.approx(200)


def test_the_interval_holds_no_more_than_is_disputed():
    pool = pool_of([wrong("k0", "k1")] * 3, [RIGHT] * 3)
    assert Assessment(pool, by_truth(pool, 1)).overall.interval == (-6, 6)


def test_the_forecast_is_near_the_rulings_that_it_takes():
    old = [wrong("k0") if n % 3 else RIGHT for n in range(900)]
    new = [RIGHT if n % 3 else wrong("k0") for n in range(900)]
    taken = []
    for seed in "abcdefg":
        pool = pool_of(old, new, seed=seed)
        truth = by_truth(pool)
        steps = [1 if truth[d.id] == d.candidate_side else -1 for d in pool.disputes()]
        taken.append(looks(np.array(steps, float), np.ones(900)).is_clear.argmax() + 1)
    assert Assessment(pool, {}).rulings_needed == pytest.approx(np.median(taken), rel=0.6)
