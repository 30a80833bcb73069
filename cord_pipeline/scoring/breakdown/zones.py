"""Divides a receipt or an invoice into header, items, summary and footer, without its labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from cord_pipeline.scoring.breakdown import dictionary, shapes
from cord_pipeline.scoring.breakdown.letterhead import is_letterhead

Zone = Literal["header", "summary", "tax table", "footer"]

_SENTENCE_WORDS = 3


@dataclass
class Zones:
    """By a value's index. The items have no zone, and neither has anything that is unclear."""

    of_value: dict[int, Zone] = field(default_factory=dict)
    payment_lines: dict[int, frozenset[str]] = field(default_factory=dict)  # of each amount


class ZoneFinder:
    def __init__(self, texts: Sequence[str], captions: tuple[str, ...]) -> None:
        self._texts, self._captions = texts, captions
        self.zones = Zones()

    def add_sheet(self, rows: Sequence[Sequence[int]]) -> None:
        """Take one page's rows from the top, each from left to right."""
        priced = [n for n, row in enumerate(rows) if self._has_money(row) or self._payments(row)]
        self._add_header(rows[: priced[0]] if priced else rows)
        last_item, first_payment, in_tax_table = -1, None, False
        for number, row in enumerate(rows):
            in_summary = first_payment is not None
            payments = self._payments(row, loosely=in_summary)
            is_tax = in_summary and self._has_money(row) and (in_tax_table or self._is_tax_row(row))
            if is_tax:
                payments = {
                    index: payments.get(index, frozenset()) | {"tax"}
                    for index in self._amounts(row)
                }
            in_tax_table = in_summary and (
                self._opens_tax_table(row) or (in_tax_table and bool(payments))
            )
            if payments:
                first_payment = number if first_payment is None else first_payment
                self.zones.payment_lines |= payments
                self.zones.of_value |= dict.fromkeys(row, "tax table" if is_tax else "summary")
            elif self._has_money(row):
                last_item = number
        if first_payment is not None:
            self._add_footer(rows[max(last_item, first_payment) + 1 :])

    def _add_header(self, rows: Sequence[Sequence[int]]) -> None:
        """End at the last row that only a header has, since an item's name may follow it."""
        ends = [n for n, row in enumerate(rows) if any(map(self._is_heading, self._of(row)))]
        titles = [n for n, row in enumerate(rows) if ends and n > ends[-1] and self._is_titles(row)]
        for row in rows[: titles[0] if titles else ends[-1] + 1] if ends else ():
            self.zones.of_value |= dict.fromkeys(row, "header")

    def _add_footer(self, rows: Sequence[Sequence[int]]) -> None:
        """Begin at the first row that is more than a stray word, which may be a lost caption."""
        has_begun = False
        for row in (row for row in rows if row[0] not in self.zones.of_value):
            has_begun = has_begun or any(
                self._is_heading(text) or len(dictionary.folded(text).split()) >= _SENTENCE_WORDS
                for text in self._of(row)
            )
            if has_begun:
                self.zones.of_value |= dict.fromkeys(row, "footer")

    def _is_heading(self, text: str) -> bool:
        return (
            is_letterhead(text)
            or shapes.opens_with_caption(text, self._captions)
            or (
                bool(dictionary.caption_terms(text, self._captions))
                and shapes.ends_as_caption(text)
            )
        )

    def _is_titles(self, row: Sequence[int]) -> bool:
        return sum(map(dictionary.is_column_title, self._of(row))) > 1

    def _opens_tax_table(self, row: Sequence[int]) -> bool:
        """Recognise `VAT summary`, and titles such as `Code | % | Net | VAT`."""
        titles = [
            dictionary.caption_terms(text, self._captions)
            for text in self._of(row)
            if dictionary.squeezed(text)
        ]
        taxes = dictionary.built_in().payment_lines["tax"]
        return all(titles) and any(not taxes.isdisjoint(terms) for terms in titles)

    def _is_tax_row(self, row: Sequence[int]) -> bool:
        words = (shapes.split_amount(text)[0] for text in self._of(row))
        return any(dictionary.RATE.search(text) and shapes.is_tax_code(text) for text in words)

    def _payments(self, row: Sequence[int], *, loosely: bool = False) -> dict[int, frozenset[str]]:
        """Find the row's amounts that have a payment line's caption in them or before them."""
        found, lines = {}, frozenset[str]()
        for index in row:
            caption, amount = shapes.split_amount(self._texts[index])
            named = shapes.payment_lines_named(caption, self._captions, loosely=loosely)
            strictly = shapes.payment_lines_named(caption, self._captions, loosely=False)
            if not named and any(map(str.isalpha, caption)) and not shapes.is_tax_code(caption):
                lines = frozenset()
            lines = named or lines
            is_count = lines == {"count"}
            # A count sums up only after the prices; above them it belongs to an item.
            is_amount = amount and (shapes.is_money(amount) or strictly or not caption)
            if is_amount and lines and (loosely or not is_count):
                found[index] = lines
        return found

    def _amounts(self, row: Sequence[int]) -> Iterator[int]:
        return (index for index in row if shapes.split_amount(self._texts[index])[1])

    def _has_money(self, row: Sequence[int]) -> bool:
        return any(
            shapes.is_money(shapes.split_amount(text)[1]) and not is_letterhead(text)
            for text in self._of(row)
        )

    def _of(self, row: Sequence[int]) -> Iterator[str]:
        return (self._texts[index] for index in row)
