"""A tree as rows within rows, holding only the values that are scored."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from operator import itemgetter

from cord_pipeline.model.tree import BareRows, Number, Tree, field_value
from cord_pipeline.scoring.protocols.alignment import AlignedValue
from cord_pipeline.scoring.protocols.normalized.equality import Form, Leaf, Loose
from cord_pipeline.scoring.protocols.normalized.reading import ValueReader

_key = itemgetter(0)


class Node:
    """One object of a tree. All but its leaves, entries and lists are for use after `settle`."""

    forms: list[Form]  # of its leaves
    whole: Hashable  # equal in two rows that are equal throughout, and have no loose value

    def __init__(self) -> None:
        self.leaves: list[Leaf] = []
        self.entries: list[AlignedValue] = []  # the same with their paths, where they are judged
        self.lists: dict[str, list[Node]] = {}  # by dotted key

    def settle(self, form_of: Mapping[Leaf, Form]) -> None:
        """Gives its values their forms, and those of the rows within it."""
        self.leaves.sort()
        self.forms = forms = list(map(form_of.__getitem__, self.leaves))
        self.whole = self if Loose in map(type, forms) else tuple(sorted(forms))
        if self.lists:
            for row in (inner := self.rows()):
                row.settle(form_of)
            self.whole = self.whole, as_multiset([row.whole for row in inner])
        else:
            self.content = self.leaves

    def rows(self) -> list["Node"]:
        return [row for rows in self.lists.values() for row in rows]

    def values(self) -> Iterator[tuple[str, Form]]:
        """Yields the key and form of each of its values, and of those in the rows within it."""
        yield from zip(map(_key, self.leaves), self.forms, strict=True)
        for row in self.rows() if self.lists else ():
            yield from row.values()

    @cached_property
    def content(self) -> list[Leaf]:
        """What rows are sorted by, so that the order in which they were written decides no tie."""
        return sorted(self.leaves + [leaf for row in self.rows() for leaf in row.content])

    @cached_property
    def size(self) -> int:
        """Itself, and the rows within it."""
        return 1 + sum(row.size for row in self.rows())

    @cached_property
    def plain(self) -> frozenset[Hashable]:
        return as_multiset([form for form in self.forms if not isinstance(form, Loose)])

    @cached_property
    def loose(self) -> list[Loose]:
        return [form for form in self.forms if isinstance(form, Loose)]

    @cached_property
    def slots(self) -> frozenset[Hashable]:
        """Its keys, and those within it."""
        return as_multiset(map(_key, self.content))

    @cached_property
    def text(self) -> str:
        return " ".join([leaf[1] for leaf in self.content])[:200].lower()

    @cached_property
    def equal_values(self) -> dict["Node", int]:
        """Against each row of the other side that it was weighed with, where both hold lists."""
        return {}

    def own_slots(self) -> frozenset[Hashable]:
        return as_multiset(map(_key, self.leaves)) if self.lists else self.slots


def as_multiset(items: Iterable[Hashable]) -> frozenset[Hashable]:
    """Returns a multiset as a set, whose intersections are quick: repeats get a number."""
    listed = list(items)
    if len(distinct := frozenset(listed)) == len(listed):
        return distinct
    return distinct.union(
        (n, item) for item, times in Counter(listed).items() for n in range(1, times)
    )


def read_rows(
    tree: Tree, other: Tree, reader: ValueReader, entries: list[AlignedValue] | None
) -> tuple[Node, list[Leaf]]:
    """Returns the tree's root, and its scored values as written. `other` is the other side.

    The values are added to `entries` too, with their paths, which counting does not need.
    """
    leaves: list[Leaf] = []
    absent, spellings = reader.absent, reader.keys.below
    # The root is a list too: of one row, or of a bare array's.
    bare = tree.row_numbers if isinstance(tree, BareRows) and _has_rows(tree, other) else None
    top: dict[int, Node] = defaultdict(Node)

    def read(tree: Tree, node: Node, parent: str, row: str) -> None:
        keys, prefix = spellings[parent], row and f"{row}."
        for name, items in tree.items():
            if (key := keys[name]) is None:
                continue
            at = -1
            for item in items:
                at += 1
                if bare and not prefix:
                    node, row = top[bare[name][at]], f"[{bare[name][at]}]"
                if not isinstance(item, str):
                    read(item, inner := Node(), f"{key}.", f"{prefix}{name}[{at}]")
                    if inner.leaves or inner.lists:
                        node.lists.setdefault(key, []).append(inner)
                elif item.casefold() not in absent:
                    node.leaves.append(leaf := (key, item, type(item) is Number))
                    leaves.append(leaf)
                    if entries is not None:
                        path = f"{prefix}{name}[{at}]" if len(items) > 1 else prefix + name
                        value = field_value((item, key, path, row, "field"))
                        entries.append(entry := AlignedValue(value, (key, None)))
                        node.entries.append(entry)

    read(tree, top[0], "", "")
    root = Node()
    root.lists[""] = [row for row in top.values() if row.leaves or row.lists]
    return root, leaves


def _has_rows(tree: BareRows, other: Tree) -> bool:
    """Beside one object, an array can also be that object in parts, or its lists by page."""
    if isinstance(other, BareRows):
        return True
    repeated = [key for key, rows in tree.row_numbers.items() if rows[0] != rows[-1]]
    return bool(repeated) and not any(len(other.get(key, ())) > 1 for key in repeated)
