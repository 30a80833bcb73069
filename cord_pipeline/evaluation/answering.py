"""Where an evaluation's answers come from: a file, a running system or an earlier version."""

from collections.abc import Sequence

from cord_pipeline.evaluation.request import Request
from cord_pipeline.evaluation.running import run_answers
from cord_pipeline.evaluation.saved import save_answers
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.progress import Progress, no_progress
from cord_pipeline.model.versions import SAVED, Evaluation, Version, check_name
from cord_pipeline.store.database import reading
from cord_pipeline.store.evaluations import list_evaluations
from cord_pipeline.store.home import Home
from cord_pipeline.systems.config import find_system


def collect_answers(
    home: Home,
    version: Version,
    documents: Sequence[Document],
    name: str,
    request: Request,
    progress: Progress = no_progress,
) -> Evaluation:
    """Give every document a row. The caller holds the partition's lock."""
    if request.input_path is not None:
        version.choose_path(request.input_path)
    if request.parent is not None:
        check_name(request.parent.partition("@")[0], "parent system")
    if request.predictions is not None:
        return save_answers(home, version, documents, name, request)
    with reading(home) as db:
        evaluations = list_evaluations(db)
    own = [each for each in evaluations if each.system == name]
    config = home.config()
    configured = config.tables.get("systems", {})
    # Saved outputs may bear a built-in reader's name; only the user's config overrides them.
    if name not in configured and own and own[-1].kind == SAVED:
        return save_answers(home, version, documents, name, request)
    if system := find_system(config, name):
        return run_answers(home, version, documents, system, request, progress)
    known = {*configured, "ocr", *(each.system for each in evaluations if each.kind == SAVED)}
    raise InputError(
        f"There is no system '{name}'. Give its saved outputs with --predictions PATH, or add "
        f"[systems.{name}] to {config.path}. {suggest(name, known)}"
    )
