"""The manual's commands work as printed.

A page's `sh` and `python` blocks run in order in a folder where the demo has run, and a `toml`
block that starts with `# config.toml` is added to the home's config. A `console` block needs
something that is not here (a network, a server, the reader's own files), so only its commands
and flags are checked.
"""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from cord_pipeline.cli.main import COMMANDS, build_app
from cord_pipeline.store.home import HOME_VARIABLE
from cord_pipeline_tests.conftest import COMMAND, REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").rglob("*.md"))]
ENVIRONMENT = {
    **os.environ,
    HOME_VARIABLE: "./data",
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
}


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)
    return [(language, text) for language, text in found if language in languages]


def pages_with(*languages):
    pages = [page for page in PAGES if blocks(page, *languages)]
    return pytest.mark.parametrize(
        "page", pages, ids=lambda page: str(page.relative_to(REPOSITORY))
    )


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    done = subprocess.run(
        [*COMMAND, "demo"], cwd=folder, env=ENVIRONMENT, text=True, capture_output=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return folder, done.stdout


def test_the_demo_ends_with_a_verdict_and_evidence_that_verifies(demo):
    folder, said = demo
    assert "round-2@1 is worse than round-1@1" in said
    assert "misread_or_invented" in said
    assert "Verified" in said
    assert "Queued 12 documents" in said
    assert (folder / "data" / "demo" / "site" / "benchmark" / "index.html").is_file()
    assert not (folder / "data" / "config.toml").exists()


@pages_with("sh", "python", "sql")
def test_the_runnable_blocks_of_a_page_succeed(page, demo, tmp_path):
    folder = shutil.copytree(demo[0], tmp_path / "work")
    query = "import duckdb, sys; print(duckdb.connect('data/cord.duckdb').sql(sys.argv[1]))"
    runners = {
        "sh": ["bash", "-e", "-o", "pipefail", "-c"],
        "python": [sys.executable, "-c"],
        "sql": [sys.executable, "-c", query],
    }
    for language, text in blocks(page, "toml", *runners):
        if language in runners:
            tests = re.findall(r"^def (test_\w+)", text, re.MULTILINE)
            command = [*runners[language], text + "".join(f"\n{name}()" for name in tests)]
            done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True)
            assert done.returncode == 0, text + (done.stdout + done.stderr).decode()
        elif text.startswith("# config.toml"):
            with (folder / "data" / "config.toml").open("a") as config:
                config.write(text)


@pages_with("console")
def test_the_other_blocks_name_real_commands_flags_and_targets(page):
    text = "".join(text for _, text in blocks(page, "console")).replace("\\\n", " ")
    for line in re.findall(r"^(?:\$ )?(?:\S+=\S+ )*\S*cord-pipeline (.*)", text, re.MULTILINE):
        name, *words = shlex.split(line, comments=True)
        assert name in COMMANDS, line
        command = typer.main.get_command(build_app([name])).commands[name]
        command = getattr(command, "commands", {}).get(next(iter(words), None), command)
        known = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known, line
    for target in re.findall(r"^(?:\$ )?make (\w+)", text, re.MULTILINE):
        assert f"\n{target}:" in (REPOSITORY / "Makefile").read_text()


def test_every_link_between_pages_leads_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
            assert (page.parent / link).exists(), f"{page.name}: {link}"
    listed = "".join(
        page.read_text() for page in (PAGES[0], REPOSITORY / "docs/reference/README.md")
    )
    assert [page.name for page in PAGES[1:] if f"{page.name})" not in listed] == []


def test_the_page_of_commands_is_what_the_code_gives():
    maker = runpy.run_path(REPOSITORY / "docs" / "make_commands.py")
    assert maker["PAGE"].read_text("utf-8") == maker["page_text"](), "run `make docs`"
