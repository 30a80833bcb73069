"""What a system answered for one document."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

from cord_pipeline.model.documents import DEFAULT_PATH, DocumentKey
from cord_pipeline.model.tree import (
    Tree,
    Value,
    listed_tree,
    plain_tree,
    tree_types,
    tree_values,
    typed_tree,
)

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in pixels of the upright page that `formats.pages` gives.

A field's box that lies within 0 to 1 is in shares of the page, as services give theirs.
"""

Status = Literal["answered", "empty", "failed", "missing"]
STATUSES: tuple[Status, ...] = ("answered", "empty", "failed", "missing")

ErrorKind = Literal["error", "timeout", "no source file", "unreadable answer", "cut off", "refused"]
"""Why a document failed. Unlike an error's text, it may be published and counted."""
ERROR_KINDS: tuple[ErrorKind, ...] = get_args(ErrorKind)


class Word(NamedTuple):
    text: str
    confidence: float | None = None  # 0 to 1
    box: Box | None = None
    page: int = 0


class Region(NamedTuple):
    box: Box
    page: int = 0


class Block(NamedTuple):
    """A table cell or a block of text."""

    text: str
    box: Box | None = None
    page: int = 0
    row: int | None = None
    header: bool = False
    words: tuple[Word, ...] = ()


@dataclass(frozen=True, slots=True)
class Prediction:
    """One answer. A failed or missing one holds no values, so it scores as empty."""

    id: str
    input_path: str = DEFAULT_PATH
    tree: Tree | None = None  # None where the answer names no fields
    cells: tuple[Block, ...] = ()
    text_blocks: tuple[Block, ...] = ()
    confidences: Mapping[str, tuple[float, ...]] = field(default_factory=dict)  # by Value.path
    boxes: Mapping[str, Region] = field(default_factory=dict)  # by Value.path
    words: tuple[Word, ...] = ()  # the words that the system read; no values of their own
    tags: tuple[str, ...] | None = None  # BIO or BIOES, one a word
    sec: float | None = None
    err: str | None = None
    repairs: tuple[str, ...] = ()  # what the reader mended, such as `closed tag`
    input_tokens: int | None = None
    output_tokens: int | None = None
    missing: bool = False
    err_kind: ErrorKind = "error"  # says nothing unless there is an `err`
    cached_tokens: int | None = None  # those of `input_tokens` that came from the service's cache
    cost: float | None = None  # as the system or its wrapper stated it

    @property
    def key(self) -> DocumentKey:
        return (self.input_path, self.id)

    @property
    def status(self) -> Status:
        if self.missing:
            return "missing"
        if self.err is not None:
            return "failed"
        has_entity = any(tag != "O" for tag in self.tags or ())
        return "answered" if self.tree or self.cells or self.text_blocks or has_entity else "empty"

    def values(self) -> list[Value]:
        """The fields, then the cells, then the text blocks."""
        found = tree_values(self.tree) if self.tree else []
        for source, blocks in (("cell", self.cells), ("text_block", self.text_blocks)):
            found += [
                Value(block.text, "", f"{source}s[{index}]", "", source)
                for index, block in enumerate(blocks)
            ]
        return found

    def blocks_by_path(self) -> dict[str, Block]:
        paths = (value.path for value in self.values() if value.source != "field")
        return dict(zip(paths, (*self.cells, *self.text_blocks), strict=True))

    def regions(self) -> dict[str, Region]:
        """By path, where on the page the values are that have a box."""
        blocks = self.blocks_by_path().items()
        boxed = {path: Region(block.box, block.page) for path, block in blocks if block.box}
        return {**boxed, **self.boxes}


class RunFacts(NamedTuple):
    """The parts of a `Prediction` that say how it went and what it cost."""

    id: str
    input_path: str
    status: Status
    sec: float | None
    err: str | None
    input_tokens: int | None
    output_tokens: int | None
    cached_tokens: int | None
    cost: float | None


def answer_record(prediction: Prediction) -> dict[str, Any]:
    """The prediction as a line of a predictions file, without the parts that it lacks."""
    record = {
        "id": prediction.id,
        "input_path": None if prediction.input_path == DEFAULT_PATH else prediction.input_path,
        "prediction": None if prediction.tree is None else plain_tree(prediction.tree),
        "tree_types": tree_types(prediction.tree or {}),
        "cells": [_part_record(cell) for cell in prediction.cells] or None,
        "text_blocks": [_part_record(block) for block in prediction.text_blocks] or None,
        "confidences": {
            path: list(confidence) for path, confidence in prediction.confidences.items()
        }
        or None,
        "boxes": {path: _part_record(box) for path, box in prediction.boxes.items()} or None,
        "words": [_part_record(word) for word in prediction.words] or None,
        "tags": None if prediction.tags is None else list(prediction.tags),
        "sec": prediction.sec,
        "err": prediction.err,
        "err_kind": None if prediction.err_kind == "error" else prediction.err_kind,
        "repairs": list(prediction.repairs) or None,
        "input_tokens": prediction.input_tokens,
        "output_tokens": prediction.output_tokens,
        "cached_tokens": prediction.cached_tokens,
        "cost": prediction.cost,
        "missing": prediction.missing or None,
    }
    return {name: part for name, part in record.items() if part is not None}


def restore_answer(record: Mapping[str, Any]) -> Prediction:
    """The inverse of `answer_record`. It checks nothing: users' files go through `formats`."""
    tree = typed_tree(listed_tree(record.get("prediction", {})), record.get("tree_types"))
    return Prediction(
        id=record["id"],
        input_path=record.get("input_path", DEFAULT_PATH),
        tree=tree if "prediction" in record else None,
        cells=tuple(Block(**_part(cell)) for cell in record.get("cells", ())),
        text_blocks=tuple(Block(**_part(block)) for block in record.get("text_blocks", ())),
        confidences={
            path: tuple(confidence) for path, confidence in record.get("confidences", {}).items()
        },
        boxes={path: Region(**_part(box)) for path, box in record.get("boxes", {}).items()},
        words=tuple(Word(**_part(word)) for word in record.get("words", ())),
        tags=tuple(record["tags"]) if "tags" in record else None,
        sec=record.get("sec"),
        err=record.get("err"),
        err_kind=record.get("err_kind", "error"),
        repairs=tuple(record.get("repairs", ())),
        input_tokens=record.get("input_tokens"),
        output_tokens=record.get("output_tokens"),
        cached_tokens=record.get("cached_tokens"),
        cost=record.get("cost"),
        missing=record.get("missing", False),
    )


def _part_record(part: Word | Region | Block) -> dict[str, Any]:
    defaults = part._field_defaults
    record = {
        name: content
        for name, content in part._asdict().items()
        if name not in defaults or content != defaults[name]
    }
    if "box" in record:
        record["box"] = list(record["box"])
    if "words" in record:
        record["words"] = [_part_record(word) for word in record["words"]]
    return record


def _part(record: Mapping[str, Any]) -> dict[str, Any]:
    part = dict(record)
    if "box" in part:
        part["box"] = tuple(part["box"])
    if "words" in part:
        part["words"] = tuple(Word(**_part(word)) for word in part["words"])
    return part
