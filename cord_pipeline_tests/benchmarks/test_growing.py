import json
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from cord_pipeline.benchmarks.growing import draw
from cord_pipeline.model.config import RunConfig
from cord_pipeline.store.database import reading
from cord_pipeline.store.versions import find_version, list_versions, load_documents
from cord_pipeline_tests.conftest import write_jsonl
from cord_pipeline_tests.evaluation.conftest import text_documents
from cord_pipeline_tests.homes import evaluated, frozen


def strata_of(**sizes):
    return {f"{name}{n}": (name,) for name, size in sizes.items() for n in range(size)}


def test_the_draw_follows_the_sizes_of_the_strata_and_the_seed():
    strata = strata_of(a=60, b=30, c=10)
    assert Counter(each[0] for each in draw(strata, 10, seed=0)) == {"a": 6, "b": 3, "c": 1}
    assert draw(strata, 10, seed=0) != draw(strata, 10, seed=1)


@given(st.lists(st.integers(1, 9), min_size=1, max_size=5), st.integers(1, 20), st.integers())
def test_the_draw_reaches_as_many_strata_as_it_can_in_any_order(sizes, count, seed):
    strata = strata_of(**dict(zip("abcde", sizes, strict=False)))
    held = draw(strata, count, seed)
    assert len(held) == min(count, len(strata))
    assert len({strata[each] for each in held}) == min(count, len(sizes))
    assert held == draw(dict(reversed(strata.items())), count, seed)


def ids(home, version):
    with reading(home) as db:
        return [document.id for document in load_documents(db, version)]


def test_growing_splits_a_domain_and_keeps_the_config(home, cli, tmp_path):
    old = text_documents(tmp_path, "ab")
    frozen(home, "b", old, run=RunConfig(cap=50))
    new = [
        {**record, "input_path": path}
        for record in text_documents(tmp_path, "uvwxyz", slices={"language": "fr"})
        for path in ("ocr", "xml")
    ]
    renamed = {**old[0], "id": "a-again"}
    source = write_jsonl(tmp_path / "new.jsonl", [*new, renamed])
    grow = ["grow", "b-v1", source, "--hold-out", "2"]

    assert "a-again (already in b-v1, as a)" in cli(*grow, "--dry-run").stdout
    with reading(home) as db:
        assert len(list_versions(db)) == 1
    for _ in range(2):
        assert cli(*grow, "--training", tmp_path / "train").stdout.splitlines()[-1] == "b-v2"

    lines = (tmp_path / "train" / "labels.jsonl").read_text().splitlines()
    training, held = (
        Counter(json.loads(line)["id"] for line in lines),
        Counter(ids(home, "b-v2")[2:]),
    )
    assert (len(held), len(training)) == (2, 4)
    assert held + training == dict.fromkeys("uvwxyz", 2)
    with reading(home) as db:
        assert find_version(db, "b-v2").run.cap == 50
    copied = {file.read_text() for file in (tmp_path / "train" / "files").iterdir()}
    assert copied == set(training)


def test_growing_an_older_version_warns_of_what_is_left_behind(home, cli, tmp_path):
    frozen(home, "b", text_documents(tmp_path, "a"))
    for text, warns in (("x", False), ("x", False), ("y", True)):
        source = write_jsonl(tmp_path / "new.jsonl", text_documents(tmp_path, text))
        assert ("lacks what b-v2 changed" in cli("grow", "b-v1", source).stderr) == warns


def test_new_documents_must_name_an_input_path_where_the_version_does(home, cli, tmp_path):
    frozen(home, "b", text_documents(tmp_path, "a", input_path="ocr"))
    source = write_jsonl(tmp_path / "new.jsonl", text_documents(tmp_path, "z"))
    assert "`input_path`" in cli("grow", "b-v1", source, exits=2).stderr


def test_a_new_document_under_a_frozen_id_is_refused(home, cli, tmp_path):
    frozen(home, "b", text_documents(tmp_path, "a"))
    clash = [{**text_documents(tmp_path, "z")[0], "id": "a"}]
    said = cli("grow", "b-v1", write_jsonl(tmp_path / "new.jsonl", clash), exits=2).stderr
    assert "another document with the id 'a'" in said


def test_german_invoices_grow_by_french_ones_and_the_versions_never_mix(
    home, cli, invoices, tmp_path
):
    labels, train = invoices / "labels.jsonl", tmp_path / "train"
    cli("freeze", "invoices", labels, "--only", "language=de")
    grown = cli("grow", "invoices-v1", labels, "--only", "language=fr", "--training", train).stdout
    assert "Checked 1 training document" in cli("check-leaks", train).stdout
    assert "Facture_FR_MINIMUM (a copy of Facture_FR_BASICWL)" in grown
    truth = {r["id"]: r["labels"] for r in map(json.loads, labels.read_text().splitlines())}
    for version, system, size in (("invoices-v1", "old", 16), ("invoices-v2", "new", 19)):
        held = ids(home, version)
        assert len(held) == size
        evaluated(home, version, system, [{"id": each, "prediction": truth[each]} for each in held])
    refusal = cli("compare", "invoices-v2", "old", "new", exits=2).stderr
    assert "cord-pipeline evaluate invoices-v2 old" in refusal
    assert evaluated(home, "invoices-v2", "old").carried_over == 16


def test_a_file_that_cannot_be_checked_for_leaks_never_goes_to_training(home, cli, tmp_path):
    frozen(home, "b", text_documents(tmp_path, "a"))
    new = text_documents(tmp_path, "xyz")
    for record in new:
        record["file_name"] = f"{record['id']}.heic"
        (tmp_path / record["file_name"]).write_bytes(b"\0" + record["id"].encode())
    source, train = write_jsonl(tmp_path / "new.jsonl", new), tmp_path / "train"
    shown = cli("grow", "b-v1", source, "--hold-out", "1", "--training", train).stdout
    assert "not checked for leaks" in " ".join(shown.split())
    assert len(ids(home, "b-v2")) == 2
    assert not list((train / "files").iterdir())
