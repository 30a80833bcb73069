import json

from cord_pipeline.web.judging import sitting
from cord_pipeline_tests.comparison.disputes.conftest import answers, judging, right_side
from cord_pipeline_tests.homes import evaluated
from cord_pipeline_tests.review.queues import send
from cord_pipeline_tests.web.judging.pool import PAIR, stored_rulings, two_rounds

__all__ = ["judging"]

SWAPPED = "/disputes/pool-v1/default/new@1/old@1"


def upcoming(client, tab, pair=PAIR):
    return client.post(f"{pair}/upcoming", json={"tab": tab}).raise_for_status().json()


def documents(client, tab):
    return [dispute["document"] for dispute in upcoming(client, tab)["disputes"]]


def rule(client, dispute, choice, reviewer="Ann", **more):
    ruling = {"dispute": dispute["id"], "choice": choice, "reviewer": reviewer, **more}
    return send(client, f"{PAIR}/rulings", ruling)


def test_a_judge_is_told_the_same_whichever_round_gave_which_value(home, client):
    """`mixed` and `other` have the same values as the first two rounds, but trade half of them."""
    two_rounds(home)
    evaluated(home, "pool-v1", "mixed", answers(wrong=range(0, 30, 2)))
    evaluated(home, "pool-v1", "other", answers(wrong=range(1, 30, 2)))
    sides = set()
    for _ in range(7):
        pairs = PAIR, SWAPPED, "/disputes/pool-v1/default/mixed@1/other@1"
        told, *others = (upcoming(client, "tab", pair) for pair in pairs)
        assert others == [told, told]
        assert "old" not in json.dumps(told) and "new" not in json.dumps(told)
        dispute = told["disputes"][0]
        side = right_side(dispute["document"], "".join(text for text, _ in dispute["a"][0][1]))
        assert rule(client, dispute, side).json()["view"] is None
        sides.add(side)
    assert sides == {"a", "b"}


def test_judges_get_different_documents_and_take_over_those_of_an_idle_one(
    home, client, monkeypatch
):
    two_rounds(home)
    anns, bos = documents(client, "Ann's tab"), documents(client, "Bo's tab")
    assert len({*anns, *bos}) == 12
    assert documents(client, "Ann's tab") == anns
    monkeypatch.setattr(sitting, "CLAIM_SECONDS", 0)
    assert documents(client, "Bo's tab") == anns


def test_a_bad_ruling_is_refused_and_stores_nothing(home, client):
    two_rounds(home)
    dispute = upcoming(client, "tab")["disputes"][0]
    for refused in (
        rule(client, {"id": "d0"}, "a"),
        rule(client, dispute, "c"),
        rule(client, dispute, "a", reviewer=" "),
        rule(client, dispute, "a", right_value="5"),
        rule(client, dispute, None),
    ):
        assert refused.status_code == 400
    assert stored_rulings(home) == []


def test_a_document_that_is_only_text_is_shown_as_text(judging, client):
    dispute = upcoming(client, "tab")["disputes"][0]
    number = dispute["document"].removeprefix("doc")
    assert (dispute["pages"], dispute["text"]) == ([], f"Shop {number}\nTotal {number}.50\n")


def test_the_words_of_a_third_system_show_the_place(home, client):
    two_rounds(home)
    read = [
        {"id": f"doc{n}", "text_blocks": [{"text": f"Total {n},50", "box": [10, 20, 90, 30]}]}
        for n in range(40)
    ]
    assert upcoming(client, "tab")["disputes"][0]["regions"] == []
    evaluated(home, "pool-v1", "ocr", read)
    dispute = upcoming(client, "tab")["disputes"][0]
    assert dispute["regions"] == [{"box": [10, 20, 90, 30], "page": 0}]
