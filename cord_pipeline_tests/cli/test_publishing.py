"""`publish`, `verify` and `site`."""

import json
import subprocess
import sys

from cord_pipeline_tests.conftest import write_jsonl
from cord_pipeline_tests.publishing.sample import LABELS, VERSION, fill
from cord_pipeline_tests.publishing.verify.test_verifying import FORMAT_1


def test_a_published_folder_verifies_until_it_is_changed(cli, home, tmp_path):
    fill(home)
    out, labels = tmp_path / "out", write_jsonl(tmp_path / "labels.jsonl", LABELS)
    cli("publish", VERSION, "reader", "--out", out, "--conditions", "CPU", "--licence", "MIT")
    assert "Licence: MIT" in (out / "README.md").read_text("utf-8")
    assert json.loads(cli("verify", out, "--labels", labels, "--json").stdout)["verified"]
    (out / "notes.txt").write_text("mine")
    assert "notes.txt" in cli("publish", VERSION, "reader", "--out", out).stderr
    assert "notes.txt" in cli("verify", out, exits=1).stdout
    assert (
        "Did you mean 'reader'" in cli("publish", VERSION, "raeder", "--out", out, exits=2).stderr
    )


def test_site_writes_the_page_and_the_config_can_insist_on_figures_only(cli, home, tmp_path):
    fill(home)
    (home.root / "config.toml").write_text("[site]\nfigures_only = true\n")
    cli("site", "--out", tmp_path / "out", "--version", VERSION, "--system", "reader")
    page, archive = sorted((tmp_path / "out" / "benchmark").iterdir())
    assert page.name == "index.html"
    assert json.loads(cli("verify", archive, "--json").stdout)["figures_only"]
    (home.root / "config.toml").write_text('[site.conditions]\nraeder = "CPU"\n')
    assert "Did you mean 'reader'" in cli("site", "--out", tmp_path / "out", exits=2).stderr


def test_verify_needs_no_home_and_neither_duckdb_nor_dagster(home):
    program = (
        "import sys; sys.modules.update(duckdb=None, dagster=None);"
        "from cord_pipeline.cli.main import main; main()"
    )
    command = [sys.executable, "-c", program, "verify", FORMAT_1 / "en"]
    assert "Not proved" in subprocess.run(command, capture_output=True, check=True).stdout.decode()
    assert not home.root.exists()
