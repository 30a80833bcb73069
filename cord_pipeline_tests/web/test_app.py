import html
import io
import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
from PIL import Image

from cord_pipeline.store.database import writing
from cord_pipeline.web import queue_routes
from cord_pipeline_tests.homes import evaluated, frozen
from cord_pipeline_tests.review.queues import (
    RECEIPT,
    act,
    page_file,
    queued,
    review_command,
    review_of,
    send,
)

EDIT = {"action": "edit", "reviewer": "Ann", "fields": [{"id": "0", "seen": "Tea", "text": "Chai"}]}


def sure(name, confidence):
    return {"id": name, "prediction": {"a": "x"}, "confidences": {"a": [confidence]}}


def listed(client, **query):
    page = client.get("/", params=query).text
    return re.findall(r'<a href="/documents/[^>]+>(.*?)</a>', page)


def test_an_empty_home_shows_how_to_begin_and_is_not_created(home, client):
    assert "review add" in client.get("/").text
    assert "No document is finished" in client.get("/correction-rate").text
    assert not home.root.exists()


def test_the_queue_is_lowest_first_and_filters_and_pages(home, client, monkeypatch):
    queued(home, [sure("high", 0.9), sure("low", 0.2)], slices={"shop": "A&B"})
    queued(home, [sure("middle", 0.5), {"id": "failed", "err": "boom"}], system="other")
    act(home, 2, "finish")
    assert listed(client) == ["failed", "middle", "high"]
    assert listed(client, state="finished") == ["low"]
    assert listed(client, system="other") == ["failed", "middle"]
    assert listed(client, slice="shop=A&B", state="all") == ["low", "high"]
    monkeypatch.setattr(queue_routes, "PAGE_SIZE", 2)
    assert listed(client, page=2) == listed(client, page=10**30) == ["high"]


def test_next_goes_round_the_queue_and_passes_what_another_has_open(home, client):
    queued(home, [sure("a", 0.1), sure("b", 0.2), sure("c", 0.3)])

    def following(number):
        found = client.get("/next", params={"after": number}).headers["location"]
        for leaving in (False, True):
            client.post(f"{found}/visits", json={"tab": "v", "reviewer": "Cy", "leaving": leaving})
        return found

    assert [following(n) for n in (1, 2, 3)] == [f"/documents/{n}" for n in (2, 3, 1)]
    client.post("/documents/2/visits", json={"tab": "t", "reviewer": "Bo"})
    assert following(1) == "/documents/3"
    assert client.post("/documents/2/visits", json={"tab": "u", "reviewer": "Ann"}).json() == ["Bo"]


def test_people_who_start_together_get_different_documents(home, client):
    queued(home, [sure("a", 0.1), sure("b", 0.2), sure("c", 0.3)])
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda _: client.get("/next").headers["location"], range(4))
    assert sorted(found) == ["/", "/documents/1", "/documents/2", "/documents/3"]


def test_a_change_for_another_home_is_left_to_wait(home, client):
    queued(home, [{"id": "r", "prediction": RECEIPT}])
    headers = {"Change-Id": "c", "Home-Id": "another"}
    assert client.post("/documents/1/corrections", json=EDIT, headers=headers).status_code == 503
    assert send(client, "/documents/1/corrections", EDIT, "c").status_code == 200


def test_other_sites_can_neither_post_nor_read(home, client):
    queued(home, [{"id": "r", "prediction": RECEIPT}])
    for headers in [
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Host": "localhost.other.example"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ]:
        assert client.get("/documents/1/pages/0", headers=headers).status_code == 403
        assert (
            client.post("/documents/1/corrections", json=EDIT, headers=headers).status_code == 403
        )
    assert review_of(home, 1).corrections == []
    link = client.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert link.status_code == 200
    assert "default-src 'none'" in link.headers["content-security-policy"]


def test_only_the_pages_of_files_in_the_home_are_served(home, client, tmp_path):
    queued(home, [sure("a", 1)], pages=2)
    assert Image.open(io.BytesIO(client.get("/documents/1/pages/1").content)).size == (400, 600)
    for path in (
        "documents/1/pages/2",
        "documents/1/pages/-1",
        "documents/2",
        "static/..%2Fapp.py",
    ):
        assert client.get(path).status_code == 404
    page_file(tmp_path / "outside.png")
    with writing(home) as db:
        db.execute("UPDATE review_documents SET stored_as = '../../outside.png'")
    assert client.get("/documents/1/pages/0").status_code == 404


def test_a_bad_request_is_explained(home, client):
    queued(home, [sure("a", 1)])
    for change, message in [({"reviewer": " "}, "your name"), ({"action": "burn"}, "action")]:
        response = send(client, "/documents/1/corrections", EDIT | change)
        assert (response.status_code, message in response.json()["error"]) == (400, True)
    assert client.get(f"/documents/{10**30}").status_code == 400
    assert "Did you mean" in client.get("/?state=finish", headers={"Accept": "text/html"}).text


def test_the_screen_says_what_stands_in_for_confidences(home, client):
    answer = {"prediction": {"a": "x"}}
    queued(home, [{"id": "before", **answer}])
    version = frozen(home, "b", [{"id": n, "labels": {"a": a}} for n, a in enumerate("xxy")])
    for text in "yx":  # only the later evaluation counts
        evaluated(home, version, "mine", [{"id": n, "prediction": {"a": text}} for n in range(3)])
    act(home, 1, "finish")
    queued(home, [{"id": "after", **answer}])
    assert "no confidences and had no past accuracy" in client.get("/documents/1").text
    assert "past accuracy on each key stands in" in client.get("/documents/2").text
    assert review_of(home, 2).bases[0][:2] == ("key", 75)  # 2 of 3 on the benchmark, 1 of 1 here
    rate_page = html.unescape(client.get("/correction-rate").text)
    assert str(version.signature("normalized/2", "default", "pooled")) in rate_page
    assert "<strong>66.7</strong>" in rate_page


WAITING_READER = """
import time
from pathlib import Path

def read(path):
    Path(__file__).with_name("begun").touch()
    while not Path(__file__).with_name("released").exists():
        time.sleep(0.05)
    return {"a": "x"}
"""


def test_a_correction_is_saved_while_an_evaluation_runs(home, client, tmp_path):
    queued(home, [{"id": "r", "prediction": RECEIPT}])
    (home.root / "waiting.py").write_text(WAITING_READER)
    (home.root / "config.toml").write_text(
        '[systems.s]\nkind = "python"\nfunction = "waiting:read"'
    )
    file = page_file(tmp_path / "1.png")
    version = frozen(home, "b", [{"id": "1", "file_name": file.name, "labels": {"a": "x"}}])
    with ThreadPoolExecutor() as pool:
        running = pool.submit(evaluated, home, version, "s")
        try:
            while not (home.root / "begun").exists() and not running.done():
                time.sleep(0.05)
            assert send(client, "/documents/1/corrections", EDIT).status_code == 200
            assert not running.done()
        finally:
            (home.root / "released").touch()
    assert running.result().complete


def test_an_acknowledged_correction_survives_a_killed_server(home):
    queued(home, [{"id": "r", "prediction": RECEIPT}])
    with review_command() as url, httpx.Client(timeout=120, trust_env=False) as client:
        response = send(client, f"{url}/documents/1/corrections", EDIT)
    assert response.status_code == 200
    (saved,) = review_of(home, 1).corrections
    assert (saved.reviewer, saved.changes[0].value) == ("Ann", "Chai")


def test_a_port_in_use_is_bad_input(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in cli("review", "--port", taken.getsockname()[1], exits=2).stderr
