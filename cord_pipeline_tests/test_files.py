import pytest

from cord_pipeline.extras import require
from cord_pipeline.files import replacing_folder, write_atomically
from cord_pipeline.model.errors import InputError


def write(folder, text, fail=False):
    with replacing_folder(folder, marker="mark") as draft:
        (draft / "mark").write_text(text)
        if fail:
            raise OSError("disk full")


def test_a_failed_write_leaves_the_earlier_folder_and_nothing_else(tmp_path):
    write(tmp_path / "out", "first")
    with pytest.raises(OSError, match="disk full"):
        write(tmp_path / "out", "second", fail=True)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert (tmp_path / "out" / "mark").read_text() == "first"


def test_the_users_own_files_in_the_folder_stay(tmp_path):
    write(tmp_path / "out", "first")
    (tmp_path / "out" / "CNAME").write_text("mine")
    write(tmp_path / "out", "second")
    held = {path.name: path.read_text() for path in (tmp_path / "out").iterdir()}
    assert held == {"mark": "second", "CNAME": "mine"}


def test_a_folder_of_something_else_is_not_replaced(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(InputError, match="Choose a new or empty folder"):
        write(tmp_path, "first")


def test_the_working_directory_and_a_place_below_a_file_are_refused(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="file is no folder that you can write to"):
        write(tmp_path / "file" / "below" / "out", "first")
    write(tmp_path / "out", "first")
    monkeypatch.chdir(tmp_path / "out")
    with pytest.raises(InputError, match="you are working in it"):
        write(tmp_path / "out", "second")


def test_a_missing_extra_names_its_install_command_by_path():
    with pytest.raises(InputError, match=r"pip install .*[/.].*\[ocr\]"):
        require("a_module_that_is_not_installed", "ocr")


def test_a_folder_given_for_a_file_is_named_in_the_error(tmp_path):
    (tmp_path / "scores").mkdir()
    with pytest.raises(InputError, match="scores is a folder"):
        write_atomically(tmp_path / "scores", b"")
