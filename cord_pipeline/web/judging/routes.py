"""Two rounds without labels: their verdict so far, the judging screen, and its requests."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import JSONResponse

from cord_pipeline.comparison.disputes.judging import Decision, Judging
from cord_pipeline.comparison.disputes.wording import judged_view
from cord_pipeline.comparison.wording import gate_sentence
from cord_pipeline.model.disputes import Choice
from cord_pipeline.review.corrections import typed_text
from cord_pipeline.store.database import reading
from cord_pipeline.store.review.rulings import count_trained_on
from cord_pipeline.web.changes import ChangeParameter
from cord_pipeline.web.judging.sitting import Sitting
from cord_pipeline.web.pages import HomeParameter, render, reviewer_name
from cord_pipeline.web.prepared import PreparedParameter
from cord_pipeline.web.rounds.stored import (
    PAIR,
    PairParameter,
    choose_pair,
    list_choices,
)

router = APIRouter(prefix=f"/disputes{PAIR}")


@dataclass(frozen=True)
class RulingRequest:
    dispute: str
    choice: Choice | None  # None takes this judge's last ruling on it back
    reviewer: str
    right_value: str = ""


@dataclass(frozen=True)
class UpcomingRequest:
    tab: str
    showing: str | None = None


def _sitting(request: Request, home: HomeParameter, prepared: PreparedParameter) -> Sitting:
    with reading(home) as db:
        pair, trained_on = choose_pair(db, **request.path_params), count_trained_on(db)
    if pair.choice.version.has_labels:
        raise HTTPException(404, f"{pair.choice.version.name} has labels, so it has no disputes.")
    key = f"sitting {pair.state} {trained_on}"
    return prepared.get(key, lambda: Sitting(Judging(*pair.stored(home))))


SittingParameter = Annotated[Sitting, Depends(_sitting)]


@router.get("")
def verdict_page(home: HomeParameter, pair: PairParameter, sitting: SittingParameter) -> Response:
    comparison = sitting.judging.compare()
    view = judged_view(comparison)
    return render(
        "rounds/unlabelled.html",
        choices=list_choices(home),
        choice=pair.choice,
        pair=pair,
        view=view,
        gate=gate_sentence(view.outcome),
        open=comparison.assessment.open,
    )


@router.get("/judge", dependencies=[Depends(_sitting)])
def judging_page(pair: PairParameter) -> Response:
    return render("rounds/judging.html", pair=pair)


@router.post("/upcoming")
def upcoming(sitting: SittingParameter, request: UpcomingRequest) -> Response:
    return JSONResponse(sitting.upcoming(request.tab, request.showing))


@router.post("/leaving", status_code=204)
def leave(sitting: SittingParameter, request: UpcomingRequest) -> None:
    sitting.release(request.tab)


@router.post("/rulings")
def rule(change: ChangeParameter, sitting: SittingParameter, request: RulingRequest) -> Response:
    judging, judge = sitting.judging, reviewer_name(request.reviewer)
    if request.choice is None:
        return change.acknowledge(lambda: judging.undo(change.id, judge, request.dispute))
    decision = Decision(request.dispute, request.choice, typed_text(request.right_value) or None)
    return change.acknowledge(lambda: judging.rule(change.id, judge, decision))
