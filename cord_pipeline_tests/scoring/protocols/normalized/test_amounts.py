from decimal import Decimal

import pytest
from babel import numbers
from hypothesis import given, settings
from hypothesis import strategies as st

from cord_pipeline import score
from cord_pipeline.formats.records.json_text import parse_json
from cord_pipeline.scoring.protocols.normalized.amounts import read_amount
from cord_pipeline.scoring.protocols.normalized.currencies import split_currencies
from cord_pipeline_tests.scoring.cases import figure
from cord_pipeline_tests.scoring.protocols.normalized.currency_table import babel_marks

LOCALES = {
    "en_US": "USD",
    "de_DE": "EUR",
    "fr_FR": "EUR",
    "de_CH": "CHF",
    "en_IN": "INR",
    "id_ID": "IDR",
    "ko_KR": "KRW",
    "ja_JP": "JPY",
    "pt_BR": "BRL",
    "sv_SE": "SEK",
    "ru_RU": "RUB",
    "tr_TR": "TRY",
    "vi_VN": "VND",
    "he_IL": "ILS",
    "ar_EG": "EGP",
}
AS_AMOUNT = {"kinds": {"x": "amount"}}


def equal(label, predicted, config=AS_AMOUNT):
    there = figure("normalized", {"x": label}, {"x": predicted}, config=config)
    back = figure("normalized", {"x": predicted}, {"x": label}, config=config)
    assert there == back
    return there == 1


@pytest.mark.parametrize(
    ("text", "value"),
    {
        "0.125": "0.125",
        "12.5000": "12.5",
        "1234.567": "1234.567",
        "1.234,500": "1234.5",
        "1,234,567.890": "1234567.89",
        "1.2E7": "12000000",
        "1.234e-2": "0.01234",
        "1 234,567": "1234.567",
        "12,34,567": "1234567",
        ".500": "0.5",
        "Rp.500": "500",
        "60.000": "60000",
        "Rp. 60.000,-": "60000",
        "60.000.00": "60000",
        "2x": "2",
        "¥10,000-": "10000",
        "Rs. 1,500/-": "1500",
        "금 50,000원정": "50000",
        "19 %": "19",
        "(500)": "-500",
        "1,99-": "-1.99",
        "$5.00-": "-5",
        "△5,000": "-5000",
        "١٢٫٥٠٠": "12.5",
    }.items(),
)
def test_an_amount_has_the_value_worked_on_paper(text, value):
    assert read_amount(text).value == Decimal(value)


@pytest.mark.parametrize("text", ["007", "1XXXX", "5K", "2 kg", "1.2.3", "1.234.5678", "$5 €", "-"])
def test_what_is_no_amount(text):
    assert read_amount(text) is None


@pytest.mark.parametrize(
    ("one", "other"),
    [
        *[("$18", "18"), ("$18", "CAD 18"), ("$18", "18 MXN"), ("€18", "18,00 EUR")],
        *[("108.43 CR", -108.43), ("108.43 CR", 108.43), ("108.43 DR", "(108.43)")],
        *[("19,00 %", "19%"), ("19%", 19), (0.1 + 0.2, 0.3), (1.459, "1.4590"), ("-0", 0)],
    ],
)
def test_equal_amounts(one, other):
    assert equal(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        *[("$18", "€18"), ("USD 18", "CAD 18"), ("50¢", "$50"), ("19%", "$19"), ("-5", "5")],
        *[("108.43 CR", "108.43 DR"), (0.125, 125), (1.659, 1659), ("1,99 A", "1,99 B")],
        *[(4006381333931, 4006381333932), (12345678901.23, 12345678901.24), (1e-20, 2e-20)],
    ],
)
def test_unequal_amounts(one, other):
    assert not equal(one, other)


def test_a_typed_number_keeps_its_value_whatever_the_config_says():
    assert equal("41,237", 41.237, {"decimal_separator": ","})
    assert not equal("41.237", 41.237, {"decimal_separator": ","})
    assert equal(2010.0, "2010", {"kinds": {"x": "code"}})
    assert equal(12.5, "12.50", {"kinds": {"x": "text"}})
    assert not equal("X123", 123, {"kinds": {"x": "text"}})
    assert not equal("2024.10", "2024.1", {"kinds": {"x": "code"}})


@pytest.mark.parametrize("number", ["1e999", "1e-999", "1e99999999999999999999", "9" * 5000])
def test_an_extreme_number_equals_itself_and_no_other(number):
    config = {"keys": {"x": {"tolerance": 1e-9}}} if number == "1e999" else AS_AMOUNT
    assert equal(parse_json(number), parse_json(number), config)
    assert not equal(parse_json(number), 1, config)


@pytest.mark.parametrize(
    ("labels", "meant"),
    [
        ([{"x": "1.459"}], 1459),
        ([{"x": "1.459", "total": "58.36"}], 1.459),
        ([{"x": "1,459", "total": "58,00"}], 1.459),
        ([{"x": "1.459", "total": "58,36"}, {"x": "0.125"}], 1459),
        ([{"x": "1.459", "total": "1,234,567"}], 1.459),
        ([{"x": "1.459"}, {"x": "1.46"}], 1.459),
        ([{"x": "60.000", "count": "1.00", "total": "66.000"}], 60000),
        ([{"x": "121.000", "cash": "150.000"}, {"x": "26.46", "cash": "30.00"}], 121000),
        ([{"x": "1.500", "cash": "2.000"}, {"x": "0.750", "cash": "0.750"}], 1.5),
        ([{"x": "60.000"}, {"x": "17,850"}, {"x": "48982.68"}], 60000),
        ([{"x": "Rp 5.455"}, {"x": "$26.46"}, {"x": "$7.25"}], 5455),
        ([{"x": "50.000 đ"}, {"x": "26.46"}, {"x": "7.25"}], 50000),
        ([{"x": "€1.459"}, {"x": "26.46"}, {"x": "7.25"}], 1.459),
    ],
)
def test_three_digits_are_settled_by_the_document_then_the_key_then_as_thousands(labels, meant):
    answers = [labels[0] | {"x": meant}, *labels[1:]]
    assert score(labels, answers, protocols="normalized").headline == 1


@pytest.mark.parametrize(
    ("labels", "config", "warns"),
    [
        (["39.125", "40.125"], {}, True),
        (["39.125", "40.125"], {"decimal_separator": "."}, False),
        (["39.125", "0.125"], {}, False),
        ([39.125, 40.125], {}, False),
        (["60.000", "29.500", "5.455"], {}, False),
        (["Rp 5.455", "Rp 2.727"], {}, False),
    ],
)
def test_labels_that_are_thousands_only_by_default_get_a_warning(labels, config, warns):
    trees = [{"litres": label} for label in labels]
    said = score(trees, trees, protocols="normalized", config=config).summary.warnings
    assert ["'39.125' under litres could be decimals" in text for text in said] == [True] * warns


@pytest.mark.parametrize("others", [["INV-7"], ["A17", "2024.11"], ["007"]])
def test_other_labels_show_a_key_to_be_a_code(others):
    labels = [{"x": text} for text in ("2024.10", *others)]
    result = score(labels, [{"x": "2024.1"}, *labels[1:]], protocols="normalized")
    assert result.documents[0].hit == 0


def spelt(number, locale, with_currency):
    if not with_currency:
        return numbers.format_decimal(number, locale=locale, decimal_quantization=False)
    return numbers.format_currency(
        number, LOCALES[locale], locale=locale, decimal_quantization=False
    )


@settings(max_examples=200, deadline=None, derandomize=True)
@given(
    digits=st.integers(-(10**9), 10**9).filter(bool),
    places=st.tuples(st.integers(0, 4), st.integers(0, 4)),
    locale=st.sampled_from(sorted(LOCALES)),
    with_currency=st.booleans(),
)
def test_numbers_are_equal_just_where_they_are_the_same_in_any_locale(
    digits, places, locale, with_currency
):
    one, other = (Decimal(digits).scaleb(-place) for place in places)
    config = AS_AMOUNT | {"decimal_separator": numbers.get_decimal_symbol(locale)}
    for written in (other, spelt(other, locale, False), spelt(-other, locale, True)):
        same = one == (-other if written == spelt(-other, locale, True) else other)
        assert equal(spelt(one, locale, with_currency), written, config) == same


@settings(max_examples=100, deadline=None, derandomize=True)
@given(
    digits=st.integers(1, 10**6),
    places=st.lists(st.integers(0, 4), min_size=2, max_size=2, unique=True),
    locale=st.sampled_from(sorted(LOCALES)),
)
def test_no_two_numbers_are_equal_where_only_the_labels_show_the_locale(digits, places, locale):
    one, other, total = (
        spelt(number, locale, False)
        for number in (*(Decimal(digits).scaleb(-place) for place in places), Decimal("12.25"))
    )
    assert figure("normalized", {"x": one, "y": total}, {"x": other, "y": total}) == 0.5


def test_the_table_has_the_marks_that_babel_gives():
    marks = babel_marks(LOCALES)
    for code in LOCALES.values():
        for mark in marks[code]:
            rest, (codes,) = split_currencies(mark)
            assert (rest, code in codes) == ("", True)
