import csv
import json

import pytest

from cord_pipeline import score
from cord_pipeline.formats.labels import read_labels
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.tree import plain_tree

BOX = {"x": 10, "y": 20, "width": 30, "height": 5, "rotation": 0}
IMAGE = "/data/upload/3/8f1c2d3e-inv%201.jpg"


def results(total):
    return [
        {"id": "r", "from_name": "bbox", "type": "rectangle", "value": BOX},
        {"id": "r", "from_name": "label", "type": "labels", "value": {**BOX, "labels": ["total"]}},
        {"id": "r", "from_name": "words", "type": "textarea", "value": {**BOX, "text": [total]}},
        {"id": "s", "from_name": "seller", "type": "textarea", "value": {"text": ["Acme"]}},
        {"id": "t", "from_name": "kind", "type": "choices", "value": {"choices": ["invoice"]}},
        {"from_id": "r", "to_id": "s", "type": "relation"},
    ]


def task(*annotations, **more):
    return {"id": 7, "data": {"ocr": IMAGE}, "annotations": list(annotations), **more}


def read(source):
    return [(d.id, d.file_name, plain_tree(d.labels)) for d in read_labels(source)]


EXPECTED = [("7", "inv 1.jpg", {"total": "9", "seller": "Acme", "kind": "invoice"})]


def test_label_studios_json_gives_the_fields_of_the_annotation_that_counts():
    chosen = {"result": results("9"), "ground_truth": True, "lead_time": 3.5}
    skipped = {"result": [], "was_cancelled": True}
    assert read([task(chosen, {"result": results("8")}, skipped)]) == EXPECTED


def test_label_studios_csv_and_short_json_give_the_same_fields(tmp_path):
    row = {
        "annotation_id": 1,
        "annotator": 2,
        "id": 7,
        "lead_time": 3.5,
        "ocr": IMAGE,
        "bbox": [BOX],
        "label": [{**BOX, "labels": ["total"]}],
        "transcription": "9",
        "seller": "Acme",
        "kind": "invoice",
        "created_at": "2024-05-01T10:00:00Z",
    }
    with (tmp_path / "a.csv").open("w", newline="") as file:
        cells = [json.dumps(cell) if type(cell) is list else cell for cell in row.values()]
        csv.writer(file).writerows([row, cells])
    assert read(tmp_path / "a.csv") == read([row]) == EXPECTED


@pytest.mark.parametrize(
    ("broken", "message"),
    [(task(), "not annotated"), (task({"result": results("9")[:2]}), "labelled 'total', but no")],
)
def test_a_task_without_values_is_refused(broken, message):
    with pytest.raises(InputError, match=message):
        read([broken])


def test_as_answers_a_task_gives_its_predictions_and_never_its_labels():
    labelled = task({"result": results("9")})
    predicted = {**labelled, "predictions": [{"result": results("8")}]}
    assert score([predicted], [predicted]).headline == pytest.approx(2 / 3)
    both = [predicted, {**labelled, "id": 8}]
    with pytest.raises(InputError, match="labels would stand in for answers"):
        score(both, both)


def test_an_answer_finds_its_task_by_the_name_of_its_file():
    assert score([task({"result": results("9")})], {"inv 1": EXPECTED[0][2]}).headline == 1


def test_dociles_fields_and_line_items_are_scored_without_their_boxes():
    def field(kind, text, **more):
        return {"fieldtype": kind, "text": text, "bbox": [0.1, 0.1, 0.2, 0.2], "page": 0, **more}

    header = [field("vendor_name", "Acme")]
    cells = [field("quantity", text, line_item_id=row) for row, text in enumerate("23")]
    labels = {"a": {"field_extractions": header, "line_item_extractions": cells, "metadata": {}}}
    rows = [{"quantity": "2"}, {"quantity": "3"}]
    assert read(labels) == [("a", None, {"vendor_name": "Acme", "line_items": rows})]
    assert score(labels, {"a": [*header, cells[0]]}).headline == pytest.approx(0.8)
