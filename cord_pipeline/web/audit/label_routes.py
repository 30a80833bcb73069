"""A version's doubted labels: their list, one document's, decisions, and the next version."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Body, Response
from fastapi.responses import JSONResponse, RedirectResponse

from cord_pipeline.model.documents import Document, DocumentKey
from cord_pipeline.model.places import places
from cord_pipeline.model.tree import Tree, Value
from cord_pipeline.model.versions import Version
from cord_pipeline.review.audit.mending import MendRequest, decide, freeze_mends, plan_mends
from cord_pipeline.review.audit.suspects import Suspicion, load_votes, suspicions
from cord_pipeline.review.rules.settings import configured_rules
from cord_pipeline.store.database import Database, reading
from cord_pipeline.store.evaluations import list_evaluations
from cord_pipeline.store.home import Home
from cord_pipeline.store.review.audit_views import PlacedDocument
from cord_pipeline.store.review.mends import Mend, load_mends
from cord_pipeline.store.versions import find_version, load_documents
from cord_pipeline.web.audit.pages import Position, address, find_placed, pages_of, render
from cord_pipeline.web.changes import ChangeParameter
from cord_pipeline.web.pages import HomeParameter, reviewer_name
from cord_pipeline.web.prepared import Prepared, PreparedParameter

router = APIRouter(prefix="/{version}/labels")


@dataclass(frozen=True)
class Label:
    value: Value
    suspicions: list[Suspicion]
    mend: Mend | None

    @property
    def suggestion(self) -> str | None:
        return next(
            (suspicion.suggestion for suspicion in self.suspicions if suspicion.suggestion), None
        )

    @property
    def is_open(self) -> bool:
        return bool(self.suspicions) and self.mend is None


class Listed(NamedTuple):
    position: int
    document: Document
    label: Label


@router.get("")
def list_page(home: HomeParameter, prepared: PreparedParameter, version: str) -> Response:
    with reading(home) as db:
        found = find_version(db, version)
        plan = plan_mends(db, found)
    return render(
        "suspects.html", version=found, plan=plan, listed=[*_listed(home, prepared, found)]
    )


@router.get("/next")
def next_open(
    home: HomeParameter, prepared: PreparedParameter, version: str, after: int = -1
) -> Response:
    """The next document with an undecided label, and after the last one the list."""
    found = find_version(home, version)
    waiting = (at for at, _, label in _listed(home, prepared, found, after) if label.is_open)
    return RedirectResponse(address(found.name, "labels", *islice(waiting, 1)))


@router.post("/freeze")
def freeze_next(
    home: HomeParameter, version: str, base: Annotated[str, Body()], digest: Annotated[str, Body()]
) -> Response:
    frozen = freeze_mends(home, version, base, digest)
    return JSONResponse({"version": frozen.version.name, "isNew": frozen.is_new})


@router.get("/{position}")
def document_page(
    home: HomeParameter, version: str, position: Position, back: str = ""
) -> Response:
    """`back` is the view of two rounds from which the reviewer came."""
    rules = configured_rules(home.config())
    with reading(home) as db:
        found = find_version(db, version)
        document = find_placed(db.home, version, position)
        key = (document.input_path, document.id)
        votes, mends = load_votes(db, found, document), load_mends(db, version)
        decisions = _decisions(db, found, document)
    doubts = list(suspicions(document.labels, rules, votes[key]))
    return render(
        "labels.html",
        version=found,
        document=document,
        decisions=decisions,
        back=back if back.startswith("/rounds/") else None,
        pages=pages_of(document.file),
        labels=_labels(found, key, document.labels, doubts, _by_label(mends)),
    )


@router.post("/{position}/mends")
def mend(
    change: ChangeParameter, version: str, position: Position, request: MendRequest
) -> Response:
    signed = replace(request, reviewer=reviewer_name(request.reviewer))

    def opened(db: Database) -> tuple[Version, PlacedDocument]:
        return find_version(db, version), find_placed(db.home, version, position)

    return change.answer(
        lambda db: decide(db, *opened(db), signed), lambda db: _decisions(db, *opened(db))
    )


def _decisions(db: Database, version: Version, document: PlacedDocument) -> dict[str, object]:
    """Give the document's decisions by path, as its page draws them."""
    key = (document.input_path, document.id)
    mends = [mend for mend in load_mends(db, version.name) if (mend.input_path, mend.idx) == key]
    outcomes = plan_mends(db, version).outcomes if mends else {}
    return {
        mend.path: {
            "decision": mend.decision,
            "text": mend.mended,
            "by": f"{mend.reviewer}, {mend.decided_at.date()}",
            "outcome": outcomes[mend]._asdict() if mend in outcomes else None,
        }
        for mend in mends
    }


def _listed(home: Home, prepared: Prepared, version: Version, after: int = -1) -> Iterator[Listed]:
    rules = configured_rules(home.config())
    with reading(home) as db:
        voters = [(e.name, e.answered_at, e.usable) for e in list_evaluations(db, version.name)]
        mends = _by_label(load_mends(db, version.name))

    def examine() -> list[tuple[Document, list[Suspicion]]]:
        with reading(home) as db:
            documents, votes = load_documents(db, version.name), load_votes(db, version)
        return [(d, list(suspicions(d.labels, rules, votes[d.key]))) for d in documents]

    examined = prepared.get(repr(("suspects", version.name, voters, rules)), examine)
    mended = {place[:2] for place in mends}
    return (
        Listed(position, document, label)
        for position, (document, found) in enumerate(examined)
        if position > after and (found or document.key in mended)
        for label in _labels(version, document.key, document.labels, found, mends)
        if label.suspicions or label.mend
    )


def _by_label(mends: Iterable[Mend]) -> dict[tuple[str, ...], Mend]:
    return {(mend.input_path, mend.idx, mend.path): mend for mend in mends}


def _labels(
    version: Version,
    key: DocumentKey,
    labels: Tree,
    found: list[Suspicion],
    mends: dict[tuple[str, ...], Mend],
) -> list[Label]:
    return [
        Label(value, [s for s in found if s.path == value.path], mends.get((*key, value.path)))
        for value in places(labels, version.scoring.kinds)
    ]
