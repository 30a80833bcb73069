"""Written receipts. Each row is its values from left to right, as `text` or `text>category`."""

import pytest

from cord_pipeline.formats.records.trees import read_tree
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.fingerprints import digest
from cord_pipeline.model.predictions import Block, Prediction
from cord_pipeline.scoring.breakdown.categories import break_down, schema_of
from cord_pipeline.scoring.breakdown.shapes import rule_2_words

CATEGORIES = {
    "=": "match",
    "c": "caption",
    "h": "header_footer",
    "p": "payment_summary",
    "m": "merged",
    "": "misread_or_invented",
}
ENGLISH = """
Lantern & Ladle>h
Harbourside>h
Co Reg No: 445566-K>h
14/02/2025 12:41>m
Waiter:>c | Imogen>h
Pumpkin Soup
17.25 | 34.50
Total Care Shampoo | 58.15
Sub Total>c | 92.65>p
Svc Levy>c | 9.27>p
Total incl. GST>c | 101.87>p
Grand Total: 101.90>=
Visa xxxx 4417>c | 150.00>p
Change RM 48.10>p
Total items: 6>p
GST Summary>c | Amount (RM)>c | Tax (RM)>c
SR @ 6%>c | 96.15>p | 5.77>p
Goods sold cannot be returned>h
Until soon>h
"""
KOREAN = """
달빛분식>h
사업자번호: 123-45-67890>h
대표: 김하늘>h
상품명>c | 수량>c | 금액>c
참치김밥 | 9,000
과세물품가액>c | 8,182>p
부 가 세>c | 818>p
받은금액>c | 20,000원>p
합 계>c | 13,750>=
교환 및 환불은 일주일 이내>h
"""


def sort(receipt, labels, rules=2, captions=()):
    """Return each value's text with the category that it got, and with the right one."""
    cells = [
        (*cell.strip().partition(">")[::2], (200 * x, 30 * y, 200 * x + 150, 30 * y + 20))
        for y, row in enumerate(receipt.strip().splitlines())
        for x, cell in enumerate(row.split("|"))
    ]
    document = Document("a", read_tree(labels))
    answer = Prediction("a", text_blocks=tuple(Block(text, box) for text, _, box in cells))
    config = ScoringConfig(captions=captions)
    rows = break_down(document, answer, config, schema_of([document]), rules)
    return [(r.value, r.category) for r in rows], [(t, CATEGORIES[c]) for t, c, _ in cells]


@pytest.mark.parametrize(
    ("receipt", "labels"),
    [(ENGLISH, {"date": "14/02/2025", "total": "101.90"}), (KOREAN, {"total": "13,750"})],
    ids=["english", "korean"],
)
def test_a_receipt_is_sorted_by_place_shape_and_caption(receipt, labels):
    found, right = sort(receipt, labels)
    assert found == right


def test_the_words_of_rule_2_never_change():
    """`verify` derives published breakdowns again."""
    words = [rule_2_words(name) for name in ("captions", "counts", "count_keys")]
    assert digest(words)[:16] == "a556757f742dd247"


def test_rule_1_still_gives_what_it_gave():
    receipt = "Harbourside\nWaiter: Imogen\nTea | 4.25\nTotal incl. GST>c | 7.83\nTotal>c | 9.90>="
    found, right = sort(receipt, {"total": "9.90"}, rules=1)
    assert found == right
    assert [c for _, c in sort(receipt, {"total": "9.90"})[0]].count("misread_or_invented") == 2


def test_an_amount_is_not_excused_while_the_label_of_its_line_is_lost():
    found, right = sort("Tea | 4.25\nTotal incl. GST>c | 7.83", {"total": "9.90"})
    assert found == right


def test_a_caption_from_the_config_marks_a_header_in_another_language():
    receipt = "Zum Anker>h\nBedienung:>c | Jonas>h\nApfelsaft | 3,80\nSumme>c | 12,45>="
    found, right = sort(receipt, {"total": "12,45"}, captions=("Bedienung", "Summe"))
    assert found == right
