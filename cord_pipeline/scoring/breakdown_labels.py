"""What a predicted value has in common with one document's labels."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA, Levenshtein

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.scoring.breakdown_dictionary import squeezed
from cord_pipeline.scoring.containment import digits_of, text_form
from cord_pipeline.scoring.kinds import read_amount

NUMBER = re.compile(r"\d+(?:[.,]\d+)*")

_ATOM = re.compile(rf"{NUMBER.pattern}|[^\W\d_]+|[^\s,]")
_TELLING = 3  # fewer digits or letters than this agree by chance: quantities, house numbers, rates
_SHORTEST_PART = 4
_LONGEST_PART = 200  # the search for a part takes cubic time
_NEIGHBOURS = 3


class Labels:
    """One document's label texts, in the forms that the categories compare."""

    def __init__(self, texts: Sequence[str], config: ScoringConfig) -> None:
        self._texts = texts
        self._separator = config.decimal_separator

    def nearest(self, text: str) -> str | None:
        """The first of the most similar labels; None where none shares a character."""
        found = process.extractOne(text_form(text), self._forms, scorer=fuzz.ratio)
        return self._texts[found[2]] if found and found[1] and found[0] else None

    def could_be_misread(self, text: str, *, loosely: bool) -> bool:
        """Whether the text may be a label, read badly. Such a value is never out of scope.

        `loosely` is for a text that the dictionary does not vouch for: half of it may differ,
        and it may be a part of a label or hold one.
        """
        return self._near_number(text) or self._near_text(squeezed(text), loosely)

    def locates(self, text: str) -> bool:
        """Whether the text is so like a label that its place is in the document's body."""
        digits, letters = digits_of(text), squeezed(text)
        if len(digits) >= _TELLING and digits in self._numbers:
            return True
        return len(letters) >= _TELLING and self._near_text(letters, loosely=False)

    def merged_in(self, text: str) -> str | None:
        """The longest of the labels that the text holds side by side, if it holds two."""
        held = self._held_between_breaks(text)
        if len(held) < 2:
            held = self._held_without_break(text_form(text))
        return self._by_form[max(held, key=len)] if held else None

    def split_over(self, texts: Sequence[str], index: int) -> str | None:
        """The label that this text spells together with its neighbours."""
        own = squeezed(texts[index])
        counts = bool(own) or any(unicodedata.category(mark) == "Sc" for mark in texts[index])
        for start in range(max(0, index - _NEIGHBOURS), index + 1):
            for end in range(index + 1, min(len(texts), start + _NEIGHBOURS + 1) + 1):
                joined = "".join(texts[start:end])
                if start < index < end - 1 and text_form(joined) in self._by_form:
                    return self._by_form[text_form(joined)]
                if counts and (letters := squeezed(joined)) != own:
                    whole = self._by_letters.get(letters) or self.same_amount(joined)
                    if whole and not self.same_amount(texts[index]):
                        return whole
        return None

    def same_amount(self, text: str) -> str | None:
        amount = self.amount(text)
        return None if amount is None else self._by_amount.get(amount)

    def amount(self, text: str) -> Decimal | None:
        return read_amount(text, self._separator) if NUMBER.search(text) else None

    def _near_number(self, text: str) -> bool:
        numbers = self._numbers_in(text)
        if numbers and self.amount(text) is None:
            numbers = {digits for digits in numbers if len(digits) >= _TELLING}
        return any(
            process.extractOne(digits, self._numbers, scorer=OSA.distance, score_cutoff=1)
            for digits in numbers
        )

    def _near_text(self, letters: str, loosely: bool) -> bool:
        if not letters:
            return False
        for label in self._by_letters:
            shorter, longer = sorted((len(letters), len(label)))
            allowed = max(1, longer // (2 if loosely else 3))
            if Levenshtein.distance(letters, label, score_cutoff=allowed) <= allowed:
                return True
            if (
                loosely
                and _SHORTEST_PART <= shorter <= _LONGEST_PART
                and not label.isdigit()
                and fuzz.partial_ratio(letters, label, score_cutoff=75)
            ):
                return True
        return False

    def _numbers_in(self, text: str) -> set[str]:
        """The digits of the text and of each number in it, also without decimals that are 0."""
        found = {digits_of(text)}
        for number in NUMBER.findall(text):
            found.add(digits_of(number))
            if (amount := self.amount(number)) is not None:
                found.add(digits_of(f"{amount.normalize():f}"))
        return found - {""}

    def _held_between_breaks(self, text: str) -> list[str]:
        """From the left, the longest runs of words and numbers that are labels, each used once."""
        atoms = [atom.replace(",", "") for atom in _ATOM.findall(_spaced_form(text))]
        unused, held, start = Counter(self._forms), [], 0
        longest = max(map(len, self._forms), default=0)
        while start < len(atoms):
            run, best = "", None
            for end in range(start, len(atoms)):
                run += atoms[end]
                if len(run) > 2 * longest:
                    break
                form = run if unused[run] or end > start else self._by_digits.get(_plain(run), run)
                if unused[form]:
                    best = (form, end)
            if best:
                unused[best[0]] -= 1
                held.append(best[0])
            start = best[1] + 1 if best else start + 1
        return held

    def _held_without_break(self, form: str) -> list[str]:
        for first in self._by_form:
            rest = form[len(first) :]
            if (
                form.startswith(first)
                and min(len(first), len(rest)) >= _TELLING
                and self._forms.count(rest) > (first == rest)
            ):
                return [first, rest]
        return []

    @cached_property
    def _forms(self) -> list[str]:
        return [text_form(text) for text in self._texts]

    @cached_property
    def _by_form(self) -> dict[str, str]:
        return self._first_by(self._forms)

    @cached_property
    def _by_letters(self) -> dict[str, str]:
        return self._first_by([squeezed(text) for text in self._texts])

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

    def _first_by(self, keys: Sequence[str]) -> dict[str, str]:
        first: dict[str, str] = {}
        for key, text in zip(keys, self._texts, strict=True):
            if key:
                first.setdefault(key, text)
        return first


def _spaced_form(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def _plain(number: str) -> str:
    return number.replace(".", "")
