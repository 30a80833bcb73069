"""A JSON Schema, and the fields that it asks for."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from cord_pipeline.model.config import ValueKind

RULE_KEYWORDS = {
    "x-kind": "kind",
    "x-tolerance": "tolerance",
    "x-similarity": "similarity",
    "x-accept": "accept",
    "x-day-order": "day_order",
    "x-decimal-separator": "decimal_separator",
}
"""The keywords with which a schema sets the options of a `KeyRule`."""

_KIND_OF_FORMAT: dict[str, ValueKind] = {
    **dict.fromkeys(("date", "date-time"), "date"),
    **dict.fromkeys(("decimal", "double", "float"), "amount"),
    **dict.fromkeys(("uuid", "email", "uri", "hostname", "ipv4", "ipv6", "time"), "code"),
}
NUMBER_TYPES = frozenset({"number", "integer"})
_TYPE_OF_CHOICE = {str: "string", bool: "boolean", int: "integer", float: "number"}

Node: TypeAlias = Mapping[str, Any]


@dataclass(frozen=True)
class Field:
    """One property at any depth. An array is described by its items, and `is_array`."""

    steps: tuple[str, ...]  # its names from the top; none for the whole document
    types: frozenset[str]  # JSON's, without `array` and `null`; none where any will do
    kind: ValueKind | None  # None where the labels must tell, as for a plain string
    description: str
    choices: tuple[str, ...]  # of an enum or a boolean, as text
    is_array: bool
    is_required: bool
    is_nullable: bool
    options: Mapping[str, Any]  # of a `KeyRule`
    children: tuple["Field", ...]

    @property
    def key(self) -> str:
        return ".".join(self.steps)

    @property
    def is_leaf(self) -> bool:
        """Whether a value can stand here. An object with no named properties counts as one."""
        return bool(self.steps) and (not self.children or bool(self.types - {"object"}))

    def walk(self) -> Iterator["Field"]:
        """Yields this field and all below it, in the schema's order."""
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(frozen=True)
class Schema:
    """A JSON Schema with every `$ref` written out. `formats.schemas` makes one from a user's."""

    text: str  # compact JSON in the author's order: what is stored, hashed and published

    @cached_property
    def root(self) -> Field:
        return _field((), [json.loads(self.text)], is_required=True)

    @cached_property
    def leaves(self) -> tuple[Field, ...]:
        return tuple(field for field in self.root.walk() if field.is_leaf)

    @cached_property
    def by_key(self) -> dict[str, Field]:
        """Objects and leaves alike, by dotted key, in the schema's order."""
        return {field.key: field for field in self.root.walk() if field.steps}

    @cached_property
    def leaves_by_key(self) -> dict[str, Field]:
        return {field.key: field for field in self.leaves}

    def for_systems(self) -> dict[str, Any]:
        """Returns the schema without its scoring rules, as `x-accept` holds label values."""
        plain: dict[str, Any] = json.loads(self.text)
        for node in _nodes(plain):
            for keyword in RULE_KEYWORDS:
                node.pop(keyword, None)
        return plain


Schemas: TypeAlias = Schema | Mapping[str, Schema]
"""One for all documents, or one for each by its id."""


def subschemas(node: Node) -> Iterator[tuple[Any, Any]]:
    """Yields each place in `node` that holds a schema, as a container and an index into it."""
    for keyword, inner in node.items():
        if keyword in ("properties", "patternProperties", "dependentSchemas"):
            yield from ((inner, name) for name in (inner if isinstance(inner, dict) else ()))
        elif keyword in ("anyOf", "oneOf", "allOf", "prefixItems", "items") and type(inner) is list:
            yield from ((inner, index) for index in range(len(inner)))
        elif keyword in (
            *("items", "additionalItems", "contains", "additionalProperties", "propertyNames"),
            *("unevaluatedItems", "unevaluatedProperties", "not", "if", "then", "else"),
        ):
            yield node, keyword


def _nodes(node: Any) -> Iterator[dict[str, Any]]:
    if isinstance(node, dict):
        yield node
        for container, index in subschemas(node):
            yield from _nodes(container[index])


def _field(steps: tuple[str, ...], nodes: Sequence[Any], *, is_required: bool) -> Field:
    """Describes what any of `nodes` allows: alternatives add up, as a label can follow any."""
    outer = [part for node in nodes for part in _parts(node, into_arrays=False)]
    parts = [part for node in nodes for part in _parts(node, into_arrays=True)]
    choices = [choice for part in parts for choice in _choices(part) if choice is not None]
    types = {name for part in parts for name in _types(part)}
    properties: dict[str, list[Any]] = {}
    for part in parts:
        for name, inner in part.get("properties", {}).items():
            if inner is not False:
                properties.setdefault(name, []).append(inner)
    required = set.intersection(*map(_required, nodes))
    options = {
        option: part[keyword]
        for part in reversed(parts)
        for keyword, option in RULE_KEYWORDS.items()
        if keyword in part
    }
    if not choices and types - {"array", "null"} == {"boolean"}:
        choices = [True, False]
    texts = (choice if isinstance(choice, str) else json.dumps(choice) for choice in choices)
    return Field(
        steps=steps,
        types=frozenset(types - {"array", "null"}),
        kind=options.get("kind") or _kind(parts, types, has_choices=bool(choices)),
        description=next((str(p["description"]) for p in parts if p.get("description")), ""),
        choices=tuple(dict.fromkeys(texts)),
        is_array="array" in types,
        is_required=is_required,
        is_nullable=any("null" in _types(part) for part in outer),
        options=options,
        children=tuple(
            _field((*steps, name), inner, is_required=name in required)
            for name, inner in properties.items()
        ),
    )


def _parts(node: Any, *, into_arrays: bool) -> Iterator[Node]:
    """Yields a schema, and all those that describe the same value or its items."""
    if isinstance(node, list):
        for inner in node:
            yield from _parts(inner, into_arrays=into_arrays)
    elif isinstance(node, dict):
        yield node
        items = ("prefixItems", "items") if into_arrays else ()
        for keyword in ("allOf", "anyOf", "oneOf", "then", "else", *items):
            yield from _parts(node.get(keyword), into_arrays=into_arrays)


def _required(node: Any) -> set[str]:
    if not isinstance(node, dict):
        return set()
    listed = node.get("required")
    names = set(listed) if isinstance(listed, list) else set()
    names = names.union(_required(node.get("items")), *map(_required, node.get("allOf", ())))
    for keyword in ("anyOf", "oneOf"):
        others = [n for n in node.get(keyword, ()) if isinstance(n, dict) and _types(n) != {"null"}]
        names |= set.intersection(*map(_required, others)) if others else set()
    return names


def _choices(node: Node) -> list[Any]:
    return [node["const"]] if "const" in node else list(node.get("enum", ()))


def _types(node: Node) -> set[str]:
    named = node.get("type", ())
    # Gemini's schemas spell types in capitals, and OpenAPI's say `nullable`.
    types = {name.lower() for name in ([named] if isinstance(named, str) else named)}
    types |= {_TYPE_OF_CHOICE.get(type(c), "null" if c is None else "") for c in _choices(node)}
    implied = {"properties": "object", "items": "array", "prefixItems": "array", "nullable": "null"}
    return (types - {""}) | {name for keyword, name in implied.items() if node.get(keyword)}


def _kind(parts: Sequence[Node], types: set[str], *, has_choices: bool) -> ValueKind | None:
    if types & NUMBER_TYPES:
        return "amount"
    for part in parts:
        if kind := _KIND_OF_FORMAT.get(part.get("format", "")):
            return kind
    return "text" if has_choices else None
