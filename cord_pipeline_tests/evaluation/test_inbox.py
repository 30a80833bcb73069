from cord_pipeline.evaluation.inbox import landed_rounds
from cord_pipeline.evaluation.live import runnable_pairs
from cord_pipeline_tests.conftest import write_jsonl
from cord_pipeline_tests.evaluation.conftest import configure_reader, text_documents
from cord_pipeline_tests.homes import evaluated, frozen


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


def test_the_schedule_takes_live_systems_on_the_latest_version_alone(home, abc, tmp_path):
    frozen(home, "b", text_documents(tmp_path, "ab"))
    configure_reader(home, tmp_path, 'live = true\n[systems.idle]\nkind = "ocr"')
    assert runnable_pairs(home, live_only=True) == [("b-v2", "mine")]
