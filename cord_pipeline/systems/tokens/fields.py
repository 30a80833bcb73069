"""From one BIO or BIOES tag a word to a tree of fields."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cord_pipeline.formats.pages.text_page import enclose
from cord_pipeline.model.predictions import Prediction, Region, Word
from cord_pipeline.model.tree import Tree, tree_values
from cord_pipeline.systems.interface import Task

OUTSIDE = "O"
_PREFIXES = {"B-": "B-", "I-": "I-", "E-": "E-", "S-": "S-", "L-": "E-", "U-": "S-"}

Key = tuple[str, ...]


class _Field(NamedTuple):
    key: Key
    words: Sequence[Word]


def standard_tag(name: str) -> str:
    """A checkpoint's tag in BIOES. BILOU is renamed, and a bare name continues a field."""
    if name == OUTSIDE:
        return name
    prefix = _PREFIXES.get(name[:2])
    return prefix + name[2:] if prefix else f"I-{name}"


def merge_tags(task: Task, words: Sequence[Word], tags: Sequence[str]) -> Prediction:
    spelling = _spellings(task.keys)
    fields = [
        _Field(tuple(spelling.get(_fold(name), name).split(".")), words[start:stop])
        for name, start, stop in find_entities(tags)
    ]
    numbered = _nest(fields, _repeating(task.keys))
    by_path = {value.path: fields[int(value.text)].words for value in tree_values(numbered)}
    confidences = {
        path: tuple(word.confidence for word in value_words if word.confidence is not None)
        for path, value_words in by_path.items()
    }
    return Prediction(
        task.id,
        task.input_path,
        tree=_with_texts(numbered, fields),
        confidences={path: value_words for path, value_words in confidences.items() if value_words},
        boxes={
            path: region
            for path, value_words in by_path.items()
            if (region := _region(value_words))
        },
        words=tuple(words),
        tags=tuple(tags),
    )


def find_entities(tags: Sequence[str]) -> Iterator[tuple[str, int, int]]:
    """Each name, start and stop. As in seqeval, an `I-` that continues nothing begins one."""
    start = 0
    for stop, (tag, following) in enumerate(zip(tags, [*tags[1:], OUTSIDE], strict=False), 1):
        if not (tag[:2] in ("B-", "I-") and following in (f"I-{tag[2:]}", f"E-{tag[2:]}")):
            if tag != OUTSIDE:
                yield tag[2:], start, stop
            start = stop


def _spellings(keys: Sequence[str]) -> dict[str, str]:
    """The benchmark's `menu.sub.nm` for a checkpoint's `MENU.SUB_NM`, where no other is meant."""
    alike = defaultdict(set)
    for key in (key.replace("[]", "") for key in keys):
        alike[_fold(key)].add(key)
    return {folded: spellings.pop() for folded, spellings in alike.items() if len(spellings) == 1}


def _fold(name: str) -> str:
    return re.sub(r"[-_. ]", ".", name.casefold())


def _repeating(keys: Sequence[str]) -> frozenset[Key]:
    return frozenset(
        tuple(key[: mark.start()].replace("[]", "").split("."))
        for key in keys
        for mark in re.finditer(r"\[\]\.", key)
    )


def _nest(fields: Sequence[_Field], repeating: frozenset[Key]) -> Tree:
    """The tree, with each field's number in place of its text."""
    tree: Tree = {}
    for line in _lines(fields):
        keys = [fields[number].key for number in line]
        for place, (number, key) in enumerate(zip(line, keys, strict=True)):
            # The first field looks along its line, or a quantity would join the row above it
            # whenever that one has none.
            repeated = [
                field_key for field_key in ([key] if place else keys) if _holds(tree, field_key)
            ]
            full = [
                rows for repeated_key in repeated if (rows := _rows_of(repeated_key, repeating))
            ]
            if row_keys := [rows for rows in full if key[:-1][: len(rows)] == rows]:
                *parent, name = min(row_keys, key=len)
                _last_object(tree, parent)[name].append({})
            _last_object(tree, key[:-1]).setdefault(key[-1], []).append(str(number))
    return tree


def _rows_of(key: Key, repeating: frozenset[Key]) -> Key:
    """The innermost list of rows that the key belongs to, if any."""
    return max((key[:n] for n in range(len(key)) if key[:n] in repeating), key=len, default=())


def _holds(tree: Tree, key: Key) -> bool:
    items = tree.get(key[0], [])
    if len(key) == 1:
        return any(isinstance(item, str) for item in items)
    objects = [item for item in items if not isinstance(item, str)]
    return bool(objects) and _holds(objects[-1], key[1:])


def _last_object(tree: Tree, key: Sequence[str]) -> Tree:
    for name in key:
        items = tree.setdefault(name, [])
        if all(isinstance(item, str) for item in items):
            items.append({})
        tree = next(item for item in reversed(items) if not isinstance(item, str))
    return tree


def _lines(fields: Sequence[_Field]) -> list[list[int]]:
    """The fields' numbers, in runs under one top-level key along one printed line."""
    lines: list[list[int]] = []
    for number, field in enumerate(fields):
        if not (number and _is_beside(fields[number - 1], field)):
            lines.append([])
        lines[-1].append(number)
    return lines


def _is_beside(earlier: _Field, later: _Field) -> bool:
    first, second = earlier.words[-1], later.words[0]
    if earlier.key[0] != later.key[0]:
        return False
    if first.box is None or second.box is None or first.page != second.page:
        return False
    middle = (second.box[1] + second.box[3]) / 2
    return first.box[0] < second.box[0] and first.box[1] <= middle <= first.box[3]


def _with_texts(numbered: Tree, fields: Sequence[_Field]) -> Tree:
    return {
        name: [
            " ".join(word.text for word in fields[int(item)].words)
            if isinstance(item, str)
            else _with_texts(item, fields)
            for item in items
        ]
        for name, items in numbered.items()
    }


def _region(words: Sequence[Word]) -> Region | None:
    """Around the words on the field's first page."""
    page = words[0].page
    boxes = [word.box for word in words if word.box is not None and word.page == page]
    return Region(enclose(boxes), page) if boxes else None
