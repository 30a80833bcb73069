import json

import pytest
from PIL import Image

from cord_pipeline.formats.schemas import read_schema
from cord_pipeline.model.config import RunConfig, ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.scoring.schema_rules import with_schemas
from cord_pipeline.systems.interface import SystemUnavailable
from cord_pipeline.systems.kinds.openai_schema import response_format
from cord_pipeline.systems.tasks import make_tasks
from cord_pipeline_tests.formats.test_schemas import NUMBER, TEXT, of
from cord_pipeline_tests.systems.kinds.test_openai_service import completion
from cord_pipeline_tests.systems.loopback import serving
from cord_pipeline_tests.systems.rigs import answers_of, configure

NULL = {"type": "null"}
SCHEMA = of(
    country=TEXT | {"description": "Of the seller.", "x-accept": {"Germany": ["DE"]}},
    items={"type": "array", "items": of(price=NUMBER | {"default": 0}) | {"required": ["price"]}},
) | {"required": ["items"]}


@pytest.fixture
def tasks(tmp_path):
    Image.new("RGB", (30, 20)).save(tmp_path / "a.png")
    documents = [Document("a", {"country": ["Germany"]}, source=tmp_path / "a.png")]
    scoring = with_schemas(ScoringConfig(), read_schema(SCHEMA), documents)
    return make_tasks(documents, RunConfig(), scoring)


def test_the_model_gets_the_types_and_descriptions_but_no_accepted_reading(tmp_path, tasks):
    assert tasks[0].keys == ("country", "items[].price")
    with serving(lambda _: completion('{"country": null, "items": [{"price": 2}]}')) as service:
        system = configure(tmp_path, kind="openai", base_url=service.url, model="vlm")
        [answer] = answers_of(system, tasks).values()
    assert answer.tree == {"items": [{"price": ["2"]}]}
    [request] = service.requests
    sent = json.loads(request.body)
    closed = {"additionalProperties": False}
    row = of(price=NUMBER) | {"required": ["price"]} | closed
    strict = of(
        country={"description": "Of the seller.", "anyOf": [TEXT, NULL]},
        items={"type": "array", "items": row},
    )
    assert sent["response_format"]["json_schema"] == {
        "name": "document",
        "strict": True,
        "schema": strict | {"required": ["country", "items"]} | closed,
    }
    assert "Of the seller." in sent["messages"][0]["content"][0]["text"]
    assert b"Germany" not in request.body


@pytest.mark.parametrize("field", [{"type": "object"}, {}, {"allOf": [TEXT]}, {"type": "array"}])
def test_what_strict_mode_cannot_say_is_sent_as_it_is(field):
    asked = response_format(of(a=field))["json_schema"]
    assert (asked["strict"], asked["schema"]) == (False, of(a=field))


def test_a_service_gets_the_schema_through_its_placeholder(tmp_path, tasks):
    with serving(lambda _: {"country": "DE"}) as service:
        system = configure(tmp_path, kind="http", url=service.url, form={"schema": "{schema}"})
        answers_of(system, tasks)
        without = make_tasks([Document("a", {}, source=tasks[0].file)], RunConfig())
        with pytest.raises(SystemUnavailable, match="Freeze with --schema"):
            answers_of(system, without)
    [request] = service.requests
    assert b'"country":{"type":"string","description":"Of the seller."}' in request.body
