"""Labels, from any format, as documents."""

import os
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from cord_pipeline.formats.records import parts
from cord_pipeline.formats.records.ids import with_usual_id
from cord_pipeline.formats.records.json_text import parse_json
from cord_pipeline.formats.records.record import (
    ANSWER_BODY_KEYS,
    ID_KEYS,
    LABEL_KEYS,
    LABEL_TREE_KEYS,
    Columns,
    FoundDocument,
    checked_id,
    misspelling_of,
    read_id,
    read_record,
    text_of,
)
from cord_pipeline.formats.records.trees import (
    clean_text,
    empty_keys,
    leaf_text,
    plain_object,
    read_tree,
)
from cord_pipeline.formats.registry import read_entries
from cord_pipeline.formats.vendors import recognise
from cord_pipeline.model.documents import DEFAULT_PATH, Document, DocumentKey, name_document
from cord_pipeline.model.errors import InputError, Place, some_of
from cord_pipeline.model.names import check_name
from cord_pipeline.model.tree import Tree


class LabelTree(NamedTuple):
    tree: Tree
    meta: object  # what CORD keeps beside it
    empty_keys: frozenset[str]


def read_labels(source: object, *, encoding: str | None = None) -> list[Document]:
    """The documents of a file, a folder or Python objects, in order."""
    documents = list(read_documents(read_entries(source, "labels", encoding)))
    if not documents:
        name = source if isinstance(source, str | os.PathLike) else "labels"
        raise InputError(f"{name}: there are no documents. Add their labels.")
    return documents


def read_documents(entries: Iterable[FoundDocument]) -> Iterator[Document]:
    places: dict[DocumentKey, Place] = {}
    for entry in entries:
        document = entry.content if isinstance(entry.content, Document) else _read_document(entry)
        if document.key in places:
            raise InputError(
                f"the id {name_document(document.key)} is repeated; it was first used in "
                f"{places[document.key]}.",
                "Give each document its own id.",
                entry.place,
            )
        places[document.key] = entry.place
        yield document


def as_label_record(content: object) -> Mapping[str, Any]:
    """A document's bare labels as the record that they are, or that would hold them."""
    if isinstance(content, InputError):
        raise content
    content = parse_json(content) if isinstance(content, str) else plain_object(content)
    if annotated := _from_labelling_tool(content):
        return annotated
    if isinstance(content, Mapping) and (
        "gt_parse" in content
        or "ground_truth" in content
        or isinstance(content.get("labels"), Mapping)
        or (LABEL_KEYS.issuperset(content) and ("labels" in content or "tags" in content))
    ):
        return read_record(content, LABEL_KEYS)
    return {"labels": content}


def read_label_tree(record: Mapping[str, Any]) -> LabelTree:
    """Read a record's tree, under whichever of its keys it is."""
    label_trees = [record[key] for key in LABEL_TREE_KEYS if record.get(key) is not None]
    if len(label_trees) > 1:
        raise InputError(f"only one of {', '.join(LABEL_TREE_KEYS)} may be given. Keep one.")
    if record.keys().isdisjoint((*LABEL_TREE_KEYS, "tags")):
        others = sorted(record.keys() - LABEL_KEYS)
        found = f", only {some_of(others)}" if others else ""
        raise InputError(
            f"there is no 'labels', 'gt_parse' or 'ground_truth'{found}. "
            "Put the document's fields under 'labels'."
        )
    raw, meta = _parsed(label_trees[0] if label_trees else None), record.get("meta")
    if isinstance(raw, Mapping) and "gt_parse" in raw:
        meta = raw.get("meta")
        raw = _parsed(raw["gt_parse"])
    tree = read_tree(raw)
    tree = Columns(tree) if isinstance(raw, Columns) else tree
    return LabelTree(tree, meta, frozenset(empty_keys(raw)))


def _with_tree(content: object) -> object:
    """A labelling tool's task, or a record whose fields stand beside its id, with `labels`."""
    if not isinstance(content, Mapping):
        return content
    record = with_usual_id(content)
    reserved = {key: value for key, value in record.items() if _lower(key) in LABEL_KEYS}
    in_columns = record.get("labels") if isinstance(record.get("labels"), Columns) else None
    if annotated := _from_labelling_tool(in_columns or record):
        return {key: value for key, value in reserved.items() if key in ID_KEYS} | annotated
    fields = {key: value for key, value in record.items() if key not in reserved}
    has_tree = not {*LABEL_TREE_KEYS, *ANSWER_BODY_KEYS}.isdisjoint(map(_lower, record))
    is_misspelt = any(
        isinstance(value, Mapping) and misspelling_of(_lower(key), LABEL_KEYS)
        for key, value in fields.items()
    )
    return record if has_tree or is_misspelt or not fields else reserved | {"labels": fields}


def _from_labelling_tool(content: object) -> dict[str, Any] | None:
    vendor = recognise(content, as_labels=True)
    if vendor is None:
        return None
    answer = vendor.answer(content)
    return {"labels": answer["prediction"], "file_name": answer.get("file_name")}


def _lower(key: object) -> str:
    return str(key).strip().lower()


def _parsed(raw: object) -> object:
    return parse_json(raw.strip() or "null") if isinstance(raw, str) else raw


def _read_document(entry: FoundDocument) -> Document:
    document_id = entry.id
    try:
        if entry.id is None:
            record = read_record(_with_tree(entry.content), LABEL_KEYS)
            document_id = read_id(record)
        else:
            record, document_id = as_label_record(entry.content), checked_id(entry.id)
        labels, meta, unfilled = read_label_tree(record)
        file_name = text_of(record, "file_name") or entry.file_name
        return Document(
            id=document_id,
            labels=labels,
            input_path=text_of(record, "input_path") or DEFAULT_PATH,
            tags=_read_tags(record),
            slices=_read_slices(record.get("slices")),
            note=text_of(record, "note"),
            split=entry.split
            or text_of(record, "split")
            or (text_of(meta, "split") if isinstance(meta, Mapping) else ""),
            file_name=clean_text(file_name) if file_name else None,
            source=entry.image or _locate(file_name, entry.folder),
            empty_keys=unfilled,
            started_from=_read_started_from(record.get("started_from")),
        )
    except InputError as error:
        raise error.at(entry.place, document_id) from error


def _read_tags(record: Mapping[str, Any]) -> tuple[str, ...] | None:
    tags = parts.read_tags(record.get("tags"))
    if tags is not None and record.get("words") is not None:
        words = parts.read_list(record["words"], "words")
        if len(words) != len(tags):
            raise InputError(f"{len(words)} words have {len(tags)} tags. Give each word one tag.")
    return tags


def _read_started_from(raw: object) -> tuple[str, ...]:
    names = map(leaf_text, raw if isinstance(raw, list | tuple) else [raw])
    return tuple(dict.fromkeys(check_name(name, "system") for name in names if name))


def _read_slices(raw: object) -> dict[str, str]:
    """An object, or `name=value` in a list or between semicolons."""
    embedded = None if raw is None else parts.read_embedded(raw)
    if embedded is None:
        return {}
    if not isinstance(embedded, Mapping):
        listed = embedded if isinstance(embedded, list | tuple) else leaf_text(embedded).split(";")
        pairs = [text.partition("=") for text in map(leaf_text, listed) if text]
        if not all(name and equals for name, equals, _ in pairs):
            raise InputError('a slice needs a name and a value. Write {"issuer": "Acme"}.')
        embedded = {name: value for name, _, value in pairs}
        if len(embedded) < len(pairs):
            raise InputError("a slice's name is repeated. Give each name one value.")
    return {leaf_text(name): value for name in embedded if (value := text_of(embedded, name))}


def _locate(file_name: str | None, folder: Path | None) -> Path | None:
    """Where the file would be. Whether it may be used is for `benchmarks.sources` to say."""
    if not file_name:
        return None
    folder, name = (folder or Path()).absolute(), file_name.replace("\\", "/")
    # macOS stores names decomposed, and they stay so when they are copied to Linux.
    if not name.isascii() and not os.path.lexists(folder / name):
        decomposed = folder / unicodedata.normalize("NFD", name)
        if os.path.lexists(decomposed):
            return decomposed
    return folder / name
