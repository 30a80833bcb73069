"""Saved answers in the project's own layout, from any format, as predictions."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

from cord_pipeline.formats.answers.shapes import as_record, read_answer_record, unreadable
from cord_pipeline.formats.labels import as_label_record, read_label_tree
from cord_pipeline.formats.records.record import (
    ANSWER_KEYS,
    LABEL_KEYS,
    LABEL_TREE_KEYS,
    FoundDocument,
    checked_id,
    read_id,
    read_record,
    text_of,
)
from cord_pipeline.formats.registry import read_entries
from cord_pipeline.model.documents import DEFAULT_PATH, DocumentKey, name_document
from cord_pipeline.model.errors import InputError, Place
from cord_pipeline.model.predictions import Prediction


def read_predictions(source: object, *, encoding: str | None = None) -> list[Prediction]:
    """The answers of a file, a folder or Python objects, in order."""
    predictions = []
    places: dict[DocumentKey, Place] = {}
    for entry in labels_as_answers(read_entries(source, "predictions", encoding)):
        prediction = _read_prediction(entry)
        if prediction.key in places:
            raise InputError(
                f"{entry.place}: the id {name_document(prediction.key)} is repeated; it was first "
                f"used in {places[prediction.key]}. Keep one answer for each document."
            )
        places[prediction.key] = entry.place
        predictions.append(prediction)
    return predictions


def _read_prediction(entry: FoundDocument) -> Prediction:
    document_id = entry.id
    try:
        if isinstance(entry.content, Prediction):
            document_id, record = entry.content.id, as_record(entry.content)
        elif entry.id is None:
            record = read_record(entry.content, ANSWER_KEYS)
            document_id = read_id(record)
        else:
            return _read_bare(checked_id(entry.id), entry.content)
        return read_answer_record(document_id, _input_path(record), record)
    except InputError as error:
        raise error.at(entry.place, document_id) from error


def _read_bare(document_id: str, content: object) -> Prediction:
    """A file or object that is all one system's answer, so any fault in it is a failure."""
    failure = Prediction(document_id)
    try:
        if isinstance(content, InputError):
            raise content
        record = as_record(content)
        failure = replace(failure, input_path=_input_path(record))
        return read_answer_record(document_id, failure.input_path, record)
    except InputError as error:
        return unreadable(failure, error)


def _input_path(record: Mapping[str, Any]) -> str:
    return text_of(record, "input_path") or DEFAULT_PATH


def labels_as_answers(entries: Iterable[FoundDocument]) -> Iterator[FoundDocument]:
    """Let labels be scored against labels, but only where every record is nothing else.

    A system's file may carry the labels beside its answers. They must never stand in for one.
    """
    entries = iter(entries)
    labels: list[FoundDocument] = []
    for entry in entries:
        if not _is_only_labels(entry.content):
            yield from chain(labels, [entry], entries)
            return
        labels.append(entry)
    for entry in labels:
        try:
            record = as_label_record(entry.content)
            yield entry._replace(content={**record, "prediction": read_label_tree(record)[0]})
        except InputError as error:
            raise error.at(entry.place, entry.id) from error


def _is_only_labels(content: object) -> bool:
    return (
        isinstance(content, Mapping)
        and LABEL_KEYS.issuperset(content)
        and not content.keys().isdisjoint(LABEL_TREE_KEYS)
    )
