"""Reading JSON Schemas: a file, a folder with one for each document, or a Pydantic model."""

import copy
import json
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import urlsplit
from urllib.request import url2pathname

from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from cord_pipeline.formats.config import parse_settings
from cord_pipeline.formats.limits import MAX_NESTING
from cord_pipeline.formats.records.folder import without_suffix
from cord_pipeline.formats.records.json_text import TOO_DEEP, describe_fault
from cord_pipeline.formats.records.trees import clean_text
from cord_pipeline.formats.text import read_text
from cord_pipeline.model.config import KeyRule
from cord_pipeline.model.errors import InputError, some_of
from cord_pipeline.model.schema import RULE_KEYWORDS, Schema, Schemas, subschemas

SchemaSource: TypeAlias = str | PathLike[str] | Mapping[str, Any] | type

MAX_SUBSCHEMAS = 20_000
RECURSION_LEVELS = 5

_ONLY_FOR_REFERENCES = ("$ref", "$defs", "definitions", "$id", "$anchor", "discriminator")
_SHAPES: dict[str, tuple[Any, str]] = {
    "properties": (dict, "an object"),
    "type": (str | list, 'a name such as "string", or a list of them'),
    **dict.fromkeys(("anyOf", "oneOf", "allOf", "enum"), (list, "a list")),
    **dict.fromkeys(("$ref", "format"), (str, "a text")),
}
_TYPES = ("string", "number", "integer", "boolean", "object", "array", "null")


def read_schemas(source: SchemaSource, ids: Iterable[str]) -> Schemas:
    """Reads one schema for all documents, or from a folder the `<id>.json` of each of `ids`."""
    if not (isinstance(source, str | PathLike) and (folder := Path(source)).is_dir()):
        return read_schema(source)
    files = {
        without_suffix(clean_text(path.stem).removesuffix(".schema")): path
        for path in sorted(folder.iterdir())
        if path.suffix.lower() == ".json"
    }
    found = {document_id: files.get(without_suffix(document_id)) for document_id in ids}
    if lacking := [document_id for document_id, path in found.items() if path is None]:
        raise InputError(
            f"{folder} has no schema for {some_of(lacking)}. Add an <id>.json for each "
            "document, or name one file that holds for all."
        )
    return {document_id: read_schema(path) for document_id, path in found.items() if path}


def read_schema(source: SchemaSource) -> Schema:
    """Reads a file, a mapping or a Pydantic model. Nothing is ever fetched."""
    if isinstance(source, str | PathLike):
        return _schema(_load(Path(source)), str(source), Path(source).resolve())
    if isinstance(source, Mapping):
        return _schema(dict(source), "The schema", None)
    if hasattr(source, "model_json_schema"):
        return _schema(source.model_json_schema(), "The model", None)
    raise InputError(f"schema must be a path, a JSON Schema or a Pydantic model, not {source!r}.")


def _load(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: {describe_fault(error)}. Mend it there.") from error
    except RecursionError:
        raise InputError(f"{path}: {TOO_DEEP}") from None


def _schema(content: Any, name: str, file: Path | None) -> Schema:
    # As it stands in a request to a model: a response format, or a tool.
    for wrapper in ("json_schema", "function", "schema", "parameters", "input_schema"):
        if isinstance(content, dict) and "properties" not in content:
            content = content.get(wrapper, content)
    try:
        written_out = _Inliner(content, file).run() if isinstance(content, dict) else {}
        text = json.dumps(written_out, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
        text.encode()
    except RecursionError:
        raise InputError(f"{name}: {TOO_DEEP}") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    except (TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{name} is not a valid JSON Schema ({error}). Mend it.") from error
    schema = Schema(text)
    if not schema.leaves:
        raise InputError(
            f"{name} names no properties, so it asks for nothing. A JSON Schema looks like "
            '{"type": "object", "properties": {"total": {"type": "number"}}}.'
        )
    for field in schema.root.walk():
        if field.options and not field.is_leaf:
            raise InputError(
                f"{name}: '{field.key}' holds other properties, so a scoring rule there would "
                "apply to no value. Move it to those properties."
            )
        if field.options:
            parse_settings(KeyRule, field.options, Path(name), field.key)
    return schema


class _Inliner:
    """Writes out each `$ref`. One that holds itself is followed `RECURSION_LEVELS` times."""

    def __init__(self, content: dict[str, Any], file: Path | None) -> None:
        self._content, self._file, self._size = content, file, 0

    def run(self) -> Any:
        address = self._file.as_uri() if self._file else ""
        # A web address as the `$id` would send a reference to `address.json` there.
        named = self._content.get("$id", address)
        root = DRAFT202012.create_resource({k: v for k, v in self._content.items() if k != "$id"})
        retrieve = cache(partial(_neighbour, self._file))
        registry: Registry[Any] = Registry(retrieve=retrieve)  # type: ignore[call-arg]
        resolver = registry.with_resources([(named, root), (address, root)]).resolver(address)
        return self._inline(root.contents, resolver, (id(root.contents),), 0)

    def _inline(self, node: Any, resolver: Any, followed: tuple[int, ...], depth: int) -> Any:
        if isinstance(node, bool):
            return node
        _check(node)
        self._size += 1
        if self._size > MAX_SUBSCHEMAS:
            raise InputError(
                f"with its references written out, it has over {MAX_SUBSCHEMAS:,} parts. "
                "Keep only the properties that are scored."
            )
        if depth > 3 * MAX_NESTING:
            raise InputError(TOO_DEEP)
        resolver = resolver.in_subresource(DRAFT202012.create_resource(node))
        inlined = {k: copy.copy(v) for k, v in node.items() if k not in _ONLY_FOR_REFERENCES}
        for container, index in subschemas(inlined):
            container[index] = self._inline(container[index], resolver, followed, depth + 1)
        if "$ref" not in node:
            return inlined
        try:
            target = resolver.lookup(node["$ref"])
        except Unresolvable as error:
            if isinstance(cause := error.__cause__ and error.__cause__.__cause__, InputError):
                raise cause from error
            raise InputError(f"the $ref '{node['$ref']}' points at nothing. Mend it.") from error
        if followed.count(id(target.contents)) >= RECURSION_LEVELS:
            return {"type": "null"}
        followed = (*followed, id(target.contents))
        meant = self._inline(target.contents, target.resolver, followed, depth)
        if isinstance(meant, bool):
            return meant
        if "properties" in meant and "properties" in inlined:
            return inlined | {"allOf": [meant, *inlined.get("allOf", ())]}
        return {k: v for k, v in meant.items() if k != "$schema"} | inlined


def _neighbour(file: Path | None, address: str) -> Resource[Any]:
    """Reads a file that a schema refers to, if it lies in the schema's folder or below."""
    parts = urlsplit(address)
    if file and parts.scheme == "file" and not parts.netloc:
        path = Path(url2pathname(parts.path)).resolve()
        if path.is_relative_to(file.parent):
            return DRAFT202012.create_resource(_load(path))
    raise InputError(
        f"a $ref points at {address}, and nothing is fetched from outside the schema's folder. "
        "Save that schema there and refer to it by its file name, or copy it into $defs."
    )


def _check(node: Any) -> None:
    if not isinstance(node, dict):
        raise InputError(f'{node!r:.60} stands where a schema such as {{"type": "string"}} must.')
    for keyword, (shape, wanted) in _SHAPES.items():
        if keyword in node and not isinstance(node[keyword], shape):
            raise InputError(f"'{keyword}' must be {wanted}, not {node[keyword]!r:.60}.")
    for keyword in node.keys() - RULE_KEYWORDS.keys():
        is_extension = str(keyword).startswith("x-")
        if is_extension and (meant := get_close_matches(keyword, RULE_KEYWORDS, 1, 0.85)):
            raise InputError(f"unknown keyword '{keyword}'. Did you mean '{meant[0]}'? Rename it.")
    required = node.get("required")
    if isinstance(required, list) and not all(isinstance(name, str) for name in required):
        raise InputError(f"'required' must list names, not {required!r:.60}.")
    named = node.get("type", [])
    for name in [named] if isinstance(named, str) else named:
        if not isinstance(name, str) or name.lower() not in _TYPES:
            raise InputError(f"{name!r} is no type of JSON Schema. Use one of {', '.join(_TYPES)}.")
