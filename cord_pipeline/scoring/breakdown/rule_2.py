"""Rule 2 of the breakdown: rule 1, and then a value's place, its shape and its caption."""

import re
from collections.abc import Sequence
from functools import cached_property

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.scores import Judgement
from cord_pipeline.scoring.breakdown import dictionary, shapes
from cord_pipeline.scoring.breakdown.labels import Labels
from cord_pipeline.scoring.breakdown.rule_1 import FirstSorter
from cord_pipeline.scoring.breakdown.zones import Zone, ZoneFinder, Zones
from cord_pipeline.scoring.protocols.kinds import possible_days
from cord_pipeline.scoring.substrings import Substrings

_TIME = re.compile(r"\d{1,2}:\d\d(?::\d\d)?(?: ?[ap]m)?", re.IGNORECASE)
_MOST_LETTERS = 6  # of a currency or a unit
_SHORTEST_CAPTIONED = 3  # a shorter label stands beside a caption by chance


class SecondSorter(FirstSorter):
    """Asks rule 1 first. What neither can show stays `misread_or_invented`: unexplained."""

    def __init__(
        self,
        labels: Sequence[Judgement],
        prediction: Prediction,
        config: ScoringConfig,
        schema: frozenset[str],
    ) -> None:
        super().__init__(labels, prediction, config, schema)
        self._judged_labels, self._config = labels, config
        self._added += shapes.rule_2_words("captions")

    def categorise(self, index: int) -> tuple[str, str | None]:
        if label := self._captioned_label(self._texts[index]):
            return "merged", label
        return super().categorise(index)

    def _captioned_label(self, text: str) -> str | None:
        """Find the label in `Total: 9.00` or `03/04/2025 18:30`, which was read rightly."""
        if len(text) > shapes.LONGEST_LINE:
            return None
        labels, substrings = self._captionable
        for label in sorted((labels[at] for at in substrings.within(text)), key=len, reverse=True):
            before, _, after = text.partition(label)
            is_cut = re.search(r"[\d.,-]$", before) or re.match(r"[.,]?\d", after)
            rest = _TIME.sub("", f"{before} {after}")
            has_only_time = rest != f"{before} {after}" and not dictionary.squeezed(rest)
            if not is_cut and (has_only_time or dictionary.caption_terms(rest, self._added)):
                return label
        return None

    def _out_of_scope(self, index: int) -> str | None:
        if self.values[index].source == "field":
            return super()._out_of_scope(index)
        text, zone = self._texts[index], self._zones.of_value.get(index)
        if index in self._zones.payment_lines:
            return "payment_summary" if self._is_unlabelled_payment(index) else None
        if category := super()._out_of_scope(index):
            return category
        is_caption = shapes.ends_as_caption(text) or self._names_payment(text, zone)
        if is_caption and not self._labels.could_be_misread(text, loosely=True):
            return "caption"
        if zone in ("header", "footer") and not self._labels.could_be_misread(text, loosely=True):
            return "header_footer"
        return None

    def _names_payment(self, text: str, zone: Zone | None) -> bool:
        """Recognise the words of a row that has a payment line's amount."""
        if zone == "tax table" and shapes.is_tax_code(text) and dictionary.squeezed(text):
            return True
        names_line = shapes.payment_lines_named(text, self._added, loosely=True)
        return zone in ("summary", "tax table") and bool(names_line)

    def _is_unlabelled_payment(self, index: int) -> bool:
        """Excuse an amount only if it cannot be a label that was misread."""
        lines, amount = self._zones.payment_lines[index], shapes.split_amount(self._texts[index])[1]
        lost = frozenset(label.key for label in self._judged_labels if not label.matched)
        return (
            bool(lines - _lines_with_fields(self._schema))
            and lines.isdisjoint(_lines_with_fields(lost))
            and not self._labels.same_amount(amount)
            and not self._amounts.could_be_misread(amount, loosely=False)
            and not self._amounts.could_be_misread(self._texts[index], loosely=False)
        )

    @cached_property
    def _captionable(self) -> tuple[list[str], Substrings]:
        texts = dict.fromkeys(label.text for label in self._judged_labels)
        labels = [text for text in texts if len(text) >= _SHORTEST_CAPTIONED]
        return labels, Substrings(labels)

    @cached_property
    def _amounts(self) -> Labels:
        """A house number or a day is one digit from many an amount, but is never misread as one."""
        texts = [label.text for label in self._judged_labels if _is_figure(label.text)]
        return Labels(texts, self._config)

    @cached_property
    def _zones(self) -> Zones:
        finder = ZoneFinder(self._texts, self._added)
        for rows in self._page.rows_by_sheet(lambda text: shapes.split_amount(text)[0] == ""):
            finder.add_sheet(rows)
        return finder.zones


def _is_figure(text: str) -> bool:
    """Tell a label such as `Rp 9,000` or `2 x` from an address or a date."""
    is_wordy = sum(map(str.isalpha, text)) > _MOST_LETTERS and not dictionary.RATE.search(text)
    return not (is_wordy or possible_days(text))


def _lines_with_fields(keys: frozenset[str]) -> frozenset[str]:
    names = " ".join(map(dictionary.squeezed, keys))
    counts = {"count"} if any(stem in names for stem in shapes.rule_2_words("count_keys")) else ()
    return dictionary.payment_lines_in(keys).union(counts)
