"""What a predicted value has in common with one document's labels."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from decimal import Decimal
from functools import cached_property

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.scoring.breakdown.dictionary import RATE, squeezed
from cord_pipeline.scoring.protocols.containment import digits_of, text_form
from cord_pipeline.scoring.protocols.kinds import possible_days, read_amount

NUMBER = re.compile(r"\d+(?:[.,]\d+)*")

# A number inside a word, as in `Mi1k`, stays with the word.
_ATOM = re.compile(rf"[^\W\d_]+(?:\d[^\W\d_]+)*|{NUMBER.pattern}|[^\s,]")
_DATE_PART = re.compile(r"(?<!\d)(?:19|20)?\d{1,2}(?!\d)")
_TELLING = 3  # fewer digits or letters than this agree by chance: quantities, house numbers
_YEAR_DIGITS = 4
_SHORTEST_PART = 4
_LONGEST_COMPARED = 500  # characters; the searches are quadratic or worse in a text's length
_NEIGHBOURS = 3


class Labels:
    """One document's label texts, in the forms that the categories compare."""

    def __init__(self, texts: Sequence[str], config: ScoringConfig) -> None:
        self._texts = texts
        self._separator = config.decimal_separator

    def nearest(self, text: str) -> str | None:
        """The first of the most similar labels; None where none shares a character."""
        form = text_form(text)[:_LONGEST_COMPARED]
        found = process.extractOne(form, self._by_form.keys(), scorer=fuzz.ratio)
        return self._by_form[found[0]] if found and found[1] else None

    def could_be_misread(self, text: str, *, loosely: bool) -> bool:
        """Whether the text may be a label, read badly. Such a value is never out of scope.

        `loosely` is for a text that the dictionary does not vouch for: half of it may differ,
        and it may be a part of a label or hold one.
        """
        letters = squeezed(text)[:_LONGEST_COMPARED]
        return (
            self._near_number(text)
            or self._near_date(text)
            or self._near_text(letters, 1 / 2 if loosely else 1 / 3)
            or (loosely and self._near_part(letters))
        )

    def locates(self, text: str) -> bool:
        """Whether the text is so like a label that its place is in the document's body."""
        digits, letters = digits_of(text), squeezed(text)[:_LONGEST_COMPARED]
        if len(digits) >= _TELLING and digits in self._numbers:
            return True
        return len(letters) >= _TELLING and self._near_text(letters, 1 / 3)

    def merged_in(self, text: str) -> str | None:
        """The longest of the labels that the text holds side by side, if it holds two."""
        contained = self._labels_between_breaks(text)
        if len(contained) < 2:
            contained = self._held_without_break(text_form(text))
        return self._by_form[max(contained, key=len)] if contained else None

    def split_over(self, texts: Sequence[str], index: int) -> str | None:
        """The label that this text makes up together with its neighbours."""
        label_text = texts[index]
        if self.same_amount(label_text):
            return None
        in_amount = any(mark.isdigit() or unicodedata.category(mark) == "Sc" for mark in label_text)
        for start in range(max(0, index - _NEIGHBOURS), index + 1):
            for end in range(index + 1, min(len(texts), start + _NEIGHBOURS + 1) + 1):
                if label := self._spelt_by(texts[start:end], index - start):
                    return label
                if in_amount and (label := self.same_amount("".join(texts[start:end]))):
                    return label
        return None

    def same_amount(self, text: str) -> str | None:
        amount = self.amount(text)
        return None if amount is None else self._by_amount.get(amount)

    def amount(self, text: str) -> Decimal | None:
        return read_amount(text, self._separator) if NUMBER.search(text) else None

    def _spelt_by(self, pieces: Sequence[str], label_number: int) -> str | None:
        spellings = list(map(squeezed, pieces))
        if spellings[label_number]:
            whole = "".join(spellings)
            return self._by_letters.get(whole) if whole != spellings[label_number] else None
        # Punctuation belongs to a label only between two of its pieces.
        return (
            self._by_form.get(text_form("".join(pieces)))
            if 0 < label_number < len(pieces) - 1
            else None
        )

    def _near_number(self, text: str) -> bool:
        if not NUMBER.search(text):
            return False
        if self.amount(text) is not None:
            return any(_one_edit_from(digits, self._numbers) for digits in self._numbers_in(text))
        if any(_one_edit_from(digits_of(rate), self._rates) for rate in RATE.findall(text)):
            return True
        numbers = NUMBER.findall(RATE.sub(" ", text))
        if len(numbers) > 1:
            numbers.append(".".join(numbers))  # a misread separator cuts an amount in two
        # A year or a part of a telephone number is near many an amount with cents, but is none.
        return any(
            _one_edit_from(digits, self._bare if _is_short_and_bare(number) else self._numbers)
            for number in numbers
            for digits in self._numbers_in(number)
            if len(digits) >= _TELLING
        )

    def _near_date(self, text: str) -> bool:
        """Whether the text has two of a labelled date's day, month and year, in any form."""
        parts = Counter(int(digits[-2:]) for digits in _DATE_PART.findall(text))
        return (
            parts.total() > 1
            and self.amount(text) is None
            and any((parts & date).total() > 1 for date in self._dates)
        )

    def _near_text(self, letters: str, share: float) -> bool:
        """One edit from any label, or within a share of its length of one that is no amount."""
        labels = self._by_letters.keys() if NUMBER.search(letters) else self._worded
        return bool(letters) and bool(
            _one_edit_from(letters, labels)
            or process.extractOne(
                letters, self._worded, scorer=OSA.normalized_distance, score_cutoff=share + 1e-6
            )
        )

    def _near_part(self, letters: str) -> bool:
        return len(letters) >= _SHORTEST_PART and bool(
            process.extractOne(
                letters, self._long_worded, scorer=fuzz.partial_ratio, score_cutoff=75
            )
        )

    def _numbers_in(self, text: str) -> set[str]:
        """The digits of the text and of each number in it, also without decimals that are 0."""
        found = {digits_of(text)}
        for number in NUMBER.findall(text):
            found.add(digits_of(number))
            if number.endswith("0") and (amount := self.amount(number)) is not None:
                found.add(digits_of(f"{amount.normalize():f}"))
        return found - {""}

    def _labels_between_breaks(self, text: str) -> list[str]:
        """From the left, the longest runs of words and numbers that are labels, each used once."""
        spaced = unicodedata.normalize("NFKC", text).lower()
        atoms = [atom.replace(",", "") for atom in _ATOM.findall(spaced)]
        times_found: Counter[str] = Counter()
        start = 0
        while start < len(atoms):
            number = self._by_digits.get(atoms[start].replace(".", ""), "")
            best, after = (number if times_found[number] < self._counts[number] else ""), start + 1
            run = ""
            for end in range(start, len(atoms)):
                run += atoms[end]
                if run not in self._beginnings:
                    break
                if times_found[run] < self._counts[run]:
                    best, after = run, end + 1
            if best:
                times_found[best] += 1
            start = after
        return list(times_found.elements())

    def _held_without_break(self, form: str) -> list[str]:
        for cut in range(_TELLING, min(len(form), _LONGEST_COMPARED) - _TELLING + 1):
            first, rest = form[:cut], form[cut:]
            if first in self._counts and self._counts[rest] > (first == rest):
                return [first, rest]
        return []

    @cached_property
    def _forms(self) -> list[str]:
        return [text_form(text) for text in self._texts]

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(filter(None, self._forms))

    @cached_property
    def _beginnings(self) -> set[str]:
        return {
            form[:end]
            for form in self._counts
            for end in range(1, min(len(form), _LONGEST_COMPARED) + 1)
        }

    @cached_property
    def _by_form(self) -> dict[str, str]:
        return self._first_by(self._forms)

    @cached_property
    def _by_letters(self) -> dict[str, str]:
        return self._first_by([squeezed(text)[:_LONGEST_COMPARED] for text in self._texts])

    @cached_property
    def _worded(self) -> list[str]:
        return [
            letters
            for letters, text in self._by_letters.items()
            if not letters.isdigit() and self.amount(text) is None
        ]

    @cached_property
    def _long_worded(self) -> list[str]:
        return [letters for letters in self._worded if len(letters) >= _SHORTEST_PART]

    @cached_property
    def _by_digits(self) -> dict[str, str]:
        """The form of each label that is an amount, so that `60.000` finds `Rp 60,000`."""
        return {digits_of(text): text_form(text) for text in self._by_amount.values()}

    @cached_property
    def _by_amount(self) -> dict[Decimal, str]:
        amounts = ((self.amount(text), text) for text in reversed(self._texts))
        return {amount: text for amount, text in amounts if amount is not None}

    @cached_property
    def _numbers(self) -> set[str]:
        return set().union(*map(self._numbers_in, set(self._texts)))

    @cached_property
    def _bare(self) -> set[str]:
        return {
            number for text in self._texts for number in NUMBER.findall(text) if number.isdigit()
        }

    @cached_property
    def _dates(self) -> list[Counter[int]]:
        days = {day for text in self._texts for day in possible_days(text).values()}
        return [Counter((day.day, day.month, day.year % 100)) for day in days]

    @cached_property
    def _rates(self) -> set[str]:
        return {digits_of(rate) for text in self._texts for rate in RATE.findall(text)}

    def _first_by(self, keys: Sequence[str]) -> dict[str, str]:
        first: dict[str, str] = {}
        for key, text in zip(keys, self._texts, strict=True):
            if key:
                first.setdefault(key, text)
        return first


def _one_edit_from(text: str, others: Collection[str]) -> bool:
    """Equal to one of them, but for a character changed, added, dropped or swapped."""
    return process.extractOne(text, others, scorer=OSA.distance, score_cutoff=1) is not None


def _is_short_and_bare(number: str) -> bool:
    return number.isdigit() and len(number) <= _YEAR_DIGITS
