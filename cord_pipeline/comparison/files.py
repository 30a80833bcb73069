"""`compare`: from labels and two rounds' answers, wherever they are held, to a verdict."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from os import PathLike, fspath
from pathlib import Path

from cord_pipeline.comparison.protocols import named_protocol
from cord_pipeline.comparison.result import Comparison
from cord_pipeline.comparison.rounds import (
    DEFAULT_GATE,
    GateOptions,
    ScoredRound,
    compare_rounds,
    counts_by_protocol,
)
from cord_pipeline.comparison.side_by_side.pair import ComparedPair
from cord_pipeline.library import ConfigSource, SchemaSource, Source, read_benchmark, score_answers
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.reading import ReadingOptions
from cord_pipeline.model.scores import Judgement
from cord_pipeline.scoring.protocols.registry import choose_protocols
from cord_pipeline.scoring.result import Result


def compare(
    labels: Source,
    baseline: Source,
    candidate: Source,
    *,
    protocol: str | None = None,
    tolerance: float = DEFAULT_GATE.tolerance,
    critical: str | Iterable[str] = (),
    config: ConfigSource = None,
    schema: SchemaSource = None,
    input_path: str | None = None,
    encoding: str | None = None,
    answer_key: str | None = None,
    id_key: str | None = None,
    map: Mapping[str, str] | None = None,
    ignore_unknown: bool = False,
) -> Comparison:
    """Say whether a candidate's answers are better than a baseline's, and run the gate.

    Args:
        labels: A file or folder, a list of records or trees, or a mapping from id to tree.
        baseline: The answers to beat, in any form that `score` takes.
        candidate: The new answers.
        protocol: The protocol of the verdict. By default the headline.
        tolerance: The drop, in points, that the gate must be able to rule out.
        critical: Keys that must stay within the tolerance too, besides the config's.

    The other arguments are those of `score`, and hold for both rounds' answers.

    Raises:
        InputError: A file or argument is bad. A gate that does not pass is no error.
    """
    keys = [critical] if isinstance(critical, str) else list(critical)
    return compare_sources(
        labels,
        (baseline, candidate),
        GateOptions(protocol, tolerance, keys),
        ReadingOptions(answer_key, id_key, dict(map or {}), ignore_unknown),
        config=config,
        schema=schema,
        input_path=input_path,
        encoding=encoding,
    ).comparison


def compare_sources(
    labels: Source,
    answers: tuple[Source, Source],
    options: GateOptions,
    reading_options: ReadingOptions,
    *,
    config: ConfigSource,
    input_path: str | None,
    encoding: str | None,
    schema: SchemaSource = None,
) -> ComparedPair:
    protocols = []
    if options.protocol:  # naming a protocol forces it, so no slow one is named unasked
        quick = [protocol.id for protocol in choose_protocols(None) if not protocol.is_quadratic]
        protocols = [*quick, named_protocol(options.protocol)]
    documents, settings = read_benchmark(labels, config, encoding, schema)
    old, new = (
        score_answers(
            documents, settings, source, protocols, input_path, encoding, reading_options
        )[0]
        for source in answers
    )
    names, path = _names(*answers), old.summary.input_path
    if new.summary.input_path != path:
        raise InputError(
            f"{names[0]} answers the input path {path} and {names[1]} {new.summary.input_path}, "
            "and scores on different input paths are never compared. Give answers to the same."
        )
    documents = [document for document in documents if document.input_path == path]
    rounds = _scored(names[0], old, documents), _scored(names[1], new, documents)
    comparison = compare_rounds(documents, *rounds, settings.critical, options)
    return ComparedPair(comparison, documents, rounds, lambda: (old.answers, new.answers))


def _scored(name: str, result: Result, documents: Sequence[Document]) -> ScoredRound:
    counts = counts_by_protocol(documents, result.documents)
    return ScoredRound(name, result.summary, counts, partial(_judgements, result, documents))


def _judgements(
    result: Result, documents: Sequence[Document], protocol: str
) -> Iterator[Judgement]:
    for document in documents:
        yield from result.judgements(document.id, protocol)


def _names(baseline: Source, candidate: Source) -> tuple[str, str]:
    """Call each round by the shortest form of its path that tells the two apart."""
    if isinstance(baseline, str | PathLike) and isinstance(candidate, str | PathLike):
        old, new = Path(baseline), Path(candidate)
        for pair in ((_stem(old), _stem(new)), (old.name, new.name), (fspath(old), fspath(new))):
            if all(pair) and pair[0] != pair[1]:
                return pair
    return "baseline", "candidate"


def _stem(path: Path) -> str:
    return path.name if path.is_dir() else path.stem
