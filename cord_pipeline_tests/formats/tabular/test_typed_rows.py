"""Rows whose ids are not their positions, in the forms that pandas gives them."""

import pandas
import pytest

from cord_pipeline.formats.answers.label_keys import LabelKeys
from cord_pipeline.formats.answers.predictions import read_predictions
from cord_pipeline.formats.answers.saved_answers import read_answers
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.reading import AS_FOUND

FRAME = pandas.DataFrame({"id": ["1", "0"], "prediction": [{"a": "one"}, {"a": "zero"}]})
ANSWERS = [Prediction("1", tree={"a": ["one"]}), Prediction("0", tree={"a": ["zero"]})]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("orient", ["columns", "index", "records", "table"])
def test_json_from_pandas_keeps_each_rows_id(tmp_path, orient, indent):
    FRAME.to_json(tmp_path / "answers.json", orient=orient, indent=indent)
    assert read_predictions(tmp_path / "answers.json") == ANSWERS


@pytest.mark.parametrize(
    "source",
    [
        FRAME.to_dict(),
        FRAME.to_dict("list"),
        FRAME.to_dict("index"),
        FRAME.set_index("id")["prediction"],
        FRAME.rename(columns={"id": "File Name"}),
    ],
)
def test_objects_from_pandas_keep_each_rows_id(source):
    assert read_predictions(source) == ANSWERS


def test_an_unnamed_index_of_texts_gives_a_parquet_files_ids(tmp_path):
    FRAME.set_index("id").rename_axis(None).to_parquet(tmp_path / "answers.parquet")
    assert read_predictions(tmp_path / "answers.parquet") == ANSWERS


def test_a_series_with_a_plain_index_is_a_list():
    assert read_predictions(FRAME["prediction"][::-1]) == [
        Prediction("0", tree={"a": ["zero"]}),
        Prediction("1", tree={"a": ["one"]}),
    ]


def test_a_field_called_id_does_not_replace_a_mappings_key():
    assert read_predictions({"0": {"id": "7"}}) == [Prediction("0", tree={"id": ["7"]})]


def test_ids_under_another_name_are_read_and_never_replaced_by_positions(tmp_path):
    frame = FRAME.rename(columns={"id": "doc_id"})
    frame.to_parquet(tmp_path / "answers.parquet")
    for source in (frame, frame.to_dict("records"), tmp_path / "answers.parquet"):
        answers, _ = read_answers(source, LabelKeys({}), AS_FOUND, None)
        assert [answer.id for answer in answers] == list(map(str, FRAME["id"]))


def test_a_code_in_a_column_with_gaps_and_a_float32_gain_no_digits(tmp_path):
    frame = pandas.DataFrame({"id": ["a", "b"], "code": [4500, None], "weight": [2.0, 3.0]})
    frame["price"] = pandas.Series([19.99, None], dtype="float32")
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_csv(tmp_path / "a.csv")
    for source in (frame, tmp_path / "a.parquet", tmp_path / "a.csv"):
        assert [answer.tree for answer in read_predictions(source)] == [
            {"code": ["4500"], "weight": ["2.0"], "price": ["19.99"]},
            {"weight": ["3.0"]},
        ]
