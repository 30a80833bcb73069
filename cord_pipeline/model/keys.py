"""When two spellings are one key."""

import re
from functools import lru_cache

_IGNORED = re.compile(r"[\s_-]+")


@lru_cache(maxsize=8192)
def fold_key(key: str) -> str:
    """Drop what two spellings of one key may differ in: case, spaces, `_` and `-`."""
    return _IGNORED.sub("", key).casefold()
