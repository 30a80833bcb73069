"""What differs between two versions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any, Literal, NamedTuple

from cord_pipeline.model.config import config_table
from cord_pipeline.model.documents import Document
from cord_pipeline.model.fingerprints import digest
from cord_pipeline.model.tree import tree_values
from cord_pipeline.model.versions import Version

Change = Literal["added", "removed", "label", "file", "attribute", "order", "config"]


class Difference(NamedTuple):
    change: Change
    id: str | None = None
    input_path: str | None = None
    what: str | None = None  # a value's path, an attribute or a config key
    before: str | None = None
    after: str | None = None


def differences(
    old: Version, old_documents: Sequence[Document], new: Version, new_documents: Sequence[Document]
) -> list[Difference]:
    before = {document.key: document for document in old_documents}
    after = {document.key: document for document in new_documents}
    found = [Difference("added", d.id, d.input_path) for d in new_documents if d.key not in before]
    found += [
        Difference("removed", d.id, d.input_path) for d in old_documents if d.key not in after
    ]
    kept = [key for key in before if key in after]
    for key in kept:
        found += _in_document(before[key], after[key])
    if kept != [key for key in after if key in before]:
        found.append(Difference("order"))
    found += [
        Difference("config", None, None, *change) for change in _changed(_config(old), _config(new))
    ]
    return found


def _in_document(old: Document, new: Document) -> Iterator[Difference]:
    if old == new:
        return
    for change, part in _PARTS.items():
        for changed_value in _changed(part(old), part(new)):
            yield Difference(change, old.id, old.input_path, *changed_value)


def _labels(document: Document) -> dict[str, Any]:
    values = {value.path: value.text for value in tree_values(document.labels)}
    return values | {f"tags[{n}]": tag for n, tag in enumerate(document.tags or ())}


def _file(document: Document) -> dict[str, Any]:
    return {"sha256": document.source_hash and document.source_hash[:12]}


def _attributes(document: Document) -> dict[str, Any]:
    slices = {f"slices.{name}": value for name, value in document.slices.items()}
    return {"note": document.note or None, "split": document.split or None, **slices}


_PARTS: dict[Change, Any] = {"label": _labels, "file": _file, "attribute": _attributes}


def _config(version: Version) -> dict[str, Any]:
    scoring = config_table(version.scoring)
    scoring.pop("label_types", None)  # no option, but a hash that follows the labels
    # A schema is too long to show. What it changes in scoring is under `keys`.
    if "json_schema" in scoring:
        scoring["json_schema"] = digest(scoring["json_schema"])[:12]
    schemas = scoring.get("document_schemas", {})
    scoring["document_schemas"] = {name: digest(text)[:12] for name, text in schemas.items()}
    run = {
        f"run.{name}": str(setting)
        for name, setting in asdict(version.run).items()
        if setting is not None
    }
    return dict(_options("scoring", scoring)) | run


def _options(name: str, option: object) -> Iterator[tuple[str, str]]:
    if isinstance(option, dict):
        for inner, part in option.items():
            yield from _options(f"{name}.{inner}", part)
    else:
        yield name, ", ".join(option) if isinstance(option, list) else str(option)


def _changed(
    old: Mapping[str, str | None], new: Mapping[str, str | None]
) -> Iterator[tuple[str, str | None, str | None]]:
    for name in {**old, **new}:
        if old.get(name) != new.get(name):
            yield name, old.get(name), new.get(name)
