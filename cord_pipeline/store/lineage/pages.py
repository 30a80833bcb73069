"""Long lists that stay in the database, with one page of each in memory."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from cord_pipeline.model.documents import Document

PAGE_DOCUMENTS = 10_000

AMONG_IDS = """idx IN (SELECT unnest(from_json(?, '["VARCHAR"]')))"""
"""Takes a page's ids as one JSON array, which DuckDB reads far faster than a Python list."""

Item = TypeVar("Item")


class Paged(Sequence[Item]):
    """One item for each document, loaded when it is reached. Read it in order."""

    def __init__(
        self, documents: Sequence[Document], load: Callable[[Sequence[Document]], list[Item]]
    ) -> None:
        self._documents, self._load = documents, load
        self._start = -1
        self._items: list[Item] = []

    def __len__(self) -> int:
        return len(self._documents)

    def __iter__(self) -> Iterator[Item]:
        for start in range(0, len(self), PAGE_DOCUMENTS):
            yield from self._page(start)

    def __getitem__(self, index: Any) -> Any:
        place = range(len(self))[index]
        if isinstance(place, range):
            return [self[number] for number in place]
        offset = place % PAGE_DOCUMENTS
        return self._page(place - offset)[offset]

    def _page(self, start: int) -> list[Item]:
        if start != self._start:
            self._items = self._load(self._documents[start : start + PAGE_DOCUMENTS])
            self._start = start
        return self._items
