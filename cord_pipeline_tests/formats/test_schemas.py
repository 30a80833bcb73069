import json
from datetime import date
from decimal import Decimal
from enum import Enum

import pytest
from pydantic import BaseModel, Field

from cord_pipeline.formats.schemas import read_schema, read_schemas
from cord_pipeline.model.errors import InputError
from cord_pipeline_tests.systems.loopback import serving

TEXT, NUMBER = {"type": "string"}, {"type": "number"}


def of(**properties):
    return {"type": "object", "properties": properties}


def saved(path, content):
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def keys(schema):
    return [leaf.key for leaf in schema.leaves]


class Currency(Enum):
    EUR = "EUR"
    USD = "USD"


class Item(BaseModel):
    name: str = Field(description="As printed.")
    price: Decimal = Field(json_schema_extra={"x-tolerance": 0.01})
    codes: list[list[str]] = []


class Invoice(BaseModel):
    issued: date | None
    currency: Currency | None = Field(None, description="ISO 4217.")
    paid: bool
    items: list[Item] | None = None


def test_a_pydantic_model_gives_keys_kinds_and_descriptions_in_its_order():
    schema = read_schema(Invoice)
    seen = [
        (f.key, f.kind, f.description, f.choices, f.is_array, f.is_required, f.is_nullable)
        for f in schema.root.walk()
    ]
    assert seen[1:] == [
        ("issued", "date", "", (), False, True, True),
        ("currency", "text", "ISO 4217.", ("EUR", "USD"), False, False, True),
        ("paid", "text", "", ("true", "false"), False, True, False),
        ("items", None, "", (), True, False, True),
        ("items.name", None, "As printed.", (), False, True, False),
        ("items.price", "amount", "", (), False, True, False),
        ("items.codes", None, "", (), True, False, False),
    ]
    assert schema.leaves[4].options == {"tolerance": 0.01}
    assert "$ref" not in schema.text
    assert read_schema(json.loads(schema.text)) == schema


@pytest.mark.parametrize(
    "content",
    [
        of(a={"$ref": "#/definitions/a~1b"}) | {"definitions": {"a/b": of(b=TEXT)}},
        of(a={"$ref": "#it"}) | {"$defs": {"x": of(b=TEXT) | {"$anchor": "it"}}},
        of(a={"allOf": [{"$ref": "#/$defs/x"}]}) | {"$defs": {"x": of(b=TEXT)}},
        {"$ref": "#/$defs/x", "$defs": {"x": of(a=of(b=TEXT))}},
        of(a={"$ref": "urn:x:y#/$defs/x"}) | {"$id": "urn:x:y", "$defs": {"x": of(b=TEXT)}},
        of(a={"oneOf": [{"type": "null"}, {"items": {"items": of(b=True)}}]}, c=False),
        {"type": "array", "items": of(a=of(b=TEXT))},
        {"type": "OBJECT", "properties": {"a": of(b={"type": "STRING", "nullable": True})}},
        {"type": "json_schema", "json_schema": {"name": "n", "schema": of(a=of(b=TEXT))}},
        {"name": "n", "input_schema": of(a=of(b=TEXT))},
    ],
)
def test_each_way_of_writing_one_key_gives_it(content):
    assert keys(read_schema(content)) == ["a.b"]


def test_a_property_may_have_the_name_of_a_keyword():
    names = ["$ref", "properties", "type", "definitions", "items", "x-kind"]
    schema = read_schema(of(**dict.fromkeys(names, TEXT)))
    assert keys(schema) == list(schema.for_systems()["properties"]) == names


def test_a_schema_that_holds_itself_is_written_out_to_a_depth():
    schema = read_schema(of(name=TEXT, parts={"type": "array", "items": {"$ref": "#"}}))
    assert "parts.parts.parts.parts.name" in keys(schema)


def test_a_file_beside_the_schema_is_followed_and_one_outside_is_not(tmp_path):
    (tmp_path / "s").mkdir()
    saved(tmp_path / "s" / "party one.json", {"$defs": {"p": of(name=TEXT)}})
    inside = of(seller={"$ref": "party%20one.json#/$defs/p"}) | {"$id": "urn:x:invoice"}
    assert keys(read_schema(saved(tmp_path / "s" / "a.json", inside))) == ["seller.name"]
    saved(tmp_path / "other.json", TEXT)
    with pytest.raises(InputError, match="outside the schema's folder"):
        read_schema(saved(tmp_path / "s" / "b.json", of(a={"$ref": "../other.json"})))


def test_a_remote_reference_is_refused_and_never_fetched():
    with serving(lambda _: TEXT) as service, pytest.raises(InputError, match="nothing is fetched"):
        read_schema(of(a={"$ref": f"{service.url}/a.json"}))
    assert service.requests == []


DOUBLING = {f"d{n}": of(**dict.fromkeys("ab", {"$ref": f"#/$defs/d{n + 1}"})) for n in range(28)}  # noqa: RUF024


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('{"type": "object"', "the JSON is not valid"),
        ("[" * 100_000, "nesting"),
        ({"total": "12.50"}, "names no properties"),
        ([], "names no properties"),
        (of(a="string"), "stands where a schema"),
        (of(a={"type": "float"}), "no type of JSON Schema"),
        (of(a={"enum": "EUR"}), "'enum' must be a list"),
        (of(a={"$ref": "#/$defs/none"}), "points at nothing"),
        (of(a={"$ref": "absent.json"}), "absent.json"),
        (of(a=NUMBER | {"x-tolerance": -1}), "tolerance"),
        (of(a=TEXT | {"x-kind": "money"}), "kind"),
        (of(a=of(b=NUMBER) | {"x-tolerance": 1}), "holds other properties"),
        (of(a=of(b=TEXT) | {"required": [["b"]]}), "required"),
        ({"$ref": "#/$defs/d0", "$defs": DOUBLING | {"d28": TEXT}}, "over 20,000 parts"),
    ],
    ids=lambda part: str(part)[:30],
)
def test_a_bad_schema_is_refused_with_its_file_and_the_cause(tmp_path, content, said):
    with pytest.raises(InputError, match=said) as refusal:
        read_schema(saved(tmp_path / "mine.json", content))
    assert "mine.json" in str(refusal.value)


def test_a_folder_has_one_for_each_document(tmp_path):
    saved(tmp_path / "a.json", of(x=TEXT))
    saved(tmp_path / "b.schema.json", of(y=TEXT))
    saved(tmp_path / "unused.json", "not a schema")
    found = read_schemas(tmp_path, ["a", "b.pdf"])
    assert {name: keys(schema) for name, schema in found.items()} == {"a": ["x"], "b.pdf": ["y"]}
    with pytest.raises(InputError, match="has no schema for c"):
        read_schemas(tmp_path, ["a", "c"])


def test_a_misspelt_rule_is_refused_and_other_extensions_pass():
    with pytest.raises(InputError, match="Did you mean 'x-tolerance'"):
        read_schema(of(total={**NUMBER, "x-tolerence": 0.01}))
    assert read_schema(of(total={**NUMBER, "x-order": 1, "x-nullable": True})).leaves
