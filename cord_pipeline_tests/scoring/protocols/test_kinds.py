from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cord_pipeline.scoring.protocols.kinds import read_amount, read_date
from cord_pipeline_tests.scoring.cases import figure

AMOUNTS = {
    "60000": [
        "Rp 60.000,00",
        "60,000",
        "Rp.60.000,-",
        "@60.000",
        "IDR 60, 000",
        "60 000",
        "６００００",
    ],
    "2076.76": [
        "2.076,76 €",
        "2076.76",
        "EUR 2,076.76",
        "CHF 2'076.76",
        "2\u202f076,76",
        "$2076.76",
    ],
    "-5000": ["-5.000", "−5,000", "5.000-", "(5,000)", "-Rp 5.000", "Rp -5.000", "△5,000"],
    "2": ["2x", "x2", "2 X", "*2", "2.00", "02", "+2", "2."],
    "4500": ["4,500원", "₩4,500", "4.500đ"],
    "0.5": [".5", "0,50"],
    "1234567": ["12,34,567", "1.234.567"],
}
MARCH_5 = [
    *("2018-03-05", "2018/3/5", "20180305", "2018. 3. 5.", "2018-03-05T23:30:00+09:00"),
    *("5 March 2018", "March 5th, 2018", "Mon, 05 Mar 2018 10:15:00 GMT", "05MAR2018"),
    *("5. März 2018", "le 5 mars 2018", "5 de marzo de 2018", "5 Maret 2018"),
    *("2018년 3월 5일", "18년 03월 05일 (월)", "2018年3月5日", "ngày 5 tháng 3 năm 2018"),
]


@pytest.mark.parametrize(("number", "texts"), AMOUNTS.items())
def test_an_amount_is_read_however_it_is_written(number, texts):
    assert {text: read_amount(text) for text in texts} == dict.fromkeys(texts, Decimal(number))


@pytest.mark.parametrize(
    "text",
    ["", "-", "tea", "10%", "2 pcs", "1 2", "(2)", "--5", "1e5", "NaN", "007", "RE-2018", "FR123",
     "05.06.2018", "05.06.18", "010-1234-5678", "2 x 500", "9" * 100],
)  # fmt: skip
def test_other_text_is_no_amount(text):
    assert read_amount(text) is None


def test_the_configs_separator_is_decimal_before_three_digits():
    assert read_amount("1,250", ",") == Decimal("1.25")
    assert read_amount("1.250", ",") == 1250
    assert read_amount("1.000,125", ",") == Decimal("1000.125")
    assert read_amount("12.50", ",") == Decimal("12.5")  # two digits cannot be thousands


@pytest.mark.parametrize("text", MARCH_5)
def test_a_date_is_a_day(text):
    assert read_date(text) == read_date(text, "mdy") == date(2018, 3, 5)


def test_an_ambiguous_date_needs_the_day_order():
    assert read_date("03/04/2018") is read_date("05.06.2018") is read_date("13/11/17") is None
    assert read_date("03/04/2018", "dmy") == date(2018, 4, 3)
    assert read_date("03/04/2018", "mdy") == date(2018, 3, 4)
    assert read_date("13/11/17", "ymd") == date(2013, 11, 17)


def test_a_date_that_can_be_only_one_day_needs_none():
    assert read_date("13/11/2017") == read_date("11/13/2017") == date(2017, 11, 13)
    assert read_date("04.04.2018") == date(2018, 4, 4)


@pytest.mark.parametrize("text", ["2018-02-30", "March 2018", "471102", "1.000,00", "5 jui 2018"])
def test_other_text_is_no_date(text):
    assert read_date(text, "dmy") is None


@given(st.text("0123456789.,-/ '()x:²٣년Rpmay€", max_size=14))
def test_any_text_reads_as_a_finite_amount_or_a_day_or_nothing(text):
    assert read_amount(text) is None or read_amount(text).is_finite()
    assert isinstance(read_date(text, "dmy"), date | None)


@pytest.mark.parametrize(
    ("label", "answer", "expected"),
    [
        ("Rp 60.000,00", "60.000", 1),
        ("60,000", "60", 0),
        ("12.50", "1250", 0),
        ("-5", "5", 0),
        ("004711", "4711", 0),
        ("2017-11-13", "13/11/2017", 1),
        ("2018-06-05", "05.06.2018", 0),
        ("Straße 1", "ＳＴＲＡＳＳＥ1", 1),
        ("A-1", "A1", 0),
    ],
)
def test_normalized_compares_by_kind(label, answer, expected):
    assert figure("normalized", {"v": label}, {"v": answer}) == expected


def test_a_value_that_is_not_of_its_kind_is_compared_as_text():
    config = {"kinds": {"v": "amount"}}
    assert figure("normalized", {"v": "Free"}, {"v": "FREE"}, config=config) == 1
