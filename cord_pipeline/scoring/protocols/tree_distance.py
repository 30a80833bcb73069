"""Zhang and Shasha's edit distance between ordered trees, exactly.

The distance is the cost of removing one tree and adding the other, less the greatest *saving*
of an order-keeping matching of their nodes. Two texts save their lengths less their Levenshtein
distance; two other nodes save 2 if their names are equal, else 1; a mixed pair saves nothing.
Put so, the tables start at zero and a whole row of them is a few NumPy calls.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from cord_pipeline.extras import is_installed
from cord_pipeline.model.tree import Tree

Integers = NDArray[np.int64]

_TEXT = -1  # in place of a name's number
_OBJECT = 0


@dataclass
class Compilation:
    """When to turn to numba: once NumPy has spent about as long as compiling takes.

    Small jobs never pay for it, and no cache of compiled code has to be written anywhere.
    """

    after_nodes: float = 250_000
    nodes_done: int = 0


COMPILATION = Compilation()
_COMPILED_PAIRS = 25_000_000  # of nodes; the compiled tables take 8 bytes for each


@dataclass(slots=True)
class _Forest:
    """Nodes in post-order."""

    names: list[int] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)  # the first node of each one's subtree
    texts: list[str] = field(default_factory=list)

    def add(self, tree: Tree, keys: list[str], numbers: dict[str, int]) -> None:
        names, starts = self.names, self.starts
        for key in keys:
            key_start = len(names)
            for item in tree[key]:
                start = len(names)
                if isinstance(item, str):
                    self.texts.append(item)
                    names.append(_TEXT)
                else:
                    self.add(item, _ordered(item), numbers)
                    names.append(_OBJECT)
                starts.append(start)
            names.append(numbers.setdefault(key, len(numbers) + 1))
            starts.append(key_start)

    @property
    def cost(self) -> int:
        return len(self.names) - len(self.texts) + sum(map(len, self.texts))


def tree_distance(one: Tree, other: Tree) -> int:
    if one == other:
        return 0
    keys, other_keys = _ordered(one), _ordered(other)
    for end in (0, -1):  # equal subtrees at either end match each other in some best matching
        while keys and other_keys and keys[end] == other_keys[end]:
            if one[keys[end]] != other[keys[end]]:
                break
            del keys[end], other_keys[end]
    numbers: dict[str, int] = {}
    rows, columns = _Forest(), _Forest()
    rows.add(one, keys, numbers)
    columns.add(other, other_keys, numbers)
    if len(rows.names) > len(columns.names):
        rows, columns = columns, rows
    return rows.cost + columns.cost - (_saving(rows, columns) if rows.names else 0)


def _ordered(tree: Tree) -> list[str]:
    return sorted(sorted(tree), key=len)


def _saving(rows: _Forest, columns: _Forest) -> int:
    distances = cdist(rows.texts, columns.texts, scorer=Levenshtein.distance, dtype=np.int32)
    COMPILATION.nodes_done += len(rows.names)
    if (
        COMPILATION.nodes_done > COMPILATION.after_nodes
        and len(rows.names) * len(columns.names) <= _COMPILED_PAIRS
        and (compiled := _compiled_saving())
    ):
        return compiled(*_arrays(rows), *_arrays(columns), distances)
    return _vectorised_saving(rows, columns, distances)


def _arrays(forest: _Forest) -> tuple[Integers, Integers]:
    return np.array((forest.names, forest.starts)), np.array(list(map(len, forest.texts)))


@cache
def _compiled_saving() -> Callable[..., int] | None:
    if not is_installed("numba"):
        return None
    try:
        from cord_pipeline.scoring.protocols.tree_compiled import saving
    except ImportError:  # numba refuses a NumPy newer than itself
        return None
    return saving


def _vectorised_saving(rows: _Forest, columns: _Forest, distances: Integers) -> int:
    """One pass over `rows`, with a line of savings for each forest that is open at the node.

    A line holds, side by side, every prefix of every forest of `columns` that the algorithm
    needs. Each forest's part is raised above the last, so one running maximum serves them all.
    """
    empty, node, before_subtree, children, whole = _lay_out(columns, rows.cost + columns.cost)
    names = np.array([*columns.names, _TEXT])[node]
    is_text = np.array([*columns.names, _OBJECT]) == _TEXT
    text = (np.cumsum(is_text) - 1).clip(0)[node]
    at_text = is_text[node]
    lengths = np.array(list(map(len, columns.texts)))[text]
    unequal_name = np.where(names == _TEXT, 0, 1) - empty[0, children]
    name_savings = {name: unequal_name + (names == name) for name in set(rows.names) - {_TEXT}}

    last_with_start = {start: index for index, start in enumerate(rows.starts)}
    lines = empty
    saved = []  # the lines as they were where each open subtree started
    texts = zip(rows.texts, distances, strict=True)
    for index, (name, start) in enumerate(zip(rows.names, rows.starts, strict=True)):
        if name == _TEXT:
            if index and last_with_start[start] > index:
                lines = np.concatenate((lines, empty))
            saved.append(lines.take(before_subtree, axis=1))
            node_text, own_distances = next(texts)
            saving = (lengths + len(node_text) - own_distances[text]) * at_text
        else:
            saving = lines[-1][children] + name_savings[name]
        matched = saved[-1] + saving
        np.maximum(matched, lines, out=matched)
        lines = np.maximum.accumulate(matched, axis=1, out=matched)
        if last_with_start[start] == index:
            saved.pop()
            if 0 < start < index:
                lines = lines[:-1]
    return int(lines[0, whole])


def _lay_out(forest: _Forest, rise: int) -> tuple[Integers, Integers, Integers, Integers, int]:
    """The line before any match, three facts of each place, and the place of the whole forest.

    The facts are the place's last node, the place without that node's subtree, and the place
    of the forest of that node's children.
    """
    starts, count = forest.starts, len(forest.starts)
    ends = {0: count}  # the whole forest comes first, where the line is not raised
    ends |= {start: index for index, start in enumerate(starts) if 0 < start < index}
    floors: list[int] = []
    nodes: list[int] = []
    before: list[int] = []
    offsets = {}
    for start, end in ends.items():
        offset = offsets[start] = len(nodes) - start
        floors += [rise * len(nodes)] * (end - start + 1)
        before += [len(nodes), *(offset + inner for inner in starts[start:end])]
        nodes += [count, *range(start, end)]
    children = [
        offsets[start] + index if start < index else 0 for index, start in enumerate(starts)
    ]
    node = np.array(nodes)
    return np.array([floors]), node, np.array(before), np.array([*children, 0])[node], count
