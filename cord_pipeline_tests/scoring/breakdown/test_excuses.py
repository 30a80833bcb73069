"""Out of scope must be hard to earn: damage labels, and put them where an excuse is easiest."""

import json
import re
from collections import Counter
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cord_pipeline.demo.sales import invent_sales
from cord_pipeline.formats.answers.joining import join
from cord_pipeline.formats.answers.predictions import read_predictions
from cord_pipeline.formats.labels import read_labels
from cord_pipeline.formats.records.trees import read_tree
from cord_pipeline.model.breakdown import CATEGORIES, OUT_OF_SCOPE
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Block, Prediction
from cord_pipeline.model.tree import tree_values
from cord_pipeline.scoring.breakdown.categories import break_down, schema_of
from cord_pipeline.scoring.protocols.containment import judge

CONFIG = ScoringConfig()


@pytest.fixture(scope="module")
def receipts(cord):
    return read_labels(cord / "labels.jsonl")


@pytest.fixture(params=["generated", "real"])
def documents(request):
    if request.param == "real":
        return request.getfixturevalue("receipts")
    return [Document(str(n), read_tree(s.labels)) for n, s in enumerate(invent_sales(9, seed=1))]


def excuses(document, text):
    """The tempting places in which the text is out of scope. No payment line has a field."""
    answers = {
        "header": Prediction("", cells=(Block(text, header=True),)),
        "shop name": Prediction("", text_blocks=(Block(text), Block("48 Example Road"))),
        "footer": Prediction("", text_blocks=(Block("Thank you"), Block(text))),
        "payment": Prediction("", text_blocks=(Block("Rounding"), Block(text))),
        "unknown key": Prediction("", tree={"store": [text], "tip": [text]}),
    }
    if any(map(str.isdigit, text)):
        answers["inline"] = Prediction("", text_blocks=(Block(f"Rounding {text}"),))
    return [
        (place, row.value)
        for place, answer in answers.items()
        for row in break_down(document, answer, CONFIG, frozenset())
        if row.value.endswith(text) and row.category in OUT_OF_SCOPE
        if row.value not in ("Rounding", "Thank you", "48 Example Road")
    ]


def changed(text, alphabet, count, random):
    characters = list(text)
    places = [n for n, character in enumerate(text) if character.lower() in alphabet]
    for place in random.sample(places, min(count, len(places))):
        characters[place] = random.choice(alphabet.replace(text[place].lower(), ""))
    return "".join(characters)


def test_the_tempting_places_do_excuse_what_is_no_label():
    document = Document("a", read_tree({"nm": "Tea", "price": "76,000"}))
    assert len(excuses(document, "Blue Moon")) == 3
    assert len(excuses(document, "9,339")) == 3


def test_no_labelled_amount_with_one_digit_changed_is_out_of_scope(documents):
    random = Random(0)
    for document in documents:
        for text in sorted({v.text for v in tree_values(document.labels) if "nm" not in v.key}):
            if any(map(str.isdigit, text)):
                assert not excuses(document, changed(text, "0123456789", 1, random)), text


def test_no_misread_item_name_is_out_of_scope(documents):
    random = Random(0)
    for document in documents:
        for name in (v.text for v in tree_values(document.labels) if v.key.endswith("nm")):
            for count in {1, max(1, sum(map(str.isalpha, name)) // 3)}:
                misread = changed(name, "abcdefghijklmnopqrstuvwxyz", count, random)
                assert not excuses(document, misread), name


TEXTS = st.lists(
    st.sampled_from(["TOTAL", "Cash", "Jl.", "tea", "12", "1.50", ",", "%", "원", "$", " ", "-"])
    | st.text(min_size=1, max_size=3),
    min_size=1,
    max_size=4,
).map("".join)
BLOCKS = st.builds(
    Block,
    TEXTS,
    st.none() | st.tuples(*[st.integers(0, 50)] * 4),
    st.integers(0, 1),
    st.none() | st.integers(0, 2),
    st.booleans(),
    st.just(()),
)


@settings(max_examples=60)
@given(*[st.lists(TEXTS, min_size=1, max_size=6)] * 2, *[st.lists(BLOCKS, max_size=6)] * 2)
def test_matches_are_exactly_the_supported_values(labels, fields, cells, blocks):
    document = Document("a", {"nm": labels})
    answer = Prediction("a", tree={"x": fields}, cells=tuple(cells), text_blocks=tuple(blocks))
    rows = break_down(document, answer, CONFIG, schema_of([document]))
    assert [row.path for row in rows] == [value.path for value in answer.values()]
    counts = Counter(row.category for row in rows)
    assert counts["match"] == judge(document, answer, CONFIG)[0].supported
    assert set(counts) <= set(CATEGORIES)
    assert {row.nearest_gt for row in rows} <= {*labels, None}


@pytest.fixture(scope="module")
def ocr_lines(cord, receipts):
    answers = join(receipts, read_predictions(cord / "predictions" / "ocr-lines.jsonl"), "ocr")
    schema = schema_of(receipts)
    return [
        row
        for receipt, answer in zip(receipts, answers, strict=True)
        for row in break_down(receipt, answer, CONFIG, schema)
    ]


def test_500_real_ocr_lines_are_unsupported(ocr_lines):
    assert sum(row.category != "match" for row in ocr_lines) == 500


def test_nine_in_ten_real_captions_are_found(cord, ocr_lines):
    lines = (cord / "expected-captions.jsonl").read_text(encoding="utf-8").splitlines()
    expected = Counter((str(line["idx"]), line["value"]) for line in map(json.loads, lines))
    found = Counter((row.id, row.value) for row in ocr_lines if row.category == "caption")
    assert expected.total() == 308
    assert (found & expected).total() >= 0.9 * 308


def test_no_real_line_that_lies_on_an_item_is_out_of_scope(cord, ocr_lines):
    """CORD's word boxes say what a line is, however badly it was read."""
    lines = (cord / "labels.jsonl").read_text(encoding="utf-8").splitlines()
    names = {
        str(record["idx"]): [
            word["quad"]
            for line in json.loads(record["ground_truth"])["valid_line"]
            if line["category"].endswith("nm")
            for word in line["words"]
        ]
        for record in map(json.loads, lines)
    }
    answers = {a.id: a for a in read_predictions(cord / "predictions" / "ocr-lines.jsonl")}

    def is_on_a_name(row):
        blocks = answers[row.id].text_blocks
        left, top, right, bottom = blocks[int(re.sub(r"\D", "", row.path))].box
        return any(
            left < (quad["x1"] + quad["x3"]) / 2 < right
            and top < (quad["y1"] + quad["y3"]) / 2 < bottom
            for quad in names[row.id]
        )

    misread = [row for row in ocr_lines if row.category != "match" and is_on_a_name(row)]
    assert len(misread) > 20
    assert [row for row in misread if row.category in OUT_OF_SCOPE] == []
