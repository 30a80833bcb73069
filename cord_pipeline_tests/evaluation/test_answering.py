import pytest

from cord_pipeline.evaluation import running
from cord_pipeline.model.config import RunConfig, ScoringConfig
from cord_pipeline.model.errors import InputError
from cord_pipeline.store.database import reading
from cord_pipeline.store.evaluations import find_evaluation, list_evaluations
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline_tests.conftest import write_jsonl
from cord_pipeline_tests.evaluation.conftest import configure_reader, text_documents
from cord_pipeline_tests.homes import evaluated, frozen


def answers(texts, **more):
    return [{"id": text.lower(), "prediction": {"t": text}, **more} for text in texts]


def statuses(home, version, system, input_path=None):
    found = StoredEvaluation.find(home, version, system, input_path)
    return [prediction.status for prediction in found.predictions]


def test_unchanged_outputs_make_no_new_evaluation_and_changed_ones_do(home, abc, tmp_path):
    file = write_jsonl(tmp_path / "out.jsonl", answers("abc"))
    assert evaluated(home, abc, "s", file).number == 1
    write_jsonl(file, answers("cba"))
    assert evaluated(home, abc, "s").number == 1
    write_jsonl(file, answers("ab"))
    assert evaluated(home, abc, "s").number == 2
    assert statuses(home, "b-v1", "s") == ["answered", "answered", "missing"]
    assert statuses(home, "b-v1", "s@1") == ["answered"] * 3


def test_outputs_that_are_gone_are_named_and_their_scores_stay(home, abc, tmp_path):
    evaluated(home, abc, "s", file := write_jsonl(tmp_path / "out.jsonl", answers("abc")))
    file.unlink()
    with pytest.raises(InputError, match=r"out\.jsonl, which is gone"):
        evaluated(home, abc, "s")
    assert statuses(home, "b-v1", "s") == ["answered"] * 3


def test_an_unknown_id_stores_nothing(home, abc):
    with pytest.raises(InputError, match="z"):
        evaluated(home, abc, "s", answers("abz"))
    with reading(home) as db:
        assert list_evaluations(db) == []


def test_an_unknown_system_names_the_nearest(home, abc, calls):
    with pytest.raises(InputError, match="Did you mean 'mine'"):
        evaluated(home, abc, "mina")


def test_a_path_that_a_system_never_ran_is_not_evaluated(home):
    paths = [{"id": "a", "input_path": p, "labels": {"t": "a"}} for p in ("ocr", "xml")]
    version = frozen(home, "b", paths)
    evaluated(home, version, "s", answers("a", input_path="ocr"))
    assert statuses(home, "b-v1", "s") == ["answered"]
    with pytest.raises(InputError, match="not evaluated on the input path 'xml'"):
        statuses(home, "b-v1", "s", "xml")
    evaluated(home, version, "s", [{"id": "a", "err": "crashed"}], input_path="xml")
    assert [statuses(home, "b-v1", "s", p) for p in ("ocr", "xml")] == [["answered"], ["failed"]]
    with pytest.raises(InputError, match="Choose one with --input-path"):
        statuses(home, "b-v1", "s")


def test_saved_answers_carry_over_only_for_unchanged_files(home, abc, tmp_path):
    evaluated(home, abc, "s", answers("abc"), parent="base")
    documents = text_documents(tmp_path, "abcd")
    (tmp_path / "b.txt").write_text("scanned again")
    second = frozen(home, "b", documents)
    carried = evaluated(home, second, "s")
    assert (carried.carried_over, carried.parent) == (2, "base")
    assert statuses(home, "b-v2", "s") == ["answered", "missing", "answered", "missing"]
    evaluated(home, second, "s", answers("bd"))
    assert statuses(home, "b-v2", "s") == ["answered"] * 4


def test_a_file_that_contradicts_earlier_answers_borrows_none(home, abc, tmp_path):
    evaluated(home, abc, "s", answers("abc"))
    second = frozen(home, "b", text_documents(tmp_path, "abcd"))
    evaluated(home, second, "s", answers("Ad"))
    assert statuses(home, "b-v2", "s") == ["answered", "missing", "missing", "answered"]


def test_answers_carry_over_a_change_of_scoring_but_not_of_run_settings(home, abc, tmp_path, calls):
    configure_reader(home, tmp_path, "revision = 1")
    evaluated(home, abc, "mine")
    assert calls() == ["a", "b", "c"]
    documents = text_documents(tmp_path, "abcd")
    evaluated(home, frozen(home, "b", documents, ScoringConfig(headline="fields")), "mine")
    assert calls() == ["d"]
    evaluated(home, frozen(home, "b", documents, run=RunConfig(cap=200)), "mine")
    assert calls() == ["a", "b", "c", "d"]


def test_a_second_pass_is_a_new_evaluation_that_runs_everything(home, abc, calls):
    assert [evaluated(home, abc, "mine").number for _ in range(2)] == [1, 2]
    assert calls() == ["a", "a", "b", "b", "c", "c"]


def test_failed_documents_are_retried_alone(home, abc, calls, tmp_path):
    (tmp_path / "broken").write_text("b")
    evaluated(home, abc, "mine")
    assert statuses(home, "b-v1", "mine") == ["answered", "failed", "answered"]
    (tmp_path / "broken").unlink()
    calls()
    assert evaluated(home, abc, "mine", retry_failed=True).number == 1
    assert (calls(), statuses(home, "b-v1", "mine")) == (["b"], ["answered"] * 3)


def interrupt_after_one_answer(home, version, monkeypatch):
    real = running.run_system

    def interrupted(system, tasks, on_answer, **options):
        real(system, tasks[:1], on_answer, **options)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(running, "run_system", interrupted)
        evaluated(home, version, "mine")


def test_an_interrupted_run_goes_on_where_it_stopped(home, abc, calls, monkeypatch):
    interrupt_after_one_answer(home, abc, monkeypatch)
    assert calls() == ["a"]
    with reading(home) as db, pytest.raises(InputError, match="mine@1 on b-v1 is unfinished"):
        find_evaluation(db, "b-v1", "mine")
    assert evaluated(home, abc, "mine").number == 1
    assert calls() == ["b", "c"]


def test_changed_settings_are_never_resumed_into(home, abc, calls, monkeypatch, tmp_path):
    interrupt_after_one_answer(home, abc, monkeypatch)
    calls()
    configure_reader(home, tmp_path, 'revision = "2"')
    with pytest.raises(InputError, match="with its present settings"):
        evaluated(home, abc, "mine", retry_failed=True)
    assert evaluated(home, abc, "mine").number == 2
    assert calls() == ["a", "b", "c"]


def test_a_system_that_cannot_start_leaves_no_evaluation(home, abc):
    table = '[systems.mine]\nkind = "command"\ncommand = ["./absent", "{document}"]'
    (home.root / "config.toml").write_text(table)
    with pytest.raises(InputError, match="absent"):
        evaluated(home, abc, "mine")
    with reading(home) as db:
        assert list_evaluations(db) == []


def test_a_frozen_table_still_matches_its_headers_in_any_case(home, calls, tmp_path):
    text_documents(tmp_path, "a")
    (table := tmp_path / "labels.csv").write_text("id,file_name,T\na,a.txt,a\n")
    version = frozen(home, "b", table)
    for system, saved in (("saved", answers("a")), ("mine", None)):
        evaluated(home, version, system, saved)
        assert StoredEvaluation.find(home, "b-v1", system).summary.total("fields").value == 1


def test_a_document_without_a_file_does_not_count_towards_speed(home, calls, tmp_path):
    documents = text_documents(tmp_path, "abc")
    (tmp_path / "b.txt").unlink()
    assert evaluated(home, frozen(home, "b", documents), "mine").run_documents == 2
    assert statuses(home, "b-v1", "mine") == ["answered", "failed", "answered"]
