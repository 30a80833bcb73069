import io

import pytest
from PIL import Image

from cord_pipeline.formats.answers.predictions import read_predictions
from cord_pipeline.formats.labels import read_labels
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import Prediction

TREES = [{"a": ["1"]}, {"a": ["2"]}]


@pytest.mark.parametrize(
    "source",
    [[{"a": 1}, '{"a": 2}'], {0: {"a": 1}, "1": '{"a": "2"}'}, ({"a": 1}, {"a": 2})],
)
def test_a_list_takes_its_positions_as_ids_and_a_mapping_its_keys(source):
    assert read_labels(source) == [Document("0", TREES[0]), Document("1", TREES[1])]
    assert read_predictions(source) == [
        Prediction("0", tree=TREES[0]),
        Prediction("1", tree=TREES[1]),
    ]


def test_the_projects_own_objects_are_taken_as_they_are():
    documents, answers = [Document("x", TREES[0])], [Prediction("x", "xml", TREES[0])]
    assert (read_labels(documents), read_predictions(answers)) == (documents, answers)


def test_a_data_frame_is_a_table_whose_index_may_be_its_ids():
    import pandas as pd

    frame = pd.DataFrame({"id": ["x", "y"], "a": pd.array([1, None]), "b": [None, 2.5]})
    expected = [Document("x", {"a": ["1"]}), Document("y", {"b": ["2.5"]})]
    assert read_labels(frame) == read_labels(frame.set_index("id")) == expected
    flattened = pd.json_normalize([{"id": "x", "prediction": {"t": {"a": 1}}, "sec": 2}])
    assert read_predictions(flattened) == [Prediction("x", tree={"t": [{"a": ["1"]}]}, sec=2)]


def test_a_data_set_keeps_its_images_undecoded():
    import datasets

    Image.new("RGB", (2, 2)).save(png := io.BytesIO(), "PNG")
    rows = {"image": [{"bytes": png.getvalue(), "path": None}], "ground_truth": ['{"a": 1}']}
    dataset = datasets.Dataset.from_dict(rows).cast_column("image", datasets.Image())
    [document] = read_labels(dataset)
    assert (document, document.source) == (Document("0", TREES[0]), png.getvalue())
    with pytest.raises(InputError, match="the splits test"):
        read_labels(datasets.DatasetDict(test=dataset))


def test_what_holds_no_documents_is_refused():
    with pytest.raises(InputError, match="cannot be of type int"):
        read_labels(7)
