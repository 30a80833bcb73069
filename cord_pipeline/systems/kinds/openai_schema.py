"""The JSON Schema that a model is held to: the user's, or one made from the benchmark's keys."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

_KEPT = ("type", "description", "enum", "const")
_STRICT_FORMATS = ("date", "date-time", "time", "duration", "email", "uuid")


class _NotStrict(Exception):
    """Strict mode would forbid an answer that the schema allows."""


def schema_of_keys(keys: Iterable[str]) -> dict[str, Any]:
    """Makes a strict schema: every key is required, and is null where the document lacks it."""
    below: dict[str, list[str]] = defaultdict(list)
    for key in keys:
        name, _, rest = key.partition(".")
        below[name].append(rest)
    properties: dict[str, Any] = {}
    for name, rests in below.items():
        shapes: list[object] = [{"type": "string"}] if "" in rests else []
        shapes += [schema_of_keys(filter(None, rests))] if any(rests) else []
        if name.endswith("[]"):
            item = shapes[0] if len(shapes) == 1 else {"anyOf": shapes}
            properties[name.removesuffix("[]")] = {"type": "array", "items": item}
        else:
            properties[name] = {"anyOf": [*shapes, {"type": "null"}]}
    return _closed(properties)


def response_format(schema: Mapping[str, Any]) -> dict[str, Any] | None:
    """Asks for structured output, strictly where that can say the same. It must be an object."""
    if "properties" not in schema:
        return None
    try:
        asked = {"strict": True, "schema": _strict(schema)}
    except _NotStrict:
        asked = {"strict": False, "schema": schema}
    return {"type": "json_schema", "json_schema": {"name": "document", **asked}}


def _strict(node: Any) -> dict[str, Any]:
    """Rewrites a schema in the subset that strict mode takes, where optional means nullable."""
    if not isinstance(node, Mapping) or node.keys() & {"allOf", "prefixItems", "patternProperties"}:
        raise _NotStrict
    strict = {keyword: node[keyword] for keyword in _KEPT if keyword in node}
    if node.get("format") in _STRICT_FORMATS:
        strict["format"] = node["format"]
    if alternatives := node.get("anyOf") or node.get("oneOf"):
        if "properties" in node:
            raise _NotStrict
        return strict | {"anyOf": [_strict(alternative) for alternative in alternatives]}
    named = node.get("type", "object" if "properties" in node else [])
    types = [name.lower() for name in ([named] if isinstance(named, str) else named)]
    types += ["null"] if node.get("nullable") and "null" not in types else []
    if not types or ("object" in types and not node.get("properties")):
        raise _NotStrict
    if "array" in types:
        strict["items"] = _strict(node.get("items"))
    if "object" in types:
        required = node["required"] if isinstance(node.get("required"), list) else ()
        properties = {name: _strict(inner) for name, inner in node["properties"].items()}
        strict |= _closed({n: p if n in required else _nullable(p) for n, p in properties.items()})
    return strict | {"type": types[0] if len(types) == 1 else types}


def _nullable(strict: dict[str, Any]) -> dict[str, Any]:
    shape = {keyword: part for keyword, part in strict.items() if keyword != "description"}
    alternatives = shape.get("anyOf", [shape])
    if any("null" in alternative.get("type", ()) for alternative in alternatives):
        return strict
    described = {"description": strict["description"]} if "description" in strict else {}
    return described | {"anyOf": [*alternatives, {"type": "null"}]}


def _closed(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
