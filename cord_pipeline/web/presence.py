"""Who has which document open. It only spares double work, so it lives in memory."""

import threading
import time
from typing import NamedTuple

GONE_AFTER_SECONDS = 25.0


class _Visit(NamedTuple):
    document: int
    reviewer: str
    seen: float


class Presence:
    def __init__(self) -> None:
        self._visits: dict[str, _Visit] = {}  # by browser tab
        self._lock = threading.Lock()

    def arrive(self, tab: str, document: int, reviewer: str) -> list[str]:
        """Note a visit, and name the others who are there."""
        with self._lock:
            self._visits[tab] = _Visit(document, reviewer, time.monotonic())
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
            self._visits = {tab: each for tab, each in self._visits.items() if each.seen > since}
            for visit in self._visits.values():
                found.setdefault(visit.document, set()).add(visit.reviewer)
        return {document: sorted(names) for document, names in found.items()}
