import json
import re

from cord_pipeline.store.database import reading
from cord_pipeline.store.tables import now
from cord_pipeline_tests.review.audit.shop import MINE, answered, mark, misread_shop, receipt, table


def counts(client, address=MINE):
    found = re.findall(r'data-mark="(\w+)"><dt>.*?</dt><dd>(\d+)', client.get(address).text)
    return {name: int(count) for name, count in found if count != "0"}


def test_marks_are_published_with_their_date_add_up_and_move_no_score(home, client, cli, tmp_path):
    misread_shop(home)
    before, after, first_day = tmp_path / "before", tmp_path / "after", now().date()
    cli("publish", "shop-v1", "mine", "--out", before)
    mark(client, "name_variant")
    mark(client, "real_error", "menu[1].nm", "Pue")
    cli("publish", "shop-v1", "mine", "--out", after)
    cli("verify", after)

    old, new = (
        json.loads((out / "breakdown_summary.json").read_bytes()) for out in (before, after)
    )
    audit = new.pop("audit")
    published = {name: each["count"] for name, each in audit["marks"].items() if each["count"]}
    assert published == counts(client) == {"name_variant": 1, "real_error": 1, "unreviewed": 1}
    assert str(first_day) <= audit["last_date"] <= str(now().date())
    assert new == old
    assert (after / "scores.csv").read_bytes() == (before / "scores.csv").read_bytes()


def test_the_last_mark_holds_and_the_earlier_ones_are_kept(home, client):
    misread_shop(home)
    mark(client, "caption")
    mark(client, "no_place", replaces="caption")
    assert counts(client) == {"no_place": 1, "unreviewed": 2}
    mark(client, None, replaces="no_place")
    assert counts(client) == {"unreviewed": 3}
    with reading(home) as db:
        rows = db.rows("SELECT mark FROM audit_marks ORDER BY sequence")
    assert [row["mark"] for row in rows] == ["caption", "no_place", None]


def test_the_second_person_to_mark_a_value_otherwise_is_told(home, client):
    misread_shop(home)
    mark(client, "caption")
    assert "Ann marked this" in mark(client, "real_error", reviewer="Bo").json()["message"]
    assert mark(client, "caption", reviewer="Bo").status_code == 200
    assert counts(client) == {"caption": 1, "unreviewed": 2}


def test_only_a_misread_value_takes_a_mark_and_only_a_known_one(home, client):
    misread_shop(home)
    for refused, reason in [
        (mark(client, "caption", "menu[0].price", "1,000"), "no such misread_or_invented"),
        (mark(client, "caption", text="an earlier answer"), "no such misread_or_invented"),
        (mark(client, "captions"), "Did you mean 'caption'"),
        (mark(client, "caption", reviewer=" "), "Give your name"),
    ]:
        assert refused.status_code == 400
        assert reason in refused.text
    assert counts(client) == {"unreviewed": 3}


def test_a_later_evaluation_starts_unmarked(home, client):
    misread_shop(home)
    mark(client, "caption")
    answered(home, "mine", receipt("Tee"), receipt(), receipt())
    assert counts(client, MINE.replace("@1", "@2")) == {"unreviewed": 1}
    assert counts(client) == {"caption": 1, "unreviewed": 2}


def test_next_passes_over_clean_documents_wraps_and_ends_at_the_list(home, client):
    def following(after):
        return client.get(f"{MINE}/next", params={"after": after}).headers["location"]

    misread_shop(home)
    assert following(0) == f"{MINE}/documents/2"
    assert following(2) == f"{MINE}/documents/0"
    mark(client, "caption")
    mark(client, "caption", "menu[1].nm", "Pue")
    assert table(client, MINE) == ["a 60.0 2 2 2 0", "b 100.0 0 0 0 0", "c 80.0 1 1 1 1"]
    mark(client, "caption", text="Tia", at=f"{MINE}/documents/2")
    assert following(0) == MINE
