"""Trees of values, in the one form that the rest of the project works on.

Every key holds a non-empty list of texts and objects, so one object and a list of that one
object are the same tree. `formats.trees.read_tree` makes this form from what users write.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, repeat
from sys import intern
from typing import Any, NamedTuple, TypeAlias

Tree: TypeAlias = dict[str, list["str | Tree"]]


class Number(str):
    """A leaf that was a number in its file or program, so that its point is a decimal point."""

    __slots__ = ()


_LEAF_TYPES = frozenset({str, Number})


class BareRows(dict[str, list["str | Tree"]]):
    """A list of objects that stood under no key, with their keys merged."""

    def __init__(self, merged: Tree, row_numbers: Mapping[str, list[int]]) -> None:
        super().__init__(merged)
        self.row_numbers = row_numbers  # by key, the object that each of its items came from


class Value(NamedTuple):
    """One leaf of a tree, or one cell or text block of a page."""

    text: str
    key: str  # dotted, without indexes: `menu.sub.nm`; empty for cells and text blocks
    path: str  # unique in its document: `menu[1].sub[0].nm`, `cells[3]`
    row: str  # its line item, `menu[1]`; empty for top-level texts, cells and text blocks
    source: str = "field"  # or `cell`, `text_block`


field_value: Callable[[tuple[str, ...]], Value] = partial(tuple.__new__, Value)
"""Makes a `Value` from all five parts, in half the time of its constructor."""


def tree_values(tree: Tree) -> list[Value]:
    """The leaves in order. A path indexes every object, and a text only among several items."""
    values: list[Value] = []
    _walk(values, tree, "", "", "")
    return values


def _walk(values: list[Value], tree: Tree, key_prefix: str, path_prefix: str, row: str) -> None:
    for name, items in tree.items():
        key, path = key_prefix + name, path_prefix + name
        if len(items) == 1 and isinstance(items[0], str):
            values.append(field_value((items[0], key, path, row, "field")))
            continue
        for index, item in enumerate(items):
            place = f"{path}[{index}]"
            if isinstance(item, str):
                values.append(field_value((item, key, place, row, "field")))
            else:
                _walk(values, item, key + ".", place + ".", row or place)


def count_values(tree: Tree) -> int:
    items = chain.from_iterable(tree.values())
    return sum([1 if isinstance(item, str) else count_values(item) for item in items])


def texts_by_key(trees: Iterable[Tree]) -> dict[str, list[str]]:
    """Gathers the leaves of the trees by dotted key. Much quicker than `tree_values`."""
    texts: dict[str, list[str]] = {}
    _gather(texts, list(trees), "")
    return texts


def _gather(texts: dict[str, list[str]], objects: Sequence[Tree], prefix: str) -> None:
    for name, items in columns_of(objects).items():
        leaves, inner = leaves_and_objects(items)
        if leaves:
            texts.setdefault(prefix + name, []).extend(leaves)
        if inner:
            _gather(texts, inner, f"{prefix}{name}.")


def columns_of(objects: Sequence[Tree]) -> Tree:
    """Joins what the objects hold under each name. The lists may be the objects' own."""
    if len(objects) == 1:
        return objects[0]
    columns: Tree = defaultdict(list)
    for tree in objects:
        for name, items in tree.items():
            columns[name] += items
    return columns


def leaves_and_objects(items: list[Any]) -> tuple[Sequence[str], Sequence[Tree]]:
    """Sorts a key's items. Nearly every key holds only one sort, which is told without a loop."""
    if _LEAF_TYPES.issuperset(map(type, items)):
        return items, ()
    leaves = [item for item in items if isinstance(item, str)]
    return leaves, [item for item in items if not isinstance(item, str)] if leaves else items


def plain_tree(tree: Tree) -> dict[str, Any]:
    """The tree as people write it, without lists of one."""
    plain: dict[str, Any] = {}
    for name, items in tree.items():
        listed = [item if isinstance(item, str) else plain_tree(item) for item in items]
        plain[name] = listed[0] if len(listed) == 1 else listed
    return plain


def listed_tree(plain: dict[str, Any]) -> Tree:
    """The inverse of `plain_tree`, for trees that the project itself wrote."""
    return {
        intern(name): [child]
        if isinstance(child, str)
        else [
            item if isinstance(item, str) else listed_tree(item)
            for item in (child if isinstance(child, list) else [child])
        ]
        for name, child in plain.items()
    }


def tree_types(tree: Tree) -> dict[str, Any] | None:
    """Lists what `plain_tree` loses in JSON: which leaves are numbers, and a bare array's rows."""
    numbers: list[str] = []
    _find_numbers(numbers, tree, "")
    types = {
        "numbers": numbers,
        "rows": dict(tree.row_numbers) if isinstance(tree, BareRows) else None,
    }
    return {name: part for name, part in types.items() if part} or None


def _find_numbers(paths: list[str], tree: Tree, prefix: str) -> None:
    for name, items in tree.items():
        if len(items) == 1 and type(items[0]) is str:
            continue
        for index, item in enumerate(items):
            if isinstance(item, Number):
                paths.append(f"{prefix}{name}[{index}]" if len(items) > 1 else prefix + name)
            elif not isinstance(item, str):
                _find_numbers(paths, item, f"{prefix}{name}[{index}].")


def typed_tree(tree: Tree, types: Mapping[str, Any] | None) -> Tree:
    """Gives a tree back what `tree_types` listed."""
    if not types:
        return tree
    numbers = set(types.get("numbers", ()))
    typed = _retyped(tree, (value.path in numbers for value in tree_values(tree)))
    return BareRows(typed, types["rows"]) if "rows" in types else typed


def untyped_tree(tree: Tree) -> Tree:
    """Returns the tree as format 1 stored it: every leaf a text, and a bare array merged."""
    return _retyped(tree, repeat(False))


def _retyped(tree: Tree, are_numbers: Iterator[bool]) -> Tree:
    return {
        name: [
            (Number if next(are_numbers) else str)(item)
            if isinstance(item, str)
            else _retyped(item, are_numbers)
            for item in items
        ]
        for name, items in tree.items()
    }
