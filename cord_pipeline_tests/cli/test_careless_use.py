"""Awkward names, places and files, through whole commands."""

import json
import os
import shutil
import subprocess

import pytest
from PIL import Image

from cord_pipeline_tests.conftest import COMMAND, write_jsonl
from cord_pipeline_tests.publishing import sample
from cord_pipeline_tests.review.queues import RECEIPT, page_file

AWKWARD = '김 씨\'s "#1" 100% $HOME'


def test_awkward_names_and_a_moved_home_work_from_freezing_to_verifying(cli, tmp_path):
    folder, moved = tmp_path / AWKWARD, tmp_path / f"{AWKWARD} 2"
    page_file(folder / f"{AWKWARD}.png")
    record = {"id": AWKWARD, "file_name": f"{AWKWARD}.png", "labels": RECEIPT}
    labels = write_jsonl(folder / "라벨 1.jsonl", [record])
    answers = write_jsonl(folder / "답 1.jsonl", [{"id": AWKWARD, "prediction": RECEIPT}])
    cli("--home", folder / "home", "freeze", "영수증 모음", labels)
    names = ("영수증 모음-v1", "첫 모델")
    cli("--home", folder / "home", "evaluate", *names, "--predictions", answers)
    folder.rename(moved)
    assert "Tea" in cli("--home", moved / "home", "explain", *names, AWKWARD).stdout
    cli("--home", moved / "home", "check-leaks", moved / f"{AWKWARD}.png", exits=1)
    cli("--home", moved / "home", "publish", *names, "--out", moved / "공개")
    cli("verify", moved / "공개", "--labels", moved / labels.name)


@pytest.mark.parametrize("name", ["what?", "My%20Docs"])
def test_a_home_whose_path_reads_as_a_url_is_refused_before_it_is_made(cli, tmp_path, name):
    labels = write_jsonl(tmp_path / "labels.jsonl", sample.LABELS)
    said = cli("freeze", "b", labels, "--home", tmp_path / name, exits=2).stderr
    assert "Rename the folder" in said
    assert list(tmp_path.iterdir()) == [labels]


def test_unreadable_files_are_named_at_freezing_and_fail_only_their_documents(home, cli, tmp_path):
    whole = page_file(tmp_path / "good.png").read_bytes()
    (tmp_path / "cut.png").write_bytes(whole[:60])
    Image.new("1", (12_000, 12_000)).save(tmp_path / "huge.png")
    records = [{"id": n, "file_name": f"{n}.png", "labels": {"t": "a"}} for n in ("good", "cut")]
    records.append({"id": "huge", "file_name": "huge.png", "labels": {"t": "a"}})
    said = cli("freeze", "b", write_jsonl(tmp_path / "labels.jsonl", records)).stderr
    assert "cut (It is damaged" in said and "huge (It has a page of over" in said
    (home.root / "opener.py").write_text(
        "from cord_pipeline.formats.pages.images import load_page\n"
        "def read(document): return load_page(document) and {'t': 'a'}"
    )
    (home.root / "config.toml").write_text('[systems.s]\nkind="python"\nfunction="opener:read"')
    scores = json.loads(cli("evaluate", "b-v1", "s", "--json").stdout)["scores"]
    assert scores["containment"]["recall_macro"] == pytest.approx(1 / 3)


def test_a_read_only_home_can_be_read_and_writes_are_refused_by_name(home, tmp_path):
    without_override = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if without_override and (
        not shutil.which("setpriv") or subprocess.run([*without_override, "true"]).returncode
    ):
        pytest.skip("root may write anywhere, and setpriv cannot take that right away here")

    def run(*arguments):
        command = [*without_override, *COMMAND, *arguments]
        return subprocess.run(command, text=True, capture_output=True)

    sample.fill(home)
    before = sample.contents(home.root)
    subprocess.run(["chmod", "-R", "a-w", home.root], check=True)
    try:
        assert "reader@1" in run("history").stdout
        for refused in (
            run("freeze", "other", tmp_path / "shop-labels.jsonl"),
            run("publish", sample.VERSION, "reader", "--out", home.root / "out"),
        ):
            assert refused.returncode == 2
            assert refused.stderr.startswith(f"Error: {home.root}")
    finally:
        subprocess.run(["chmod", "-R", "u+w", home.root], check=True)
    assert sample.contents(home.root) == before


def test_a_list_queues_the_files_of_its_own_folder_and_no_other(cli, tmp_path):
    page_file(tmp_path / "batch" / "a.png")
    page_file(tmp_path / "a.png")
    answers = write_jsonl(tmp_path / "answers.jsonl", [{"id": "a", "prediction": RECEIPT}])
    listed = tmp_path / "batch" / "list.csv"
    command = ("review", "add", listed, "mine", "--predictions", answers)
    listed.write_text("file_name\n../a.png\n")
    assert "'../a.png' is absolute or points outside" in cli(*command, exits=2).stderr
    listed.write_text("file_name\na.png\n")
    assert "Queued 1 document" in cli(*command).stdout


def test_a_file_is_no_home(cli, tmp_path):
    (tmp_path / "cord.duckdb").touch()
    assert "is a file" in cli("review", "--home", tmp_path / "cord.duckdb", exits=2).stderr
