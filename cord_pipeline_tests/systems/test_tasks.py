from pathlib import Path

import pytest

from cord_pipeline.model.config import RunConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.systems.interface import Task
from cord_pipeline.systems.tasks import base_name, make_tasks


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
    ("document_id", "file_name", "expected"),
    [
        ("a", "scans/acme/영수증 1.JPG", "영수증 1.JPG"),
        ("a", r"C:\scans\b.png", "b.png"),
        ("a", "../..", "a.png"),
        ("test/7", None, "test_7.png"),
        ("7.png", None, "7.png"),
        ("가" * 100, None, "document.png"),
        ("a\0", None, "document.png"),
    ],
)
def test_the_copy_has_the_original_base_name_or_a_safe_one(
    tmp_path, document_id, file_name, expected
):
    (tmp_path / "frozen").write_bytes(b"\x89PNG\r\n")
    assert base_name(Task(document_id, tmp_path / "frozen", file_name=file_name)) == expected
