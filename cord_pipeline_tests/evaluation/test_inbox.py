import pytest

from cord_pipeline.evaluation.inbox import find_markers, read_round
from cord_pipeline.evaluation.live import runnable_pairs
from cord_pipeline.evaluation.request import Request
from cord_pipeline.model.errors import InputError
from cord_pipeline_tests.conftest import write_jsonl
from cord_pipeline_tests.evaluation.conftest import configure_reader, text_documents
from cord_pipeline_tests.homes import evaluated, frozen


def landed_rounds(home):
    for marker in find_markers(home):
        try:
            yield read_round(home, marker)
        except InputError as reason:
            yield reason


def test_a_round_lands_with_its_marker_and_a_bad_one_holds_up_no_other(home, abc):
    folder = home.inbox / "b-v1" / "round 2"
    write_jsonl(folder / "a.json", [{"t": "a"}])
    assert list(landed_rounds(home)) == []
    (home.inbox / "b-v9" / "x").mkdir(parents=True)
    (home.inbox / "b-v9" / "x" / "DONE").touch()
    (folder / "DONE").write_text('parent = "round 1"')
    problem, landed = sorted(landed_rounds(home), key=lambda each: isinstance(each, tuple))
    assert "no benchmark version 'b-v9'" in str(problem)
    assert (landed.version, landed.system, landed.request.parent) == ("b-v1", "round 2", "round 1")
    assert evaluated(home, abc, "round 2", home.root / landed.request.predictions).complete


def land(home, marker, *names, folder="b-v1/r"):
    for name in names:
        write_jsonl(home.inbox / folder / name, [])
    (home.inbox / folder / "DONE").write_text(marker)
    (landed,) = landed_rounds(home)
    return landed


@pytest.mark.parametrize("marker", ["", "done\n", "Fri Mar 15 14:45:59 UTC 2024\n"])
def test_a_marker_that_sets_nothing_need_not_be_toml(home, abc, marker):
    assert land(home, marker, "out.jsonl").request == Request("inbox/b-v1/r/out.jsonl")


@pytest.mark.parametrize(
    ("marker", "message"),
    [
        ("parent: r1", "not valid TOML"),
        ('parnet = "r1"', "Did you mean 'parent'"),
        ("price_per_hour = -1", "0 or more"),
    ],
)
def test_a_mistaken_setting_in_a_marker_is_never_ignored(home, abc, marker, message):
    assert message in str(land(home, marker, "out.jsonl"))


def test_the_file_named_predictions_is_taken_from_among_a_trainers_logs(home, abc):
    assert "both loss.csv and out.jsonl" in str(land(home, "", "loss.csv", "out.jsonl"))
    assert land(home, "", "predictions.jsonl").request.predictions.endswith("predictions.jsonl")


def test_a_round_outside_a_versions_folder_is_reported(home, abc):
    assert "inbox/VERSION/SYSTEM/" in str(land(home, "", "out.jsonl", folder="r"))


def test_the_schedule_takes_live_systems_on_the_latest_version_alone(home, abc, tmp_path):
    frozen(home, "b", text_documents(tmp_path, "ab"))
    configure_reader(home, tmp_path, 'live = true\n[systems.idle]\nkind = "ocr"')
    assert runnable_pairs(home, live_only=True) == [("b-v2", "mine")]
