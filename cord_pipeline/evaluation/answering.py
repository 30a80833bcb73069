"""Where an evaluation's answers come from: a file, a running system or an earlier version."""

from collections.abc import Sequence

from cord_pipeline.evaluation.request import Request
from cord_pipeline.evaluation.running import run_answers
from cord_pipeline.evaluation.saved import save_answers
from cord_pipeline.formats.joining import answered_paths
from cord_pipeline.formats.predictions import read_predictions
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.progress import Progress, no_progress
from cord_pipeline.model.versions import SAVED, Evaluation, EvaluationName, Version, check_name
from cord_pipeline.store.database import reading
from cord_pipeline.store.evaluations import list_evaluations
from cord_pipeline.store.home import Home
from cord_pipeline.store.versions import load_documents
from cord_pipeline.systems.config import System, find_system


def check_request(home: Home, version: Version, name: str, request: Request) -> None:
    """Refuse bad input before a run begins, since even a run that fails writes to the home."""
    _system_to_run(home, version, name, request)
    if request.predictions is None or (path := home.root / request.predictions).is_fifo():
        return  # a pipe can be read only once
    answers = read_predictions(path, encoding=request.encoding)
    with reading(home) as db:
        documents = load_documents(db, version.name)
    answered_paths(documents, answers, str(path), request.input_path)


def collect_answers(
    home: Home,
    version: Version,
    documents: Sequence[Document],
    name: str,
    request: Request,
    progress: Progress = no_progress,
) -> Evaluation:
    """Give every document a row. The caller holds the partition's lock."""
    if system := _system_to_run(home, version, name, request):
        return run_answers(home, version, documents, system, request, progress)
    return save_answers(home, version, documents, name, request)


def _system_to_run(home: Home, version: Version, name: str, request: Request) -> System | None:
    """None for saved outputs."""
    check_name(name, "system")
    if request.input_path is not None:
        version.choose_path(request.input_path)
    if request.parent is not None:
        check_name(EvaluationName.parse(request.parent).system, "parent system")
    if request.predictions is not None:
        return None
    with reading(home) as db:
        evaluations = list_evaluations(db)
    own = [each for each in evaluations if each.system == name]
    config = home.config()
    configured = config.tables.get("systems", {})
    # Saved outputs may bear a built-in reader's name; only the user's config overrides them.
    if name not in configured and own and own[-1].kind == SAVED:
        return None
    if system := find_system(config, name):
        return system
    known = {*configured, "ocr", *(each.system for each in evaluations if each.kind == SAVED)}
    raise InputError(
        f"There is no system '{name}'. Give its saved outputs with --predictions PATH, or add "
        f'[systems."{name}"] to {config.path}. {suggest(name, known)}'
    )
