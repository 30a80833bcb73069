import json

import pypdfium2
import pytest

from cord_pipeline.benchmarks.integrity import intact_documents
from cord_pipeline.model.config import RunConfig
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.fingerprints import label_types_hash
from cord_pipeline.store.database import reading, writing
from cord_pipeline.store.versions import find_version, load_documents
from cord_pipeline_tests.conftest import write_jsonl
from cord_pipeline_tests.evaluation.conftest import text_documents
from cord_pipeline_tests.homes import frozen


@pytest.fixture
def records(tmp_path):
    return text_documents(tmp_path, ["z", "a", "m"], slices={"issuer": "Acme"})


@pytest.fixture
def freeze(cli, tmp_path):
    def run(records, *options, exits=0):
        labels = write_jsonl(tmp_path / "labels.jsonl", records)
        done = cli("freeze", "b", labels, *options, exits=exits)
        return done.stdout.splitlines()[-1] if exits == 0 else done.stderr

    return run


def stored(home, name):
    with reading(home) as db:
        return find_version(db, name), load_documents(db, name)


def changes(cli, old="b-v1", new="b-v2"):
    found = json.loads(cli("diff", old, new, "--json").stdout)["differences"]
    return [
        (each["change"], each["id"], each["what"], each["before"], each["after"]) for each in found
    ]


def test_documents_keep_their_order_and_notes_and_none_is_dropped(home, freeze, records, tmp_path):
    (tmp_path / "a.txt").unlink()
    assert freeze(records, "--note", "m=blurred, a=b", "--licence", "CC0") == "b-v1"
    version, documents = stored(home, "b-v1")
    assert [(d.id, d.note, d.source is None) for d in documents] == [
        ("z", "", False),
        ("a", "", True),
        ("m", "blurred, a=b", False),
    ]
    assert (version.provenance.source, version.provenance.licence) == ("labels.jsonl", "CC0")
    assert (version.scoring.headline, version.run) == ("normalized/2", RunConfig(400, 10, 510))


def test_the_same_content_is_the_same_version_even_after_a_later_one(freeze, records):
    assert [freeze(records), freeze(records), freeze(records[:2]), freeze(records)] == [
        "b-v1",
        "b-v1",
        "b-v2",
        "b-v1",
    ]


def test_diff_names_a_mended_label_a_new_file_and_added_and_removed_documents(
    cli, freeze, records, tmp_path
):
    freeze(records)
    records[0]["labels"] = {"t": "mended"}
    (tmp_path / "a.txt").write_text("scanned again")
    assert freeze([*records[:2], *text_documents(tmp_path, ["n"])]) == "b-v2"
    found = changes(cli)
    assert [each[:2] for each in found] == [
        ("added", "n"),
        ("removed", "m"),
        ("label", "z"),
        ("file", "a"),
    ]
    assert found[2][2:] == ("t", "z", "mended")
    assert "mended" in cli("diff", "b-v1", "b-v2").stdout


def test_a_later_edit_of_the_config_cannot_reach_a_version(home, cli, freeze, records):
    freeze(records)
    (home.root / "config.toml").write_text('[run]\ncap = 200\n[scoring]\ncritical = ["t"]')
    assert stored(home, "b-v1")[0].run.cap == 400
    assert freeze(records) == "b-v2"
    assert changes(cli) == [
        ("config", None, "run.cap", "400", "200"),
        ("config", None, "scoring.critical", None, "t"),
    ]


def test_freezing_warns_of_duplicates_and_of_small_slices(cli, records, tmp_path):
    twin = {**records[0], "id": "twin", "slices": {"issuer": "Tiny"}}
    said = cli("freeze", "b", write_jsonl(tmp_path / "labels.jsonl", [*records, twin])).stderr
    assert "z = twin" in said
    assert "can only warn: issuer=Tiny." in said
    assert "Acme" not in said


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--note", "nobody=blurred"], "'nobody'"),
        (["--note", "blurred"], "NAME=VALUE"),
        (["--only", "issuer=Acne"], "Did you mean 'issuer=Acme'"),
    ],
)
def test_a_mistaken_option_freezes_nothing(home, freeze, records, options, message):
    assert message in freeze(records, *options, exits=2)
    assert not home.database.exists()


@pytest.mark.parametrize(
    ("tampering", "message"),
    [
        ("UPDATE documents SET labels = '{\"t\": \"x\"}' WHERE idx = 'a'", "labels of document a"),
        ("UPDATE documents SET slices = '{}' WHERE idx = 'm'", "slices or note of document m"),
        ("DELETE FROM documents WHERE idx = 'a'", "'labels' part"),
        ("UPDATE versions SET run = '{\"cap\": 99}'", "'run' part"),
    ],
)
def test_tampering_with_the_database_is_caught(home, records, tampering, message):
    frozen(home, "b", records)
    with writing(home) as db:
        db.execute(tampering)
    with pytest.raises(InputError, match=message):
        intact_documents(home, stored(home, "b-v1")[0])


def test_freezing_again_restores_a_lost_file(home, records):
    version = frozen(home, "b", records)
    intact_documents(home, version)[1].source.unlink()
    with pytest.raises(InputError, match="the file of document a is gone"):
        intact_documents(home, version)
    assert frozen(home, "b", records) == version
    assert intact_documents(home, version)[1].source.read_text() == "a"


def test_a_pdf_with_an_attachment_is_named_since_it_may_hold_the_labels(cli, tmp_path):
    for name in ("plain", "embedding"):
        with pypdfium2.PdfDocument.new() as pdf:
            pdf.new_page(100, 100)
            if name == "embedding":
                pdf.new_attachment("factur-x.xml").set_data(b"<total>5</total>")
            pdf.save(tmp_path / f"{name}.pdf")
    records = [{"file_name": f"{n}.pdf", "labels": {"t": "5"}} for n in ("plain", "embedding")]
    said = cli("freeze", "b", write_jsonl(tmp_path / "labels.jsonl", records)).stderr
    assert "have attachments: embedding." in said


def test_an_id_that_holds_a_label_is_named(cli, tmp_path):
    for name in ("inv-4711", "scan-2"):
        (tmp_path / f"{name}.txt").write_text(name)
    labels = {"number": "INV-4711", "count": "2"}
    records = [{"file_name": f"{name}.txt", "labels": labels} for name in ("inv-4711", "scan-2")]
    said = cli("freeze", "b", write_jsonl(tmp_path / "labels.jsonl", records)).stderr
    assert "ids hold one of their labels: inv-4711." in said


def test_freezing_prints_how_it_reads_what_could_be_read_two_ways(home, cli, tmp_path):
    labels = [
        {"litres": "1.459", "total": "58.36", "day": "25/03/2024"},
        {"fare": "60.000", "count": 2},
    ]
    records = ({"id": number, "labels": tree} for number, tree in enumerate(labels))
    file = write_jsonl(tmp_path / "labels.jsonl", records)
    brief = cli("freeze", "b", file).stdout
    assert "1.459 has three decimals, by the document's other labels (litres)" in brief
    said = " ".join(cli("freeze", "b", file, "--details").stdout.split())
    assert "litres 1.459 has three decimals the document's other labels" in said
    assert "fare 60.000 is 60000 default" in said
    assert "day day/month/year" in said
    version, documents = stored(home, "b-v1")
    assert version.scoring.keys["day"].day_order == "dmy"
    assert version.scoring.label_types == label_types_hash(documents) is not None
