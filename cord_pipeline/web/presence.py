"""Who has which document open. It only spares double work, so it lives in memory."""

import threading
import time
from collections.abc import Callable
from typing import NamedTuple

GONE_AFTER_SECONDS = 25.0
RESERVED_SECONDS = 10.0


class _Visit(NamedTuple):
    document: int
    reviewer: str
    seen: float


class Presence:
    def __init__(self) -> None:
        self._visits: dict[str, _Visit] = {}  # by browser tab
        self._reserved: dict[int, float] = {}  # by document, until its page reports a visit
        self._lock = threading.Lock()
        self._choosing = threading.Lock()

    def reserve(self, candidates: Callable[[int], list[int]]) -> int | None:
        """Take the first free document, so that two who start together get different ones.

        `candidates` lists as many documents as it is asked for, best first.
        """
        with self._choosing:
            since = time.monotonic() - RESERVED_SECONDS
            with self._lock:
                self._reserved = {number: at for number, at in self._reserved.items() if at > since}
                taken = set(self._reserved)
            taken.update(self.reviewers())
            free = next((n for n in candidates(len(taken) + 1) if n not in taken), None)
            if free is not None:
                with self._lock:
                    self._reserved[free] = time.monotonic()
            return free

    def arrive(self, tab: str, document: int, reviewer: str) -> list[str]:
        """Note a visit, and name the others who are there."""
        with self._lock:
            self._visits[tab] = _Visit(document, reviewer, time.monotonic())
            self._reserved.pop(document, None)
        return [name for name in self.reviewers().get(document, []) if name != reviewer]

    def leave(self, tab: str, document: int) -> None:
        with self._lock:
            if tab in self._visits and self._visits[tab].document == document:
                del self._visits[tab]

    def reviewers(self) -> dict[int, list[str]]:
        """By document."""
        since = time.monotonic() - GONE_AFTER_SECONDS
        found: dict[int, set[str]] = {}
        with self._lock:
            self._visits = {tab: at for tab, at in self._visits.items() if at.seen > since}
            for visit in self._visits.values():
                found.setdefault(visit.document, set()).add(visit.reviewer)
        return {document: sorted(names) for document, names in found.items()}
