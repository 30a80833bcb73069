import json

import datasets
import pytest
from PIL import Image

from cord_pipeline.demo.receipts import write_receipts
from cord_pipeline_tests.conftest import write_jsonl
from cord_pipeline_tests.homes import frozen
from cord_pipeline_tests.review.queues import RECEIPT, act, queued, review_of

WORDS = [
    {"text": text, "box": [50 * number, 0, 50 * number + 40, 20]}
    for number, text in enumerate(["Tea", "1,000", "Pie", "2,000", "Total", "8,000"])
]
MISREAD = {**RECEIPT, "total": {"total_price": "8,000"}}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "학습 'data'"


@pytest.fixture
def export(cli, out):
    return lambda *more: json.loads(cli("export-training", "--out", out, "--json", *more).stdout)


def loaded(out, *builder, **options):
    cache = out.with_name("datasets-cache")
    return datasets.load_dataset(*builder, split="train", cache_dir=str(cache), **options)


def causes(report):
    return {each["id"]: each["cause"] for each in report["left_out"]}


def queue_files(cli, home, folder, system="mine", prediction=RECEIPT):
    answers = [{"id": file.stem, "prediction": prediction} for file in sorted(folder.iterdir())]
    saved = write_jsonl(home.root.parent / "answers.jsonl", answers)
    cli("review", "add", folder, system, "--predictions", saved)


def test_datasets_loads_the_corrected_values_of_finished_documents_only(home, out, export):
    answer = {"prediction": MISREAD, "words": WORDS}
    queued(home, [{"id": "영수증/1", **answer}, {"id": "open", **answer}])
    act(home, 1, "edit", 4, text="3,000")
    act(home, 1, "finish")
    assert (export()["documents"], export()["tagged_documents"]) == (1, 1)
    for rows in (loaded(out, "imagefolder", data_dir=str(out)), loaded(out, str(out))):
        (row,) = rows
        assert json.loads(row["ground_truth"])["gt_parse"] == RECEIPT
        assert row["image"].size == (400, 600)
    (page,) = loaded(out, "json", data_files=str(out / "words.jsonl"))
    assert page["tags"] == [*["B-menu.nm", "B-menu.price"] * 2, "O", "B-total.total_price"]
    assert (page["words"][-1], page["boxes"][-1]) == ("8,000", [250, 0, 290, 20])


def test_datasets_does_not_take_a_replaced_export_from_its_cache(home, out, export):
    queued(home, [{"id": "a", "prediction": MISREAD}])
    act(home, 1, "finish")
    export()
    loaded(out, str(out))
    act(home, 1, "undo")
    act(home, 1, "edit", 4, text="3,000")
    act(home, 1, "finish")
    export()
    assert json.loads(loaded(out, str(out))[0]["ground_truth"])["gt_parse"] == RECEIPT


def test_a_copy_of_a_document_of_any_version_is_left_out(home, cli, tmp_path, out, export):
    lines = write_receipts(tmp_path, 3, seed=0).read_text().splitlines()
    old, new, free = map(json.loads, lines)
    frozen(home, "shop", [old])
    production = tmp_path / "production"
    production.mkdir()
    for name, record in {"old": old, "new": new, "free": free}.items():
        Image.open(tmp_path / record["file_name"]).reduce(2).save(production / f"{name}.jpg")
    queue_files(cli, home, production)
    for number in (1, 2, 3):
        act(home, number, "finish")
    assert causes(export()) == {"old": "benchmark"}

    frozen(home, "shop", [new])
    said = cli("export-training", "--out", out).stdout
    assert "Left out new (mine): it is document receipt-02 of shop-v2." in said
    assert "Left out old (mine): it is document receipt-01 of shop-v1." in said
    assert len(list((out / "images").iterdir())) == 1  # the earlier export's copy is gone
    assert "Warning" not in cli("check-leaks", out).stdout


def test_a_version_that_cannot_be_checked_is_named(home, export):
    frozen(home, "bare", [{"id": "a", "labels": RECEIPT}])
    queued(home, [{"id": "a", "prediction": RECEIPT}])
    act(home, 1, "finish")
    assert "bare-v1 has no file for 1 document" in export()["warnings"][0]


def test_a_home_without_a_benchmark_warns_that_nothing_was_kept_out(home, export):
    queued(home, [{"id": "a", "prediction": RECEIPT}])
    act(home, 1, "finish")
    assert "has no benchmark version" in export()["warnings"][0]


def test_each_other_omission_is_reported_with_its_cause(home, cli, out, export):
    answers = [
        {"id": "twice", "prediction": MISREAD},
        {"id": "lines", "text_blocks": ["Tea"]},
        {"id": "gone", "prediction": RECEIPT},
        {"id": "unspelt", "prediction": {"total": "Coffee"}, "words": WORDS},
    ]
    queued(home, answers)
    queued(home, [{"id": "twice", "prediction": RECEIPT}], system="other")
    for number in range(1, 6):
        act(home, number, "finish")
    review_of(home, 3).document.file.unlink()
    expected = {"twice": "repeat", "lines": "no fields", "gone": "unreadable", "unspelt": "words"}
    assert causes(export()) == expected
    rows = [
        json.loads(json.loads(line)["ground_truth"]) for line in (out / "metadata.jsonl").open()
    ]
    assert [row["gt_parse"] for row in rows] == [{"total": "Coffee"}, RECEIPT]
    assert (out / "words.jsonl").read_text() == ""
    said = cli("export-training", "--out", out).stdout
    assert "The words of 1 document could not be tagged" in said and "unspelt" not in said
    assert export("--system", "other")["documents"] == 1
    typo = cli("export-training", "--out", out, "--system", "othre", exits=2)
    assert "Did you mean 'other'?" in typo.stderr


def test_pages_are_stacked_for_donut_and_kept_apart_for_words(home, out, export):
    words = [{"text": "Acme"}, {"text": "9.50", "page": 1}]
    answer = {"id": "a", "prediction": {"seller": "Acme", "total": "9.50"}, "words": words}
    queued(home, [answer], pages=2)
    act(home, 1, "finish")
    export()
    assert loaded(out, "imagefolder", data_dir=str(out))[0]["image"].size == (400, 1200)
    pages = [json.loads(line) for line in (out / "words.jsonl").open()]
    assert [(page["tags"], page["height"]) for page in pages] == [
        (["B-seller"], 600),
        (["B-total"], 600),
    ]


def test_the_words_of_a_block_are_exported_with_the_blocks_page(home, out, export):
    block = {"text": "9.50", "page": 1, "words": [{"text": "9.50"}]}
    queued(home, [{"id": "a", "prediction": {"total": "9.50"}, "text_blocks": [block]}], pages=2)
    act(home, 1, "finish")
    export()
    page = json.loads((out / "words.jsonl").read_text())
    assert (page["page"], page["file_name"]) == (1, "images/000001-2.png")


def test_a_photo_is_exported_upright(home, cli, tmp_path, out, export):
    (tmp_path / "photos").mkdir()
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (300, 100), "white").save(tmp_path / "photos" / "a.jpg", exif=exif)
    queue_files(cli, home, tmp_path / "photos")
    act(home, 1, "finish")
    export()
    assert [Image.open(file).size for file in (out / "images").iterdir()] == [(100, 300)]


def test_nothing_finished_and_a_folder_of_the_users_own_are_refused(home, cli, out):
    queued(home, [{"id": "a", "prediction": RECEIPT}])
    assert "no finished review" in cli("export-training", "--out", out, exits=2).stderr
    act(home, 1, "finish")
    own = write_jsonl(out / "metadata.jsonl", [{"file_name": "mine.png"}])
    assert "not an earlier output" in cli("export-training", "--out", out, exits=2).stderr
    assert "mine.png" in own.read_text()
