import os
import random
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

from cord_pipeline.model.errors import InputError
from cord_pipeline.store import database, migrations
from cord_pipeline.store.database import reading, writing
from cord_pipeline.store.home import Home
from cord_pipeline.store.replacement import Replacement, replace_rows
from cord_pipeline.store.tables import Rows, columns_of
from cord_pipeline.store.versions import list_versions, load_documents
from cord_pipeline_tests.homes import frozen


def label_row(value, version="a-v1", position=0):
    place = {"version": version, "input_path": "default", "idx": "0", "position": position}
    return {"value": value, "path": "t", "key": "t", **place}


def stored_values(home):
    with reading(home) as db:
        return [row["value"] for row in db.rows("FROM flattened_gt ORDER BY version, position")]


def replace_with(home, rows, version="a-v1"):
    with writing(home) as db:
        replace_rows(db, Replacement({"version": version}, (Rows("flattened_gt", rows),)))


def test_text_is_stored_as_written(home):
    texts = ["007", "'); DROP TABLE versions; --", '영수증 "1"', "a\0b", "1e5", "null", "\\n"]
    replace_with(home, [label_row(text, position=n) for n, text in enumerate(texts)])
    assert stored_values(home) == texts


def test_rows_past_one_batch_are_all_stored(home):
    replace_with(home, (label_row(str(n), position=n) for n in range(25_001)))
    assert stored_values(home) == [str(n) for n in range(25_001)]


def test_replacing_one_version_leaves_the_others(home):
    replace_with(home, [label_row("old")])
    replace_with(home, [label_row("other", "a-v2")], "a-v2")
    replace_with(home, [label_row("new")])
    assert stored_values(home) == ["new", "other"]


def test_a_write_that_fails_after_its_delete_changes_nothing(home):
    replace_with(home, [label_row("old")])
    with pytest.raises(duckdb.ConstraintException):
        replace_with(home, [label_row("new"), label_row(None)])
    assert stored_values(home) == ["old"]


def test_a_column_that_the_schema_lacks_is_refused():
    with pytest.raises(KeyError, match="vlaue"):
        Rows("flattened_gt", [{"vlaue": "x"}])


def test_the_declared_columns_are_those_that_duckdb_made(home):
    with writing(home) as db:
        made = db.rows(
            "SELECT table_name, list((column_name, data_type) ORDER BY column_index) AS columns "
            "FROM duckdb_columns() JOIN duckdb_tables() USING (table_name) GROUP BY table_name"
        )
    assert len(made) >= 10
    for table in made:
        declared = columns_of(table["table_name"])
        assert [(column.name, column.type) for column in declared] == table["columns"]
        assert all(column.description for column in declared), table["table_name"]


def test_the_file_is_in_the_storage_format_of_duckdb_1(home):
    with writing(home):
        pass
    # The header holds a checksum, the magic bytes and then the version; 64 is DuckDB 1.0's.
    header = home.database.read_bytes()[8:20]
    assert (header[:4], int.from_bytes(header[4:], "little")) == (b"DUCK", 64)


def test_reading_a_home_that_does_not_exist_creates_nothing(home):
    with reading(home) as db:
        assert list_versions(db) == []
    assert not home.root.exists()


def test_writers_and_readers_at_once_all_succeed(home):
    def work(number):
        replace_with(home, [label_row(str(number), f"v{number}")], f"v{number}")
        return str(number) in stored_values(home)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(8)))
    assert len(stored_values(home)) == 8


WRITER = """
from itertools import count
from cord_pipeline.store.home import Home
from cord_pipeline_tests.store.test_database import label_row, replace_with
for turn in count():
    replace_with(Home.find(), [label_row(str(turn), position=n) for n in range(3000)])
    print(flush=True)
"""


def test_a_kill_in_the_middle_of_a_write_leaves_one_whole_state(home):
    moments = random.Random(0)
    for _ in range(3):
        with subprocess.Popen([sys.executable, "-c", WRITER], stdout=subprocess.PIPE) as writer:
            assert writer.stdout.readline()
            time.sleep(moments.uniform(0, 0.3))
            writer.kill()
        values = stored_values(home)
        assert (len(values), len(set(values))) == (3000, 1)


def test_another_program_that_holds_the_file_is_named(home, monkeypatch):
    replace_with(home, [label_row("old")])
    monkeypatch.setattr(database, "OUTSIDER_WAIT_SECONDS", 0.2)
    hold = "import duckdb, sys; c = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", hold, home.database], **pipes) as shell:
        shell.stdout.readline()
        with pytest.raises(InputError, match="Another program has"):
            replace_with(home, [label_row("new")])
        shell.communicate(b"\n")
    assert stored_values(home) == ["old"]


def test_a_damaged_database_is_refused_with_its_name(home):
    home.root.mkdir()
    home.database.write_bytes(b"not a database" * 1000)
    with pytest.raises(InputError, match=r"cord\.duckdb cannot be used"):
        stored_values(home)


def test_running_out_of_memory_is_not_called_damage(home):
    replace_with(home, [label_row("old")])
    with pytest.raises(InputError, match="ran out of memory") as refusal, reading(home) as db:
        db.execute("SET memory_limit = '5MB'; SELECT list(range::VARCHAR) FROM range(2000000)")
    assert "restore" not in str(refusal.value)
    assert stored_values(home) == ["old"]


def test_large_rows_are_packed_in_small_batches():
    batches = list(Rows("attempts", [{"answer": {"words": "w" * 100_000}}] * 200).batches())
    assert sum(map(len, batches)) == 200
    assert max(batch.nbytes for batch in batches) < 5_000_000


def test_a_read_inside_a_write_sees_it_and_a_second_write_is_refused(home):
    with writing(home) as db:
        db.insert("flattened_gt", [label_row("new")])
        assert stored_values(home) == ["new"]
        with pytest.raises(RuntimeError, match="inside another block"):
            replace_with(home, [])


def test_a_moved_home_finds_its_documents(home, tmp_path):
    (tmp_path / "a.png").write_bytes(b"pixels")
    frozen(home, "a", [{"id": "0", "file_name": "a.png", "labels": {"t": "x"}}])
    moved = Home(shutil.move(home.root, tmp_path / "it's 옮긴 home"))
    with reading(moved) as db:
        assert load_documents(db, "a-v1")[0].source.read_bytes() == b"pixels"


def snapshot(folder):
    return {p: p.read_bytes() for p in folder.rglob("*") if p.is_file() and "locks" not in p.parts}


def test_a_home_from_a_newer_format_is_refused_untouched(home, cli, tmp_path):
    frozen(home, "a", [{"id": "0", "labels": {"t": "x"}}])
    with duckdb.connect(home.database) as connection:
        connection.execute("UPDATE home_format SET format = 99")
    os.utime(home.database, (0, 0))
    before = snapshot(home.root)
    labels = tmp_path / "a-labels.jsonl"
    for command in (["freeze", "b", labels], ["evaluate", "a-v1", "ocr"], ["history"]):
        assert "format 99" in cli(*command, exits=2).stderr
    assert snapshot(home.root) == before


def test_an_older_home_is_migrated_and_a_copy_is_kept(home, monkeypatch):
    replace_with(home, [label_row("old")])
    stored = migrations.current_format()
    monkeypatch.setattr(
        migrations, "STEPS", [*migrations.STEPS, "UPDATE flattened_gt SET value = value || '!'"]
    )
    assert stored_values(home) == stored_values(home) == ["old!"]
    with duckdb.connect(home.root / f"cord.format-{stored}.duckdb", read_only=True) as copy:
        assert copy.execute("SELECT value FROM flattened_gt").fetchall() == [("old",)]


def test_a_migration_that_fails_leaves_the_old_format_whole(home, monkeypatch):
    replace_with(home, [label_row("old")])
    with monkeypatch.context() as patch:
        steps = [*migrations.STEPS, "DELETE FROM flattened_gt", "SELECT error('broken')"]
        patch.setattr(migrations, "STEPS", steps)
        with pytest.raises(duckdb.Error):
            stored_values(home)
    assert stored_values(home) == ["old"]


CRAMPED_WRITER = """
import resource, signal
from cord_pipeline.store.home import Home
from cord_pipeline_tests.store.test_database import label_row, replace_with, stored_values
home = Home.find()
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, resource.RLIM_INFINITY))
replace_with(home, [label_row("new")])
print(*stored_values(home))
"""


def test_a_write_that_fits_only_in_the_log_is_kept(home):
    replace_with(home, [label_row("old")])
    assert subprocess.check_output([sys.executable, "-c", CRAMPED_WRITER], text=True) == "new\n"
    assert stored_values(home) == ["new"]
