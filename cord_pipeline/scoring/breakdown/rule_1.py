"""Rule 1 of the breakdown. Published folders are verified by it, so it never changes."""

from collections.abc import Sequence

from cord_pipeline.model.breakdown import MISREAD
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.scores import Judgement
from cord_pipeline.scoring.breakdown import dictionary
from cord_pipeline.scoring.breakdown.labels import NUMBER, Labels
from cord_pipeline.scoring.breakdown.letterhead import could_be_name, is_letterhead
from cord_pipeline.scoring.breakdown.page import Page

_NAME_LINES = 3  # a shop's name is among the first lines of a page


class FirstSorter:
    """Sorts one document's unsupported values. A value is named by its index."""

    def __init__(
        self,
        labels: Sequence[Judgement],
        prediction: Prediction,
        config: ScoringConfig,
        schema: frozenset[str],
    ) -> None:
        self.values = prediction.values()
        self._texts = [value.text for value in self.values]
        self._labels = Labels([label.text for label in labels], config)
        self._page = Page(prediction, self.values, self._labels.locates)
        self._added = tuple(config.captions)
        self._schema = schema

    def categorise(self, index: int) -> tuple[str, str | None]:
        """The first category that fits an unsupported value, and its nearest label."""
        text, labels = self._texts[index], self._labels
        if excuse := self._out_of_scope(index):
            return excuse, labels.nearest(text)
        if label := labels.merged_in(text):
            return "merged", label
        if label := labels.split_over(self._texts, index):
            return "split", label
        if label := labels.same_amount(text) or labels.same_amount(self._uncaptioned(text)):
            return "number_format", label
        return MISREAD, labels.nearest(text)

    def _out_of_scope(self, index: int) -> str | None:
        text = self._texts[index]
        listed = bool(dictionary.caption_terms(text, self._added))
        if (
            listed
            or (self._page.is_header(index) and self._labels.amount(text) is None)
            or dictionary.is_misspelt_caption(text, self._added)
        ):
            category = "caption"
        elif self.values[index].key in self._schema:
            return None  # the system filled a field that the labels cover, and was wrong
        elif self._is_header_or_footer(index):
            category = "header_footer"
        elif self._is_payment_summary(index):
            category = "payment_summary"
        else:
            return None
        vouched_for = listed or category == "payment_summary"
        return None if self._labels.could_be_misread(text, loosely=not vouched_for) else category

    def _is_header_or_footer(self, index: int) -> bool:
        value, page = self.values[index], self._page
        if value.source == "field":
            names_shop = dictionary.mentions("shops", value.key) and could_be_name(value.text)
            return names_shop or is_letterhead(value.text)
        if is_letterhead(value.text):
            return page.is_outside_body(index)
        if not could_be_name(value.text):
            return False
        # Being on top is not enough: so is the first item of a cropped receipt.
        named = dictionary.mentions("shops", value.text) or any(
            map(is_letterhead, page.texts_under_top_line(index, _NAME_LINES))
        )
        return named and page.is_outside_body(index)

    def _is_payment_summary(self, index: int) -> bool:
        value = self.values[index]
        if self._labels.amount(value.text) is None:
            caption, amount = _caption_and_amount(value.text)
            if self._labels.amount(amount) is None or self._labels.could_be_misread(
                amount, loosely=False
            ):
                return False
            lines = dictionary.payment_lines_of(caption)
        elif value.source == "field":
            lines = set(dictionary.payment_lines_in(frozenset({value.key.rpartition(".")[2]})))
        else:
            captions = map(dictionary.payment_lines_of, self._page.texts_before(index))
            lines = next(filter(None, captions), set())
        return bool(lines) and lines.isdisjoint(dictionary.payment_lines_in(self._schema))

    def _uncaptioned(self, text: str) -> str:
        caption, amount = _caption_and_amount(text)
        return amount if dictionary.caption_terms(caption, self._added) else text


def _caption_and_amount(text: str) -> tuple[str, str]:
    """`CASH 50.000` as its two parts. The amount is empty unless the text ends in a number."""
    numbers = list(NUMBER.finditer(text))
    if not numbers or any(map(str.isalnum, text[numbers[-1].end() :].removesuffix("원"))):
        return text, ""
    start = numbers[-1].start()
    start -= text[:start].endswith("-")
    return text[:start], text[start:]
