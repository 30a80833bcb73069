"""An evaluation from a system that runs here: begun, resumed or retried."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cord_pipeline.evaluation.carry_over import Carried, append_carried, carried_answers
from cord_pipeline.evaluation.request import Request
from cord_pipeline.formats.pages.images import is_pdf
from cord_pipeline.formats.tabular.column_case import column_speller
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document, DocumentKey
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.progress import Progress
from cord_pipeline.model.versions import Evaluation, Version
from cord_pipeline.store.database import Database, writing
from cord_pipeline.store.evaluations import (
    add_evaluation,
    describe_evaluation,
    discard_if_unstarted,
    list_evaluations,
    load_answers,
    mark_answered,
    reload_evaluation,
)
from cord_pipeline.store.home import Home
from cord_pipeline.store.journal import absorb, journal
from cord_pipeline.store.tables import now
from cord_pipeline.store.versions import find_version, load_documents
from cord_pipeline.systems.config import System
from cord_pipeline.systems.hardware import describe_hardware
from cord_pipeline.systems.identity import (
    is_pinned,
    local_dependencies,
    portable_hash,
    settings_hash,
)
from cord_pipeline.systems.interface import Task
from cord_pipeline.systems.registry import find_kind
from cord_pipeline.systems.runner.feeding import run_system
from cord_pipeline.systems.tasks import make_tasks


def run_answers(
    home: Home,
    version: Version,
    documents: Sequence[Document],
    system: System,
    request: Request,
    progress: Progress,
) -> Evaluation:
    paths = runnable_paths(version, system, request.input_path)
    if not paths:
        raise InputError(
            f"'{system.name}' runs on the input paths {', '.join(system.input_paths or ())}, and "
            f"{version.name} has {', '.join(version.input_paths)}. Change its input_paths."
        )
    documents = [document for document in documents if document.input_path in paths]
    if not any(document.source for document in documents):
        raise InputError(
            f"{version.name} holds no document files, so '{system.name}' has nothing to read. "
            "Freeze labels whose file_name finds each file, or give --predictions."
        )
    planned = _planned(version, system, paths, request)
    evaluation = _to_go_on_with(home, system, documents, planned, request) or _begin(
        home, version, documents, system, planned, request
    )
    answers = load_answers(home, evaluation)
    # Failures with no answer beside them show nothing of the system.
    redo_failed = request.retry_failed or all(a.status == "failed" for a in answers.values())
    finished = {key for key, a in answers.items() if not (redo_failed and a.status == "failed")}
    # Tasks are made from all the documents, so that a resumed run sees the same keys.
    all_tasks = make_tasks(documents, version.run, version.scoring)
    by_key = {(task.input_path, task.id): task for task in all_tasks}
    tasks = [task for key, task in by_key.items() if key not in finished]
    spell = column_speller(documents)
    try:
        with journal(home, evaluation) as save:

            def on_answer(answer: Prediction) -> None:
                save(spell(answer))
                finished.add(answer.key)
                progress(f"Running {system.name}", len(finished), len(documents))

            if tasks:
                progress(f"Running {system.name}", len(finished), len(documents))
                run_system(
                    system,
                    tasks,
                    on_answer,
                    scheduler=request.scheduler,
                    answered=[(by_key[key], answer) for key, answer in answers.items()],
                    needs_known_keys=version.needs_keys,
                )
    except InputError as error:
        # A journal left here would pass to the next evaluation that gets this one's number.
        absorb(home, evaluation)
        with writing(home) as db:
            discard_if_unstarted(db, evaluation)
        if not finished:
            raise
        same = "the same command without --restart" if request.restart else "the same command"
        raise InputError(
            f"{error}\n{len(finished):,} of {len(documents):,} documents are saved. With the same "
            f"settings, {same} goes on from there."
        ) from error
    with writing(home) as db:
        mark_answered(db, evaluation)
        return reload_evaluation(db, evaluation)


def runnable_paths(version: Version, system: System, asked: str | None) -> tuple[str, ...]:
    wanted = (asked,) if asked else system.input_paths or version.input_paths
    return tuple(path for path in version.input_paths if path in wanted)


def _planned(
    version: Version, system: System, paths: tuple[str, ...], request: Request
) -> Evaluation:
    prices = system.prices
    if request.price_per_hour is not None:
        prices = replace(prices, per_hour=request.price_per_hour)
    return Evaluation(
        version=version.name,
        system=system.name,
        number=0,
        input_paths=paths,
        kind=system.kind,
        settings_hash=settings_hash(system),
        started_at=now(),
        parent=request.parent or system.parent,
        hardware=request.hardware or describe_hardware(system, request.scheduler),
        prices=prices,
        concurrency=system.concurrency,
    )


def _to_go_on_with(
    home: Home, system: System, documents: Sequence[Document], planned: Evaluation, request: Request
) -> Evaluation | None:
    """The latest evaluation, if it has the same settings and something is left to do in it."""
    if request.restart and request.retry_failed:
        raise InputError("--restart begins anew and --retry-failed goes on. Choose one.")
    earlier_passes = list_evaluations(home, planned.version, planned.system)
    for evaluation in earlier_passes:
        absorb(home, evaluation)  # what a killed run left behind
    last = next((e for e in reversed(earlier_passes) if e.input_paths == planned.input_paths), None)
    if last is None or not (
        last.settings_hash == planned.settings_hash
        or _is_same_as_in_format_1(last, system, documents)
    ):
        if request.retry_failed:
            raise InputError(
                f"'{planned.system}' has no evaluation on {planned.version} with its present "
                "settings and these input paths. Leave out --retry-failed to begin one."
            )
        return None
    with writing(home) as db:
        last = reload_evaluation(db, last)
        if request.restart or (last.usable and not request.retry_failed):
            return None
        return describe_evaluation(db, last, _as_described_now(last, planned, request))


def _is_same_as_in_format_1(
    last: Evaluation, system: System, documents: Sequence[Document]
) -> bool:
    """Format 1 hashed no packages or weights, and handed PDFs over with their attachments."""
    return (
        last.settings_hash == portable_hash(system)
        and not local_dependencies(system)
        and not any(isinstance(d.source, Path) and is_pdf(d.source) for d in documents)
    )


def _as_described_now(last: Evaluation, planned: Evaluation, request: Request) -> Evaluation:
    """A flag overrides what is stored. The config does not, since that may be an earlier flag."""
    hourly = (request.price_per_hour, last.prices.per_hour, planned.prices.per_hour)
    return replace(
        planned,
        parent=request.parent or last.parent or planned.parent,
        hardware=request.hardware or last.hardware or planned.hardware,
        prices=replace(planned.prices, per_hour=next((p for p in hourly if p is not None), None)),
    )


def _begin(
    home: Home,
    version: Version,
    documents: Sequence[Document],
    system: System,
    planned: Evaluation,
    request: Request,
) -> Evaluation:
    with writing(home) as db:
        # A second pass is asked for to see what the system answers now, so it carries nothing.
        first_pass = not any(
            evaluation.settings_hash == planned.settings_hash
            and set(evaluation.input_paths) & set(planned.input_paths)
            for evaluation in list_evaluations(
                db, version.name, planned.system, with_withdrawn=True
            )
        )
        carried = {}
        may_carry = is_pinned(system) if request.carry_over is None else request.carry_over
        if first_pass and may_carry and not request.restart:
            carried = carried_answers(db, version, documents, planned.system, planned.settings_hash)
            carried = _given_the_same_tasks(db, version, documents, system, carried)
        evaluation = add_evaluation(db, replace(planned, carried_over=len(carried)))
        append_carried(db, evaluation, carried)
    return evaluation


def _given_the_same_tasks(
    db: Database,
    version: Version,
    documents: Sequence[Document],
    system: System,
    carried: dict[DocumentKey, Carried],
) -> dict[DocumentKey, Carried]:
    """A model that was never asked for a new key would otherwise be scored as missing it."""
    uses_keys = find_kind(system.kind).uses_keys

    def tasks(of: Sequence[Document], scoring: ScoringConfig) -> dict[DocumentKey, Task]:
        return {
            (task.input_path, task.id): replace(
                task, file=None, keys=task.keys if uses_keys else ()
            )
            for task in make_tasks(of, version.run, scoring)
        }

    asked = tasks(documents, version.scoring)
    earlier: dict[DocumentKey, Task] = {}
    for path, source in {(path, found.source.version) for (path, _), found in carried.items()}:
        scoring = find_version(db, source, with_withdrawn=True, with_unlabelled=True).scoring
        earlier |= tasks(load_documents(db, source, path), scoring)
    return {key: found for key, found in carried.items() if earlier[key] == asked[key]}
