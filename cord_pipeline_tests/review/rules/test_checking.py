import copy
import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cord_pipeline.formats.config import Config
from cord_pipeline.formats.labels import read_labels
from cord_pipeline.formats.records.trees import read_tree
from cord_pipeline.model.errors import InputError
from cord_pipeline.review.rules.checking import check_tree
from cord_pipeline.review.rules.settings import (
    configured_rules,
    shipped_rules,
    suggest_rule_set,
    with_rule_set,
)

CORD, INVOICE = shipped_rules("cord"), shipped_rules("invoice")


def rules_of(toml, keys=()):
    own = configured_rules(Config(Path("config.toml"), tomllib.loads(toml)))
    return with_rule_set(own, suggest_rule_set(keys))


def broken(tree, rules):
    violations = check_tree(read_tree(tree), rules)
    return [(each.message, [field.path for field in each.fields]) for each in violations]


def summed(formula, key="t"):
    return rules_of(f'[[review.sums]]\nname = "S"\nkey = "{key}"\nequals = "{formula}"')


def test_a_product_is_checked_in_each_line_item_and_names_its_fields():
    items = [{"n": "2", "u": "1.50", "p": "3.00"}, {"n": "3", "u": "1.10", "p": "3.50"}]
    assert broken({"m": items}, summed("m.n * m.u", "m.p")) == [
        ("S: comes to 3.30, not 3.50", ["m[1].p", "m[1].n", "m[1].u"])
    ]


def test_a_product_over_line_items_is_summed_item_by_item():
    items = [{"n": "2", "u": "10"}, {"n": "3", "u": "100"}]
    assert broken({"m": items, "t": "320"}, summed("m.n * m.u")) == []
    assert broken({"m": items, "t": "550"}, summed("m.n * m.u"))[0][0] == "S: comes to 320, not 550"


@pytest.mark.parametrize(
    "tree", [{"t": "9", "a": "1"}, {"a": "1", "b": "1"}, {"t": "9", "a": "1", "b": "?"}]
)
def test_a_sum_with_a_missing_or_unreadable_operand_does_not_apply(tree):
    assert broken(tree, summed("a + b")) == []


@pytest.mark.parametrize(
    ("total", "holds"), [("110", True), ("100", True), ("95", True), ("105", True), ("115", False)]
)
@pytest.mark.parametrize("discount", ["5", "-5"])
def test_optional_terms_may_be_included_and_a_discount_has_either_sign(total, holds, discount):
    tree = {"net": "100", "tax": "10", "off": discount, "t": total}
    assert (broken(tree, summed("net + tax? - off?")) == []) is holds


def test_a_broken_sum_blames_only_the_fields_of_its_likeliest_reading():
    tree = {"net": "101", "tax": "30", "t": "100"}
    assert broken(tree, summed("net - tax?")) == [("S: comes to 101, not 100", ["t", "net"])]


def test_a_misread_digit_is_not_explained_by_an_optional_term_that_happens_to_come_nearer():
    tree = {"net": "86.00", "tax": "2.10", "t": "26.00"}
    assert broken(tree, summed("net - tax?")) == [("S: comes to 86.00, not 26.00", ["t", "net"])]


def test_a_formula_may_hold_numbers():
    assert broken({"net": "200", "t": "38.00"}, summed("net * 0.19")) == []
    assert broken({"net": "200", "t": "38.02"}, summed("net * 0.19")) != []


@given(st.lists(st.tuples(st.integers(1, 9), st.integers(1, 99)), min_size=1, max_size=5))
def test_a_receipt_that_adds_up_passes_and_one_with_a_doubled_total_does_not(items):
    menu = [
        {"nm": "x", "cnt": n, "unitprice": f"{u},000", "price": f"{n * u}000"} for n, u in items
    ]
    total = 1000 * sum(n * u for n, u in items)
    assert broken({"menu": menu, "total": {"total_price": f"Rp {total:,}"}}, CORD) == []
    assert broken({"menu": menu, "total": {"total_price": f"Rp {2 * total:,}"}}, CORD) != []


def test_a_required_key_is_sought_in_each_line_item_and_an_alternative_meets_it():
    tree = read_tree({"menu": [{"nm": "Tea"}, {"cnt": "1"}], "total": {"cashprice": "5"}})
    assert [(v.key, v.line_item) for v in check_tree(tree, CORD)] == [("menu.nm", (("menu", 1),))]
    assert [v.key for v in check_tree({}, CORD)] == ["menu.nm", "total.total_price"]


@pytest.mark.parametrize(
    ("text", "holds"), [("03/04/2018", True), ("2018-13-45", False), ("31.02.2018", False)]
)
def test_a_date_must_be_a_real_day_in_some_order(text, holds):
    assert (
        broken({"issue_date": text}, rules_of('[review.formats]\nissue_date = "date"')) == []
    ) is holds


def test_amounts_are_read_with_the_decimal_separator_of_scoring():
    toml = '[[review.sums]]\nname = "S"\nkey = "t"\nequals = "kg * 2"'
    tree = {"kg": "1.500", "t": "3"}
    assert broken(tree, rules_of(toml)) == [("S: comes to 3,000, not 3", ["t", "kg"])]
    assert broken(tree, rules_of(f'{toml}\n[scoring]\ndecimal_separator = "."')) == []


def test_a_pattern_must_match_the_whole_value():
    rules = rules_of("[review.patterns]\nn = 'INV-\\d+'")
    assert broken({"n": "INV-12"}, rules) == []
    assert broken({"n": "INV-12b"}, rules) == [(r"Does not match INV-\d+", ["n"])]


def test_the_keys_choose_the_rule_set():
    assert suggest_rule_set(["menu.nm", "menu.price", "total"]) == "cord"
    assert suggest_rule_set(["invoice_number", "total"]) == "invoice"
    assert suggest_rule_set(["company", "total"]) == "none"


def test_own_rules_replace_shipped_ones_of_the_same_name_and_keep_the_rest():
    rules = rules_of(
        '[review]\nrule_set = "invoice"\nrequired = []\nformats = {total = "text"}\n'
        '[[review.sums]]\nname = "Subtotal to total"\nkey = "total"\nequals = "subtotal"'
    )
    assert broken({"subtotal": "5", "tax": "1", "total": "5"}, rules) == []
    assert broken({"total": "n/a", "issue_date": "x"}, rules) == [("Not a date", ["issue_date"])]


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("[review]\nwarnings = 60", "Did you mean 'warning'"),
        ("[review]\nok = 60", "ok is the higher"),
        ("[review]\nformat_penalty = -1", "0 or more"),
        ("[review]\nrequired = ['a |']", "empty key"),
        ("[review.patterns]\na = '('", "pattern of a is broken"),
        ("[[review.sums]]\nname = 'S'\nkey = 't'\nequals = []", "no formula"),
        ("[[review.sums]]\nname = 'S'\nkey = 't'\nequals = 'a+b'", "is no formula"),
        ("[[review.sums]]\nname = 'S'\nkey = 't'\nequals = 'a / b'", "is no formula"),
        ("[[review.sums]]\nname = 'S'\nkey = 't'\nequals = 'abs(a)'", "is no formula"),
        ("[[review.sums]]\nname = 'S'\nkey = 't'\nequals = 'a? + b?'", "Remove the"),
    ],
)
def test_a_broken_rule_is_refused_with_its_file(toml, message):
    with pytest.raises(InputError, match=f"config.toml.*{message}"):
        rules_of(toml)


def test_the_cord_rules_flag_at_most_8_of_the_labelled_receipts(cord):
    flagged = [d.id for d in read_labels(cord / "labels.jsonl") if check_tree(d.labels, CORD)]
    print(f"flagged: {flagged}")
    assert len(flagged) <= 8


def test_the_cord_rules_catch_a_changed_first_digit_of_the_total(cord):
    caught = []
    for document in read_labels(cord / "labels.jsonl"):
        for step in range(8):
            tree = copy.deepcopy(document.labels)
            if total := tree["total"][0].get("total_price"):
                digit = re.search(r"\d", total[0])[0]
                total[0] = total[0].replace(digit, str((int(digit) + step) % 9 + 1), 1)
                blamed = {f.key for each in check_tree(tree, CORD) for f in each.fields}
                caught.append("total.total_price" in blamed)
    print(f"caught: {sum(caught)} of {len(caught)}")
    assert sum(caught) >= 0.8 * len(caught) > 0


def test_the_invoice_rules_pass_the_labelled_invoices(invoices):
    documents = read_labels(invoices / "labels.jsonl")
    assert [check_tree(document.labels, INVOICE) for document in documents] == [[]] * 22


def test_sums_read_amounts_as_the_score_does_and_see_rows_under_a_wrapping_key():
    rules = summed("all.items.n * all.items.u", "all.items.p")
    items = [{"n": "0.125", "u": "8.00", "p": "1.00"}, {"n": "1.500", "u": "2.50", "p": "3.75"}]
    assert broken({"all": {"items": items}}, rules) == []
    items[0]["p"] = "7.00"
    ((message, paths),) = broken({"all": {"items": items}}, rules)
    assert (message, paths[0]) == ("S: comes to 1.00, not 7.00", "all[0].items[0].p")


def test_a_placeholder_is_a_missing_value_and_not_a_malformed_one():
    rules = rules_of('[review]\nrequired = ["t"]\nformats = {t = "amount"}')
    assert broken({"t": "N/A"}, rules) == [("Required, but missing", [])]
