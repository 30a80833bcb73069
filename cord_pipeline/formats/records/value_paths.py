"""From the paths that users write, such as `total.total_price`, to `Value.path`."""

from collections.abc import Iterator, Mapping
from typing import Any

from cord_pipeline.formats.limits import MAX_NESTING
from cord_pipeline.formats.records.json_text import TOO_DEEP
from cord_pipeline.formats.records.trees import leaf_text, plain_object, read_key, read_tree
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.tree import tree_values


class ValuePaths:
    """The paths of a tree as it was written, before empty items were dropped from its lists."""

    def __init__(self, raw: object) -> None:
        self._spellings: list[tuple[str, str]] = []
        # Each leaf is replaced by its number, so `read_tree` itself shows where it ends up.
        marked = tree_values(read_tree(self._mark(raw, "", "", "")))
        ends = {int(value.text): value.path for value in marked}
        self._paths: dict[str, str | None] = {}
        for spell in (str, _without_first_indexes):
            for number, spellings in enumerate(self._spellings):
                for spelling in spellings:
                    self._paths.setdefault(spell(spelling), ends.get(number))

    def __contains__(self, written: str) -> bool:
        return written in self._paths or _without_first_indexes(written) in self._paths

    def __getitem__(self, written: str) -> str | None:
        """None where the value at that path is absent."""
        return self._paths[written if written in self._paths else _without_first_indexes(written)]

    def _mark(self, raw: Any, parent: str, written: str, short: str) -> object:
        raw = plain_object(raw)
        if isinstance(raw, list | tuple):
            indexes = (f"[{index}]" for index in range(len(raw)))
            return [
                self._mark(item, parent, written + index, short + index)
                for index, item in zip(indexes, raw, strict=True)
            ]
        if isinstance(raw, Mapping):
            marked = {}
            if written and not written.endswith("]"):
                written, short = f"{written}[0]", f"{short}[0]"
            for name, member in raw.items():
                key, path = read_key(name, parent)
                marked[name] = self._mark(
                    member, path, _below(written, leaf_text(name)), _below(short, key)
                )
            return marked
        self._spellings.append((written, short))
        return len(self._spellings) - 1 if leaf_text(raw) else None


def by_path(raw: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """The entries of a mapping by path, which may also be nested as the tree is."""
    if depth > 2 * MAX_NESTING:
        raise InputError(TOO_DEEP)
    if isinstance(raw, Mapping) and not (path and isinstance(raw.get("box"), list | tuple)):
        for name, member in raw.items():
            yield from by_path(member, _below(path, leaf_text(name)), depth + 1)
    elif isinstance(raw, list) and any(isinstance(item, Mapping) for item in raw):
        for index, item in enumerate(raw):
            yield from by_path(item, f"{path}[{index}]", depth + 1)
    elif raw is not None:
        yield path, raw


def _below(path: str, key: str) -> str:
    return f"{path}.{key}" if path else key


def _without_first_indexes(path: str) -> str:
    return path.replace("[0]", "").removeprefix(".")
