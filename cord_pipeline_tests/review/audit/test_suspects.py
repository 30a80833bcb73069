import pytest

from cord_pipeline_tests.homes import evaluated, frozen
from cord_pipeline_tests.review.audit.shop import LABELS, answered, receipt, shop, table


def systems_read(home, *names):
    """Each one's answer to b differs, so that no two are the same answers."""
    shop(home, receipt("Tca"), receipt())
    for number, name in enumerate(names):
        answered(home, f"s{number}", receipt(name), receipt(f"Other {number}"))


def test_two_systems_that_agree_outvote_a_label_whatever_their_case(home, client):
    systems_read(home, "TEA", "Tea")
    assert table(client, LABELS) == [
        "a menu[0].nm Tca Tea s0 and s1 agree on another value undecided"
    ]


@pytest.mark.parametrize("read", [["Tea"], ["Tea", "Tee"], ["Tea", "Tea", "Tca", "Tca"]])
def test_one_system_a_disagreement_or_a_tie_outvotes_nothing(home, client, read):
    systems_read(home, *read)
    assert table(client, LABELS) == []


def test_the_same_answers_under_two_names_or_two_passes_of_a_system_vote_once(home, client):
    shop(home, receipt("Tca"))
    answered(home, "mine", receipt("Tea", "Pue"))
    answered(home, "mine", receipt("Tea"))
    answered(home, "copy", receipt("Tea"))
    assert table(client, LABELS) == []


def test_a_broken_sum_proposes_its_amount_written_as_the_label_is(home, client):
    shop(home, {**receipt(total="3,000"), "sub_total": {"subtotal_price": "Rp 8.000"}}, receipt())
    assert table(client, LABELS) == [
        "a sub_total[0].subtotal_price Rp 8.000 Rp 3.000 "
        "Items to subtotal: comes to 3,000, not 8,000 undecided"
    ]


def test_a_broken_sum_proposes_nothing_where_a_system_reads_the_label_as_it_is(home, client):
    misprinted = {**receipt(), "sub_total": {"subtotal_price": "8,000"}}
    shop(home, misprinted)
    answered(home, "mine", misprinted)
    assert table(client, LABELS) == [
        "a sub_total[0].subtotal_price 8,000 "
        "Items to subtotal: comes to 3,000, not 8,000. But mine read it as labelled undecided"
    ]


def test_the_cord_labels_that_look_wrong(home, client, cord):
    version = frozen(home, "shop", cord / "labels.jsonl")
    for system in ("qwen", "donut"):
        evaluated(home, version, system, cord / "predictions" / f"{system}.jsonl")
    rows = table(client, LABELS)
    print(*rows, sep="\n")
    assert (len(rows), sum("comes to" in row for row in rows)) == (11, 2)
    # As the images show them.
    assert any("PAPPER MEATBALL PAS BLACK PEPPER MEATBALL" in row for row in rows)
    assert any("IVINERAL WATER (bundling) 5k MINERAL WATER" in row for row in rows)
