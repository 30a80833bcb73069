import json

import pytest

from cord_pipeline.scoring.schema_rules import schema_of
from cord_pipeline.store.database import reading, writing
from cord_pipeline.store.review.rates import count_corrections
from cord_pipeline.store.versions import find_version, load_documents
from cord_pipeline_tests.review.labelling.invoices import INVOICE, SCHEMA, add, frozen_labels
from cord_pipeline_tests.review.queues import RECEIPT, act, page_file, queued, review_of


def test_the_version_has_the_finished_documents_with_their_files_schema_and_systems(
    home, cli, tmp_path
):
    add(cli, tmp_path, "one", a=INVOICE, b="timed out", c=INVOICE)
    add(cli, tmp_path, "two", a=INVOICE, b="timed out", c=INVOICE)
    act(home, 1, "edit", 6, text="1.459")
    act(home, 2, "add", values={"number": "7"})
    for number in (1, 2):
        act(home, number, "finish")
    assert "Left out: 1 document unfinished" in cli("freeze", "mine", "--from-review").stderr
    assert frozen_labels(cli, tmp_path) == {
        "a": INVOICE | {"total": 1.459},
        "b": {"number": "7", "seller": {}},
    }
    a, b = load_documents(home, "mine-v1")
    assert (a.started_from, b.started_from) == (("one", "two"), ())
    assert a.source.read_bytes() == (tmp_path / "invoices" / "a.png").read_bytes()
    assert json.loads(schema_of(find_version(home, "mine-v1").scoring, "a").text) == SCHEMA


def test_an_empty_form_favours_no_system_and_has_no_correction_rate(home, cli, tmp_path):
    add(cli, tmp_path)
    act(home, 1, "add", values={"number": "7"})
    act(home, 1, "finish")
    cli("freeze", "mine", "--from-review")
    assert load_documents(home, "mine-v1")[0].started_from == ()
    with reading(home) as db:
        assert count_corrections(db) == []


def test_what_is_typed_into_an_empty_form_is_a_number_where_the_schema_says(home, cli, tmp_path):
    add(cli, tmp_path)
    act(home, 1, "add", values={"number": "1.125", "total": "1.125"})
    act(home, 1, "finish")
    assert frozen_labels(cli, tmp_path) == {"a": {"number": "1.125", "seller": {}, "total": 1.125}}


def test_a_document_is_frozen_once_and_two_files_never_share_an_id(home, cli, tmp_path):
    for system in ("old", "new"):
        queued(home, [{"id": "r", "prediction": {"by": system}}], system)
    page_file(tmp_path / "june" / "other.png").rename(tmp_path / "june" / "r.png")
    (tmp_path / "june.jsonl").write_text(json.dumps({"id": "r", "prediction": RECEIPT}))
    cli("review", "add", tmp_path / "june", "new", "--predictions", tmp_path / "june.jsonl")
    for number in (2, 1, 3):
        act(home, number, "finish")
    with writing(home) as db:  # times are kept to the second
        db.execute("UPDATE review_documents SET changed_at = '2020-01-01' WHERE document = 2")
    assert frozen_labels(cli, tmp_path) == {"r": {"by": "old"}, "r~3": RECEIPT}


def test_a_configured_system_is_run_once_and_given_the_schema(home, cli, tmp_path, monkeypatch):
    add(cli, tmp_path)
    (tmp_path / "asked.py").write_text(
        "def answer(path, task):\n"
        "    return {'number': task.schema['properties']['number']['description']}\n"
    )
    monkeypatch.chdir(tmp_path)
    (home.root / "config.toml").write_text(
        '[systems.live]\nkind = "python"\nfunction = "asked:answer"'
    )
    command = ("review", "add", "invoices", "live", "--schema", "schema.json")
    cli(*command)
    assert [field.text for field in review_of(home, 1).fields()] == ["As printed after “No.”"]
    assert "Queued 0 documents" in cli(*command).stdout


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["freeze", "mine", "--from-review"], "no finished review"),
        (["freeze", "mine"], "or give --from-review"),
        (["freeze", "mine", "--from-review", "--first", "2"], "go with a SOURCE"),
        (["review", "add", "."], "Name the system"),
    ],
)
def test_a_command_that_lacks_something_says_what(cli, arguments, said):
    assert said in cli(*arguments, exits=2).stderr
