from cord_pipeline.model.predictions import Block, Word
from cord_pipeline.systems.ocr.layout import group, rows_of


def line(text, x, y, tilt=0):
    """Characters 10 wide and 20 high, so that a run of spaces is a gap."""
    words, left = [], x
    for word in text.split(" "):
        right, top = left + 10 * len(word), y + tilt * (left + 5 * len(word))
        if word:
            words.append(Word(word, 0.9, (left, top, right, top + 20)))
        left = right + 10
    tops = [word.box[1] for word in words]
    return Block(text, (x, min(tops), right, max(tops) + 20), words=tuple(words))


def table(lines):
    return [(cell.row, cell.text, cell.header) for cell in group(lines)[0]]


def test_a_receipt_becomes_cells_between_text_blocks():
    lines = [
        line("Corner Shop", 100, 0),
        *(line("Item", 0, 30), line("Price", 300, 31)),
        line("Green tea", 0, 60),
        line("2     4.00", 200, 90),
        line("Thank you", 100, 120),
    ]
    assert table(lines[::-1]) == [
        *((0, "Item", True), (0, "Price", True)),
        (1, "Green tea", False),
        *((2, "2", False), (2, "4.00", False)),
    ]
    cells, blocks = group(lines, first_row=7)
    assert blocks == [lines[0], lines[-1]]
    assert cells[-1] == Block("4.00", (260, 90, 300, 110), row=9, words=lines[4].words[1:])


def test_only_column_titles_over_a_table_are_headers():
    item = [line("Tea", 0, 30), line("4.00", 300, 30)]
    for left, right in [("Latte", "Large"), ("Cashier", "Table"), ("Total", "4.00")]:
        assert not any(c.header for c in group([line(left, 0, 0), line(right, 300, 0), *item])[0])
    assert not any(c.header for c in group([*item, line("Total", 0, 60), line("Qty", 300, 60)])[0])


def test_a_paragraph_between_two_tables_stays_text():
    prose = [line("some more words", 0, 30 * n) for n in range(1, 5)]
    assert group([line("No     17", 0, 0), *prose, line("Total     4.00", 0, 150)])[1] == prose


def test_rows_follow_a_tilted_page():
    lines = [
        line(text, x, y, tilt=0.08)
        for text, x, y in [
            *(("Green tea", 0, 0), ("4.00", 400, 0)),
            *(("Apple pie", 0, 30), ("6.00", 400, 30)),
        ]
    ]
    assert rows_of(lines) == [lines[:2], lines[2:]]


def test_a_blank_page_has_nothing():
    assert group([]) == ([], [])
