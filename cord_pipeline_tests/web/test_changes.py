"""Two reviewers send random changes through a connection that loses, delays and repeats them."""

from collections import Counter
from random import Random

import pytest
from fastapi.testclient import TestClient

from cord_pipeline.model.errors import InputError
from cord_pipeline.store.database import reading, writing
from cord_pipeline.store.review.changes import apply_once
from cord_pipeline.web.app import create_app
from cord_pipeline_tests.review.queues import RECEIPT, queued, review_of, send

ADDRESS = "/documents/1/corrections"
ACTIONS = ["edit"] * 5 + ["add", "delete", "undo"] * 2 + ["accept", "finish", "reopen"]
PREDICTED = {"0": "Tea", "1": "1,000", "2": "Pie", "3": "2,000", "4": "3,000"}


def random_change(random, name, reviewer, texts, steps):
    """Made from what this reviewer last saw, which may be long out of date."""
    action, field = random.choice(ACTIONS), random.choice(list(texts)[:2] + list(texts)[-2:])
    change = {"action": action, "reviewer": reviewer, "confirmed": random.random() < 0.7}
    if action == "add":
        new = {"id": f"field {name}", "key": "menu.nm", "text": name}
        return change | {"fields": [new], "beside": field, "new_line_item": random.random() < 0.7}
    if action == "undo":
        return change | {"undoes": random.choice(steps[-3:] or ["none"])}
    if action in ("finish", "reopen"):
        return change
    text = name if action == "edit" else None
    return change | {"fields": [{"id": field, "seen": texts[field], "text": text}]}


def texts_after(saved):
    """What these changes come to, worked out without the code under test."""
    texts = dict(PREDICTED)
    undone = {change.get("undoes") for change in saved.values()}
    for name, change in saved.items():
        for field in change.get("fields", ()):
            texts.setdefault(field["id"], None)
            if name not in undone and change["action"] != "accept":
                texts[field["id"]] = field["text"]
    return texts


@pytest.mark.parametrize("seed", range(2))
def test_every_acknowledged_change_is_stored_exactly_once(home, seed):
    queued(home, [{"id": "r", "prediction": RECEIPT}])
    random, receipts, saved, late = Random(seed), {}, {}, []
    seen = {reviewer: (dict(PREDICTED), []) for reviewer in ("Ann", "Bo")}
    outboxes = {"Ann": [], "Bo": []}

    def start_server():
        return TestClient(create_app(home), base_url="http://127.0.0.1")

    def deliver(name, change):
        answer = send(server, ADDRESS, change, name).json()
        assert receipts.setdefault(name, answer["outcome"]) == answer["outcome"]
        if answer["outcome"] == "saved" and name not in saved:
            before = texts_after(saved)
            for field in change.get("fields", ()):  # nothing was overwritten unseen
                assert before.get(field["id"]) in (field.get("seen"), field["text"])
            if change["action"] == "undo":
                assert saved[change["undoes"]]["reviewer"] == change["reviewer"]
            saved[name] = change
        return answer["view"]

    server, unmade = start_server(), [f"change {number}" for number in range(30)]
    while unmade or late or any(outboxes.values()):
        reviewer, luck = random.choice(list(outboxes)), random.random()
        outbox = outboxes[reviewer]
        if luck < 0.04:
            server = start_server()
        elif luck < 0.35 and unmade:
            name = unmade.pop(0)
            outbox.append((name, random_change(random, name, reviewer, *seen[reviewer])))
        elif luck < 0.45 and late:
            deliver(*late.pop(random.randrange(len(late))))
        elif luck < 0.52 and outbox:
            late.append(outbox[0])
        elif luck < 0.62 and outbox:
            deliver(*outbox[0])  # the reply is lost
        elif outbox:
            view = deliver(*outbox.pop(0))
            rows = [row for group in view["groups"] for row in group["rows"] if "text" in row]
            steps = [step["id"] for step in view["history"]]
            seen[reviewer] = ({row["id"]: row["text"] for row in rows}, steps)

    review = review_of(home, 1)
    assert [step.change_id for step in review.corrections] == list(saved)
    assert {field.id: field.text for field in review.fields()} == texts_after(saved)
    outcomes = Counter(receipts.values())
    assert outcomes["saved"] > 10 and outcomes["conflict"] > 0, "the run tried too little"


def test_a_refused_change_leaves_nothing_behind_and_stays_refused(home):
    def half_done(db):
        db.execute("INSERT INTO review_outcomes VALUES (1, 0, 'a', 'kept', 'x')")
        raise InputError("No.")

    for apply in (half_done, lambda db: None):
        with writing(home) as db:
            assert apply_once(db, "c", apply)[:2] == ("refused", "No.")
    with reading(home) as db:
        assert db.rows("FROM review_outcomes") == []
