"""The screen of two rounds, and the document that it asks for."""

from collections.abc import Sequence
from typing import NamedTuple

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import JSONResponse, RedirectResponse
from markupsafe import Markup

from cord_pipeline.comparison.side_by_side.lines import document_lines
from cord_pipeline.comparison.stored import StoredRounds
from cord_pipeline.store.database import reading
from cord_pipeline.store.home import Home
from cord_pipeline.store.review.audit_views import document_named
from cord_pipeline.store.review.mends import load_mends
from cord_pipeline.store.versions import require_labels
from cord_pipeline.web.audit.pages import address, pages_of
from cord_pipeline.web.pages import HomeParameter, render
from cord_pipeline.web.prepared import Prepared, PreparedParameter
from cord_pipeline.web.rounds.screen import document_json, draw_screen
from cord_pipeline.web.rounds.stored import (
    PAIR,
    Choice,
    ChosenPair,
    PairParameter,
    choose_pair,
    list_choices,
    round_history,
)

router = APIRouter(prefix="/rounds")


class Screen(NamedTuple):
    markup: Markup
    protocol: str | None  # that judges its values


@router.get("")
def choice_page(
    home: HomeParameter, version: str = "", baseline: str = "", candidate: str = ""
) -> Response:
    """Go to the chosen rounds; without a choice, to the latest round and its baseline."""
    choices = list_choices(home)
    choice = _chosen(choices, version)
    if choice and baseline and candidate:
        pair = choose_pair(home, choice.version.name, choice.input_path, baseline, candidate)
    elif choice and len(choice.rounds) > 1:
        pair = ChosenPair(choice, *choice.latest_pair())
    else:
        return render("rounds/too_few.html", choices=choices, choice=choice, pair=None)
    return RedirectResponse(pair.address, 303)


@router.get(PAIR)
def pair_page(home: HomeParameter, pair: PairParameter, prepared: PreparedParameter) -> Response:
    if not pair.choice.version.has_labels:
        return RedirectResponse(pair.address, 303)
    screen = _screen(home, pair, prepared)
    choices = list_choices(home)
    return render("rounds/page.html", choices=choices, choice=pair.choice, pair=pair, screen=screen)


@router.get(PAIR + "/document")
def document(
    home: HomeParameter, pair: PairParameter, prepared: PreparedParameter, id: str
) -> Response:
    protocol, version = _screen(home, pair, prepared).protocol, pair.choice.version.name
    with reading(home) as db:
        placed = document_named(db, version, pair.choice.input_path, id)
        if placed is None:
            raise HTTPException(404, f"{version} has no document '{id}'.")
        rounds = pair.stored(home)
        lines = document_lines(
            *(list(r.judgements(protocol, id)) if protocol else [] for r in rounds)
        )
        answers, mends = [side.prediction(id) for side in rounds], load_mends(db, version)
    pages = range(pages_of(placed.file))
    return JSONResponse(
        {
            **document_json(lines, answers, (pair.baseline.name, pair.candidate.name)),
            "pages": [address(version, "images", placed.position, page) for page in pages],
            "audit": address(version, "labels", placed.position),
            "mends": [
                (mend.path, mend.mended, mend.reviewer)
                for mend in mends
                if (mend.input_path, mend.idx, mend.decision) == (placed.input_path, id, "accepted")
            ],
        }
    )


def _chosen(choices: Sequence[Choice], name: str) -> Choice | None:
    named = [choice for choice in choices if name in ("", choice.name, choice.version.name)]
    if name and not named:
        raise HTTPException(404, f"There is no version '{name}' with a round.")
    return min(named, key=lambda choice: len(choice.rounds) < 2, default=None)


def _screen(home: Home, pair: ChosenPair, prepared: Prepared) -> Screen:
    require_labels(pair.choice.version)

    def draw() -> Screen:
        rounds = StoredRounds(home, pair.choice.version, pair.choice.input_path)
        compared = rounds.pair(pair.baseline, pair.candidate)
        history = round_history(home, compared.comparison.signature)
        markup = draw_screen(compared, list(compared.lines()), history)
        values = compared.comparison.values
        return Screen(markup, values.protocol if values else None)

    return prepared.get(f"screen {pair.state}", draw)
