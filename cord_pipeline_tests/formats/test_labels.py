import json
import subprocess
import sys
import unicodedata

import pytest

from cord_pipeline.formats.labels import read_labels
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.tree import tree_values

ONE, TWO = '{"id": "007", "labels": {"a": 1.50}}', '{"idx": 2, "labels": {"a": "x\u2028y"}}'
DOCUMENTS = [Document("007", {"a": ["1.50"]}), Document("2", {"a": ["x\u2028y"]})]


def saved(tmp_path, text, name="labels.jsonl"):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text(text, encoding="utf-8", newline="")
    return tmp_path / name


@pytest.mark.parametrize(
    "text",
    [
        f"{ONE}\n{TWO}",
        f"\ufeff\r\n{ONE}\r\n \r\n\ufeff{TWO}\r\n",
        f"```json\n{ONE}\n{TWO}\n```\n",
        f"// March\n[{ONE},\n{TWO}]",
        f'{{"version": 1, "documents": [{ONE}, {TWO}]}}',
        f"{ONE}{TWO}".replace(", ", ",\n  "),
        f"{ONE}\n{TWO}".replace('"id"', '"ID"').replace("labels", "Labels"),
        '{"007": {"a": 1.50}, "2": {"labels": {"a": "x\u2028y"}}}',
    ],
)
def test_every_shape_of_json_file_gives_the_same_documents(tmp_path, text):
    assert read_labels(saved(tmp_path, text)) == DOCUMENTS


@pytest.mark.parametrize(
    "held",
    [
        {"gt_parse": {"a": "1"}, "valid_line": []},
        {"ground_truth": {"a": "1"}},
        {"ground_truth": '{"a": 1}'},
        {"ground_truth": json.dumps({"gt_parse": {"a": "1"}, "meta": {"image_id": 3}})},
    ],
)
def test_the_tree_is_found_under_each_of_its_keys(held):
    assert read_labels([{"id": 1, **held}]) == [Document("1", {"a": ["1"]})]


def test_a_record_keeps_its_attributes(tmp_path):
    attributes = {"input_path": "xml", "note": "blurred", "file_name": "scans\\a.b.png"}
    record = {"slices": {"year": 2024, "shop": None}, "words": ["a"], "tags": ["S-x"], **attributes}
    [document] = read_labels(saved(tmp_path, json.dumps(record)))
    assert document == Document("a.b", {}, slices={"year": "2024"}, tags=("S-x",), **attributes)
    assert document.source == tmp_path / "scans/a.b.png"


def test_a_file_whose_name_macos_decomposed_is_found(tmp_path):
    image = saved(tmp_path, "", unicodedata.normalize("NFD", "영수증.png"))
    [document] = read_labels(saved(tmp_path, '{"file_name": "영수증.png", "labels": {}}'))
    assert document.source.samefile(image)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{ONE}\n{TWO[:-5]}", "line 2: the JSON is not valid"),
        (f"{ONE}\n{ONE}", r"line 2: the id 007 is repeated.*line 1"),
        ('{"1": {"a": 1}, "1": {"a": 2}}', "the id 1 is repeated"),
        ('{"labels": {"a": 1}}', "line 1: the document has no id"),
        ('[{"a": 1}]', "item 1: the document has no id"),
        ('{"id": 1, "lables": {"a": 1}}', "Did you mean 'labels'"),
        ('{"id": 1, "labels": {}, "slice": {"a": 1}}', "Did you mean 'slices'"),
        ('{"id": 1, "prediction": {}}', r"\(document 1\): there is no 'labels'.*only prediction"),
        ('{"id": 1, "labels": {}, "labels": {"a": 1}}', "'labels' is given twice"),
        ('{"id": 1, "labels": {}, "gt_parse": {}}', "only one of"),
        ('{"id": 1, "ground_truth": "{oops"}', r"\(document 1\): the JSON is not valid"),
        ('{"id": 1, "words": ["a"], "tags": ["O", "O"]}', "1 words have 2 tags"),
        ('{"id": 1, "tags": ["total"]}', "not BIO or BIOES"),
        ('{"id": 1, "labels": ' + "[" * 100_000, "nesting is over the limit"),
        ("id,total\n1,9\n", "Name a table .csv"),
        ("\n", "no documents"),
    ],
    ids=lambda held: held[:30],
)
def test_a_broken_file_is_refused_with_the_place_and_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"labels\.jsonl.*{message}"):
        read_labels(saved(tmp_path, text))


def test_a_folder_is_read_in_counting_order_with_each_documents_file(tmp_path):
    for name in ("10.json", "2.json", "3.JSON", "2.xml", "2.png", "scans/10.pdf", "._2.json"):
        saved(tmp_path, '{"a": 1}', name)
    saved(tmp_path, "junk", ".DS_Store")
    saved(tmp_path, "junk", "__MACOSX/4.json")
    found = [(document.id, document.file_name) for document in read_labels(tmp_path)]
    assert found == [("2", "2.png"), ("3", None), ("10", "scans/10.pdf")]


def test_one_broken_file_in_a_folder_of_labels_is_bad_input(tmp_path):
    saved(tmp_path, '{"a": ', "7.json")
    with pytest.raises(InputError, match=r"7\.json.*not valid"):
        read_labels(tmp_path)


@pytest.mark.parametrize("name", ["metadata.jsonl", "labels.jsonl"])
def test_a_folder_with_an_index_is_read_as_that_file(tmp_path, name):
    saved(tmp_path, f"{ONE}\n{TWO}", name)
    saved(tmp_path, "{}", "settings.json")
    assert read_labels(tmp_path) == DOCUMENTS


def test_cords_labels_hold_1301_values(cord):
    documents = read_labels(cord / "labels.jsonl")
    assert [document.id for document in documents] == [str(number) for number in range(100)]
    assert sum(len(tree_values(document.labels)) for document in documents) == 1301
    assert sum(bool(each.source and each.source.is_file()) for each in documents) == 93


def test_the_readers_import_nothing_heavy():
    code = "import sys, cord_pipeline.formats.answers.predictions; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"openpyxl", "pyarrow", "datasets", "pandas", "PIL"}.isdisjoint(loaded)
