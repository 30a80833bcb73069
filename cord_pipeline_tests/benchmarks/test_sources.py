import json

import pyarrow
import pytest
from pyarrow import parquet

from cord_pipeline.benchmarks.sources import load_source
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.selection import Taken
from cord_pipeline.model.versions import Provenance
from cord_pipeline_tests.conftest import write_jsonl

COMMIT = "c0ffee" * 6 + "c0de"


def write_hub_folder(folder):
    """Laid out as CORD is on the hub: two rows a shard, each with its image."""
    (folder / "data").mkdir(parents=True)
    (folder / "README.md").write_text("---\nlicense: cc-by-4.0\n---\nlicense: none\n")
    for name in ("test-00000-of-00002-9c2", "test-00001-of-00002-1ab", "train-00000-of-00001-b4a"):
        rows = [
            {
                "image": {"bytes": f"{name} {row}".encode(), "path": None},
                "ground_truth": json.dumps({"gt_parse": {"shard": name[:10], "row": row}}),
            }
            for row in range(2)
        ]
        features = {
            "image": {"_type": "Image"},
            "ground_truth": {"dtype": "string", "_type": "Value"},
        }
        metadata = {"huggingface": json.dumps({"info": {"features": features}})}
        table = pyarrow.Table.from_pylist(rows, metadata=metadata)
        parquet.write_table(table, folder / "data" / f"{name}.parquet")
    return folder


def test_a_parquet_folder_gives_the_first_rows_of_its_split(tmp_path):
    documents, provenance = load_source(
        str(write_hub_folder(tmp_path / "cord")), split="test", first=3
    )
    assert [(each.id, each.split) for each in documents] == [(id, "test") for id in "012"]
    assert documents[2].labels == {"shard": ["test-00001"], "row": ["0"]}
    assert documents[2].source == b"test-00001-of-00002-1ab 0"
    selection = (Taken("test", 3),)
    assert provenance == Provenance("cord", None, "cc-by-4.0", selection)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, r"the splits test, train\. Choose one with --split"),
        ({"split": "tests"}, "Did you mean 'test'"),
        ({"split": "test", "first": 5}, "only 4 documents in the split test, not 5"),
        ({"split": "test", "first": 0}, "1 or more"),
    ],
)
def test_a_selection_that_cannot_be_met_is_refused(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        load_source(str(write_hub_folder(tmp_path)), **options)


def test_a_missing_or_damaged_shard_is_refused(tmp_path):
    next(write_hub_folder(tmp_path).glob("data/test-00000*")).unlink()
    next(tmp_path.glob("data/train*")).write_bytes(b"PAR1 and no more")
    with pytest.raises(InputError, match="1 files for the split 'test', whose names say 2"):
        load_source(str(tmp_path), split="test")
    with pytest.raises(InputError, match=r"b4a\.parquet is damaged"):
        load_source(str(tmp_path), split="train")


def test_first_keeps_every_input_path_of_its_documents(tmp_path):
    records = [
        {"id": id, "input_path": path, "labels": {}} for path in ("ocr", "xml") for id in "ba"
    ]
    documents, _ = load_source(str(write_jsonl(tmp_path / "l.jsonl", records)), first=1)
    assert [document.key for document in documents] == [("ocr", "b"), ("xml", "b")]


def test_a_split_is_chosen_by_its_name_in_the_labels_or_by_its_folder(tmp_path):
    records = [
        {"file_name": f"{split}.png", "gt_parse": {}, "meta": {"split": split}} for split in "ab"
    ]
    path = write_jsonl(tmp_path / "test/metadata.jsonl", records)
    assert [each.id for each in load_source(str(path), split="b")[0]] == ["b"]
    assert [each.split for each in load_source(str(tmp_path), split="test")[0]] == ["test"] * 2


@pytest.mark.parametrize("name", ["../secret.png", "..\\secret.png", "link.png", "/a.png", "C:\\a"])
def test_a_file_name_outside_the_folder_is_refused(tmp_path, name):
    (tmp_path / "secret.png").touch()
    path = write_jsonl(tmp_path / "set/l.jsonl", [{"id": 7, "file_name": name, "labels": {}}])
    (tmp_path / "set/link.png").symlink_to(tmp_path / "secret.png")
    with pytest.raises(InputError, match=r"document 7.*outside the list's folder"):
        load_source(str(path))


def test_a_snapshot_in_the_hubs_cache_may_link_to_its_own_blobs(tmp_path):
    repository = tmp_path / "datasets--acme--receipts"
    snapshot = repository / "snapshots" / COMMIT
    write_jsonl(repository / "blobs/1", [{"file_name": "a.png", "labels": {}}])
    (repository / "blobs/2").write_bytes(b"image")
    snapshot.mkdir(parents=True)
    (snapshot / "metadata.jsonl").symlink_to("../../blobs/1")
    (snapshot / "a.png").symlink_to("../../blobs/2")
    [document], provenance = load_source(str(snapshot))
    assert document.source.read_bytes() == b"image"
    assert provenance == Provenance("hf:acme/receipts", COMMIT)


@pytest.mark.parametrize(
    ("name", "text", "licence"),
    [
        (
            "README.md",
            "---\nlicense:\n- mit\n- 'odc-by' # data\ntags:\n- ocr\n---\n",
            "mit, odc-by",
        ),
        ("LICENSE.txt", "Attribution-NonCommercial 4.0\nInternational", "cc-by-nc-4.0"),
        ("LICENSE", "All rights reserved.", None),
    ],
)
def test_the_licence_beside_the_labels_is_recorded_where_it_is_known(tmp_path, name, text, licence):
    (tmp_path / name).write_text(text)
    path = write_jsonl(tmp_path / "l.jsonl", [{"id": 1, "labels": {}}])
    assert load_source(str(path))[1] == Provenance("l.jsonl", None, licence)


def test_the_real_data_carries_its_licences(cord, invoices):
    assert load_source(str(cord), split="test", first=100)[1].licence == "cc-by-4.0"
    assert load_source(str(invoices / "labels.jsonl"))[1].licence == "apache-2.0"
