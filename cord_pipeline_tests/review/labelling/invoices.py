"""A folder of generated invoices with a schema, and the commands that queue them."""

import json

from cord_pipeline_tests.conftest import write_jsonl
from cord_pipeline_tests.review.queues import page_file

TEXT = {"type": "string"}
NUMBER = {"type": "number"}


def having(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def list_of(items):
    return {"type": "array", "items": items}


SCHEMA = having(
    ["number", "seller", "total", "due"],
    number={**TEXT, "description": "As printed after “No.”"},
    seller=having(["name"], name=TEXT, address=having(["city"], street=TEXT, city=TEXT)),
    currency={"enum": ["EUR", "USD"]},
    items=list_of(having(["name"], name=TEXT, amount=NUMBER, taxes=list_of(having(rate=NUMBER)))),
    total=NUMBER,
    due={"anyOf": [{**TEXT, "format": "date"}, {"type": "null"}]},
)
TEA, PIE = {"name": "Tea", "amount": 1.5}, {"name": "Pie", "amount": 2}
INVOICE = {"number": "A1", "seller": {"name": "Acme"}, "items": [TEA, PIE], "total": 3.5}


def add(cli, folder, system=None, *, schema=SCHEMA, ids=("a",), exits=0, **answers):
    """Run `review add` on the invoices `ids`, with the system's answer to each."""
    for name in answers or ids:
        page_file(folder / "invoices" / f"{name}.png")
    (folder / "schema.json").write_text(json.dumps(schema))
    arguments = [folder / "invoices", "--schema", folder / "schema.json"]
    if system:
        lines = [
            {"id": name, **({"err": answer} if isinstance(answer, str) else {"prediction": answer})}
            for name, answer in answers.items()
        ]
        arguments += [system, "--predictions", write_jsonl(folder / f"{system}.jsonl", lines)]
    return cli("review", "add", *arguments, exits=exits)


def frozen_labels(cli, folder, version="mine-v1"):
    """Freeze the finished reviews, and read their exported labels by id."""
    assert cli("freeze", "mine", "--from-review").stdout.split()[-1] == version
    cli("export-labels", version, "--out", folder / f"{version}.jsonl")
    lines = (folder / f"{version}.jsonl").read_text().splitlines()
    return {record["id"]: without_nulls(record["labels"]) for record in map(json.loads, lines)}


def without_nulls(labels):
    return {key: value for key, value in labels.items() if value is not None}
