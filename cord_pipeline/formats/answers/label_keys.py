"""The keys that the labels ask for, as the readers of answers need to know them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from cord_pipeline.formats.vendors import Vendor, recognise
from cord_pipeline.model.documents import Document
from cord_pipeline.model.keys import fold_key
from cord_pipeline.model.tree import Tree

Steps = tuple[str, ...]
"""A key as its names from the top: (`menu`, `nm`)."""


@dataclass(frozen=True)
class LabelKeys:
    """All keys here are dotted and folded."""

    leaves: Mapping[str, Steps]  # to the labels' own spelling
    rows: frozenset[str] = frozenset()  # those that hold several objects in some document

    @classmethod
    def of_documents(cls, documents: Iterable[Document], asked: Iterable[str] = ()) -> "LabelKeys":
        """Collect the labels' keys, and the dotted keys that are `asked` for besides."""
        leaves: dict[Steps, None] = dict.fromkeys(tuple(key.split(".")) for key in asked)
        rows: set[Steps] = set()
        met: dict[Steps, set[str]] = defaultdict(set)  # the names of leaves, by their parent

        def collect(tree: Tree, parent: Steps) -> None:
            names = met[parent]
            for name, items in tree.items():
                for item in items:
                    if not isinstance(item, str):
                        collect(item, steps := (*parent, name))
                        if len(items) > 1:
                            rows.add(steps)
                    elif name not in names:
                        names.add(name)
                        leaves[(*parent, name)] = None

        for document in documents:
            collect(document.labels, ())
            leaves |= dict.fromkeys(tuple(key.split(".")) for key in sorted(document.empty_keys))
        return cls({_folded(steps): steps for steps in leaves}, frozenset(map(_folded, rows)))

    @classmethod
    def of_task(cls, keys: Iterable[str]) -> "LabelKeys":
        """Read the keys that a system is told, in which `menu[].nm` marks `menu` as rows."""
        leaves, rows = {}, set()
        for key in keys:
            steps = tuple(key.replace("[]", "").split("."))
            leaves[_folded(steps)] = steps
            marked = re.finditer(r"\[\]\.", key)
            rows |= {fold_key(key[: mark.start()].replace("[]", "")) for mark in marked}
        return cls(leaves, frozenset(rows))

    @cached_property
    def branches(self) -> frozenset[str]:
        """The keys that hold objects."""
        return frozenset(
            _folded(steps[:end]) for steps in self.leaves.values() for end in range(1, len(steps))
        )

    @cached_property
    def wrapper(self) -> str | None:
        """The one key that holds all of the labels' others, if there is one."""
        tops = {steps[0] if len(steps) > 1 else None for steps in self.leaves.values()}
        return tops.pop() if len(tops) == 1 else None

    def has(self, key: str) -> bool:
        return fold_key(key) in self.leaves or fold_key(key) in self.branches

    def vendor_of(self, content: object) -> Vendor | None:
        """The layout of a response. Fields may be called `entities` or `modelId` too."""
        vendor = recognise(content)
        if vendor and isinstance(content, Mapping):
            asked = sum(self.has(str(key)) for key in content if key != "id")
            return None if asked * 2 > len(content) else vendor
        return vendor


def _folded(steps: Steps) -> str:
    return fold_key(".".join(steps))
