"""Which of many texts stand within another."""

from collections import defaultdict
from collections.abc import Iterable


class Substrings:
    def __init__(self, texts: Iterable[str]) -> None:
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, text in enumerate(texts):
            self._places[text].append(place)
        self._lengths = set(map(len, self._places))

    def within(self, whole: str) -> list[int]:
        """Lists the places of the texts that `whole` holds, in order."""
        if len(self._places) <= len(whole) * len(self._lengths):
            found: Iterable[str] = filter(whole.__contains__, self._places)
        else:  # a long table has far more values than one of them has stretches
            stretches = {
                whole[at : at + n] for n in self._lengths for at in range(len(whole) - n + 1)
            }
            found = filter(self._places.__contains__, stretches)
        return sorted([place for text in found for place in self._places[text]])
