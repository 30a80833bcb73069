import json

import pytest
from PIL import Image

from cord_pipeline.evaluation import running
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.versions import Prices
from cord_pipeline.store import journal
from cord_pipeline.store.database import reading
from cord_pipeline.store.evaluations import find_evaluation
from cord_pipeline.systems.interface import SystemUnavailable
from cord_pipeline_tests.evaluation.conftest import configure_reader, text_documents
from cord_pipeline_tests.homes import evaluated, frozen
from cord_pipeline_tests.systems.loopback import serving
from cord_pipeline_tests.systems.rigs import write_config


@pytest.fixture
def stop_after_one_answer(home, calls, monkeypatch):
    """Runs `mine` until its service goes down, and gives the message."""
    real = running.run_system

    def stopping(system, tasks, on_answer, **options):
        real(system, tasks[:1], on_answer, **options)
        raise SystemUnavailable("It is down.")

    def stop(version, **request):
        with monkeypatch.context() as patch, pytest.raises(InputError) as raised:
            patch.setattr(running, "run_system", stopping)
            evaluated(home, version, "mine", **request)
        return str(raised.value)

    return stop


def described(evaluation):
    return evaluation.number, evaluation.hardware, evaluation.prices, evaluation.parent


def test_a_resumed_run_takes_the_flags_that_it_is_given(home, abc, stop_after_one_answer):
    stop_after_one_answer(abc, hardware="T4", price_per_hour=1)
    resumed = evaluated(home, abc, "mine", hardware="L4", price_per_hour=0, parent="base")
    assert described(resumed) == (1, "L4", Prices(0), "base")


def test_a_retry_keeps_earlier_flags_and_takes_new_token_prices(home, abc, calls, tmp_path):
    evaluated(home, abc, "mine", hardware="T4", price_per_hour=1)
    table = 'hardware = "L4"\nprice_per_hour = 9\nprice_per_million_input_tokens = 2'
    configure_reader(home, tmp_path, table)
    retried = evaluated(home, abc, "mine", retry_failed=True)
    assert described(retried) == (1, "T4", Prices(1, 2), None)


def test_a_stopped_restart_is_not_told_to_restart_again(abc, stop_after_one_answer):
    assert "without --restart goes on" in stop_after_one_answer(abc, restart=True)


def test_the_command_that_goes_on_names_the_input_path(home, tmp_path, stop_after_one_answer):
    documents = [d for p in ("ocr", "xml") for d in text_documents(tmp_path, "ab", input_path=p)]
    stop_after_one_answer(frozen(home, "b", documents), input_path="xml")
    with reading(home) as db, pytest.raises(InputError, match="b-v1 mine --input-path xml`"):
        find_evaluation(db, "b-v1", "mine")


def test_answers_that_met_a_busy_database_never_pass_to_other_settings(
    home, abc, calls, monkeypatch, tmp_path
):
    def busy_once(_home):
        monkeypatch.setattr(journal, "writing", real)
        raise InputError("The database is in use.")

    real = journal.writing
    monkeypatch.setattr(journal, "writing", busy_once)
    with pytest.raises(InputError, match="3 of 3 documents are saved"):
        evaluated(home, abc, "mine")
    configure_reader(home, tmp_path, "revision = 2")
    assert evaluated(home, abc, "mine").number == 2
    assert list(home.journals.iterdir()) == []


def test_a_model_is_asked_again_when_the_benchmark_gains_a_key(home, tmp_path):
    def respond(request):
        keys = json.loads(request.body)["response_format"]["json_schema"]["schema"]["properties"]
        return {"choices": [{"message": {"content": json.dumps(dict.fromkeys(keys, "1"))}}]}

    def carried_over(labels):
        version = frozen(home, "b", [{"id": "a", "file_name": "a.png", "labels": labels}])
        return evaluated(home, version, "mine").carried_over

    Image.new("L", (8, 8)).save(tmp_path / "a.png")
    with serving(respond) as service:
        write_config(home.root, kind="openai", base_url=service.url, model="m", revision=1)
        versions = [{"total": "1"}, {"total": "2"}, {"total": "2", "tax": "1"}]
        assert list(map(carried_over, versions)) == [0, 1, 0]
    assert len(service.requests) == 2


def test_a_command_keeps_its_answers_when_the_benchmark_gains_a_key(home, abc, calls, tmp_path):
    configure_reader(home, tmp_path, "revision = 1")
    evaluated(home, abc, "mine")
    second = frozen(home, "b", text_documents(tmp_path, "abc", labels={"t": "1", "new": "1"}))
    assert evaluated(home, second, "mine").carried_over == 3
