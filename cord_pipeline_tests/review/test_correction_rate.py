from datetime import UTC, date, datetime

from cord_pipeline.review.correction_rate import store_correction_rates
from cord_pipeline.review.queue import editing
from cord_pipeline.store.database import reading
from cord_pipeline.store.review.rates import CorrectionRate
from cord_pipeline.web.rate_chart import weekly_chart
from cord_pipeline_tests.review.queues import act, queued

ANSWER = {
    "prediction": {"a": "1", "b": "2", "c": "3", "d": "4"},
    "confidences": {"a": [0.1], "b": [0.75], "c": [0.75], "d": [0.99]},
}


def counts(home):
    return {
        (rate.dimension, rate.name): (rate.corrected, rate.fields)
        for rate in store_correction_rates(home)
    }


def test_the_rate_counts_finished_documents_by_key_slice_week_and_first_badge(home, monkeypatch):
    monkeypatch.setattr(editing, "now", lambda: datetime(2027, 1, 1, tzinfo=UTC))
    queued(home, [{"id": "1", **ANSWER}, {"id": "2", **ANSWER}], slices={"shop": "O'Neil"})
    queued(home, [{"id": "3", "err": "crashed"}], slices={"shop": "가게"})
    (home.root / "config.toml").write_text("[review]\nok = 5\nwarning = 1")
    act(home, 1, "edit", 0, text="7")
    act(home, 1, "delete", 1)
    act(home, 2, "delete", 0)
    act(home, 3, "add", values={"a": "1"})
    for number in (1, 3):
        act(home, number, "finish")
    assert counts(home) == {
        ("system", "mine"): (3, 5),
        ("key", "a"): (2, 2),
        ("key", "b"): (1, 1),
        ("key", "c"): (0, 1),
        ("key", "d"): (0, 1),
        ("slice", "shop=O'Neil"): (2, 4),
        ("slice", "shop=가게"): (1, 1),
        ("week", "2026-W53"): (3, 5),
        ("badge", "error"): (1, 1),
        ("badge", "warning"): (1, 2),
        ("badge", "ok"): (0, 1),
    }


def test_an_edit_back_to_the_prediction_and_an_addition_deleted_again_are_no_corrections(home):
    queued(home, [{"id": "1", **ANSWER}])
    act(home, 1, "edit", 0, text="7")
    act(home, 1, "edit", 0, text="1")
    act(home, 1, "add", values={"e": "5"})
    act(home, 1, "delete", 4)
    act(home, 1, "finish")
    assert counts(home)["system", "mine"] == (0, 4)


def test_the_table_holds_null_for_no_fields_and_loses_a_reopened_document(home):
    queued(home, [{"id": "1", "prediction": {}}])
    stored = []
    for action in ("finish", "undo"):
        act(home, 1, action)
        store_correction_rates(home)
        with reading(home) as db:
            stored.append(db.rows("FROM correction_rate SELECT documents, rate LIMIT 1"))
    assert stored == [[{"documents": 1, "rate": None}], []]


def test_the_chart_keeps_empty_weeks_and_draws_rates_to_scale():
    weeks = [("2026-W52", 20, 0), ("2027-W01", 5, 5)]
    chart = weekly_chart([CorrectionRate("s", "week", w, 1, 100, e, d, 0) for w, e, d in weeks])
    first, gap, last = chart.columns[-3:]
    assert (gap.monday, gap.rate) == (date(2026, 12, 28), None)
    ticks = dict(chart.ticks)
    assert (first.top, last.top) == (ticks["20%"], ticks["10%"])
