import json

import pytest
from PIL import Image

from cord_pipeline.model.config import RunConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.versions import Evaluation, Prices
from cord_pipeline.systems.interface import SystemUnavailable
from cord_pipeline.systems.kinds.openai_service import account_headers
from cord_pipeline.systems.runner import attempts
from cord_pipeline.systems.speed import measure_speed
from cord_pipeline.systems.tasks import make_tasks
from cord_pipeline_tests.systems.loopback import Reply, closed_port, serving
from cord_pipeline_tests.systems.rigs import KEY, answers_of, configure


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return {"choices": [choice], "usage": {"prompt_tokens": 900, "completion_tokens": 40}}


@pytest.fixture
def ask(tmp_path, monkeypatch):
    monkeypatch.setattr(attempts, "FIRST_WAIT_SECONDS", 0.01)
    monkeypatch.setenv("MINE", KEY)
    Image.new("RGB", (30, 20)).save(tmp_path / "a.png")
    labels = {"menu": [{"nm": ["Kopi Susu"]}, {"nm": ["Teh Manis"]}]}

    def ask(url, count=1, **table):
        documents = [Document(str(n), labels, source=tmp_path / "a.png") for n in range(count)]
        system = configure(tmp_path, kind="openai", base_url=f"{url}/v1", model="vlm", **table)
        return list(answers_of(system, make_tasks(documents, RunConfig())).values())

    return ask


def test_the_model_sees_the_page_and_the_keys_but_no_label(ask):
    with serving(lambda _: completion('{"menu": [{"nm": "Kopi"}, {"nm": null}]}')) as service:
        [answer] = ask(service.url, api_key_env="MINE", max_tokens=99, parameters={"seed": 1})
    assert answer.tree == {"menu": [{"nm": ["Kopi"]}]}
    assert (answer.input_tokens, answer.output_tokens) == (900, 40)
    [request] = service.requests
    sent = json.loads(request.body)
    assert request.path == "/v1/chat/completions"
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert (sent["model"], sent["max_tokens"], sent["seed"]) == ("vlm", 99, 1)
    assert sent["response_format"]["json_schema"]["schema"]["properties"]["menu"]["type"] == "array"
    assert sent["messages"][0]["content"][1]["image_url"]["url"].startswith("data:image/png;")
    assert b"Kopi" not in request.body


def test_a_key_that_the_config_does_not_name_is_not_sent(ask, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with serving(lambda _: completion("{}")) as service:
        ask(service.url, response_format="text")
    assert KEY not in str(service.requests[0].headers)
    assert "response_format" not in json.loads(service.requests[0].body)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (completion('{"menu": [{"nm": "Kopi"}]}', "length"), "cut off by the token limit"),
        (completion(None, refusal=f"Not for {KEY}"), "refused: Not for [redacted]"),
        (completion(None, "content_filter"), "content filter refused"),
    ],
)
def test_a_cut_off_or_refused_answer_is_a_failure_whose_tokens_count(ask, reply, message):
    with serving(lambda _: reply) as service:
        [answer] = ask(service.url, api_key_env="MINE", stop_after=0)
    assert message in answer.err
    assert (answer.tree, answer.output_tokens) == (None, 40)


def test_passing_faults_are_retried_by_the_runner_alone(ask):
    replies = iter(
        [
            Reply("", 429, {"Retry-After": "0.2"}),
            Reply("", 500),
            None,
            Reply("{", breaks_off=True),
            completion('<think>{"a": "1"}</think>```json\n{"total": "5"}\n```'),
        ]
    )
    with serving(lambda _: next(replies)) as service:
        assert ask(service.url, retries=4)[0].tree == {"total": ["5"]}
    assert service.requests[1].at - service.requests[0].at >= 0.2
    with serving(lambda _: Reply("", 500)) as service:
        assert ask(service.url, retries=0, stop_after=0)[0].status == "failed"
    assert len(service.requests) == 1


def test_junk_a_slow_reply_and_a_bad_request_fail_their_documents(ask):
    junk = ["<html>", {"choices": []}, Reply("", drips=True), Reply("too many pixels", 400)]
    replies = iter([*junk, completion('{"total": "5"}')])
    with serving(lambda _: next(replies)) as service:
        answers = {answer.id: answer.err for answer in ask(service.url, 5, timeout=2, stop_after=0)}
    assert all("no chat completion" in answers[name] for name in "01")
    assert [answers[name] for name in "234"] == [
        "Timed out after 2 s.",
        "The service answered 400: too many pixels",
        None,
    ]


@pytest.mark.parametrize(
    ("status", "said", "shown"),
    [
        (401, f"Incorrect API key: {KEY}", r"key: \[redacted\]"),
        (404, "The model vlm does not exist", "does not exist"),
        (400, "response_format json_schema is unavailable", "response_format"),
    ],
)
def test_a_wrong_key_model_or_format_stops_the_run(ask, status, said, shown):
    with (
        serving(lambda _: Reply({"error": {"message": said}}, status)) as service,
        pytest.raises(SystemUnavailable, match=shown),
    ):
        ask(service.url, 20, api_key_env="MINE")
    assert len(service.requests) <= 10


def test_an_unreachable_endpoint_stops_the_run(ask):
    with closed_port() as port, pytest.raises(SystemUnavailable, match="cannot be reached"):
        ask(f"http://127.0.0.1:{port}")


def test_a_query_in_the_address_stays_a_query(tmp_path):
    Image.new("RGB", (30, 20)).save(tmp_path / "a.png")
    tasks = make_tasks([Document("a", {"total": ["1"]}, source=tmp_path / "a.png")], RunConfig())
    with serving(lambda _: completion("{}")) as service:
        url = f"{service.url}/openai/deployments/d/?api-version=2024-10-21"
        answers_of(configure(tmp_path, kind="openai", base_url=url, model="m"), tasks)
    path = "/openai/deployments/d/chat/completions?api-version=2024-10-21"
    assert service.requests[0].path == path


def test_the_headers_of_an_openai_account_go_to_openai_alone(ask, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-private")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "proj-private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: a:private\nAuthorization: private")
    with serving(lambda _: completion("{}")) as service:
        ask(service.url)
    assert "private" not in str(service.requests[0].headers)
    assert account_headers("https://api.openai.com/v1") == {
        "OpenAI-Organization": "org-private",
        "OpenAI-Project": "proj-private",
        "X-Team": "a:private",
    }
    for other in ("http://api.openai.com", "https://api.openai.com.test", "https://x.test/v1"):
        assert account_headers(other) == {}


@pytest.mark.parametrize(
    "usage",
    [
        {  # reasoning is part of the completion
            "completion_tokens": 500,
            "completion_tokens_details": {"reasoning_tokens": 460},
            "prompt_tokens_details": {"cached_tokens": 800},
        },
        {"completion_tokens": 40, "prompt_cache_hit_tokens": 800},  # it is only in the total
    ],
)
def test_the_cost_has_reasoning_once_and_cached_tokens_at_their_price(ask, usage):
    reply = completion("{}") | {"usage": {"prompt_tokens": 1000, "total_tokens": 1500, **usage}}
    with serving(lambda _: reply) as service:
        answers = ask(service.url)

    def cost(*prices):
        evaluation = Evaluation(
            "v", "s", 1, ("default",), "openai", "", None, prices=Prices(*prices)
        )
        return measure_speed(evaluation, answers).cost_per_1000

    assert cost(None, 2, 10, 0.5) == pytest.approx((200 * 2 + 800 * 0.5 + 500 * 10) / 1000)
    assert cost(None, 2, 10) == pytest.approx((1000 * 2 + 500 * 10) / 1000)


@pytest.mark.parametrize(
    ("reasoning", "advice"), [(0, "max_tokens"), (40, "max_completion_tokens")]
)
def test_the_advice_for_a_cut_off_answer_fits_the_model(ask, reasoning, advice):
    reply = completion("", "length")
    reply["usage"]["completion_tokens_details"] = {"reasoning_tokens": reasoning}
    with serving(lambda _: reply) as service, pytest.raises(SystemUnavailable, match=advice):
        ask(service.url)
