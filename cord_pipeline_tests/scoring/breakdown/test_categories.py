import pytest

from cord_pipeline.formats.records.trees import read_tree
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Block, Prediction
from cord_pipeline.scoring.breakdown.categories import break_down, schema_of

LABELS = {
    "menu": [
        {"nm": "Mushroom Soup", "cnt": "2", "price": "76,000"},
        {"nm": "Chocolate", "cnt": "1", "price": "45,500"},
    ],
    "total": {"total_price": "121,500"},
}
BODY = ["Mushroom Soup", "76,000", "Chocolate", "45,500", "121,500"]


def rows_for(labels=LABELS, *, blocks=(), cells=(), tree=None, more_keys=(), **config):
    document = Document("a", read_tree(labels))
    prediction = Prediction(
        "a",
        tree=tree and read_tree(tree),
        cells=tuple(cells),
        text_blocks=tuple(Block(each) if isinstance(each, str) else each for each in blocks),
    )
    schema = schema_of([document]).union(more_keys)
    return break_down(document, prediction, ScoringConfig(**config), schema)


def category(text, *arguments, **options):
    return next(row.category for row in rows_for(*arguments, **options) if row.value == text)


def down_the_page(texts, page=0):
    return [Block(text, (10, 30 * n, 200, 30 * n + 20), page) for n, text in enumerate(texts)]


def test_every_value_has_a_row_in_order_with_its_nearest_label():
    rows = rows_for(tree={"x": "76000"}, cells=[Block("Nushroom Soup")], blocks=["###"])
    assert rows == [
        ("a", "x", "76000", "field", "match", "76,000"),
        ("a", "cells[0]", "Nushroom Soup", "cell", "misread_or_invented", "Mushroom Soup"),
        ("a", "text_blocks[0]", "###", "text_block", "misread_or_invented", None),
    ]


def test_an_empty_answer_has_no_rows_and_empty_labels_have_no_nearest():
    assert rows_for() == []
    assert [row[4:] for row in rows_for({}, blocks=["TOTAL", "Tea"])] == [
        ("caption", None),
        ("misread_or_invented", None),
    ]


def test_the_schema_has_the_keys_of_all_documents():
    documents = [Document("a", read_tree({"m": {"nm": "x"}})), Document("b", {"total": ["1"]})]
    assert schema_of(documents) == {"m.nm", "total"}


@pytest.mark.parametrize(
    "text",
    [
        *("SUB-TOTAL:", "GRANDTOTAL", "Total incl. VAT", "Tax (10.00 %)", "DISCOUHT", "ＴＯＴＡＬ"),
        *("Kembalian", "PB1 10%", "Thành tiền", "TONG CONG", "Descripción", "IVA 19%"),
        *("합 계", "받은금액", "부가세 포함", "원"),
    ],
)
def test_a_printed_caption_is_out_of_scope(text):
    assert category(text, blocks=[*BODY, text]) == "caption"


@pytest.mark.parametrize("text", ["Total Care Shampoo", "Bayam", "of the day", "CASH 9", "Notes 8"])
def test_text_that_only_holds_or_resembles_a_caption_is_not_one(text):
    assert category(text, blocks=[*BODY, text], more_keys=["cash"]) == "misread_or_invented"


def test_the_config_extends_the_dictionary():
    blocks = ["Zwischensumme (19%)"]
    assert category(blocks[0], blocks=blocks) == "misread_or_invented"
    assert category(blocks[0], blocks=blocks, captions=("zwischensumme",)) == "caption"
    assert category("***", blocks=["***"], captions=("", "-")) == "misread_or_invented"


def test_an_amount_is_no_column_title_however_it_is_marked():
    assert category("9,339", cells=[Block("9,339", header=True)]) == "misread_or_invented"


def test_a_header_is_a_caption_unless_its_row_holds_a_label():
    title = Block("Einzelpreis", row=0, header=True)
    assert category(title.text, cells=[title, Block("76,000", row=1)]) == "caption"
    assert category(title.text, cells=[title, Block("76,000", row=0)]) == "misread_or_invented"


@pytest.mark.parametrize(
    ("label", "text"),
    [("ORANGE", "CHANGE"), ("RICE", "PRICE"), ("수박", "수량"), ("Tip 10%", "Tip 18%")],
)
def test_a_caption_that_nearly_is_a_label_is_a_misreading(label, text):
    assert category(text, {"nm": label}, blocks=[text]) == "misread_or_invented"


LETTERHEAD = [
    *("48 Example Road", "Jl. Contoh No. 38", "Calle Mayor", "서울시 중구 예시로 38"),
    *("Tel. 555 0199", "+84 28 5550 1999", "(021) 555-0163", "www.example.com"),
    *("2025-03-04", "04/03/2025 18:30", "4 March 2025", "2025년 3월 4일", "2025-06-1016:08"),
    *("Thank you!", "TERIMAKASIH", "Cảm ơn quý khách", "감사합니다", "Example Trading Ltd"),
]


@pytest.mark.parametrize("text", LETTERHEAD)
@pytest.mark.parametrize("lay_out", [list, down_the_page])
def test_a_letterhead_is_out_of_scope_only_above_or_below_the_body(text, lay_out):
    assert category(text, blocks=lay_out([text, *BODY])) == "header_footer"
    assert category(text, blocks=lay_out([*BODY, text])) == "header_footer"
    inside = lay_out([*BODY[:2], text, *BODY[2:]])
    assert category(text, blocks=inside) == "misread_or_invented"


def test_boxes_decide_the_place_whatever_the_order():
    top, greeting, bottom = down_the_page(["76,000", "Thank you", "121,500"])
    assert category("Thank you", blocks=[greeting, top, bottom]) == "misread_or_invented"


def test_each_page_has_its_own_header():
    blocks = down_the_page(BODY[:2]) + down_the_page(["48 Example Road", *BODY[2:]], page=1)
    assert category("48 Example Road", blocks=blocks) == "header_footer"


def test_a_top_line_is_a_shop_name_only_over_a_letterhead():
    name = "The Paper Lantern"
    assert category(name, blocks=[name, "48 Example Road", *BODY]) == "header_footer"
    assert category(name, blocks=[name, *BODY, "48 Example Road"]) == "misread_or_invented"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("05.06.2018", "misread_or_invented"),
        ("Date: 5 June 2018", "misread_or_invented"),
        ("08/06/18", "misread_or_invented"),
        ("23.11.2018", "header_footer"),
    ],
)
def test_a_labelled_date_in_another_form_or_misread_is_not_excused(text, expected):
    labels = {"date": "2018-06-05", "total": "121,500"}
    assert category(text, labels, blocks=[text, "121,500"]) == expected


def test_a_field_is_out_of_scope_only_under_a_key_that_the_schema_lacks():
    tree = {"store": {"name": "Blue Moon", "phone": "(021) 555-0163"}, "tip": "9,999"}
    assert [row.category for row in rows_for(tree=tree)] == [
        *["header_footer"] * 2,
        "payment_summary",
    ]
    covered = rows_for(tree=tree, more_keys=["store.name", "store.phone", "tip"])
    assert {row.category for row in covered} == {"misread_or_invented"}


@pytest.mark.parametrize(
    "answer",
    [
        {"blocks": ["CASH", "150,000"]},
        {"cells": [Block("Tunai", row=4), Block("Rp", row=4), Block("150,000", row=4)]},
        {"blocks": [Block("150,000", (300, 92, 380, 112)), Block("현금", (10, 90, 60, 110))]},
        {"blocks": ["Cash: Rp 150,000"]},
    ],
)
def test_a_payment_line_is_out_of_scope_only_where_the_schema_has_no_field_for_it(answer):
    def found(**options):
        return next(r.category for r in rows_for(**answer, **options) if "150" in r.value)

    assert found() == "payment_summary"
    assert found(more_keys=["total.cashprice"]) == "misread_or_invented"
    assert found(more_keys=["받은금액"]) == "misread_or_invented"


def test_a_key_for_everything_else_covers_the_minor_payment_lines():
    blocks = ["Rounding", "-330"]
    assert category("-330", blocks=blocks) == "payment_summary"
    assert category("-330", blocks=blocks, more_keys=["sub_total.etc"]) == "misread_or_invented"


def test_a_caption_in_another_row_excuses_no_amount():
    assert category("150,000", blocks=down_the_page(["CASH", "150,000"])) == "misread_or_invented"


@pytest.mark.parametrize("amount", ["127,500", "1,121,500", "112,500", "127.500,00"])
def test_an_amount_one_digit_from_a_label_is_no_payment_summary(amount):
    assert category(amount, blocks=["CASH", amount]) == "misread_or_invented"
    assert category(f"CASH {amount}", blocks=[f"CASH {amount}"]) == "misread_or_invented"


@pytest.mark.parametrize(
    ("text", "nearest"),
    [
        ("2 Mushroom Soup 76,000", "Mushroom Soup"),
        ("2 x 76.000", "76,000"),
        ("76,000121,500", "121,500"),
        ("ChocolateMushroom Soup", "Mushroom Soup"),
    ],
)
def test_two_labels_in_one_value_are_merged(text, nearest):
    assert rows_for(blocks=[text])[0][4:] == ("merged", nearest)


@pytest.mark.parametrize("text", ["Hot Chocolate", "76,000 76,000", "Chocolate Mi1k 9", "276,000"])
def test_one_label_or_a_chance_digit_is_not_a_merge(text):
    assert category(text, blocks=[text]) == "misread_or_invented"


@pytest.mark.parametrize(
    ("blocks", "piece", "whole"),
    [
        (["Choco-", "late"], 0, "Chocolate"),
        (["$", "76,000"], 0, "76,000"),
        (["76", ",", "000"], 1, "76,000"),
        (["45", ",500.00"], 1, "45,500"),
    ],
)
def test_a_piece_that_makes_up_a_label_with_its_neighbours_is_split(blocks, piece, whole):
    assert rows_for(blocks=blocks)[piece][4:] == ("split", whole)


@pytest.mark.parametrize("noise", ["***", "xxxx", "TL"])
def test_noise_beside_a_whole_label_is_not_split(noise):
    assert category(noise, blocks=[noise, "76,000"]) == "misread_or_invented"


@pytest.mark.parametrize("text", ["76.000,00", "Rp 76,000.00", "CASH 76,000.00"])
def test_the_same_amount_written_another_way_is_a_number_format(text):
    assert rows_for(blocks=["CASH", text])[1][4:] == ("number_format", "76,000")


def test_the_decimal_separator_of_the_config_decides_what_is_the_same_amount():
    labels, blocks = {"weight": "1.5"}, ["1.500"]
    assert category("1.500", labels, blocks=blocks) == "misread_or_invented"
    assert category("1.500", labels, blocks=blocks, decimal_separator=".") == "number_format"


def test_values_at_the_length_limit_are_sorted_too():
    labels = {"a": "ab " * 33_000, "b": "12" * 50_000}
    texts = ["ba c" * 25_000, "13" * 50_000, "0 " * 50_000, "9." * 50_000]
    cells = [Block(text, header=True) for text in texts]
    assert len(rows_for(labels, cells=cells, blocks=texts)) == 8
