"""Answers meet their documents by key, never by position."""

import re
from collections.abc import Sequence
from dataclasses import replace

from cord_pipeline.formats.column_case import column_speller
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
    documents: Sequence[Document], predictions: Sequence[Prediction], origin: str
) -> list[Prediction]:
    """One answer for each document, in their order and under its key."""
    keys = {document.key for document in documents}
    paths = input_paths_of(documents)
    only_path = paths[0] if len(paths) == 1 else DEFAULT_PATH
    by_number: dict[DocumentKey, list[DocumentKey]] | None = None
    found: dict[DocumentKey, Prediction] = {}
    unknown = []
    for prediction in predictions:
        key = prediction.key
        if prediction.input_path == DEFAULT_PATH:
            key = (only_path, prediction.id)
        if key not in keys:
            by_number = _by_number(documents) if by_number is None else by_number
            meant = by_number.get(_as_number(key), [])
            if len(meant) > 1:
                raise InputError(
                    f"{origin}: the id {prediction.id} could mean "
                    f"{' or '.join(each[1] for each in meant[:5])}. Write it as the labels do."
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
    if unknown:
        raise InputError(
            f"{origin}: unknown id {some_of(map(name_document, unknown))}. The documents are "
            f"{some_of((name_document(document.key) for document in documents), 3)}. "
            "Correct the ids, or remove those answers."
        )
    joined = [_under_key(found.get(document.key), document) for document in documents]
    return list(map(column_speller(documents), joined))


def answered_paths(
    documents: Sequence[Document],
    predictions: Sequence[Prediction],
    origin: str,
    input_path: str | None,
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
            replace(each, input_path=meant) if each.input_path == DEFAULT_PATH else each
            for each in predictions
        ]
    if input_path is not None and input_path not in named:
        raise InputError(
            f"{origin} has no answer for the input path '{input_path}'. "
            f"{suggest(input_path, named)}"
        )
    wanted = named if input_path is None else {input_path}
    chosen = [document for document in documents if document.input_path in wanted]
    answers = [prediction for prediction in predictions if prediction.input_path in wanted]
    return chosen, join(chosen, answers, origin)


def _by_number(documents: Sequence[Document]) -> dict[DocumentKey, list[DocumentKey]]:
    keys: dict[DocumentKey, list[DocumentKey]] = {}
    for document in documents:
        keys.setdefault(_as_number(document.key), []).append(document.key)
    return keys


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
