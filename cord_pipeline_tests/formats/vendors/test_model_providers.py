"""Responses and batch lines written by hand in the shapes that their makers document."""

import pytest

from cord_pipeline.formats.answers.answer_reader import read_answer
from cord_pipeline.formats.answers.saved_answers import read_saved_answers
from cord_pipeline.formats.labels import read_labels
from cord_pipeline.model.errors import InputError
from cord_pipeline_tests.conftest import write_jsonl

TEXT, TREE = '{"total": "9"}', {"total": ["9"]}
CHAT = {
    "id": "chatcmpl-1",
    "choices": [{"message": {"content": TEXT}, "finish_reason": "stop"}],
    "usage": {"prompt_tokens": 10, "completion_tokens": 5},
}
MESSAGE = {
    "type": "message",
    "role": "assistant",
    "content": [{"type": "thinking", "thinking": '{"total": "8"}'}, {"type": "text", "text": TEXT}],
    "stop_reason": "end_turn",
    "usage": {"input_tokens": 4, "cache_read_input_tokens": 6, "output_tokens": 5},
}
PARTS = [{"text": '{"total": "8"} or', "thought": True}, {"text": TEXT[:4]}, {"text": TEXT[4:]}]
GEMINI = {
    "candidates": [{"content": {"parts": PARTS}, "finishReason": "STOP"}],
    "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 2, "thoughtsTokenCount": 3},
}


@pytest.mark.parametrize(
    "response",
    [
        CHAT,
        {**CHAT, "choices": [{"message": {"tool_calls": [{"function": {"arguments": TEXT}}]}}]},
        {
            "object": "response",
            "status": "completed",
            "output": [{"type": "reasoning"}, {"type": "message", "content": [{"text": TEXT}]}],
            "usage": {"input_tokens": 10, "output_tokens": 5},
        },
        MESSAGE,
        {**MESSAGE, "content": [{"type": "tool_use", "input": {"total": "9"}}]},
        GEMINI,
        {
            "candidates": [{"content": {"parts": [{"function_call": {"args": {"total": "9"}}}]}}],
            "usage_metadata": {"prompt_token_count": 10, "candidates_token_count": 5},
        },
    ],
)
def test_a_response_gives_its_answer_and_all_its_tokens(response):
    answer = read_answer("1", "default", response)
    assert (answer.tree, answer.input_tokens, answer.output_tokens) == (TREE, 10, 5)


@pytest.mark.parametrize(
    ("response", "kind"),
    [
        ({"choices": [{"message": {"content": TEXT}, "finish_reason": "length"}]}, "cut off"),
        ({"choices": [{"message": {"refusal": "No."}}]}, "refused"),
        ({"object": "response", "status": "incomplete"}, "cut off"),
        ({**MESSAGE, "stop_reason": "max_tokens"}, "cut off"),
        ({**MESSAGE, "stop_reason": "refusal"}, "refused"),
        ({"candidates": [{"finishReason": "MAX_TOKENS"}]}, "cut off"),
        ({"promptFeedback": {"blockReason": "SAFETY"}}, "refused"),
    ],
)
def test_an_ending_other_than_the_answers_own_fails_the_document(response, kind):
    answer = read_answer("1", "default", response)
    assert (answer.status, answer.err_kind) == ("failed", kind)


def openai(id, status=200):
    body = CHAT if status == 200 else {"error": {"message": "Oops"}}
    return {"id": "req", "custom_id": id, "response": {"status_code": status, "body": body}}


def anthropic(id, status=200):
    error = {"type": "invalid_request_error" if status == 400 else "api_error", "message": "Oops"}
    failed = {"type": "errored", "error": {"type": "error", "error": error}}
    result = {"type": "succeeded", "message": MESSAGE} if status == 200 else failed
    return {"custom_id": id, "result": result}


def gemini(id, status=200):
    error = {"code": 3 if status == 400 else 13, "message": "Oops"}
    return {"key": id, **({"response": GEMINI} if status == 200 else {"error": error})}


def read(tmp_path, lines):
    documents = read_labels({id: {"total": "9"} for id in "abc"})
    return read_saved_answers(write_jsonl(tmp_path / "batch.jsonl", lines), documents)


@pytest.mark.parametrize("line", [openai, anthropic, gemini])
def test_a_batch_is_joined_by_its_ids_and_a_failed_line_stays_in_the_score(tmp_path, line):
    _, answers, notes = read(tmp_path, [line("c", 500), line("b", 400), line("a")])
    assert [answer.tree or answer.err[-4:] for answer in answers] == [TREE, "Oops", "Oops"]
    assert "did not answer 1 of 3 requests: c" in notes[1]


@pytest.mark.parametrize("line", [openai, anthropic, gemini])
def test_a_batch_that_the_provider_failed_gets_no_score_until_it_is_sent_again(tmp_path, line):
    lines = [line("a"), line("b", 500), line("c", 500)]
    with pytest.raises(InputError, match="did not answer 2 of 3"):
        read(tmp_path, lines)
    answers = read(tmp_path, [*lines, line("b"), line("c")]).predictions
    assert [answer.tree for answer in answers] == [TREE] * 3


def test_expired_lines_are_the_providers(tmp_path):
    expired = {"custom_id": "b", "response": None, "error": {"code": "batch_expired"}}
    with pytest.raises(InputError, match="batch_expired"):
        read(tmp_path, [expired, {"custom_id": "c", "result": {"type": "expired"}}, openai("a")])


def test_vertex_names_the_document_by_the_file_of_its_request(tmp_path):
    request = {"contents": [{"parts": [{"fileData": {"fileUri": "gs://bucket/b.pdf"}}]}]}
    answers = read(tmp_path, [{"status": "", "request": request, "response": GEMINI}]).predictions
    assert [answer.tree for answer in answers] == [None, TREE, None]


def test_a_batchs_input_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="Name the batch's output file"):
        read(tmp_path, [{"custom_id": "a", "url": "/v1/responses", "body": {"model": "m"}}])
