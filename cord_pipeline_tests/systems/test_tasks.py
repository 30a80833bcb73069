import re
from pathlib import Path

import pytest

from cord_pipeline.model.config import RunConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.fingerprints import config_hash, digest
from cord_pipeline.systems.interface import Task
from cord_pipeline.systems.tasks import make_tasks, private_copy


def test_a_task_has_the_keys_of_its_whole_input_path_and_no_value():
    documents = [
        Document("a", {"total": ["SECRET"], "menu": [{"nm": ["SECRET"]}]}, source=Path("f")),
        Document(
            "b", {"menu": [{"sub": [{"nm": ["1", "2"]}]}, {"cnt": ["1"]}], "total": [{"x": ["1"]}]}
        ),
        Document("a", {"date": ["SECRET"]}, "xml", note="SECRET", slices={"issuer": "SECRET"}),
    ]
    first, second, third = tasks = make_tasks(documents, RunConfig(cap=50))
    expected = ("menu[].cnt", "menu[].nm", "menu[].sub.nm[]", "total", "total.x")
    assert first.keys == second.keys == expected
    assert (third.keys, third.input_path, third.run.cap) == (("date",), "xml", 50)
    assert (first.file, second.file) == (Path("f"), None)
    assert "SECRET" not in repr(tasks)


@pytest.mark.parametrize(
    ("file_name", "allowed", "expected"),
    [
        ("scans/acme/영수증 1.JPG", None, r"document-\w{16}\.jpg"),
        ("total 12.50", None, r"document-\w{16}\.png"),
        (None, None, r"document-\w{16}\.png"),
        ("scans/acme/영수증 1.JPG", True, "영수증 1.JPG"),
        (r"C:\scans\b.png", True, "b.png"),
        ("../..", True, r"document-\w{16}\.png"),
        ("가" * 100, True, r"document-\w{16}\.png"),
        ("a\0", True, r"document-\w{16}\.png"),
    ],
)
def test_the_copy_has_a_neutral_name_unless_the_config_allows_the_original(
    tmp_path, file_name, allowed, expected
):
    (tmp_path / "frozen").write_bytes(b"\x89PNG\r\n")
    task = Task("a", tmp_path / "frozen", file_name=file_name, run=RunConfig(file_names=allowed))
    with private_copy(task, tmp_path) as private:
        assert re.fullmatch(expected, private.file.name)
        assert (private.id, private.file_name) == ("a", private.file.name)


def test_options_that_are_off_leave_the_fingerprint_as_it_was():
    released = digest({"cap": 400, "overlap": 10, "max_seq_len": 510})
    assert config_hash(RunConfig()) == config_hash(RunConfig(attachments=False)) == released
    assert config_hash(RunConfig(attachments=True)) != released


def test_the_language_is_the_slice_unless_it_is_an_answer_and_else_the_configs():
    documents = [
        Document("a", {"total": ["1"]}, slices={"language": "ko"}),
        Document("b", {"total": ["1"]}),
        Document("c", {"language": ["ko"]}, "xml", slices={"language": "ko"}),
    ]
    tasks = make_tasks(documents, RunConfig(language="vi"))
    assert [task.language for task in tasks] == ["ko", "vi", "vi"]
