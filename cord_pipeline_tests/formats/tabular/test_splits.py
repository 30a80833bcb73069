"""Data sets as `datasets` writes them, which must read as `datasets` reads them."""

import io

import datasets
import pandas
import pytest
from PIL import Image

from cord_pipeline.formats.labels import read_documents, read_labels
from cord_pipeline.formats.registry import read_entries
from cord_pipeline.model.errors import InputError

CARD = """---
configs:
- config_name: default
  data_files:
  - {split: test, path: a/test.parquet}
  - {split: test_ood, path: a/test_ood.parquet}
- config_name: ko
  data_dir: ko
dataset_info:
- config_name: default
  features:
  - {name: file, dtype: string}
  - {name: kind, dtype: {class_label: {names: [bill, receipt]}}}
---
"""


def write_files(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        pandas.DataFrame({"file": [name], "kind": [1]}).to_parquet(folder / name)


def labels_of(folder, split):
    return [d.labels for d in read_documents(read_entries(folder, "labels", None, split))]


@pytest.mark.parametrize(
    "names",
    [
        ["training.parquet", "testing.parquet"],
        ["training/0.parquet", "testing/0.parquet"],
        ["data/test_ood-00000-of-00001.parquet", "data/test-00000-of-00001.parquet"],
        ["test_ood-00000-of-00001.parquet", "test-00000-of-00001.parquet"],
    ],
)
def test_splits_are_kept_apart(tmp_path, names):
    write_files(folder := tmp_path / "set [1]", *names)
    assert [tree["file"] for tree in labels_of(folder, "test")] == [names[1:]]
    with pytest.raises(InputError, match="has the splits test, "):
        labels_of(folder, None)


def test_the_card_gives_the_splits_the_configs_and_the_classes(tmp_path):
    write_files(tmp_path, "a/test.parquet", "a/test_ood.parquet", "ko/test.parquet")
    (tmp_path / "README.md").write_text(CARD)
    assert labels_of(tmp_path, "test") == [{"file": ["a/test.parquet"], "kind": ["receipt"]}]
    assert labels_of(tmp_path, "ko/test") == [{"file": ["ko/test.parquet"], "kind": ["1"]}]


def test_a_card_cannot_lead_out_of_its_data_set(tmp_path):
    write_files(tmp_path, "set/a/test.parquet", "private.parquet")
    (tmp_path / "set/README.md").write_text(CARD.replace("a/test.", "../private."))
    with pytest.raises(InputError, match="its card points outside it"):
        labels_of(tmp_path / "set", "test")


def page(width):
    Image.new("L", (width, 4)).save(stream := io.BytesIO(), "PNG")
    return {"bytes": stream.getvalue(), "path": None}


@pytest.mark.parametrize("form", ["data set", "stream", "file"])
def test_cells_are_read_by_their_features(tmp_path, form):
    features = {
        "kind": datasets.ClassLabel(names=["bill", "receipt"]),
        "menu": datasets.List({"price": datasets.Value("float32")}),
        "tokens": datasets.List(datasets.Value("string")),
        "ner_tags": datasets.List(datasets.ClassLabel(names=["O", "B-total"])),
        "pages": datasets.List(datasets.Image()),
    }
    row = {"kind": 1, "menu": [{"price": 19.99}], "tokens": ["a", "9"], "ner_tags": [0, 1]}
    rows = [row | {"pages": [page(3), page(5)]}, row | {"kind": -1, "pages": [page(3)]}]
    source = datasets.Dataset.from_list(rows, datasets.Features(features))
    if form == "file":
        source.to_parquet(source := tmp_path / "a.parquet")
    first, second = read_labels(source.to_iterable_dataset() if form == "stream" else source)
    assert first.labels == {"kind": ["receipt"], "menu": [{"price": ["19.99"]}]}
    assert first.tags == ("O", "B-total")
    assert Image.open(io.BytesIO(first.source)).n_frames == 2
    assert ("kind" in second.labels, second.source) == (False, page(3)["bytes"])
