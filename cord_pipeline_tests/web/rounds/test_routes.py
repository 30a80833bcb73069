import pytest

from cord_pipeline.web.prepared import Prepared
from cord_pipeline_tests.homes import evaluated
from cord_pipeline_tests.review.audit.shop import text_of
from cord_pipeline_tests.web.rounds.rounds import PAIR, two_rounds


def test_an_empty_home_shows_how_to_begin_and_is_not_created(home, client):
    assert "cord-pipeline evaluate" in client.get("/rounds").text
    assert not home.root.exists()


def test_unknown_addresses_are_explained(home, client):
    two_rounds(home)
    for address, said in {
        "/rounds?version=shop-v9": "no version 'shop-v9'",
        PAIR.replace("old@1", "older"): "'older' was not evaluated",
        PAIR.replace("default", "xml"): "no input path 'xml'",
        f"{PAIR}/document?id=z": "no document 'z'",
    }.items():
        assert said in client.get(address).json()["error"]


def test_a_kept_screen_follows_new_and_withdrawn_rounds(home, client, cli):
    two_rounds(home)

    def history():
        return text_of(client.get(PAIR).text).partition("History")[2].partition("Keys")[0]

    assert "third@1" not in history()
    evaluated(home, "shop-v1", "third", home.root.parent / "old.jsonl")
    assert "third@1" in history()
    cli("withdraw", "shop-v1", "third", "--why", "a trial")
    assert "third@1" not in history()


def test_rounds_without_keys_are_shown_under_containment(home, client):
    two_rounds(home)
    evaluated(home, "shop-v1", "text", [{"id": "a", "text_blocks": [{"text": "Tea Thanks"}]}])
    address = PAIR.replace("new@1", "text@1")
    assert "under containment/1" in client.get(address).text
    lines = client.get(f"{address}/document?id=a").json()["lines"]
    assert [line[0] for line in lines[:2]] == ["right", "broken"]


def test_work_that_failed_is_tried_again_and_work_that_is_done_is_kept():
    store, results = Prepared(), [0, 5]
    with pytest.raises(ZeroDivisionError):
        store.get("key", lambda: 10 / results.pop(0))
    assert [store.get("key", lambda: 10 / results.pop(0)) for _ in range(2)] == [2, 2]
