import hashlib
import json
from dataclasses import asdict

from cord_pipeline.scoring.breakdown.dictionary import (
    built_in,
    caption_terms,
    is_column_title,
    payment_lines_in,
    payment_lines_of,
)


def test_the_built_in_dictionary_never_changes():
    """`verify` derives published breakdowns again. New words go in a config's `captions`."""
    content = json.dumps(asdict(built_in()), default=sorted, sort_keys=True)
    assert hashlib.sha256(content.encode()).hexdigest()[:16] == "adb3b60b5efa0112"


def test_a_caption_is_spelt_by_terms_whatever_its_spaces():
    assert caption_terms("CASH IDR") == caption_terms("cashidr") == ("cash", "idr")


def test_modifiers_alone_and_short_terms_inside_a_word_make_no_caption():
    assert caption_terms("Food included") == caption_terms("Intotal") == ()


def test_a_column_title_is_narrower_than_a_caption():
    assert all(map(is_column_title, ["Unit price", "Số lượng", "단가"]))
    assert not any(map(is_column_title, ["Cashier", "Latte"]))


def test_a_caption_names_its_payment_lines():
    assert payment_lines_of("Total discount:") == {"total", "discount"}
    assert payment_lines_of("Qty") == payment_lines_of("VAT-ID: DE") == set()
    assert payment_lines_of("카드번호") == set()


def test_keys_name_payment_lines_in_any_language_and_case():
    keys = frozenset({"summary.changePrice", "부가세", "account"})
    assert payment_lines_in(keys) >= {"change", "tax"}
    assert payment_lines_in(keys).isdisjoint({"cash", "card", "tip"})
