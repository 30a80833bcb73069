import pytest

from cord_pipeline.comparison.baselines import compare_with_baselines
from cord_pipeline.evaluation.live import runnable_pairs
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.versions import EvaluationName
from cord_pipeline.store.database import reading
from cord_pipeline.store.evaluations import find_evaluation
from cord_pipeline.store.review.rates import benchmarked
from cord_pipeline_tests.homes import evaluated, frozen

LABELS = [{"id": "a", "labels": {"t": "tea"}}, {"id": "b", "labels": {"t": "pie"}}]
RIGHT = [{"id": "a", "prediction": {"t": "tea"}}, {"id": "b", "prediction": {"t": "pie"}}]
WRONG = [{"id": "a", "prediction": {"t": "ale"}}, {"id": "b", "prediction": {"t": "bun"}}]


def meant_by(home, name):
    with reading(home) as db:
        return find_evaluation(db, "b-v1", name).name


@pytest.fixture
def version(home):
    version = frozen(home, "b", LABELS)
    evaluated(home, version, "s", RIGHT)
    evaluated(home, version, "s", WRONG)
    return version


def test_a_withdrawn_evaluation_counts_nowhere_until_it_is_put_back(home, cli, version):
    assert "Withdrew s@2" in cli("withdraw", "b-v1", "s", "--why", "an outage").stdout
    assert meant_by(home, "s") == "s@1"
    assert "s@2" not in cli("history", "--json").stdout
    assert [stored.evaluation.name for stored in benchmarked(home, "s")] == ["s@1"]
    with pytest.raises(InputError, match=r"withdrawn \(an outage\).*withdraw b-v1 s@2 --undo"):
        meant_by(home, "s@2")
    cli("withdraw", "b-v1", "s", "--undo")
    assert meant_by(home, "s") == "s@2"


def test_the_next_evaluation_has_a_new_number_and_a_usable_baseline(home, cli, version):
    cli("withdraw", "b-v1", "s@2", "--why", "an outage")
    third = evaluated(home, version, "s", WRONG)
    assert third.name == "s@3"
    (standing,) = compare_with_baselines(home, version, third).values()
    assert {pair.baseline.name for pair in standing.comparisons.values()} == {"s@1"}


def test_withdrawn_answers_are_not_carried_over(home, cli, version):
    cli("withdraw", "b-v1", "--why", "frozen by mistake")
    later = frozen(home, "b", LABELS)
    assert later.name == "b-v2"
    assert evaluated(home, later, "s", WRONG[:1]).carried_over == 0


def test_a_withdrawn_version_leaves_history_and_the_schedule(home, cli, version):
    frozen(home, "b", LABELS[:1])
    config = '[systems.x]\nkind = "command"\ncommand = ["x", "{document}"]\nlive = true'
    (home.root / "config.toml").write_text(config)
    cli("withdraw", "b-v2", "--why", "half the file")
    assert runnable_pairs(home, live_only=True) == [("b-v1", "x")]
    assert "b-v2" not in cli("history").stdout
    assert "withdraw b-v2 --undo" in cli("explain", "b-v2", "s", exits=2).stderr


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["s"], "--why"),
        (["s@9", "--why", "x"], "has no evaluation 's@9'"),
        (["s", "--undo"], "not withdrawn"),
        (["--undo", "--why", "x"], "Choose one"),
    ],
)
def test_a_request_that_cannot_be_met_changes_nothing(home, cli, version, arguments, said):
    assert said in cli("withdraw", "b-v1", *arguments, exits=2).stderr
    assert meant_by(home, "s") == "s@2"


def test_a_name_has_a_number_only_where_digits_follow_its_at_sign():
    read = [EvaluationName.parse(text) for text in ("s", "s@12", "s@", "s@x")]
    assert read == [("s", None), ("s", 12), ("s@", None), ("s@x", None)]
