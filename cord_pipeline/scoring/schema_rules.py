"""Putting a schema into a config: the keys that are scored, their kinds and their rules."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from cord_pipeline.model.config import KeyRule, ScoringConfig, ValueKind, config_table
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError, some_of, suggest
from cord_pipeline.model.schema import Field, Schema, Schemas
from cord_pipeline.model.tree import tree_values
from cord_pipeline.scoring.protocols.normalized.amounts import amount_marks, read_amount
from cord_pipeline.scoring.protocols.normalized.keys import Keys, keys_of

_schema = lru_cache(maxsize=64)(Schema)  # so that its fields are worked out once


def with_schemas(
    config: ScoringConfig, schemas: Schemas, documents: Sequence[Document]
) -> ScoringConfig:
    """Returns the config with just the schemas' keys. What the config says of one comes first.

    `schemas` is one for all documents, or has one for each id. The result is not yet complete.
    """
    by_id = {d.id: schemas if isinstance(schemas, Schema) else schemas[d.id] for d in documents}
    groups: dict[Schema, list[Document]] = defaultdict(list)
    for document in documents:
        groups[by_id[document.id]].append(document)
    rules = {schema: _rules(schema, group, config) for schema, group in groups.items()}
    kinds: dict[str, Counter[ValueKind | None]] = defaultdict(Counter)
    for schema_rules in rules.values():
        for key, rule in schema_rules.items():
            kinds[key][rule.kind] += 1
    for option in ("kinds", "critical", "keys"):
        for key in getattr(config, option):
            if key not in kinds:
                raise InputError(
                    f"The config's scoring.{option} names '{key}', which the schema does not ask "
                    f"for. {suggest(key, kinds)}"
                )
    config = replace(config, only_keys=True, json_schema=None, document_schemas={})
    if len(rules) == 1:
        ((schema, keys),) = rules.items()
        return replace(config, keys=keys, document_keys={}, json_schema=schema.text)
    return replace(
        config,
        keys={key: config.keys.get(key, KeyRule(_usual(kinds[key]))) for key in kinds},
        document_keys={document_id: rules[schema] for document_id, schema in by_id.items()},
        document_schemas={document_id: schema.text for document_id, schema in by_id.items()},
    )


def with_added_schemas(
    frozen: ScoringConfig, schemas: Schemas, added: Sequence[Document], kept: Sequence[Document]
) -> ScoringConfig:
    """Returns a frozen config for more documents, which bring schemas of their own."""
    new = with_schemas(ScoringConfig(), schemas, added)
    if new.json_schema and new.json_schema == frozen.json_schema:
        return frozen
    parts = [(d.id, frozen) for d in kept] + [(d.id, new) for d in added]
    # A document's rules fall back on `keys`, where one schema's leniency would reach the others.
    shared = frozen.keys if not frozen.json_schema else _kinds_only(frozen.keys)
    return replace(
        frozen,
        keys={**_kinds_only(new.keys), **shared},
        only_keys=True,
        json_schema=None,
        document_keys={i: part.document_keys.get(i, part.keys) for i, part in parts},
        document_schemas={i: s.text for i, part in parts if (s := schema_of(part, i))},
    )


def schema_of(config: ScoringConfig, document_id: str) -> Schema | None:
    """Returns the schema that a document was frozen or scored with, if it had one."""
    text = config.document_schemas.get(document_id, config.json_schema)
    return _schema(text) if text else None


def unasked_labels(documents: Sequence[Document], config: ScoringConfig) -> Iterator[str]:
    """Yields a warning if the labels have values that the schema leaves unscored."""
    unasked: Counter[str] = Counter()
    for document in documents if config.only_keys else ():
        keys = keys_of(config, document.id)
        unasked.update(v.key for v in tree_values(document.labels) if not keys.spell("", v.key))
    if unasked:
        yield (
            f"The schema does not ask for {some_of(sorted(unasked))}, so normalized leaves out "
            f"the labels there ({unasked.total():,} in all). To score them, add them to it."
        )


def _kinds_only(rules: Mapping[str, KeyRule]) -> dict[str, KeyRule]:
    return {key: KeyRule(rule.kind) for key, rule in rules.items()}


def _usual(kinds: Counter[ValueKind | None]) -> ValueKind | None:
    return next((kind for kind, _ in kinds.most_common() if kind), None)


def _rules(
    schema: Schema, documents: Sequence[Document], config: ScoringConfig
) -> dict[str, KeyRule]:
    """Returns a rule for each key of a schema, spelt as these documents' labels spell it."""
    labels: dict[str, set[str]] = defaultdict(set)
    for document in documents:
        for value in tree_values(document.labels):
            labels[value.key].add(value.text)
    spellings = Keys(labels.keys() | {key for d in documents for key in d.empty_keys})
    has_numbers = any("number" in field.types for field in schema.leaves)
    rules: dict[str, KeyRule] = {}
    for field in schema.leaves:
        key = _spelt(field, spellings)
        kind = field.kind
        is_string = has_numbers and field.types == {"string"}
        if not kind and is_string and "tolerance" not in field.options:
            kind = "code" if _are_bare_numerals(labels.get(key, set())) else None
        given = config_table(config.keys.get(key, KeyRule()))
        kind = config.kinds.get(key) or ("amount" if "tolerance" in given else kind)
        rules[key] = _rule({**field.options, "kind": kind, **given})
        if not field.children and (not field.types or "object" in field.types):
            rules |= {k: config.keys.get(k, KeyRule()) for k in labels if k.startswith(f"{key}.")}
    if labels and not any(Keys(rules).spell("", key) for key in labels):
        raise InputError(
            f"The schema asks for {some_of(rules)}, but the labels of "
            f"{some_of(document.id for document in documents)} have {some_of(labels)}, so "
            "nothing would be scored. Give the schema that these labels follow."
        )
    return rules


def _spelt(field: Field, spellings: Keys) -> str:
    key = ""
    for name in field.steps:
        parent = f"{key}." if key else ""
        key = spellings.spell(parent, name) or parent + name
    return key


def _are_bare_numerals(texts: set[str]) -> bool:
    """Tells strings such as `2024.10` from `$5` and `1,200.50`, which are amounts all the same."""
    amounts = {text: amount for text in texts if (amount := read_amount(text))}
    marks = map(amount_marks, amounts)
    return (
        2 * len(amounts) > len(texts)
        and not any(amount.unit and not text.isalnum() for text, amount in amounts.items())
        and not any(mark.grouping or mark.unsure for mark in marks)
    )


def _rule(options: Mapping[str, object]) -> KeyRule:
    """Makes a rule just as it is read back from a home, so that its hash stays."""
    given: dict[str, Any] = {n: float(o) if type(o) is int else o for n, o in options.items()}
    rule = KeyRule(**given)
    return replace(rule, accept={label: tuple(others) for label, others in rule.accept.items()})
