import pytest

from cord_pipeline.formats.answers.joining import join
from cord_pipeline.formats.answers.predictions import read_predictions
from cord_pipeline.formats.labels import read_labels
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import Block, Prediction, Region, Word, answer_record
from cord_pipeline_tests.conftest import write_jsonl


def test_saved_answers_are_read_back_exactly(tmp_path):
    word = Word("Tea", 0.5, (1.5, 2, 3, 4), 1)
    answers = [
        Prediction(
            "004",
            "xml",
            tree={"m": [{"a": ["1", "2"]}], "m.b": ["x"], "t": [{"b": ["3"]}], "t.b": ["4"]},
            cells=(Block("Tea", (1, 2, 3, 4), 1, 0, True, (word,)),),
            text_blocks=(Block("Thanks"),),
            confidences={"m[0].a[1]": (0.0, 1.0), "t.b": (0.2,), "t[0].b": (0.3,)},
            boxes={"m.b": Region((1, 2, 3, 4), 2)},
            words=(word,),
            tags=("B-nm",),
            sec=0.0,
            repairs=("closed tag", "closed tag"),
            input_tokens=0,
            output_tokens=7,
        ),
        Prediction("2", err="timed out", sec=30.0),
        Prediction("3", missing=True),
        Prediction("4", tree={}),
        Prediction("5"),
    ]
    assert (
        read_predictions(write_jsonl(tmp_path / "a.jsonl", map(answer_record, answers))) == answers
    )


def test_a_broken_answer_in_a_good_file_fails_only_its_document():
    records = [{"id": 1, "prediction": "Sorry.", "sec": 2}, {"id": 2, "prediction": {"a": 1}}]
    first, second = read_predictions(records)
    assert (first.status, first.sec, second.status) == ("failed", 2, "answered")


def test_an_unreadable_file_in_a_folder_fails_only_its_document(tmp_path):
    contents = [b'{"a": 1}', b'{"a": ', b"\x89PNG\0\0\0", b"", b'{"cells": ["x"], "sec": 1}']
    for number, content in enumerate(contents):
        (tmp_path / f"{number}.json").write_bytes(content)
    answers = read_predictions(tmp_path)
    assert [each.status for each in answers] == ["answered", *["failed"] * 3, "answered"]
    assert not any(str(tmp_path) in (each.err or "") for each in answers)


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"predicton": {"a": 1}}, "Did you mean 'prediction'"),
        ({"prediction": {}, "error": "timeout"}, "Did you mean 'err'"),
        ({"prediction": {}, "confidence": {"a": 1}}, "Did you mean 'confidences'"),
        ({"output": {"a": 1}}, "only output"),
        ({"ground_truth": {"a": 1}, "pred": {"a": 2}}, "only ground_truth, pred"),
        ({"prediction": {}, "sec": "soon"}, "'sec' must be a number"),
        ({"cells": "Tea"}, "'cells' must be a list"),
    ],
)
def test_a_faulty_record_is_refused_and_never_scored_as_empty(record, message):
    with pytest.raises(InputError, match=message):
        read_predictions([{"id": 1, **record}])


def test_a_systems_own_keys_may_stand_beside_its_answer():
    record = {"id": 1, "prediction": {"a": 1}, "model": "x", "confidence": 0.9, "error": None}
    assert read_predictions([record]) == [Prediction("1", tree={"a": ["1"]})]


def test_labels_serve_as_answers_but_never_in_place_of_a_missing_one():
    labels = {"id": 1, "ground_truth": '{"gt_parse": {"a": 1}}'}
    assert read_predictions([labels]) == [Prediction("1", tree={"a": ["1"]})]
    with pytest.raises(InputError, match="no 'prediction'"):
        read_predictions([labels, {**labels, "id": 2, "prediction": {}}])


def test_a_repeated_id_is_refused():
    with pytest.raises(InputError, match="the id 1 is repeated"):
        read_predictions([{"id": 1, "prediction": {}}, {"idx": "1", "prediction": {}}])


def test_qwens_raw_outputs_read_as_its_plain_ones(cord):
    documents = read_labels(cord / "labels.jsonl")
    raw, plain = (
        join(documents, read_predictions(cord / "predictions" / name), name)
        for name in ("qwen-raw", "qwen.jsonl")
    )
    assert raw == plain
    assert {answer.status for answer in raw} == {"answered"}


def test_an_answer_under_an_unknown_key_is_refused_even_beside_a_blank_err():
    with pytest.raises(InputError, match="only output"):
        read_predictions([{"id": 1, "output": {"a": "x"}, "err": None}])
    assert read_predictions([{"id": 1, "model": "m", "err": "timeout"}])[0].status == "failed"


@pytest.mark.parametrize("stray", ["metadata.json", "config.json", "scores.parquet"])
def test_a_runs_own_files_in_a_folder_are_no_documents(tmp_path, stray):
    for name in ("1.json", "2.json", stray):
        (tmp_path / name).write_text('{"a": "x"}')
    for read in (read_labels, read_predictions):
        assert [each.id for each in read(tmp_path)] == ["1", "2"]


def test_a_folder_of_several_systems_is_refused_and_not_read_as_one_of_them(tmp_path):
    write_jsonl(tmp_path / "donut.jsonl", [{"id": 1, "prediction": {}}])
    (tmp_path / "qwen").mkdir()
    (tmp_path / "qwen" / "1.json").write_text("{}")
    with pytest.raises(InputError, match=r"holds donut\.jsonl, and also documents in qwen"):
        read_predictions(tmp_path)
