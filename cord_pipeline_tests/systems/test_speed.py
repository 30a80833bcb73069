from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.versions import Evaluation, Prices, Speed
from cord_pipeline.systems.speed import measure_speed

BILLED = Prediction("a", input_tokens=1000, output_tokens=200)


def evaluation(**known):
    return Evaluation("b-v1", "s", 1, ("default",), "http", "", datetime.now(UTC), **known)


@given(st.lists(st.floats(0, 1000), min_size=1, max_size=40))
def test_latencies_are_numpys_percentiles(seconds):
    speed = measure_speed(evaluation(), [Prediction("a", sec=each) for each in seconds])
    assert [speed.median_sec, speed.p95_sec] == pytest.approx(np.percentile(seconds, [50, 95]))


def test_what_was_not_measured_is_unknown():
    priced = evaluation(prices=Prices(1, 1, 1))
    assert measure_speed(priced, [Prediction("a"), Prediction("b", missing=True)]) == Speed()
    assert measure_speed(priced, []) == Speed()


# 100 documents in 200 s are 1,800 an hour, so 1,000 of them take 5/9 of an hour.
@pytest.mark.parametrize(
    ("prices", "predictions", "cost"),
    [
        (Prices(), [BILLED], None),
        (Prices(per_hour=0), [BILLED], 0),
        (Prices(per_hour=0.9), [Prediction("a")], 0.5),
        (Prices(None, 2, 10), [BILLED], 4),
        (Prices(0.9, 2, 10), [BILLED], 4.5),
        (Prices(None, 2, 10), [BILLED, Prediction("b", err="500", sec=1)], 2),
        (Prices(None, 2, 10), [BILLED, Prediction("b", err="no file")], 4),
        (Prices(None, 2, 10), [Prediction("b", err="cut", input_tokens=0, output_tokens=500)], 5),
        (Prices(None, 2, None), [BILLED], None),
        (Prices(0.9, 2, 10), [BILLED, Prediction("b")], None),
    ],
)
def test_cost_is_time_plus_tokens_and_unknown_if_a_priced_part_is(prices, predictions, cost):
    speed = measure_speed(
        evaluation(prices=prices, run_seconds=200, run_documents=100), predictions
    )
    assert speed.documents_per_hour == 1800
    assert speed.cost_per_1000 == pytest.approx(cost)


def test_one_of_two_input_paths_is_not_given_the_throughput_of_both():
    run = evaluation(prices=Prices(per_hour=1), run_seconds=200, run_documents=100)
    both = replace(run, input_paths=("ocr", "xml"))
    assert measure_speed(both, [Prediction("a", "ocr", sec=3)]) == Speed(3, 3)


def test_priced_saved_outputs_cost_their_own_seconds():
    saved = replace(evaluation(prices=Prices(per_hour=0.9)), kind="saved")
    speed = measure_speed(saved, [Prediction("a", sec=1), Prediction("b", sec=3)])
    assert (speed.documents_per_hour, speed.cost_per_1000) == (1800, pytest.approx(0.5))
