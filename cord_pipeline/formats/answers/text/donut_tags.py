"""Donut's tag sequences: `<s_menu><s_nm>Tea</s_nm><sep/>…</s_menu>`.

Donut's own parser drops values where tags do not balance. This one keeps them all.
"""

import re
from dataclasses import dataclass, field
from typing import Any

from cord_pipeline.formats.limits import MAX_NESTING
from cord_pipeline.formats.records.json_text import TOO_DEEP
from cord_pipeline.model.errors import InputError

OPENING_TAG = re.compile(r"<s_[^<>]+>")
_TAG = re.compile(r"<(/?)s_([^<>]+)>|<sep/>")
_SPECIAL_TOKEN = re.compile(r"</?s>|<pad>")
_CATEGORY = re.compile(r"\s*<([^<>]+)/>\s*")
_TASK = re.compile(r"cord|docvqa|iitcdip|rvlcdip|synthdog|zhtrainticket|.*-v\d+")
_NO_KEY = "text_sequence"  # Donut's name for text outside every tag


@dataclass
class _OpenTag:
    key: str
    items: list[Any] = field(default_factory=list)
    members: dict[str, list[Any]] = field(default_factory=dict)  # of the item being read

    def end_item(self) -> None:
        if self.members:
            self.items.append(self.members)
            self.members = {}


def parse_tags(sequence: str) -> tuple[object, list[str]]:
    """What `read_tree` takes, and the repairs that it needed."""
    sequence = _without_task(_SPECIAL_TOKEN.sub("", sequence).strip())
    parser, position = _Parser(), 0
    for tag in _TAG.finditer(sequence):
        text, position = sequence[position : tag.start()].strip(), tag.end()
        if tag[2] is None:
            parser.separate(text)
        elif tag[1]:
            parser.close(tag[2], text)
        else:
            parser.open(tag[2], text)
    return parser.finish(sequence[position:].strip()), parser.repairs


def _without_task(sequence: str) -> str:
    """Drop the start token, such as `<s_cord-v2>`, which names the task and no key."""
    first = _TAG.match(sequence)
    if not first or first[1] != "" or not _TASK.fullmatch(first[2]):
        return sequence
    rest = sequence[first.end() :].lstrip()
    if rest and not OPENING_TAG.match(rest):
        return sequence
    return rest.removesuffix(f"</s_{first[2]}>")


class _Parser:
    """Each step takes a tag and the text that stood before it."""

    def __init__(self) -> None:
        self.stack = [_OpenTag("")]
        self.repairs: list[str] = []

    def open(self, key: str, text: str) -> None:
        ends_a_leaf = text and self._in_leaf()
        self._keep(text)
        if ends_a_leaf:
            self._pop("closed tag")
        if len(self.stack) > MAX_NESTING:
            raise InputError(TOO_DEEP)
        self.stack.append(_OpenTag(key))

    def close(self, key: str, text: str) -> None:
        if any(tag.key == key for tag in self.stack):
            self._keep(text)
            while self.stack[-1].key != key:
                self._pop("closed tag")
            self._pop()
        elif not text:
            self.repairs.append("dropped stray tag")
        elif self._in_leaf():
            self._keep(text)
            self._pop("closed tag")
        else:
            self.stack[-1].members.setdefault(key, []).append(text)
            self.repairs.append("opened tag")

    def separate(self, text: str) -> None:
        self._keep(text)
        self.stack[-1].end_item()

    def finish(self, text: str) -> list[Any]:
        self._keep(text)
        while len(self.stack) > 1:
            self._pop("closed tag")
        self.stack[0].end_item()
        return self.stack[0].items

    def _in_leaf(self) -> bool:
        tag = self.stack[-1]
        holds_objects = tag.members or (tag.items and isinstance(tag.items[-1], dict))
        return len(self.stack) > 1 and not holds_objects

    def _keep(self, text: str) -> None:
        if not text:
            return
        if category := _CATEGORY.fullmatch(text):
            text = category[1]
        if not self._in_leaf():
            self.repairs.append("kept text without a tag")
        if len(self.stack) == 1:
            self.stack[0].members.setdefault(_NO_KEY, []).append(text)
        else:
            self.stack[-1].items.append(text)

    def _pop(self, repair: str | None = None) -> None:
        tag = self.stack.pop()
        tag.end_item()
        self.stack[-1].members.setdefault(tag.key, []).extend(tag.items)
        if repair:
            self.repairs.append(repair)
