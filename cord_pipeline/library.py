"""`score`: from labels and predictions, wherever they are held, to a result."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from cord_pipeline.formats.answers.saved_answers import read_saved_answers
from cord_pipeline.formats.config import parse_settings, read_config
from cord_pipeline.formats.labels import read_labels
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document, input_paths_of
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.reading import AS_FOUND, ReadingOptions
from cord_pipeline.scoring.defaults import complete_config
from cord_pipeline.scoring.parallel import collecting_garbage_seldom
from cord_pipeline.scoring.protocols.registry import choose_protocols
from cord_pipeline.scoring.result import Result, build_result
from cord_pipeline.scoring.schema_rules import with_schemas

Source: TypeAlias = str | PathLike[str] | Mapping[Any, Any] | Iterable[Any]
ConfigSource: TypeAlias = str | PathLike[str] | Mapping[str, Any] | None
SchemaSource: TypeAlias = str | PathLike[str] | Mapping[str, Any] | type | None


def score(
    labels: Source,
    predictions: Source,
    *,
    protocols: str | Iterable[str] | None = None,
    config: ConfigSource = None,
    schema: SchemaSource = None,
    input_path: str | None = None,
    encoding: str | None = None,
    answer_key: str | None = None,
    id_key: str | None = None,
    map: Mapping[str, str] | None = None,
    ignore_unknown: bool = False,
) -> Result:
    """Score predictions against labels.

    Args:
        labels: A file or folder, a list of records or trees, or a mapping from id to tree.
        predictions: The same. Raw model text (JSON or Donut's tags) may stand for a tree.
        protocols: Names such as `fields` or `fields/1`. By default, all that apply.
        config: A TOML file with a `[scoring]` table, or that table as a mapping.
        schema: A JSON Schema as a file or a mapping, a folder of `<id>.json`, or a Pydantic model.
        input_path: The input path to score, where the answers cover several.
        encoding: The files' text encoding, where it cannot be told.
        answer_key: Where a wrapper holds the answer, if the labels' keys do not show it.
        id_key: The key or column of the answers that names the document.
        map: From an answer's dotted key to the labels'.
        ignore_unknown: Pass over answers whose id no document has.

    Raises:
        InputError: A file or argument is bad. A broken answer is no error: it scores as empty.
    """
    options = ReadingOptions(answer_key, id_key, map or {}, ignore_unknown)
    (result,) = score_paths(
        labels, predictions, protocols, config, input_path, encoding, options, schema=schema
    )
    return result


@collecting_garbage_seldom()
def score_paths(
    labels: Source,
    predictions: Source,
    protocols: str | Iterable[str] | None,
    config: ConfigSource,
    input_path: str | None,
    encoding: str | None,
    reading_options: ReadingOptions = AS_FOUND,
    *,
    schema: SchemaSource = None,
    several: bool = False,
) -> list[Result]:
    """A result for each input path that was answered. More than one needs `several`."""
    names = [protocols] if isinstance(protocols, str) else list(protocols or ())
    choose_protocols(names)  # a misspelt name is refused before any file is read
    documents, settings = read_benchmark(labels, config, encoding, schema)
    return score_answers(
        documents,
        settings,
        predictions,
        names,
        input_path,
        encoding,
        reading_options,
        several=several,
    )


@collecting_garbage_seldom()
def read_benchmark(
    labels: Source, config: ConfigSource, encoding: str | None, schema: SchemaSource = None
) -> tuple[list[Document], ScoringConfig]:
    """Read the labels, and complete the config from them."""
    settings = _read_settings(config)
    documents = read_labels(labels, encoding=encoding)
    return documents, complete_config(documents, apply_schema(settings, schema, documents))


def apply_schema(
    config: ScoringConfig, schema: SchemaSource, documents: Sequence[Document]
) -> ScoringConfig:
    """Read the schema, if there is one, and put its keys and rules into the config."""
    if schema is None:
        return config
    # Imported here, so that scoring without a schema does not wait for its library.
    from cord_pipeline.formats.schemas import read_schemas

    return with_schemas(config, read_schemas(schema, (d.id for d in documents)), documents)


@collecting_garbage_seldom()
def score_answers(
    documents: Sequence[Document],
    settings: ScoringConfig,
    predictions: Source,
    protocols: Sequence[str],
    input_path: str | None,
    encoding: str | None,
    reading_options: ReadingOptions = AS_FOUND,
    *,
    several: bool = False,
) -> list[Result]:
    """Read one system's answers and score them, on each input path that they answer."""
    origin = str(predictions) if isinstance(predictions, str | PathLike) else "predictions"
    needs_keys = any(protocol.needs != "values" for protocol in choose_protocols(protocols))
    documents, answers, notes = read_saved_answers(
        predictions,
        documents,
        reading_options,
        input_path=input_path,
        encoding=encoding,
        needs_keys=needs_keys,
        asked_keys=settings.keys,
    )
    paths = input_paths_of(documents)
    if len(paths) > 1 and not several:
        raise InputError(
            f"{origin} answers the input paths {' and '.join(paths)}, whose scores are never "
            "pooled. Choose one with --input-path (in Python, input_path=)."
        )
    results = [
        build_result(
            [document for document in documents if document.input_path == path],
            [answer for answer in answers if answer.input_path == path],
            settings,
            protocols,
        )
        for path in paths
    ]
    return [
        replace(result, summary=replace(result.summary, warnings=notes + result.summary.warnings))
        for result in results
    ]


def _read_settings(config: ConfigSource) -> ScoringConfig:
    if config is None or isinstance(config, Mapping):
        return parse_settings(ScoringConfig, config or {}, Path("config"), "scoring")
    return read_config(Path(config)).section("scoring", ScoringConfig)
