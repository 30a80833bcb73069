import os
import shlex
import subprocess

from cord_pipeline.cli import demo
from cord_pipeline.store.database import reading
from cord_pipeline.store.evaluations import list_evaluations
from cord_pipeline.store.home import HOME_VARIABLE


def test_a_second_demo_adds_nothing_and_its_advice_runs_as_printed(cli, home, monkeypatch):
    monkeypatch.setattr(demo, "is_installed", lambda _module: False)
    monkeypatch.setenv("PATH", os.defpath)  # as after `make demo`
    cli("demo")
    said = cli("demo").stdout
    with reading(home) as db:
        assert [each.name for each in list_evaluations(db)] == [
            "round-1@1",
            "round-2@1",
            "prompt-a@1",
            "prompt-b@1",
        ]
    assert "The gate is undecided" in said.partition("7. A round")[2].partition("8. Settle")[0]
    assert "prompt-b@1 against prompt-a@1 is unjudged" in said
    assert "answers generated" in (home.root / "demo/disclosure/README.md").read_text("utf-8")
    monkeypatch.delenv(HOME_VARIABLE)
    advice = said.rpartition("Where the points went")[2].splitlines()[0]
    done = subprocess.run(shlex.split(advice), cwd=home.root.parent, capture_output=True, text=True)
    assert "round-2@1" in done.stdout, done.stderr
