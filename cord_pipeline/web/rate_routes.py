"""The correction-rate page."""

from collections import defaultdict

from fastapi import APIRouter, Response

from cord_pipeline.model.scores import NORMALIZED
from cord_pipeline.review.field_scores import BADGES
from cord_pipeline.review.rules.settings import configured_rules
from cord_pipeline.store.review.rates import CorrectionRate, benchmarked, count_corrections
from cord_pipeline.web.pages import HomeParameter, render
from cord_pipeline.web.rate_chart import weekly_chart

router = APIRouter()


@router.get("/correction-rate")
def rate_page(home: HomeParameter, system: str = "") -> Response:
    rates = count_corrections(home)
    overall = {rate.system: rate for rate in rates if rate.dimension == "system"}
    system = system if system in overall else next(iter(overall), "")
    by: dict[str, list[CorrectionRate]] = defaultdict(list)
    for rate in rates:
        if rate.system == system:
            by[rate.dimension].append(rate)
    return render(
        "correction_rate.html",
        system=system,
        overall=overall,
        benchmarks=[
            (stored, total)
            for stored in benchmarked(home, system)
            for total in stored.summary.totals
            if total is stored.summary.lead or total.protocol == NORMALIZED
        ],
        chart=weekly_chart(by["week"]) if system else None,
        badges=[rate for badge in BADGES for rate in by["badge"] if rate.name == badge],
        keys=sorted(by["key"], key=lambda rate: (-rate.corrected, -(rate.rate or 0))),
        slices=by["slice"],
        weeks=by["week"],
        rules=configured_rules(home.config()),
    )
