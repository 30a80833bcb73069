"""Labels as rows of `flattened_gt`, and back again with nothing lost."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from sys import intern
from typing import Any

from cord_pipeline.model.documents import Document
from cord_pipeline.model.tree import BareRows, Number, Tree, tree_values
from cord_pipeline.store.database import Database, reads
from cord_pipeline.store.lineage.pages import AMONG_IDS
from cord_pipeline.store.replacement import Replacement, replace_rows
from cord_pipeline.store.tables import Rows
from cord_pipeline.store.versions import load_documents

_COLUMNS = (
    "input_path", "idx", "position", "path", "key", "line_item", "value", "steps", "is_number",
    "bare_row", "tags",
)  # fmt: skip

_Steps = tuple[str, ...]


def flatten_labels(version: str, documents: Iterable[Document]) -> Replacement:
    """Make a row for each label value, and one for each document's word tags."""
    rows = Rows("flattened_gt")
    labels = chain.from_iterable(map(_label_rows, documents))
    rows.extend_tuples({"version": version}, _COLUMNS, labels)
    return Replacement({"version": version}, (rows,))


@reads
def with_labels(db: Database, version: str, documents: Sequence[Document]) -> list[Document]:
    """Give some documents of one input path the labels and tags that their rows hold."""
    leaves, tags = defaultdict(list), {}
    for idx, word_tags, *leaf in db.tuples(
        "SELECT idx, tags, steps, value, is_number, bare_row FROM flattened_gt "
        f"WHERE version = ? AND input_path = ? AND {AMONG_IDS} ORDER BY position",
        [version, documents[0].input_path, json.dumps([document.id for document in documents])],
    ):
        if word_tags is not None:
            tags[idx] = tuple(word_tags)
        elif leaf[0]:
            leaves[idx].append(leaf)
    return [replace(d, labels=_tree(leaves.pop(d.id, ())), tags=tags.get(d.id)) for d in documents]


def upgrade_flattened_labels(db: Database) -> None:
    """Flatten again the labels that format 1 stored without their structure and tags."""
    for (version,) in db.tuples("SELECT DISTINCT version FROM sample_list"):
        replace_rows(db, flatten_labels(version, load_documents(db, version)))


def _label_rows(document: Document) -> list[tuple[object, ...]]:
    tree, (input_path, idx) = document.labels, document.key
    bare_rows = tree.row_numbers if isinstance(tree, BareRows) else None
    leaves = zip(tree_values(tree), _steps([], tree, ()), strict=True)
    rows: list[tuple[object, ...]] = []
    for at, ((text, key, path, row, _), steps) in enumerate(leaves):
        bare_row = bare_rows[steps[0]][int(steps[1])] if bare_rows else None
        is_number = isinstance(text, Number)
        rows.append(
            (input_path, idx, at, path, key, row or None, text, steps, is_number, bare_row, None)
        )
    if document.tags is not None:
        rows.append((input_path, idx, len(rows), "", "", None, "", None, None, None, document.tags))
    return rows


def _steps(found: list[_Steps], tree: Tree, above: _Steps) -> list[_Steps]:
    """List the names and indexes that lead to each leaf. A path cannot: a name may hold a dot."""
    for name, items in tree.items():
        for index, item in enumerate(items):
            steps = (*above, name, str(index))
            if isinstance(item, str):
                found.append(steps)
            else:
                _steps(found, item, steps)
    return found


def _tree(leaves: Iterable[Sequence[Any]]) -> Tree:
    tree: Tree = {}
    objects: dict[tuple[str, ...], Tree] = {(): tree}
    bare_rows: dict[str, dict[str, int]] = defaultdict(dict)

    def items_at(steps: tuple[str, ...]) -> list["str | Tree"]:
        if (above := steps[:-2]) not in objects:
            objects[above] = {}
            items_at(above).append(objects[above])
        return objects[above].setdefault(intern(steps[-2]), [])

    for steps, text, is_number, bare_row in leaves:
        items_at(tuple(steps)).append(Number(text) if is_number else text)
        if bare_row is not None:
            bare_rows[steps[0]][steps[1]] = bare_row
    if bare_rows:
        return BareRows(tree, {name: list(rows.values()) for name, rows in bare_rows.items()})
    return tree
