"""Where an evaluation's answers come from: a file, a running system or an earlier version."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from cord_pipeline.evaluation.inputs import SampleList
from cord_pipeline.evaluation.request import Request
from cord_pipeline.evaluation.running import run_answers
from cord_pipeline.evaluation.saved import OutputsReader, save_answers
from cord_pipeline.formats.answers.diagnosis import diagnose
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.names import check_name
from cord_pipeline.model.progress import Progress, no_progress
from cord_pipeline.model.reading import AS_FOUND
from cord_pipeline.model.versions import SAVED, Evaluation, EvaluationName, Version
from cord_pipeline.store.evaluations import list_evaluations, load_answers
from cord_pipeline.store.home import Home
from cord_pipeline.systems.config import System, find_system


class Collected(NamedTuple):
    evaluation: Evaluation
    notes: tuple[str, ...] = ()  # on how saved outputs were read


def check_request(
    home: Home, version: Version, name: str, request: Request, reader: OutputsReader
) -> tuple[str, ...]:
    """Refuse bad input before a run begins, since even a run that fails writes to the home.

    Returns the notes on how saved outputs are read.
    """
    _system_to_run(home, version, name, request)
    if request.predictions is None:
        return ()
    request = _with_configured_options(home, name, request)
    return reader.read_ahead(home, version, request).notes


def collect_answers(
    sample: SampleList,
    name: str,
    request: Request,
    progress: Progress = no_progress,
    reader: OutputsReader | None = None,
) -> Collected:
    """Give every listed document a row. The caller holds the partition's lock."""
    # No system sees a label. They tell which keys to ask for, and where in a reply those stand.
    home, version = sample.home, sample.version
    if system := _system_to_run(home, version, name, request):
        documents = list(sample.frozen())
        options = request.reading_options.over(system.reading_options)
        system = replace(system, reading_options=options)
        evaluation = run_answers(home, version, documents, system, request, progress)
        if version.has_labels and version.needs_keys:
            _refuse_broken_set_up(home, evaluation, documents, system)
        return Collected(evaluation)
    request = _with_configured_options(home, name, request)
    return Collected(
        *save_answers(home, version, sample.documents, name, request, reader or OutputsReader())
    )


def _with_configured_options(home: Home, name: str, request: Request) -> Request:
    """A configured system's saved outputs are read as its live answers are."""
    system = find_system(home.config(), name)
    defaults = system.reading_options if system else AS_FOUND
    return replace(request, reading_options=request.reading_options.over(defaults))


def _refuse_broken_set_up(
    home: Home, evaluation: Evaluation, documents: Sequence[Document], system: System
) -> None:
    answers = load_answers(home, evaluation)
    asked = [document for document in documents if document.key in answers]
    try:
        diagnose(asked, [answers[d.key] for d in asked], is_mapped=bool(system.reading_options.map))
    except InputError as error:
        raise InputError(f"{evaluation.name} is not scored. {error}") from None


def _system_to_run(home: Home, version: Version, name: str, request: Request) -> System | None:
    """None for saved outputs."""
    check_name(name, "system")
    if request.input_path is not None:
        version.choose_path(request.input_path)
    if request.parent is not None:
        check_name(EvaluationName.parse(request.parent).system, "parent system")
    if request.predictions is not None:
        return None
    evaluations = list_evaluations(home)
    earlier = [evaluation for evaluation in evaluations if evaluation.system == name]
    config = home.config()
    configured = config.tables.get("systems", {})
    # Saved outputs may bear a built-in reader's name; only the user's config overrides them.
    if name not in configured and earlier and earlier[-1].kind == SAVED:
        return None
    if system := find_system(config, name):
        return system
    known = {*configured, "ocr", *(other.system for other in evaluations if other.kind == SAVED)}
    raise InputError(
        f"There is no system '{name}'. Give its saved outputs with --predictions PATH, or add "
        f'[systems."{name}"] to {config.path}. {suggest(name, known)}'
    )
