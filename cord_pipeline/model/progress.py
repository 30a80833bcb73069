"""How long work tells its caller how far it is."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Told what is under way, how many are done and how many there are."""


def no_progress(description: str, done: int, total: int) -> None:
    pass
