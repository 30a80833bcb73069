"""A tree as rows within rows, holding only the values that are scored."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from cord_pipeline.model.tree import BareRows, Tree, field_value
from cord_pipeline.scoring.protocols.alignment import AlignedValue
from cord_pipeline.scoring.protocols.normalized.equality import Loose
from cord_pipeline.scoring.protocols.normalized.reading import ValueReader


@dataclass(eq=False)
class Node:
    """One object of a tree. Its cached properties are for use once its values have forms."""

    values: list[AlignedValue] = field(default_factory=list)
    lists: dict[str, list["Node"]] = field(default_factory=dict)  # by dotted key
    # Against each row of the other side that it was weighed with, where both hold lists.
    equal_values: dict["Node", int] = field(default_factory=dict)

    def entries(self) -> Iterator[AlignedValue]:
        """Yields its values, and those of the rows within it."""
        yield from self.values
        for rows in self.lists.values():
            for row in rows:
                yield from row.entries()

    @cached_property
    def size(self) -> int:
        """Itself, and the rows within it."""
        return 1 + sum(row.size for rows in self.lists.values() for row in rows)

    @cached_property
    def forms(self) -> frozenset[Hashable]:
        return as_multiset([e.form for e in self.values if not isinstance(e.form[1], Loose)])

    @cached_property
    def loose(self) -> list[AlignedValue]:
        return [entry for entry in self.values if isinstance(entry.form[1], Loose)]

    @cached_property
    def slots(self) -> frozenset[Hashable]:
        """Its keys, and those within it."""
        return as_multiset(entry.value.key for entry in self.entries())

    @cached_property
    def whole(self) -> Hashable:
        """Equal in two rows that are equal throughout, and have no loose value."""
        if len(self.forms) < len(self.values):
            return self
        if not self.lists:
            return self.forms
        inner = (row.whole for rows in self.lists.values() for row in rows)
        return self.forms, as_multiset(inner)

    @cached_property
    def content(self) -> list[tuple[str, str]]:
        """What rows are sorted by, so that the order in which they were written decides no tie."""
        entries = self.entries() if self.lists else self.values
        return sorted([(entry.value.key, entry.value.text) for entry in entries])

    @cached_property
    def text(self) -> str:
        return " ".join(text for _, text in self.content)[:200].lower()


def as_multiset(items: Iterable[Hashable]) -> frozenset[Hashable]:
    """Returns a multiset as a set, whose intersections are quick: repeats get a number."""
    listed = list(items)
    if len(distinct := frozenset(listed)) == len(listed):
        return distinct
    return distinct.union(
        (n, item) for item, times in Counter(listed).items() for n in range(1, times)
    )


def read_rows(tree: Tree, other: Tree, reader: ValueReader) -> tuple[Node, list[AlignedValue]]:
    """Returns the tree's root, and its scored values as written. `other` is the other side."""
    entries: list[AlignedValue] = []

    absent, spell = reader.absent, reader.keys.spell

    def add(node: Node, key: str, path: str, row: str, items: "list[str | Tree]", at: int) -> None:
        item = items[at]
        if isinstance(item, str):
            if item.casefold() not in absent:
                place = f"{path}[{at}]" if len(items) > 1 else path
                entry = AlignedValue(field_value((item, key, place, row, "field")), (key, None))
                entries.append(entry)
                node.values.append(entry)
            return
        inner, place = Node(), f"{path}[{at}]"
        for name, inner_items in item.items():
            if (inner_key := spell(key + ".", name)) is not None:
                for index in range(len(inner_items)):
                    add(inner, inner_key, f"{place}.{name}", place, inner_items, index)
        if inner.values or inner.lists:
            node.lists.setdefault(key, []).append(inner)

    # The root is a list too: of one row, or of a bare array's.
    numbers = tree.row_numbers if isinstance(tree, BareRows) and _has_rows(tree, other) else None
    rows: dict[int, Node] = defaultdict(Node)
    for name, items in tree.items():
        if (key := spell("", name)) is not None:
            for index in range(len(items)):
                number = numbers[name][index] if numbers else 0
                add(rows[number], key, name, f"[{number}]" if numbers else "", items, index)
    return Node(lists={"": [row for row in rows.values() if row.values or row.lists]}), entries


def _has_rows(tree: BareRows, other: Tree) -> bool:
    """Beside one object, an array can also be that object in parts, or its lists by page."""
    if isinstance(other, BareRows):
        return True
    repeated = [key for key, rows in tree.row_numbers.items() if rows[0] != rows[-1]]
    return bool(repeated) and not any(len(other.get(key, ())) > 1 for key in repeated)
