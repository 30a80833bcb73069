import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cord_pipeline.formats.answers.predictions import read_predictions
from cord_pipeline.formats.answers.saved_answers import read_saved_answers
from cord_pipeline.library import read_benchmark
from cord_pipeline.review.rules.settings import Rules
from cord_pipeline.review.thresholds.curve import Scored, choose_point, draw_curve, more_documents
from cord_pipeline.review.thresholds.monitoring import breaks_promise
from cord_pipeline.review.thresholds.quality import calibration, errors_in_lowest_fifth
from cord_pipeline.review.thresholds.scorer import Scorer
from cord_pipeline.review.thresholds.study import study_answers
from cord_pipeline_tests.review.thresholds.shop import labels, lines, mine


def studied(answers, seconds=None, truth=labels, schema=None):
    documents, config = read_benchmark(lines(truth, key="labels"), None, None, schema)
    readers = {name: read_predictions(read) for name, read in (seconds or {}).items()}
    return study_answers(documents, read_predictions(answers), readers, config, Rules())


def singles(scores, wrong):
    return Scored(np.array(scores, float), np.array(wrong, bool), np.arange(len(scores)))


def test_a_documents_scores_do_not_depend_on_its_own_labels():
    def relabelled(number):
        return labels(number) | ({"store": "Another", "paid": "1.00"} if number == 7 else {})

    before, after = (studied(lines(mine), truth=truth).answers for truth in (labels, relabelled))
    assert before[7].scores == after[7].scores
    assert sum(one.scores != other.scores for one, other in zip(before, after, strict=True)) == 90


def with_confidences(line):
    is_wrong = line["prediction"]["paid"] == "999.99"
    return line | {"confidences": {"paid": [0.4 if is_wrong else 0.99]}}


def page_text(number):
    return {"id": f"d{number:03}", "text_blocks": [{"text": t} for t in labels(number).values()]}


@pytest.mark.parametrize(
    ("answers", "seconds"),
    [
        (lines(mine), {"other": lines(labels)}),
        (list(map(with_confidences, lines(mine))), None),
        (lines(mine), {"ocr": list(map(page_text, range(100)))}),
    ],
    ids=["second reader", "confidences", "the page's words"],
)
def test_each_kind_of_evidence_puts_the_wrong_values_last(answers, seconds):
    values = studied(answers, seconds).values()
    assert values.wrong.sum() == 10
    assert values.scores[values.wrong].max() < values.scores[~values.wrong].min()


def test_an_omitted_value_makes_its_document_wrong_and_a_second_reader_shows_it():
    study = studied(lines(mine), {"other": lines(labels)})
    everything, amounts = study.documents(), study.documents(["paid"])
    assert (everything.wrong[5], everything.scores[5]) == (True, 0)
    assert not amounts.wrong[5]
    assert amounts.scores[5] > 90


def test_a_key_that_the_schema_requires_is_a_doubt_without_a_second_reader():
    schema = {"properties": {key: {"type": "string"} for key in labels(0)}, "required": ["code"]}
    scores = studied(lines(mine), schema=schema).documents().scores
    assert list(np.flatnonzero(scores == 0)) == list(range(5, 100, 10))


def test_a_document_that_the_second_reader_failed_on_never_passes():
    second = [{"id": "d000", "err": "timeout"}, *lines(labels)[1:]]
    assert list(studied(lines(labels), {"other": second}).documents().scores[:2] > 0) == [0, 1]


def test_a_scorer_comes_back_from_its_record():
    scorer = studied(lines(mine), {"other": lines(labels)}).scorer
    assert Scorer.restore(scorer.record()) == scorer


def test_59_documents_without_an_error_show_5_percent_and_58_do_not():
    enough, too_few = (singles([99] * count, [False] * count) for count in (59, 58))
    assert choose_point(draw_curve(enough), 0.05).passing == 59
    assert choose_point(draw_curve(too_few), 0.05) is None
    # 149 would show 2%, and the forecast goes in steps of 5%.
    assert 149 <= 59 + more_documents(enough, 59, 0.02) <= 157


def test_more_documents_do_not_help_a_system_that_errs_too_often():
    assert more_documents(singles([90] * 100, [True] * 10 + [False] * 90), 100, 0.05) is None


@given(st.lists(st.tuples(st.integers(0, 100), st.booleans(), st.integers(0, 30)), min_size=1))
def test_a_looser_threshold_passes_more_and_promises_less(rows):
    scores, wrong, documents = map(np.array, zip(*rows, strict=True))
    curve = draw_curve(Scored(scores.astype(float), wrong, documents))
    assert [p.bound for p in curve] == sorted(p.bound for p in curve)
    for point in curve:
        passing = [is_wrong for score, is_wrong, _ in rows if score >= point.threshold]
        assert (point.passing, point.wrong) == (len(passing), sum(passing))
        assert point.threshold > 0
        assert point.error <= point.bound <= 1


def test_tied_scores_share_the_places_of_the_lowest_fifth():
    assert errors_in_lowest_fifth(singles([50] * 10, [True] * 2 + [False] * 8)) == 0.2


def test_a_promise_is_broken_by_more_errors_than_chance_explains():
    assert not breaks_promise([], 0.05)
    assert not breaks_promise([True] + [False] * 4, 0.05)  # p = 0.23
    assert breaks_promise([True] * 2 + [False] * 3, 0.05)  # p = 0.023
    assert breaks_promise([False] * 1000 + [True] * 10, 0.05)


@pytest.mark.parametrize(
    ("system", "second", "alone"), [("qwen", "donut", 0.53), ("donut", "qwen", 0.39)]
)
def test_on_cord_a_second_reader_finds_most_errors_and_90_means_nine_in_ten(
    cord, system, second, alone
):
    documents, config = read_benchmark(cord / "labels.jsonl", None, None)
    ours, theirs = (
        read_saved_answers(cord / f"predictions/{name}.jsonl", documents)[1]
        for name in (system, second)
    )
    single, paired = (
        study_answers(documents, ours, seconds, config, Rules()).values()
        for seconds in ({}, {second: theirs})
    )
    assert errors_in_lowest_fifth(single) >= alone
    assert errors_in_lowest_fifth(paired) >= 0.78
    for band in calibration(paired):
        assert band.values < 100 or abs(band.mean_score - 100 * band.right) < 6
