"""The threshold screen, and the request that saves its choice."""

from dataclasses import asdict, dataclass
from decimal import Decimal
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import JSONResponse

from cord_pipeline.model.errors import InputError
from cord_pipeline.review.rules.settings import configured_rules
from cord_pipeline.review.thresholds import wording
from cord_pipeline.review.thresholds.advice import (
    SAMPLE_EVERY,
    Advice,
    Promise,
    advise,
    possible_seconds,
    save_threshold,
)
from cord_pipeline.review.thresholds.monitoring import broken_promises, check_promises
from cord_pipeline.review.thresholds.study import Study, study_evaluation
from cord_pipeline.store.database import reading
from cord_pipeline.store.evaluations import list_evaluations
from cord_pipeline.store.home import Home
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline.store.versions import list_versions
from cord_pipeline.web.pages import HomeParameter, render
from cord_pipeline.web.prepared import Prepared, PreparedParameter
from cord_pipeline.web.thresholds.chart import error_chart

router = APIRouter(prefix="/thresholds")


@dataclass(frozen=True)
class Choice:
    """The screen's form, which its address holds."""

    evaluation: str  # VERSION/SYSTEM@N/INPUT_PATH; empty for the latest
    second: list[str]
    key: list[str]
    percent: float
    sample_every: int

    def address(self, **changed: object) -> str:
        return f"/thresholds?{urlencode(asdict(self) | changed, doseq=True)}"


def _choice(
    evaluation: str = "",
    second: Annotated[list[str] | None, Query()] = None,
    key: Annotated[list[str] | None, Query()] = None,
    percent: Annotated[float, Query(gt=0, lt=100)] = 5,
    sample_every: int = SAMPLE_EVERY,
) -> Choice:
    return Choice(evaluation, second or [], key or [], percent, sample_every)


ChoiceParameter = Annotated[Choice, Depends(_choice)]


@router.get("")
def threshold_page(
    prepared: PreparedParameter, home: HomeParameter, choice: ChoiceParameter
) -> Response:
    offered, checks = _offered(home), check_promises(home)
    shared = {
        "offered": offered,
        "checks": checks,
        "broken": broken_promises(checks),
        "wording": wording,
    }
    if not offered:
        return render("thresholds/choice.html", advice=None, **shared)
    stored, study, advice = _advise(prepared, offered, choice)
    units = {"values": advice.values, "documents": advice.documents}
    return render(
        "thresholds/choice.html",
        advice=advice,
        choice=choice,
        evaluation=_name(stored),
        seconds=[second.evaluation.name for second in possible_seconds(stored)],
        keys=sorted({*study.scorer.config.keys, *choice.key}),
        charts=[(n, p, error_chart(p, advice.promise.max_error)) for n, p in units.items()],
        command=wording.threshold_command(
            advice, with_input_path=len(stored.evaluation.input_paths) > 1
        ),
        **shared,
    )


@router.post("")
def save(prepared: PreparedParameter, home: HomeParameter, choice: ChoiceParameter) -> Response:
    stored, study, advice = _advise(prepared, _offered(home), choice)
    number = save_threshold(stored, study, advice)
    command = wording.queue_command(advice.evaluation, advice.seconds, number)
    return JSONResponse({"threshold": number, "command": command})


def _offered(home: Home) -> dict[str, StoredEvaluation]:
    """List the labelled evaluations that name fields, the latest first."""
    with reading(home) as db:
        versions = {version.name: version for version in list_versions(db)}
        return {
            _name(stored): stored
            for evaluation in reversed(list_evaluations(db))
            if evaluation.usable and evaluation.version in versions
            for stored in StoredEvaluation.on_each_path(
                home, versions[evaluation.version], evaluation
            )
            if stored.summary.total("normalized")
        }


def _name(stored: StoredEvaluation) -> str:
    return f"{stored.version.name}/{stored.evaluation.name}/{stored.input_path}"


def _advise(
    prepared: Prepared, offered: dict[str, StoredEvaluation], choice: Choice
) -> tuple[StoredEvaluation, Study, Advice]:
    stored = offered.get(choice.evaluation or next(iter(offered), ""))
    if stored is None:
        raise InputError("That evaluation is not in this home. Choose one under Thresholds.")
    home, version = stored.home, stored.version.name
    readers = [StoredEvaluation.find(home, version, n, stored.input_path) for n in choice.second]
    evaluations = [reader.evaluation for reader in (stored, *readers)]
    inputs = repr((evaluations, stored.input_path, configured_rules(home.config())))
    study = prepared.get(f"study {inputs}", lambda: study_evaluation(stored, readers))
    max_error = float(Decimal(str(choice.percent)) / 100)  # as `--max-error 0.057` would be read
    promise = Promise(max_error, tuple(choice.key), choice.sample_every)
    return stored, study, advise(stored, study, promise)
