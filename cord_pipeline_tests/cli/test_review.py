import pytest

from cord_pipeline.store.database import reading
from cord_pipeline_tests.conftest import write_jsonl
from cord_pipeline_tests.review.queues import RECEIPT, page_file, review_of

# It reads the home while it runs, which would hang if the command held a connection.
READER = """
from pathlib import Path
from cord_pipeline.store.database import reading
from cord_pipeline.store.home import Home

def read(path, task):
    with reading(Home(Path(__file__).parent)), Path(__file__).with_name("calls").open("a") as calls:
        calls.write(task.id)
    if task.id == "b":
        raise ValueError("unreadable")
    return {"name": task.id}
"""


@pytest.fixture
def folder(tmp_path):
    for name in ("a.png", "b.jpg"):
        page_file(tmp_path / "새 'scans'" / name)
    (tmp_path / "새 'scans'" / "notes.md").write_text("no document")
    return tmp_path / "새 'scans'"


def answers(tmp_path, *ids, **more):
    records = [{"id": each, "prediction": RECEIPT, **more} for each in ids]
    return "--predictions", write_jsonl(tmp_path / "answers.jsonl", records)


def queue(home, columns="idx, status"):
    with reading(home) as db:
        rows = db.rows(f"SELECT {columns} FROM review_documents ORDER BY document")
    return [tuple(row.values()) for row in rows]


def test_a_folder_is_queued_apart_from_benchmarks_and_only_once(cli, home, folder, tmp_path):
    command = ["review", "add", folder, "mine", *answers(tmp_path, "a", "b"), "--slice", "shop=A=1"]
    assert "Queued 2 documents of mine" in cli(*command).stdout
    assert "Queued 0 documents of mine. Already in the queue: 2" in cli(*command).stdout
    assert queue(home, "idx, slices") == [("a", {"shop": "A=1"}), ("b", {"shop": "A=1"})]
    assert len(list(home.review_documents.glob("*/*"))) == 2
    assert not home.documents.exists()
    cli("review", "add", folder / "a.png", "mine", *answers(tmp_path, "a"))
    cli("review", "add", folder / "a.png", "other", *answers(tmp_path, "a"))
    assert queue(home, "system") == [("mine",), ("mine",), ("other",)]


def test_a_list_needs_no_labels_and_its_unusable_files_are_reported(cli, home, folder, tmp_path):
    (folder / "torn.png").write_bytes(b"\x89PNG")
    names = ["a.png", "gone.png", "torn.png"]
    records = [{"id": n, "file_name": name, "slices": {"k": "v"}} for n, name in enumerate(names)]
    listed = write_jsonl(folder / "list.jsonl", records)
    told = cli(
        "review", "add", listed, "mine", *answers(tmp_path, 0, 1, 2, input_path="ocr")
    ).stderr
    assert "gone.png does not exist" in told and "torn.png is damaged" in told
    assert queue(home, "idx, input_path, slices") == [("0", "ocr", {"k": "v"})]


def test_every_file_of_a_folder_that_is_left_out_is_named(cli, home, folder, tmp_path):
    torn = [f"torn-{number}.png" for number in range(12)]
    for name in [*torn, "scan.docx"]:
        (folder / name).write_bytes(b"\x89PNG")
    (folder / "linked").symlink_to(page_file(tmp_path / "elsewhere" / "c.png").parent)
    told = cli("review", "add", folder, "mine", *answers(folder, "a", "b")).stderr
    assert all(name in told for name in [*torn, "scan.docx", "notes.md", "linked"])
    assert "answers.jsonl" not in told
    assert queue(home, "idx") == [("a",), ("b",)]


def test_a_document_without_an_answer_is_queued_and_takes_a_later_one(cli, home, folder, tmp_path):
    assert "1 missing" in cli("review", "add", folder, "mine", *answers(tmp_path, "a")).stdout
    assert queue(home, "status, score, rule_set")[1] == ("missing", 0, "cord")
    cli("review", "add", folder, "mine", *answers(tmp_path, "b"))
    assert queue(home) == [("a", "answered"), ("b", "answered")]
    assert len(review_of(home, 2).bases) == 5


def test_a_configured_system_is_not_run_again_and_its_failures_are_queued(cli, home, folder):
    home.root.mkdir()
    (home.root / "reader.py").write_text(READER)
    config = '[systems.mine]\nkind = "python"\nfunction = "reader:read"\nretries = 0'
    (home.root / "config.toml").write_text(config)
    for _ in range(2):
        cli("review", "add", folder, "mine")
    assert queue(home) == [("a", "answered"), ("b", "failed")]
    assert (home.root / "calls").read_text() == "aba"  # `a` shows that it is no outage


def test_home_may_be_given_before_add(cli, folder, tmp_path):
    cli("review", "--home", tmp_path / "other", "add", folder, "mine", *answers(tmp_path, "a"))
    assert (tmp_path / "other" / "review").is_dir()


def test_bad_input_names_its_remedy_and_queues_nothing(cli, home, folder, tmp_path):
    saved = answers(tmp_path, "a", "z")
    for arguments, message in [
        ([folder / "none", "mine", *saved], "does not exist"),
        ([folder, "mine", *saved], "unknown id z"),
        ([folder, "mine"], "--predictions"),
        ([folder, "mine", "--slice", "shop"], "NAME=VALUE"),
        ([folder, "mine", "--slice", "shop="], "issuer=Acme"),
        ([folder, "mine", "--slice", "shop=A", "--slice", "shop=B"], "two values"),
        ([folder / "notes.md", "ocr"], "no image or PDF"),
    ]:
        assert message in cli("review", "add", *arguments, exits=2).stderr
    assert queue(home) == []
