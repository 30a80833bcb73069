"""Labels as rows of `flattened_gt`, and back again with nothing lost."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from sys import intern
from typing import Any

from cord_pipeline.model.documents import Document
from cord_pipeline.model.tree import BareRows, Number, Tree, tree_values
from cord_pipeline.store.database import Database, reads
from cord_pipeline.store.lineage.pages import AMONG_IDS
from cord_pipeline.store.replacement import Replacement, replace_rows
from cord_pipeline.store.tables import Rows
from cord_pipeline.store.versions import load_documents


def flatten_labels(version: str, documents: Iterable[Document]) -> Replacement:
    """Make a row for each label value, and one for each document's word tags."""
    rows = Rows("flattened_gt")
    for document in documents:
        place = {"version": version, "input_path": document.input_path, "idx": document.id}
        rows.extend({**place, "position": n, **row} for n, row in enumerate(_label_rows(document)))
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


def _label_rows(document: Document) -> Iterator[dict[str, Any]]:
    tree = document.labels
    bare_rows = tree.row_numbers if isinstance(tree, BareRows) else None
    for value, steps in zip(tree_values(tree), _steps(tree), strict=True):
        yield {
            "path": value.path,
            "key": value.key,
            "line_item": value.row or None,
            "value": value.text,
            "steps": steps,
            "is_number": isinstance(value.text, Number),
            "bare_row": bare_rows[steps[0]][int(steps[1])] if bare_rows else None,
        }
    if document.tags is not None:
        yield {"path": "", "key": "", "value": "", "tags": document.tags}


def _steps(tree: Tree, above: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """Yield the names and indexes that lead to each leaf. A path cannot: a name may hold a dot."""
    for name, items in tree.items():
        for index, item in enumerate(items):
            steps = (*above, name, str(index))
            if isinstance(item, str):
                yield steps
            else:
                yield from _steps(item, steps)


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
