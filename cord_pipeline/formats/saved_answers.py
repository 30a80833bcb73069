"""Saved answers, read against the documents that they answer."""

from collections.abc import Sequence
from os import PathLike
from typing import NamedTuple

from cord_pipeline.formats.joining import answered_paths
from cord_pipeline.formats.predictions import read_predictions
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.reading import AS_FOUND, ReadingOptions


class SavedAnswers(NamedTuple):
    documents: list[Document]  # those of the input paths that were answered
    predictions: list[Prediction]  # one for each of them
    notes: tuple[str, ...]  # what the reader chose or passed over, to be told to the user


def read_saved_answers(
    source: object,
    documents: Sequence[Document],
    options: ReadingOptions = AS_FOUND,
    *,
    input_path: str | None = None,
    encoding: str | None = None,
) -> SavedAnswers:
    """Read a file, a folder or Python objects, and give each document its answer."""
    origin = str(source) if isinstance(source, str | PathLike) else "predictions"
    predictions = read_predictions(source, encoding=encoding)
    return SavedAnswers(*answered_paths(documents, predictions, origin, input_path), ())
