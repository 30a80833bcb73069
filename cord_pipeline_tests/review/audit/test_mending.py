import unicodedata

from cord_pipeline.formats.records.trees import read_tree
from cord_pipeline.model.places import with_texts
from cord_pipeline.model.tree import tree_types
from cord_pipeline.store.database import reading, writing
from cord_pipeline.store.review.mends import Mend, add_mend
from cord_pipeline.store.tables import now
from cord_pipeline.store.versions import find_version, load_documents
from cord_pipeline_tests.review.audit.shop import (
    LABELS,
    freeze_next,
    labels_of,
    mend,
    receipt,
    shop,
    shown_digest,
    table,
)


def test_accepted_mends_go_into_the_next_version_and_never_the_frozen_one(home, client, cli):
    first = shop(home, receipt("Tca", "Pue"), receipt("Tia"))
    mend(client, "menu[0].nm", unicodedata.normalize("NFD", " 녹차 "))
    mend(client, "menu[1].nm", "", "rejected")
    mend(client, "menu[0].nm", "Tea", at=f"{LABELS}/1")
    mend(client, "menu[0].nm", "", None, at=f"{LABELS}/1", replaces=["accepted", "Tea"])
    assert freeze_next(client).json() == {"version": "shop-v2", "isNew": True}

    assert labels_of(home, "shop-v1") == [receipt("Tca", "Pue"), receipt("Tia")]
    assert labels_of(home, "shop-v2") == [receipt("녹차", "Pue"), receipt("Tia")]
    with reading(home) as db:
        assert find_version(db, "shop-v1") == first
        assert len(find_version(db, "shop-v2").provenance.selection[-1].changes) == 1
        assert load_documents(db, "shop-v2")[0].source == load_documents(db, "shop-v1")[0].source
    assert "녹차" in cli("diff", "shop-v1", "shop-v2").stdout
    assert "in shop-v2" in table(client, LABELS)[0]
    assert "nothing to freeze" in freeze_next(client, "shop-v2").json()["error"]


def test_a_mend_adds_a_missing_label_or_removes_the_last_of_a_key(home, client):
    tea, pie = receipt()["menu"]
    shop(home, {"menu": [{**tea, "etc": "Drinks"}, {"nm": "Pie"}]})
    mend(client, "menu[1].price", "2,000")
    mend(client, "menu[0].etc", "")
    freeze_next(client).raise_for_status()
    assert labels_of(home, "shop-v2") == [{"menu": [tea, pie]}]
    assert ["in shop-v2" in row for row in table(client, LABELS)] == [True, True]


def test_a_removal_that_would_renumber_other_labels_is_refused(home, client):
    shop(home, {**receipt(), "notes": ["x", "y"]})
    assert mend(client, "menu[0].nm", "").status_code == 200
    for path in ("menu[0].price", "notes[0]"):
        assert "in the labels file" in mend(client, path, "").json()["message"]
    assert len(table(client, LABELS)) == 1


def test_a_mend_that_changes_nothing_or_has_no_place_is_refused(home, client):
    shop(home, receipt())
    assert "as it stands" in mend(client, "menu[0].nm", " Tea").json()["message"]
    for path in ("menu[2].nm", "menu[0].colour"):
        assert "no place for a label" in mend(client, path, "Red").json()["message"]
    assert table(client, LABELS) == []


def test_the_second_person_to_decide_otherwise_is_told(home, client):
    shop(home, receipt("Tca"))
    mend(client, "menu[0].nm", "Tea")
    assert "Ann decided" in mend(client, "menu[0].nm", "Tee", reviewer="Bo").json()["message"]
    freeze_next(client)
    assert labels_of(home, "shop-v2") == [receipt("Tea")]


def test_later_mends_build_on_the_latest_version_which_the_person_must_have_seen(home, client):
    shop(home, receipt("Tca", "Pue"))
    mend(client, "menu[0].nm", "Tea")
    freeze_next(client)
    mend(client, "menu[1].nm", "Pie")
    assert "shop-v2 was frozen meanwhile" in freeze_next(client).json()["error"]
    freeze_next(client, "shop-v2")
    assert labels_of(home, "shop-v3") == [receipt()]


def test_a_mend_is_left_out_where_its_path_now_means_another_line_item(home, client):
    twins = receipt("Tca", "Tca")
    shop(home, twins, receipt("Tia"))
    mend(client, "menu[0].nm", "Tea")
    mend(client, "menu[0].nm", "Tea", at=f"{LABELS}/1")
    swapped = {**twins, "menu": twins["menu"][::-1]}
    shop(home, swapped, receipt("Tia"))
    freeze_next(client, "shop-v2")
    assert labels_of(home, "shop-v3") == [swapped, receipt()]
    assert "left out: changed in shop-v2" in table(client, LABELS)[0]


def test_a_freeze_takes_in_no_mend_that_its_page_did_not_show(home, client):
    shop(home, receipt("Tca", "Pue"))
    mend(client, "menu[0].nm", "Tea")
    seen = shown_digest(client)
    mend(client, "menu[1].nm", "Pie", reviewer="Bo")
    assert "mends changed meanwhile" in freeze_next(client, digest=seen).json()["error"]
    assert labels_of(home, "shop-v2") == []


def test_a_mend_that_is_frozen_cannot_be_rejected_taken_back_or_changed(home, client):
    shop(home, receipt("Tca"))
    mend(client, "menu[0].nm", "Tea")
    freeze_next(client)
    for text, decision in [("", "rejected"), ("", None), ("Tee", "accepted")]:
        answer = mend(client, "menu[0].nm", text, decision, replaces=["accepted", "Tea"])
        assert "frozen in shop-v2" in answer.json()["message"]
    assert "in shop-v2" in table(client, LABELS)[0]
    with writing(home) as db:  # as format 1 allowed
        rejection = Mend("default", "a", "menu[0].nm", "Tca", "rejected", None, "Bo", now())
        add_mend(db, "shop-v1", rejection)
    assert "rejected, but changed in shop-v2" in table(client, LABELS)[0]


def test_a_rejection_holds_in_later_versions_until_its_label_changes(home, client):
    shop(home, receipt("Tca", total="9,000"))
    mend(client, "total[0].total_price", "", "rejected")
    mend(client, "menu[0].nm", "Tea")
    freeze_next(client)
    second, third = (LABELS.replace("v1", name) for name in ("v2", "v3"))
    assert ["rejected Ann" in row for row in table(client, second)] == [True]
    assert client.get(f"{second}/next").headers["location"] == second
    shop(home, receipt(total="8,000"))
    assert ["undecided" in row for row in table(client, third)] == [True]
    mend(client, "total[0].total_price", "", None, f"{second}/0", replaces=["rejected", None])
    assert ["undecided" in row for row in table(client, second)] == [True]


def test_a_label_is_added_under_a_group_that_the_document_lacks(home, client):
    tea, pie = receipt()["menu"]
    with_lid = {**tea, "sub": {"nm": "Lid"}}
    shop(home, {"menu": [tea, pie]}, {**receipt(), "menu": [with_lid, pie]})
    mend(client, "total[0].total_price", "3,000").raise_for_status()
    mend(client, "menu[0].sub[0].nm", "Lid").raise_for_status()
    freeze_next(client).raise_for_status()
    assert labels_of(home, "shop-v2") == [{**receipt(), "menu": [with_lid, pie]}] * 2
    assert ["in shop-v2" in row for row in table(client, LABELS)] == [True, True]


def test_a_mend_keeps_typed_numbers_and_the_rows_of_a_bare_array():
    labels = read_tree([{"name": "Tea"}, {"name": "Oil", "litres": 1.659}, {"name": "Pie"}])
    mended = with_texts(labels, ["name", "litres"], {"litres": "1.759", "name[2]": ""})
    assert mended == {"name": ["Tea", "Oil"], "litres": ["1.759"]}
    assert tree_types(mended) == {"numbers": ["litres"], "rows": {"name": [0, 1], "litres": [1]}}
