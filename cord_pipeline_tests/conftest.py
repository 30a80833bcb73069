"""Fixtures that every test may use."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from cord_pipeline.store.home import HOME_VARIABLE, Home

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

REPOSITORY = Path(__file__).resolve().parent.parent
COMMAND = [sys.executable, "-m", "cord_pipeline"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "home" in item.fixturenames:
            item.add_marker("with_home")


def real_data(name):
    folder = REPOSITORY.parent / "shared" / "data" / name
    if not folder.is_dir():
        pytest.skip(f"the real data is not at ../shared/data/{name}")
    return folder


def write_jsonl(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    path.write_text("".join(lines), encoding="utf-8")
    return path


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


@pytest.fixture(scope="session")
def cord():
    return real_data("cord-test")


@pytest.fixture(scope="session")
def invoices():
    return real_data("invoices")


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home, which commands and child processes find too."""
    monkeypatch.setenv(HOME_VARIABLE, str(tmp_path / "home"))
    return Home.find()


@pytest.fixture
def cli(home, capsys, monkeypatch):
    """Run a command in this process. It must end with the status `exits`."""
    from cord_pipeline.cli import output
    from cord_pipeline.cli.main import main

    for console in (output.console, output.messages):
        monkeypatch.setattr(console, "_width", 160)

    def run(*arguments, exits=0):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert stop.value.code == exits, out + err
        return subprocess.CompletedProcess(arguments, exits, out, err)

    return run


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium, from $CHROMIUM, the PATH or Playwright."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium
        program = os.environ.get("CHROMIUM") or shutil.which("chromium") or chromium.executable_path
        if not shutil.which(program):
            pytest.skip("Chromium is not installed: playwright install chromium")
        launched = chromium.launch(executable_path=program)
        yield launched
        launched.close()
