"""Windows of words that fit a model, such that every word is tagged exactly once."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import TypeVar

from cord_pipeline.model.config import RunConfig

Tag = TypeVar("Tag")


def tag_in_windows(
    tokens: Sequence[Sequence[int]],
    run: RunConfig,
    unknown: int,
    tag: Callable[[range, list[Sequence[int]]], Sequence[Tag]],
) -> list[Tag]:
    """One tag a word, given each word's tokens.

    `tag` gets a window and its words' tokens. A word too long for any window is shown by its
    first tokens, and a word with no token by `unknown`. Two windows divide the words that they
    share in the middle, so that each word is judged with the most context on both sides.
    """
    shown = [word[: run.max_seq_len] or [unknown] for word in tokens]
    windows = list(cut_windows([len(word) for word in shown], run))
    ends = [(first.stop + second.start) // 2 for first, second in pairwise(windows)]
    tags: list[Tag] = []
    for window, end in zip(windows, [*ends, len(shown)], strict=False):
        found = tag(window, shown[window.start : window.stop])
        tags += found[len(tags) - window.start : end - window.start]
    return tags


def cut_windows(lengths: Sequence[int], run: RunConfig) -> Iterator[range]:
    """Ranges of words, given their lengths in tokens. Each takes in at least one new word."""
    before = [0, *accumulate(lengths)]

    def fits(start: int, stop: int) -> bool:
        return stop - start <= run.cap and before[stop] - before[start] <= run.max_seq_len

    start = stop = 0
    while stop < len(lengths):
        start, stop = max(start, stop - run.overlap), stop + 1
        while start < stop - 1 and not fits(start, stop):
            start += 1  # the overlap gives way to the new word
        while stop < len(lengths) and fits(start, stop + 1):
            stop += 1
        yield range(start, stop)
