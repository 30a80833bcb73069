"""Answers meet their documents by key, never by position."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PureWindowsPath

from cord_pipeline.formats.records.folder import without_suffix
from cord_pipeline.formats.tabular.column_case import column_speller
from cord_pipeline.model.documents import (
    DEFAULT_PATH,
    Document,
    DocumentKey,
    input_paths_of,
    name_document,
)
from cord_pipeline.model.errors import InputError, some_of, suggest
from cord_pipeline.model.predictions import Prediction

_WHOLE_NUMBER = re.compile(r"([0-9]++)(?:\.0++)?")


def join(
    documents: Sequence[Document],
    predictions: Sequence[Prediction],
    origin: str,
    unknown_ids: list[DocumentKey] | None = None,
) -> list[Prediction]:
    """Give each document its answer. An unknown id is refused, or added to `unknown_ids`."""
    keys = {document.key for document in documents}
    paths = input_paths_of(documents)
    only_path = paths[0] if len(paths) == 1 else DEFAULT_PATH
    aliases: list[dict[DocumentKey, list[DocumentKey]]] = []
    found: dict[DocumentKey, Prediction] = {}
    unknown = [] if unknown_ids is None else unknown_ids
    for prediction in predictions:
        key = prediction.key
        if prediction.input_path == DEFAULT_PATH:
            key = (only_path, prediction.id)
        if key not in keys:
            aliases = aliases or _aliases(documents)
            spellings = (_as_number(key), _as_file(key), _as_file(key))
            meant = next(filter(None, map(dict.get, aliases, spellings)), [])
            if len(meant) > 1:
                raise InputError(
                    f"{origin}: the id {prediction.id} could mean "
                    f"{' or '.join(match[1] for match in meant[:5])}. Write it as the labels do."
                )
            if not meant:
                unknown.append(key)
                continue
            key = meant[0]
        if key in found:
            raise InputError(
                f"{origin}: the id {name_document(key)} is repeated (as {found[key].id} and "
                f"{prediction.id}). Keep one answer for each document."
            )
        found[key] = prediction
    if unknown and unknown_ids is None:
        raise InputError(
            f"{origin}: unknown id {some_of(map(name_document, unknown))}. The documents are "
            f"{some_of((name_document(document.key) for document in documents), 3)}. "
            "If another key names the document, give it with --id-key. To pass over answers to "
            "other documents, add --ignore-unknown."
        )
    joined = [_under_key(found.get(document.key), document) for document in documents]
    return list(map(column_speller(documents), joined))


def answered_paths(
    documents: Sequence[Document],
    predictions: Sequence[Prediction],
    origin: str,
    input_path: str | None,
    unknown_ids: list[DocumentKey] | None = None,
) -> tuple[list[Document], list[Prediction]]:
    """The documents of the input paths that were answered, or of the one asked, and the answers."""
    paths = input_paths_of(documents)
    if input_path is not None and input_path not in paths:
        raise InputError(
            f"The labels have no input path '{input_path}'. {suggest(input_path, paths)}"
        )
    named = {prediction.input_path for prediction in predictions} or {DEFAULT_PATH}
    for path in sorted(named - {DEFAULT_PATH, *paths}):
        hint = (
            "The labels name none; remove it." if paths == (DEFAULT_PATH,) else suggest(path, paths)
        )
        raise InputError(f"{origin}: unknown input path '{path}'. {hint}")
    if DEFAULT_PATH in named and DEFAULT_PATH not in paths:
        if input_path is None and len(paths) > 1:
            raise InputError(
                f"{origin} does not say which of the input paths {' and '.join(paths)} its "
                "answers are for. Choose one with --input-path, or give each an 'input_path'."
            )
        meant = input_path or paths[0]
    else:
        meant = input_path or DEFAULT_PATH
    if DEFAULT_PATH in named and meant != DEFAULT_PATH:
        named = named - {DEFAULT_PATH} | {meant}
        predictions = [
            replace(prediction, input_path=meant)
            if prediction.input_path == DEFAULT_PATH
            else prediction
            for prediction in predictions
        ]
    if input_path is not None and input_path not in named:
        raise InputError(
            f"{origin} has no answer for the input path '{input_path}'. "
            f"{suggest(input_path, named)}"
        )
    wanted = named if input_path is None else {input_path}
    chosen = [document for document in documents if document.input_path in wanted]
    answers = [prediction for prediction in predictions if prediction.input_path in wanted]
    return chosen, join(chosen, answers, origin, unknown_ids)


def _aliases(documents: Sequence[Document]) -> list[dict[DocumentKey, list[DocumentKey]]]:
    """The documents by their id as a number, by their id as a file, and by their file's name."""
    tables: list[dict[DocumentKey, list[DocumentKey]]] = [{}, {}, {}]
    for document in documents:
        file = _as_file((document.input_path, document.file_name or ""))
        spellings = (_as_number(document.key), _as_file(document.key), file)
        for table, alias in zip(tables, spellings, strict=True):
            table.setdefault(alias, []).append(document.key)
    return tables


def _as_file(key: DocumentKey) -> DocumentKey:
    """`scans/inv1.pdf` as `inv1`. An id such as `2024/7` is no path."""
    is_file = without_suffix(key[1]) != key[1]
    return (key[0], without_suffix(PureWindowsPath(key[1]).name)) if is_file else key


def _as_number(key: DocumentKey) -> DocumentKey:
    """`004`, and the `4.0` of a column with gaps, as `4`."""
    number = _WHOLE_NUMBER.fullmatch(key[1])
    return (key[0], number[1].lstrip("0") or "0") if number else key


def _under_key(prediction: Prediction | None, document: Document) -> Prediction:
    if prediction is None:
        return Prediction(document.id, document.input_path, missing=True)
    if prediction.key == document.key:
        return prediction
    return replace(prediction, id=document.id, input_path=document.input_path)
