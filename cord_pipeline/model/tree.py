"""Trees of values, in the one form that the rest of the project works on.

Every key holds a non-empty list of texts and objects, so one object and a list of that one
object are the same tree. `formats.trees.read_tree` makes this form from what users write.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

Tree: TypeAlias = dict[str, list["str | Tree"]]


class Value(NamedTuple):
    """One leaf of a tree, or one cell or text block of a page."""

    text: str
    key: str  # dotted, without indexes: `menu.sub.nm`; empty for cells and text blocks
    path: str  # unique in its document: `menu[1].sub[0].nm`, `cells[3]`
    row: str  # its line item, `menu[1]`; empty for top-level texts, cells and text blocks
    source: str = "field"  # or `cell`, `text_block`


def tree_values(tree: Tree) -> list[Value]:
    """The leaves in order. A path indexes every object, and a text only among several items."""
    return list(_walk(tree, "", "", ""))


def _walk(tree: Tree, key_prefix: str, path_prefix: str, row: str) -> Iterator[Value]:
    for name, items in tree.items():
        key, path = key_prefix + name, path_prefix + name
        for index, item in enumerate(items):
            if isinstance(item, str):
                yield Value(item, key, f"{path}[{index}]" if len(items) > 1 else path, row)
            else:
                place = f"{path}[{index}]"
                yield from _walk(item, key + ".", place + ".", row or place)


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
        name: [
            item if isinstance(item, str) else listed_tree(item)
            for item in (held if isinstance(held, list) else [held])
        ]
        for name, held in plain.items()
    }
