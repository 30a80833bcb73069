import threading
from collections import Counter
from dataclasses import replace

import pytest

from cord_pipeline.model.reading import ReadingOptions
from cord_pipeline.systems.interface import SystemUnavailable
from cord_pipeline.systems.kinds import services
from cord_pipeline.systems.runner import attempts
from cord_pipeline.systems.runner.feeding import run_system
from cord_pipeline_tests.systems.loopback import Reply, closed_port, serving
from cord_pipeline_tests.systems.rigs import KEY, answers_of, configure, tasks_for


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(attempts, "FIRST_WAIT_SECONDS", 0.01)
    monkeypatch.setenv("MINE", KEY)


def echo(request):
    return {"total": request.document}


def run(tmp_path, respond, ids, **table):
    with serving(respond) as service:
        system = configure(tmp_path, kind="http", url=service.url, **table)
        return answers_of(system, tasks_for(tmp_path, *ids)), service.requests


def run_until_stopped(tmp_path, url, ids, message, **table):
    system, answers = configure(tmp_path, kind="http", url=url, **table), []
    with pytest.raises(SystemUnavailable, match=message) as stop:
        run_system(system, tasks_for(tmp_path, *ids), answers.append)
    assert KEY not in str(stop.value)
    return answers


def test_the_file_is_posted_as_a_form_under_its_own_name(tmp_path):
    table = {"api_key_env": "MINE", "form": {"path": "{input_path}"}, "headers": {"X-Team": "a b"}}
    answers, [request] = run(tmp_path, echo, ["영수증"], **table)
    assert answers["영수증"].tree == {"total": ["영수증"]}
    assert request.parts["file"].get_filename() == "영수증.txt"
    assert request.parts["path"].get_content() == "default"
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert request.headers["X-Team"] == "a b"


def test_the_file_can_be_the_whole_body_and_the_answer_a_part_of_the_reply(tmp_path):
    with serving(lambda _: '{"results": [{"fields": {"total": 1.50}}]}') as service:
        system = configure(
            tmp_path,
            kind="http",
            url=service.url + "/read?path={input_path}&name={document}",
            body="raw",
            answer_key="results.0.fields",
            api_key_env="MINE",
            api_key_header="X-Key",
        )
        task = replace(tasks_for(tmp_path, "a")[0], input_path="a&b", file_name="x.pdf")
        assert answers_of(system, [task])["a"].tree == {"total": ["1.50"]}
        wrong = replace(system, stop_after=0, reading_options=ReadingOptions("result"))
        assert "has no 'result'" in answers_of(wrong, [task])["a"].err
    request = service.requests[0]
    assert (request.path, request.body) == ("/read?path=a%26b&name=x.pdf", b"a")
    assert (request.headers["Content-Type"], request.headers["X-Key"]) == ("application/pdf", KEY)


def test_exactly_as_many_requests_are_under_way_as_concurrency_says(tmp_path):
    together, under_way, seen = threading.Barrier(4, timeout=60), [], []

    def respond(request):
        under_way.append(request)
        seen.append(len(under_way))
        together.wait()
        under_way.pop()
        return echo(request)

    answers, _ = run(tmp_path, respond, map(str, range(20)), concurrency=4)
    assert max(seen) == 4
    assert all(answer.tree == {"total": [name]} for name, answer in answers.items())


def test_each_bad_reply_fails_its_own_document_after_the_attempts_that_it_deserves(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(services, "MAX_ANSWER_BYTES", 10_000)
    replies = {
        "500": Reply("boom", 500),
        "503": Reply("", 503),
        "422": Reply("unreadable scan", 422),
        "hangs up": None,
        "breaks off": Reply("{", breaks_off=True),
        "html": "<html><body>Welcome</body></html>",
        "binary": b"\x80\x81\x82\x83",
        "not gzip": Reply("{}", headers={"Content-Encoding": "gzip"}),
        "huge": " " * 20_000,
        "good": {"total": "1"},
    }
    answers, requests = run(
        tmp_path, lambda sent: replies[sent.document], replies, retries=2, stop_after=0
    )
    assert [name for name, answer in answers.items() if answer.status != "failed"] == ["good"]
    assert answers["500"].err == "The service answered 500: boom (3 attempts)"
    retried = dict.fromkeys(["500", "503", "hangs up", "breaks off"], 3)
    assert Counter(request.document for request in requests) == dict.fromkeys(replies, 1) | retried


def test_the_time_limit_stops_a_service_that_drips_bytes(tmp_path):
    def respond(request):
        return Reply("{", drips=True) if request.document == "slow" else echo(request)

    answers, requests = run(tmp_path, respond, ["slow", "a"], timeout=1)
    assert (answers["slow"].err, answers["a"].status) == ("Timed out after 1 s.", "answered")
    assert [request.document for request in requests] == ["slow", "a", "slow", "a"]


def test_a_named_wait_is_kept_and_is_no_part_of_the_latency(tmp_path):
    replies = iter([Reply("", 429, {"Retry-After": "1"}), Reply("", 500), {"total": "1"}])
    answers, requests = run(tmp_path, lambda _: next(replies), ["a"])
    assert requests[1].at - requests[0].at >= 1
    assert answers["a"].status == "answered"
    assert answers["a"].sec < 1


def test_a_named_wait_holds_for_the_next_document_too(tmp_path):
    replies = iter([Reply("", 429, {"Retry-After": "0.3"}), *[{"total": "1"}] * 2])
    _, requests = run(tmp_path, lambda _: next(replies), "ab", retries=0)
    assert requests[1].at - requests[0].at >= 0.3


@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [
        (Reply(f"no such key: {KEY}", 401), r"401: no such key: \[redacted\]", 1),
        (Reply("", 403), "Check the key", 10),
        (Reply("", 404), "Check the address", 10),
        (Reply("", 307, {"Location": "/elsewhere"}), "redirects to /elsewhere", 1),
        (Reply("", 429, {"Retry-After": "86400"}), "wait of 86,400 s", 1),
        (Reply("no upstream", 502), "no upstream", 40),
    ],
)
def test_a_service_that_takes_no_document_stops_the_run_early(tmp_path, reply, message, requests):
    with serving(lambda _: reply) as service:
        ids = map(str, range(30))
        assert run_until_stopped(tmp_path, service.url, ids, message, api_key_env="MINE") == []
    assert len(service.requests) == requests


def test_stop_after_0_counts_refused_documents_as_failed(tmp_path):
    answers, _ = run(tmp_path, lambda _: Reply("", 403), "abcdef", stop_after=0)
    assert {answer.status for answer in answers.values()} == {"failed"}


def test_an_unreachable_service_or_an_unset_key_stops_the_run(tmp_path, monkeypatch):
    with closed_port() as port:
        url = f"http://127.0.0.1:{port}"
        assert run_until_stopped(tmp_path, url, "abc", "connection refused", concurrency=2) == []
        monkeypatch.delenv("MINE")
        assert run_until_stopped(tmp_path, url, "abc", "MINE is not set", api_key_env="MINE") == []


@pytest.mark.parametrize("retries", [0, 2])
def test_a_service_that_dies_halfway_fails_no_document(tmp_path, retries):
    def respond(request):
        return service.stop_listening() if request.document == "c" else echo(request)

    with serving(respond) as service:
        answers = run_until_stopped(tmp_path, service.url, "abcde", "reached", retries=retries)
    assert [(answer.id, answer.err) for answer in answers] == [("a", None), ("b", None)]


def test_a_key_that_the_service_echoes_reaches_no_answer_and_no_error(tmp_path):
    escaped = "".join(f"\\u{ord(letter):04x}" for letter in KEY)
    replies = {
        "answer": {"total": f"Bearer {KEY}", KEY: "1"},
        "escaped": f'{{"total": "{escaped}"}}',
        "junk": f"Your key is {KEY}",
        **{f"cut {at}": Reply("x" * at + KEY + "x" * 2000, 400) for at in range(450, 480, 7)},
    }
    answers, _ = run(tmp_path, lambda sent: replies[sent.document], replies, api_key_env="MINE")
    assert answers["escaped"].tree == {"total": ["[redacted]"]}
    assert KEY[:5] not in repr(answers)


def test_a_few_429s_in_a_row_are_waited_out_to_the_millisecond(tmp_path):
    replies = [Reply("", 429, {"retry-after-ms": "50", "Retry-After": "3600"})] * 6
    answers, requests = run(tmp_path, lambda sent: replies.pop() if replies else echo(sent), "ab")
    assert {answer.status for answer in answers.values()} == {"answered"}
    assert requests[6].at - requests[0].at >= 6 * 0.05


@pytest.mark.parametrize(
    ("encoding", "named"), [("utf-8", "ISO-8859-1"), ("utf-8", "nonsense"), ("euc-kr", "euc-kr")]
)
def test_json_is_utf_8_whatever_the_header_says_unless_it_cannot_be(tmp_path, encoding, named):
    headers = {"Content-Type": f"application/json; charset={named}"}
    reply = Reply('{"total": "4,500원"}'.encode(encoding), headers=headers)
    assert run(tmp_path, lambda _: reply, "a")[0]["a"].tree == {"total": ["4,500원"]}


@pytest.mark.parametrize(
    ("reply", "err"),
    [
        ({"error": {"message": "no page"}, "id": "7"}, "no page"),
        ({"total": "1", "errors": ["low confidence"]}, None),
        ({"error": None}, None),
        ("<!-- a --> <HTML><p>Sign in {}</p>", "The reply is a web page: Sign in {}"),
    ],
)
def test_an_error_in_place_of_the_fields_is_a_failure(tmp_path, reply, err):
    assert run(tmp_path, lambda _: reply, "a", stop_after=0)[0]["a"].err == err
