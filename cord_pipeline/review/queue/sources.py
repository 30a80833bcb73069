"""What goes into the queue beside the documents: their input path and saved answers."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cord_pipeline.benchmarks.unlabelled import PAGE_SUFFIXES
from cord_pipeline.formats.answers.joining import answered_paths
from cord_pipeline.formats.answers.label_keys import LabelKeys
from cord_pipeline.formats.answers.saved_answers import SavedAnswers, read_answers
from cord_pipeline.formats.files import document_files
from cord_pipeline.formats.schemas import read_schemas
from cord_pipeline.model.documents import DEFAULT_PATH, Document, DocumentKey, input_paths_of
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.reading import AS_FOUND, ReadingOptions
from cord_pipeline.model.schema import Schema


def read_form_schemas(source: Path, documents: Sequence[Document]) -> dict[str, Schema]:
    """Read the schema of each document, by id."""
    found = read_schemas(source, (document.id for document in documents))
    schemas = {d.id: found if isinstance(found, Schema) else found[d.id] for d in documents}
    if any(schema.root.is_array for schema in schemas.values()):
        raise InputError(
            f"{source} asks for a bare list, and a form needs an object. Put the list under a "
            'key: {"type": "object", "properties": {"items": …}}.'
        )
    return schemas


def passed_over(source: Path) -> list[Path]:
    """List what `read_source` leaves out of a folder: other kinds of file, and linked folders."""
    if not source.is_dir():
        return []
    others = [file for file in document_files(source) if file.suffix.lower() not in PAGE_SUFFIXES]
    return others + sorted(
        path for path in source.rglob("*") if path.is_symlink() and path.is_dir()
    )


def saved_answers(
    documents: Sequence[Document],
    path: Path,
    input_path: str | None,
    encoding: str | None,
    options: ReadingOptions = AS_FOUND,
    keys: LabelKeys | None = None,
) -> SavedAnswers:
    """Return the documents of one input path, and an answer for each. `keys` find a wrapped one."""
    predictions, notes = read_answers(path, keys or LabelKeys({}), options, encoding)
    named = {prediction.input_path for prediction in predictions} - {DEFAULT_PATH}
    chosen = input_path or choose_input_path(documents, sorted(named))
    path_predictions = [
        prediction for prediction in predictions if prediction.input_path in (chosen, DEFAULT_PATH)
    ]
    unknown: list[DocumentKey] | None = [] if options.ignore_unknown else None
    answered = answered_paths(
        on_input_path(documents, chosen), path_predictions, str(path), chosen, unknown
    )
    return SavedAnswers(*answered, tuple(notes))


def choose_input_path(documents: Sequence[Document], offered: Sequence[str]) -> str:
    """A person reviews a document once, so only one input path is queued."""
    paths = offered or input_paths_of(documents)
    if len(paths) > 1:
        listed = " and ".join(paths)
        raise InputError(f"There are the input paths {listed}. Choose one with --input-path.")
    return paths[0]


def on_input_path(documents: Sequence[Document], input_path: str) -> list[Document]:
    kept = [document for document in documents if document.input_path in (input_path, DEFAULT_PATH)]
    if not kept:
        listed = " or ".join(input_paths_of(documents))
        raise InputError(f"No document has the input path '{input_path}'. Choose {listed}.")
    return [replace(document, input_path=input_path) for document in kept]
