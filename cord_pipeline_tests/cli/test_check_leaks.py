import base64
import json
import shutil
import zipfile

import pyarrow
import pytest
from PIL import Image
from pyarrow import parquet

from cord_pipeline_tests.benchmarks.templates import draw, halved, invoice_lines, write_pdf
from cord_pipeline_tests.conftest import write_jsonl
from cord_pipeline_tests.homes import frozen

LABELS = {"total": "1283.50"}


@pytest.fixture
def train(home, tmp_path):
    """A training folder with no leak. `copy.jpg`, beside it, is one."""
    draw(invoice_lines()).save(tmp_path / "own.png")
    frozen(home, "held", [{"id": "own", "file_name": "own.png", "labels": LABELS}])
    halved(draw(invoice_lines())).save(tmp_path / "copy.jpg")
    folder = tmp_path / "학습 [set]"
    folder.mkdir()
    halved(draw(invoice_lines("582214", "2024-07-19"))).save(folder / "other.jpg")
    write_jsonl(folder / "metadata.jsonl", [{"file_name": "other.jpg", "labels": LABELS}])
    return folder


def leaks(cli, path):
    return json.loads(cli("check-leaks", path, "--json", exits=1).stdout)["leaks"]


def test_equal_labels_on_the_same_template_are_no_leak(cli, train):
    assert "1 training document against held-v1. No leak" in cli("check-leaks", train).stdout


def test_a_find_exits_1_and_names_both_sides(cli, train, tmp_path):
    shutil.copy(tmp_path / "copy.jpg", train / "no suffix")
    shown = cli("check-leaks", train, exits=1).stdout
    assert f"{train / 'no suffix'} is document own of held-v1: the same picture" in shown
    (leak,) = leaks(cli, train / "no suffix")
    assert (leak["version"], leak["id"], leak["how"]) == ("held-v1", "own", "pixels")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("metadata.jsonl", '{"file_name": "../copy.jpg", "ground_truth": "{}"}'),
        ("chat.json", '[{"image": "..\\\\copy.jpg", "conversations": []}]'),
        ("chat.jsonl", '{"images": ["other.jpg"]}\n{"images": ["../copy.jpg"]}'),
        ("by-name.json", '{"../copy.jpg": {"total": "1"}}'),
        ("train.csv", "\ufeffscan;total\r\n../copy.jpg;1,50\r\n"),
        ("commas.csv", "scan;words\n../copy.jpg;tea, pie, 1,234,567.00\n"),
        ("last.csv", "total;scan\n1,50;../copy.jpg\n"),
        ("train.tsv", '../copy.jpg\t{"a": 1, "b": 2, "c": 3}\n'),
        ("paddle.txt", 'other.jpg\t[]\n../copy.jpg\t[{"transcription": "Total 12"}]\n'),
        ("train.txt", "other.jpg\n../copy.jpg\n"),
    ],
)
def test_documents_that_a_file_names_are_followed(cli, train, name, content):
    (train / name).write_text(content, encoding="utf-8")
    for path in (train / name, train):
        assert [each["candidate"] for each in leaks(cli, path)] == [str(train / "../copy.jpg")]


@pytest.mark.parametrize(("saved", "named"), [("é", "e\u0301"), ("e\u0301", "é")])
def test_a_name_finds_its_file_however_its_accents_are_composed(cli, train, tmp_path, saved, named):
    shutil.copy(tmp_path / "copy.jpg", tmp_path / f"{saved}.jpg")
    (tmp_path / "list.csv").write_text(f"scan\n{named}.jpg\n", encoding="utf-8")
    assert [each["id"] for each in leaks(cli, tmp_path / "list.csv")] == ["own"]


def test_a_list_that_breaks_off_is_never_clean(cli, train):
    lines = [
        '{"id": 1, "image": "other.jpg"}',
        '{"id": 2, "ima',
        '{"id": 3, "image": "../copy.jpg"}',
    ]
    (train / "cut.jsonl").write_text("\n".join(lines))
    said = cli("check-leaks", train / "cut.jsonl", exits=2).stderr
    assert "checked only in part" in said
    assert "line 2" in said


def test_documents_inside_other_files_are_found_with_their_place(cli, train, tmp_path):
    copy, other = (tmp_path / "copy.jpg").read_bytes(), (train / "other.jpg").read_bytes()
    rows = [{"image": {"bytes": each, "path": "gone.jpg"}} for each in (other, copy)]
    parquet.write_table(pyarrow.Table.from_pylist(rows), train / "a.parquet")
    address = "data:image/jpeg;base64," + base64.b64encode(copy).decode()
    write_jsonl(train / "b.jsonl", [{"id": 1, "messages": [{"image_url": {"url": address}}]}])
    (tmp_path / "packed").mkdir()
    shutil.copy(tmp_path / "copy.jpg", tmp_path / "packed")
    for kind in ("zip", "gztar"):
        shutil.make_archive(str(train / kind), kind, tmp_path, "packed")
    parts = [each["part"] for each in leaks(cli, train)]
    assert parts == ["row 1", "line 1", "packed/copy.jpg", "packed/copy.jpg"]


@pytest.mark.parametrize("name", ["a.jfif", "a.avif", "no suffix", "a.txt", "a.json", "a.md"])
def test_a_picture_is_known_by_its_content_loose_and_in_an_archive(cli, train, tmp_path, name):
    Image.open(tmp_path / "copy.jpg").save(train / name, "AVIF" if "avif" in name else "JPEG")
    with zipfile.ZipFile(train / "packed.bin", "w") as packed:
        packed.write(train / name, name)
    assert sorted(leak["part"] for leak in leaks(cli, train)) == ["", name]


def test_every_member_of_an_archive_is_read_like_a_loose_file(cli, train, tmp_path):
    encoded = base64.b64encode((tmp_path / "copy.jpg").read_bytes()).decode()
    with zipfile.ZipFile(tmp_path / "inner.zip", "w") as inner:
        inner.write(tmp_path / "own.png", ".hidden")
    with zipfile.ZipFile(tmp_path / "outer.zip", "w") as outer:
        outer.write(tmp_path / "inner.zip", "inner.zip")
        outer.writestr("chat.jsonl", json.dumps({"id": 1, "image": encoded}))
        outer.write(train / "other.jpg", "images/other.jpg")
        outer.write(train / "metadata.jsonl", "metadata.jsonl")
        outer.writestr("photo.heic", b"\0\0\0\x18ftypheic")
    found = json.loads(cli("check-leaks", tmp_path / "outer.zip", "--json", exits=1).stdout)
    assert [leak["part"] for leak in found["leaks"]] == ["inner.zip, .hidden", "chat.jsonl, line 1"]
    assert [file["name"] for file in found["unreadable"]] == [f"{tmp_path}/outer.zip, photo.heic"]


def test_scripts_beside_the_data_pass_and_an_unknown_file_does_not(cli, train):
    for name in ("train.py", "config.yaml", "LICENSE"):
        (train / name).write_text("epochs: 3")
    assert json.loads(cli("check-leaks", train, "--json").stdout)["passed"]
    (train / "shard.tfrecord").write_bytes(bytes(range(256)))
    assert "shard.tfrecord" in cli("check-leaks", train, exits=1).stdout


def test_the_words_of_a_token_classifiers_record_are_found(cli, home, tmp_path):
    write_pdf(tmp_path / "own.pdf", invoice_lines())
    frozen(home, "held", [{"id": "own", "file_name": "own.pdf", "labels": LABELS}])
    texts = (" ".join(invoice_lines(number)) for number in ("471130", "471103"))
    records = [{"id": index, "tokens": text.split()} for index, text in enumerate(texts)]
    (leak,) = leaks(cli, write_jsonl(tmp_path / "words.jsonl", records))
    assert (leak["part"], leak["how"]) == ("line 2", "text")


def test_a_frozen_table_is_found_though_tables_usually_list_documents(cli, home, train):
    (train / "invoice.csv").write_text("item,price\ntea,2\n")
    frozen(home, "table", [{"id": "t", "file_name": f"{train.name}/invoice.csv", "labels": LABELS}])
    assert [each["how"] for each in leaks(cli, train)] == ["bytes"]


def test_linked_folders_are_entered_once(cli, train, tmp_path):
    (tmp_path / "linked").mkdir()
    shutil.copy(tmp_path / "copy.jpg", tmp_path / "linked")
    (train / "more").symlink_to(tmp_path / "linked")
    (tmp_path / "linked" / "back").symlink_to(train)
    assert len(leaks(cli, train)) == 1


def test_what_could_not_be_read_is_named_and_is_no_pass(cli, train):
    (train / "cut.jpg").write_bytes((train / "other.jpg").read_bytes()[:900])
    (train / "dangling.png").symlink_to(train / "nowhere")
    for name in ("broken.parquet", "broken.zip", "broken.json", "broken.pdf"):
        (train / name).write_text("{not so")
    write_jsonl(train / "more.jsonl", [{"file_name": "lost.png"}])
    shown = cli("check-leaks", train, exits=1).stdout
    assert "Not passed" in shown
    assert all(name in shown for name in ("cut.jpg", "dangling.png", "broken.zip", "lost.png"))
    assert "7 more could not be read" in shown
    assert len(json.loads(cli("check-leaks", train, "--json", exits=1).stdout)["unreadable"]) == 7


def test_a_frozen_file_that_was_changed_is_reported(cli, home, train, tmp_path):
    write_pdf(tmp_path / "second.pdf", invoice_lines("1"))
    frozen(home, "second", [{"id": "second", "file_name": "second.pdf", "labels": LABELS}])
    next(home.documents.rglob("*.png")).write_bytes(b"tampered")
    assert "held-v1, own: Its file has changed" in cli("check-leaks", train, exits=1).stdout
    assert leaks(cli, tmp_path / "own.png")[0]["how"] == "bytes"


def test_checking_nothing_is_never_clean(cli, train, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "notes.txt").write_text("Round 3 of the invoice model")
    (tmp_path / "broken.png").write_text("no image")
    write_jsonl(tmp_path / "bare.jsonl", [{"id": "own", "labels": LABELS}])
    for name in ("empty", "notes.txt", "broken.png", "bare.jsonl"):
        assert "Nothing was checked" in cli("check-leaks", tmp_path / name, exits=2).stderr
    assert "absent" in cli("check-leaks", tmp_path / "absent", exits=2).stderr


def test_a_home_with_nothing_to_find_is_never_clean(cli, home, tmp_path):
    draw(invoice_lines()).save(tmp_path / "any.png")
    assert "no benchmark version" in cli("check-leaks", tmp_path / "any.png", exits=2).stderr
    frozen(home, "held", [{"id": "own", "labels": LABELS}])
    assert "without the documents'" in cli("check-leaks", tmp_path / "any.png", exits=2).stderr
