"""A tree as rows within rows, holding only the values that are scored."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from cord_pipeline.model.tree import BareRows, Tree, Value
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
    def forms(self) -> frozenset[Hashable]:
        return _numbered(e.form for e in self.values if not isinstance(e.form[1], Loose))

    @cached_property
    def loose(self) -> list[AlignedValue]:
        return [entry for entry in self.values if isinstance(entry.form[1], Loose)]

    @cached_property
    def slots(self) -> frozenset[Hashable]:
        """Its keys, and those within it."""
        return _numbered(entry.value.key for entry in self.entries())

    @cached_property
    def whole(self) -> Hashable:
        """Equal in two rows that are equal throughout, and have no loose value."""
        if self.loose:
            return self
        inner = (row.whole for rows in self.lists.values() for row in rows)
        return self.forms, _numbered(inner) if self.lists else None

    @cached_property
    def content(self) -> list[tuple[str, str]]:
        """What rows are sorted by, so that the order in which they were written decides no tie."""
        return sorted((entry.value.key, entry.value.text) for entry in self.entries())

    @cached_property
    def text(self) -> str:
        return " ".join(text for _, text in self.content)[:200].lower()


def _numbered(items: Iterable[Hashable]) -> frozenset[Hashable]:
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

    def add(node: Node, item: "str | Tree", key: str, path: str, row: str) -> None:
        if isinstance(item, str):
            if item.casefold() not in reader.absent:
                entries.append(AlignedValue(Value(item, key, path, row), (key, None)))
                node.values.append(entries[-1])
            return
        inner = Node()
        for name, inner_key, inner_item, step, _ in items_of(item, key + "."):
            add(inner, inner_item, inner_key, f"{path}.{name}{step}", path)
        if inner.values or inner.lists:
            node.lists.setdefault(key, []).append(inner)

    def items_of(node: Tree, parent: str) -> Iterator[tuple[str, str, "str | Tree", str, int]]:
        for name, items in node.items():
            if (key := reader.keys.spell(parent, name)) is not None:
                for index, item in enumerate(items):
                    is_lone_text = len(items) == 1 and isinstance(item, str)
                    yield name, key, item, "" if is_lone_text else f"[{index}]", index

    # The root is a list too: of one row, or of a bare array's.
    numbers = tree.row_numbers if isinstance(tree, BareRows) and _has_rows(tree, other) else None
    rows: dict[int, Node] = {}
    for name, key, item, step, index in items_of(tree, ""):
        number = numbers[name][index] if numbers else 0
        add(
            rows.setdefault(number, Node()),
            item,
            key,
            name + step,
            f"[{number}]" if numbers else "",
        )
    return Node(lists={"": [row for row in rows.values() if row.values or row.lists]}), entries


def _has_rows(tree: BareRows, other: Tree) -> bool:
    """Beside one object, an array can also be that object in parts, or its lists by page."""
    if isinstance(other, BareRows):
        return True
    repeated = [key for key, rows in tree.row_numbers.items() if rows[0] != rows[-1]]
    return bool(repeated) and not any(len(other.get(key, ())) > 1 for key in repeated)
