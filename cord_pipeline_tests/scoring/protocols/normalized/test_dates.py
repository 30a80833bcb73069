from datetime import date

import pytest

from cord_pipeline import score
from cord_pipeline.scoring.protocols.normalized.dates import read_date
from cord_pipeline_tests.scoring.cases import figure


@pytest.mark.parametrize(
    "text",
    [
        *["2024-03-15T14:30:59.120Z", "2024-03-15 14:30:00+09:00", "20240315T143000"],
        *["March 15, 2024 2:30 PM EST", "March 15, 2024 at 2:30pm", "14:30, 15 Mar 2024"],
        *["15/03/2024 à 14h30", "15.03.2024 14.30", "15.03.2024 um 14.30 Uhr", "15-Mar-24 14:30"],
        *["2024년 3월 15일 오후 2시 30분", "2024.03.15 14시 30분 10초", "2024年3月15日 14時30分"],
        *["15/03/2024 14:30 WIB", "03/15/2024 02:30 p.m.", "15.03.2024 - 14:30"],
    ],
)
def test_a_day_and_its_minute_are_read_in_any_common_form(text):
    moment = read_date(text)
    assert (moment.day, moment.minute) == (date(2024, 3, 15), 14 * 60 + 30)


@pytest.mark.parametrize(
    ("label", "predicted", "f1"),
    [
        ("2024-03-15 14:30", "15 March 2024", 1),
        ("2024-03-15 14:30:10", "3/15/2024 2:30 PM", 1),
        ("2024-03-15 14:30", "2024-03-15 14:31", 0),
        ("2024-03-15 00:30", "3/15/2024 12:30 PM", 0),
        ("03/04/2024 10:00", "03/04/2024", 1),
        ("03/04/2024", "2024-04-03", 0),
        ("15.03.24", "15.03.25", 0),
    ],
)
def test_times_must_agree_only_where_both_sides_have_one(label, predicted, f1):
    assert figure("normalized", {"x": label}, {"x": predicted}) == f1
    assert figure("normalized", {"x": predicted}, {"x": label}) == f1


@pytest.mark.parametrize(
    ("others", "hit"),
    [
        (["25/03/2024"] * 20 + ["03/25/2024"], 1),
        (["25/03/2024"] * 19 + ["03/25/2024"], 0),
        (["03/25/2024"], 0),
        (["25 March 2024", "2024-03-25"], 0),
    ],
)
def test_labels_settle_the_day_order_at_twenty_to_one(others, hit):
    labels = [{"x": text} for text in ("03/04/2024", *others)]
    result = score(labels, [{"x": "2024-04-03"}, *labels[1:]], protocols="normalized")
    assert result.documents[0].hit == hit
