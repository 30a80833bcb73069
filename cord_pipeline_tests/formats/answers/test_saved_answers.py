import json
import random
import shlex

import pytest

from cord_pipeline import score
from cord_pipeline.formats.answers.answer_reader import read_answer
from cord_pipeline.formats.answers.saved_answers import read_saved_answers
from cord_pipeline.formats.labels import read_labels
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import Region
from cord_pipeline.model.reading import ReadingOptions
from cord_pipeline.model.tree import plain_tree
from cord_pipeline_tests.conftest import write_jsonl

ROWS = [{"name": "Tea", "price": "4.50"}, {"name": "Pie", "price": "8.00"}]
A = {"seller": "Acme", "total": "12.50", "items": ROWS}
B = {"seller": "Bolt", "total": "7.00"}
LABELS = {"a": A, "b": B}


def read(source, labels=LABELS, **options):
    return read_saved_answers(source, read_labels(labels), ReadingOptions(**options))


def trees(source, labels=LABELS, **options):
    return [p.tree and plain_tree(p.tree) for p in read(source, labels, **options).predictions]


def records(wrap):
    return [{"id": id, **wrap(tree)} for id, tree in LABELS.items()]


@pytest.mark.parametrize(
    ("wrap", "place"),
    [
        (lambda tree: {"status": "ok", "data": tree}, "data"),
        (lambda tree: {"total": "1", "result": {"fields": tree}}, "result.fields"),
        (lambda tree: {"results": [{"value": tree}]}, "results.0.value"),
        (lambda tree: {"output": f"```json\n{json.dumps(tree)}\n```"}, "output"),
        (lambda tree: {"prediction": {"receipt": tree}}, "receipt"),
        (lambda tree: {"expected": {"seller": "x", "total": "0"}, "actual": tree}, "actual"),
        (lambda tree: {"parsed": tree, "raw": json.dumps(tree)}, "parsed"),
        (lambda tree: {"data": tree, "confidence": {"seller": 0.5, "total": 0.5}}, "data"),
    ],
)
def test_the_one_place_that_fits_the_labels_is_taken_and_named(wrap, place):
    for source in (records(wrap), {id: wrap(tree) for id, tree in LABELS.items()}):
        assert trees(source) == [A, B]
        assert f"from '{place}' (2)" in read(source).notes[0]


def test_two_places_that_differ_need_an_answer_key():
    source = records(lambda tree: {"first": {**tree, "seller": "?"}, "second": tree})
    with pytest.raises(InputError, match=r"more than one place: first, second.*--answer-key"):
        read(source)
    assert (trees(source, answer_key="second"), read(source, answer_key="second").notes) == (
        [A, B],
        (),
    )
    with pytest.raises(InputError, match="no 'third', only first, second"):
        read(source, answer_key="third")


def test_an_answer_that_fits_as_it_is_is_never_unwrapped():
    answer = {"seller": "Acme", "total": "2", "buyer": {"total": "1", "items": "none"}}
    assert trees({"a": answer})[0] == answer


def test_a_wrapper_may_have_the_name_of_a_field():
    labels = {"a": {"data": "2024-01-31", "totale": "9"}}
    assert trees({"a": {"data": labels["a"]}}, labels) == [labels["a"]]


def test_answers_are_put_under_the_key_that_wraps_the_labels():
    assert trees(LABELS, {id: {"invoice": t} for id, t in LABELS.items()})[0] == {"invoice": A}


def test_time_tokens_cost_and_errors_are_taken_from_beside_the_answer():
    usage = {"promptTokenCount": 10, "candidatesTokenCount": 3, "thoughtsTokenCount": 4}
    first, second, third, fourth = read(
        {
            "a": {"data": A, "latency_ms": 1500, "cost": 0.02, "meta": {"usage": usage}},
            "b": {"data": None, "status": "error", "message": "no page", "time_sec": 2},
            "c": {"data": {}},
            "d": {"data": "I cannot read this."},
        },
        {**LABELS, "c": B, "d": B},
    ).predictions
    assert (first.sec, first.cost, first.input_tokens, first.output_tokens) == (1.5, 0.02, 10, 7)
    assert (second.err, second.sec) == ("no page", 2)
    assert (third.status, fourth.err_kind) == ("empty", "unreadable answer")


def test_flat_records_are_labels_and_answers(tmp_path):
    labels = write_jsonl(tmp_path / "labels.jsonl", records(lambda tree: {**tree, "split": "test"}))
    answers = [{"id": "a", **A, "latency": 2}, {"id": "b", "error": "timed out"}]
    first, second = read(answers, labels).predictions
    assert (plain_tree(first.tree), first.sec, second.err) == (A, 2, "timed out")
    assert [(plain_tree(d.labels), d.split) for d in read_labels(labels)] == [
        (A, "test"),
        (B, "test"),
    ]


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("p.csv", "image_path,seller,total\nscans/b.png,Bolt,7.00\n", {}),
        ("p.csv", "doc_id;seller;total;seconds\nb;Bolt;7.00;1\n", {}),
        ("p.csv", "id,Beleg,seller,total\n9,b,Bolt,7.00\n", {"id_key": "Beleg"}),
        ("p.csv", "source_file,seller,total\nb.pdf,Bolt,7.00\n", {"id_key": "source_file"}),
        ("p.csv", 'id,output\nb,"{""seller"": ""Bolt"", ""total"": ""7.00""}"\n', {}),
        ("p.jsonl", json.dumps({"filename": "b.pdf", "prediction": B}), {}),
        ("p.jsonl", json.dumps({"id": "b.pdf", "prediction": B}), {}),
        ("p.jsonl", json.dumps({"meta": {"ref": "b"}, "data": B}), {"id_key": "meta.ref"}),
        ("p.json", json.dumps({"results": [{"document_id": "b", **B}]}), {}),
    ],
)
def test_the_document_may_be_named_by_another_key(tmp_path, name, text, options):
    (tmp_path / name).write_text(text)
    assert trees(tmp_path / name, **options) == [None, B]


def test_a_title_that_begins_with_file_is_not_the_header(tmp_path):
    (tmp_path / "p.csv").write_text("File,Run 3\nid,seller,total\nb,Bolt,7.00\n")
    assert trees(tmp_path / "p.csv") == [None, B]


@pytest.mark.parametrize("place", ["{}.pdf/sections/1/result.json", "run/{}/x.json", "{}.png.json"])
def test_a_folder_may_name_the_document(tmp_path, place):
    for id, tree in LABELS.items():
        (tmp_path / place.format(id)).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / place.format(id)).write_text(json.dumps(tree))
    assert trees(tmp_path) == [A, B]


def test_two_results_for_one_document_are_refused(tmp_path):
    for section in "12":
        (tmp_path / "a.pdf" / section).mkdir(parents=True)
        (tmp_path / "a.pdf" / section / "result.json").write_text("{}")
    with pytest.raises(InputError, match="two results for the document a"):
        read(tmp_path)


def test_unknown_ids_are_passed_over_only_when_asked_and_then_named():
    with pytest.raises(InputError, match=r"unknown id z.*--ignore-unknown"):
        read({"a": A, "z": B})
    assert read({"a": A, "z": B}, ignore_unknown=True).notes[0].endswith("unknown ids: z.")
    with pytest.raises(InputError, match="answers none of the documents"):
        read({"z": B}, ignore_unknown=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no answers"),
        ("[]", "holds no answers"),
        ("{}", "holds no answers"),
        ('{"id": "a", "err": "500"}\n{"id": "b", "err": "500"}', "Every answer is a failure"),
        ('{"a": {"x": "1", "y": "2"}, "b": {"x": "3"}}', "share no key.*They have x, y"),
    ],
)
def test_a_file_that_measures_nothing_gets_no_score(tmp_path, text, message):
    (tmp_path / "p.jsonl").write_text(text)
    with pytest.raises(InputError, match=rf"p\.jsonl.*{message}"):
        score(LABELS, tmp_path / "p.jsonl")


def test_wrong_values_under_the_right_keys_score_0():
    assert score(LABELS, {id: {"seller": "?", "total": "0"} for id in LABELS}).headline == 0


def test_containment_alone_needs_no_shared_key():
    assert score([B, B], [{"x": "Bolt", "y": "7.00"}] * 2, protocols="containment").headline == 1


def pasted(error):
    words = shlex.split(str(error.value)[str(error.value).index("--map") :])
    return dict(word.split("=") for word in words[1::2])


def test_the_suggested_maps_can_be_pasted():
    lines = [{"Text": row["name"], "Sum": {"value": float(row["price"])}} for row in ROWS]
    answers = {
        "a": {"out": {"Vendor's name": "Acme", "Due": "$12.50", "Lines": lines}},
        "b": {"out": {"Vendor's name": "Bolt", "Due": 7, "Tax": "1.00"}},
    }
    with pytest.raises(InputError) as error:
        score(LABELS, answers)
    assert pasted(error) == {
        "out.Vendor's name": "seller",
        "out.Due": "total",
        "out.Lines.Text": "items.name",
        "out.Lines.Sum.value": "items.price",
    }
    result = score(LABELS, answers, map=pasted(error))
    assert result.headline == 1
    assert trees(answers, map=pasted(error))[0]["items"][1] == {"name": "Pie", "price": "8.0"}


def test_one_renamed_key_is_scored_as_it_is_with_advice():
    result = score(LABELS, {"a": {"shop": "Acme", "total": "12.50", "items": ROWS}})
    assert result.summary.warnings[0].endswith("--map shop=seller")


def test_tags_of_other_classes_get_a_diagnosis_and_a_map():
    labels = [{"id": 1, "tags": ["B-menu.nm", "B-total"]}]
    answers = [{"id": 1, "tags": ["B-MENU.NM", "B-TOTAL"]}]
    with pytest.raises(InputError, match="share no class") as error:
        score(labels, answers)
    assert score(labels, answers, map=pasted(error)).totals["entities"].value == 1


def test_confidences_and_boxes_move_with_their_values():
    record = {
        "prediction": {"TOTAL": "99", "Due": "12.50", "L": [{"t": "Tea"}, {"t": "Pie", "q": "2"}]},
        "confidences": {"TOTAL": 0.1, "Due": 0.2, "L[1].t": 0.3},
        "boxes": {"L[0].t": [1, 2, 3, 4]},
    }
    answer = read({"a": record}, map={"Due": "total", "L.t": "items.name"}).predictions[0]
    rows = [{"name": "Tea"}, {"name": "Pie", "q": "2"}]
    assert plain_tree(answer.tree) == {"total": "12.50", "items": rows}
    assert answer.confidences == {"total": (0.2,), "items[1].name": (0.3,)}
    assert answer.boxes == {"items[0].name": Region((1, 2, 3, 4))}


def test_renaming_and_wrapping_keys_at_random_and_mapping_them_back_changes_nothing():
    rng = random.Random(0)

    def under(key, value):
        return {key: {"v": value} if key in deeper else value}

    for _ in range(30):
        deeper = set(rng.sample("stnp", rng.randint(0, 4)))
        rows = [under("n", row["name"]) | under("p", row["price"]) for row in ROWS]
        answer, prefix = under("s", "Acme") | under("t", "12.50") | {"r": rows}, ""
        if rng.random() < 0.5:
            answer, prefix = {"w": answer}, "w."
        targets = {"s": "seller", "t": "total", "r.n": "items.name", "r.p": "items.price"}
        maps = {prefix + k + ".v" * (k[-1] in deeper): to for k, to in targets.items()}
        assert trees({"a": answer}, map=maps)[0] == A


def test_a_running_systems_answer_is_read_in_the_same_way():
    keys = ("seller", "total", "items[].name", "items[].price")
    found = read_answer("a", "default", json.dumps({"ok": True, "data": A}), keys)
    assert (plain_tree(found.tree), found.repairs) == (A, ("took the answer from 'data'",))
    options = ReadingOptions(answer_key="r[0]", map={"shop": "seller"})
    named = read_answer("a", "default", {"r": [{"shop": "Acme"}]}, keys, options)
    assert (named.tree, named.repairs) == ({"seller": ["Acme"]}, ())
    assert "no 'r[0]', only x" in read_answer("a", "default", {"x": 1}, keys, options).err


@pytest.mark.parametrize(
    ("system", "published"), [("docupipe_high", 0.972), ("gemini", 0.958), ("gpt", 0.935)]
)
def test_docubench_as_it_was_saved_is_near_its_published_figures(cord, system, published):
    folder = cord.parent / "docubench"
    result = score(folder / "labels", folder / "results" / system, protocols="normalized")
    assert result.totals["normalized"].figures["f1_macro"] == pytest.approx(published, abs=0.015)


@pytest.mark.parametrize(
    ("case", "f1"),
    [
        *((case, 1) for case in ("echoed-prompt", "extra-brace-drops-fields", "flat-records")),
        *((case, 1) for case in ("label-studio-csv", "nested-result-folders", "openai-batch")),
        ("docile-boxes-scored-as-fields", 0),
    ],
)
def test_each_case_of_a_layout_has_its_right_f1(cord, case, f1):
    folder = cord.parent / "cases" / case
    sides = (next(folder.glob(f"{side}*")) for side in ("labels", "predictions"))
    assert score(*sides).totals["normalized"].value == f1


def test_the_case_of_tag_classes_that_differ_gets_a_message_and_no_score(cord):
    folder = cord.parent / "cases" / "tag-classes-differ"
    with pytest.raises(InputError, match="share no class"):
        score(folder / "labels.jsonl", folder / "predictions.jsonl")


def test_a_wrappers_own_total_is_no_answer_where_the_answer_lacks_one():
    saved = {"a": {"total": 1, "data": A}, "b": {"total": 1, "data": {"seller": "Bolt"}}}
    assert trees(saved) == [A, {"seller": "Bolt"}]
    saved["b"] = {"total": "7.00", "data": None, "status": "failed"}
    assert [p.status for p in read(saved).predictions] == ["answered", "failed"]


def test_one_wrapped_answer_does_not_unwrap_the_others():
    detailed = {**B, "details": {"colour": "red"}}
    saved = {"a": {"details": A}, "b": detailed, "c": detailed}
    assert trees(saved, {**LABELS, "c": B}) == [A, detailed, detailed]


@pytest.mark.parametrize(
    "fields",
    [
        {"entities": [{"type": "firm", "properties": [{"size": "9"}]}]},
        {"modelId": "X1", "pages": ["1", "2"]},
        {"status": "paid", "createdDateTime": "2024-01-01"},
    ],
)
def test_fields_that_are_named_like_a_vendors_keys_stay_fields(fields):
    labels = {id: {**tree, **fields} for id, tree in LABELS.items()}
    for saved in (
        labels,
        [{"id": id, **tree} for id, tree in labels.items()],
        {id: {"data": tree} for id, tree in labels.items()},
    ):
        assert score(labels, saved).headline == 1


def test_listed_records_that_name_their_files_are_joined_by_those():
    listed = [{"image": f"scans/{id}.png", **tree} for id, tree in LABELS.items()]
    assert trees(listed[::-1]) == trees(listed[::-1], listed) == [A, B]


def test_lists_in_different_orders_are_refused_where_a_field_shows_it():
    listed = [{"doc_id": id, **tree} for id, tree in LABELS.items()]
    with pytest.raises(InputError, match="By their 'doc_id', 2 of 2 answers are those of other"):
        read(listed[::-1], listed)
    misread = [{**tree, "doc_id": "x"} for tree in listed]
    assert trees(misread, listed) == misread


def test_a_serial_date_is_noticed_under_a_key_in_another_case():
    with pytest.raises(InputError, match="45366, for 2024-03-15"):
        read({"a": {"Date": 45366}}, {"a": {"date": "2024-03-15"}})


def test_the_values_of_a_list_of_names_and_values_are_not_suggested_as_one_key():
    pairs = [{"name": "seller", "value": "Bolt"}, {"name": "total", "value": "7.00"}]
    with pytest.raises(InputError, match="share no key") as refusal:
        read({"b": {"fields": pairs}}, {"b": B})
    assert "--map fields.value" not in str(refusal.value)
