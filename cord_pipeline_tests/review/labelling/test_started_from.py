from fastapi.testclient import TestClient

from cord_pipeline.web.app import create_app
from cord_pipeline_tests.homes import evaluated
from cord_pipeline_tests.review.labelling.invoices import INVOICE, add, frozen_labels
from cord_pipeline_tests.review.queues import act

SAID = "answers of one"


def test_wherever_the_labels_are_scored_it_is_said_whose_answers_they_started_from(
    home, cli, tmp_path, monkeypatch
):
    add(cli, tmp_path, "one", a=INVOICE)
    act(home, 1, "finish")
    frozen_labels(cli, tmp_path)
    monkeypatch.chdir(tmp_path)
    evaluated(home, "mine-v1", "two", [{"id": "a", "prediction": INVOICE | {"total": 8}}])
    for command in (
        "evaluate mine-v1 one --predictions one.jsonl",
        "compare mine-v1 one two",
        "compare mine-v1 one two --markdown --html rounds.html",
        "compare mine-v1.jsonl one.jsonl mine-v1-two.jsonl",
        "score mine-v1.jsonl one.jsonl",
        "explain mine-v1 one",
        "history mine",
    ):
        done = cli(*command.split())
        assert SAID in " ".join((done.stdout + done.stderr).split()), command
    cli("publish", "mine-v1", "one", "--out", "folder", "--public")
    cli("site", "--out", "site", "--public", "mine-v1")
    for file in ("rounds.html", "folder/README.md", "site/benchmark/index.html"):
        assert SAID in (tmp_path / file).read_text(), file
    client = TestClient(create_app(home), base_url="http://127.0.0.1")
    for address in (
        "rounds",
        "audit",
        "audit/mine-v1/evaluations/one@1/default",
        "correction-rate",
    ):
        assert SAID in client.get(address).text, address
