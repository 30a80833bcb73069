import pickle
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from cord_pipeline.formats.config import parse_settings, read_config
from cord_pipeline.model.config import RunConfig, ScoringConfig
from cord_pipeline.model.errors import InputError


def sections(tmp_path, text):
    (path := tmp_path / "config.toml").write_text(text)
    config = read_config(path)
    return config.section("scoring", ScoringConfig), config.section("run", RunConfig)


def test_a_dotted_key_means_the_same_with_and_without_quotes(tmp_path):
    scoring, run = sections(tmp_path, '[scoring.kinds]\nmenu.num = "text"\n"a.b" = "date"')
    assert scoring.kinds == {"menu.num": "text", "a.b": "date"}
    assert run == RunConfig(400, 10, 510)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[scorng]", "Did you mean 'scoring'"),
        ("[run]\noverlapp = 3", "Did you mean 'overlap'"),
        ('[run]\ncap = "400"', "run.cap must be a whole number"),
        ("[run]\ncap = true", "run.cap must be a whole number"),
        ("[run]\ncap = 5", "overlap must be from 0 to cap - 1"),
        ('[scoring]\ncritical = "total"', "must be a list"),
        ('[scoring]\nday_order = "dd"', "'dmy', 'mdy' or 'ymd'"),
        ("[scoring.keys.menu.price]\ntolerence = 1", "menu.price.*Did you mean 'tolerance'"),
        ("[scoring.keys.total]\ntolerance = -1", r"\[scoring.keys.total\]: tolerance cannot"),
        ("[scoring.keys.total]\ntolerance = nan", "total.tolerance must be a number"),
        ("run = 3", r"Write it as \[run\]"),
        ("[run", "line 1|end of document"),
    ],
)
def test_a_mistake_names_the_file_and_the_remedy(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"config\.toml.*({message})"):
        sections(tmp_path, text)


@dataclass(frozen=True)
class PlugIn:
    model: Path
    scale: float = 1.0
    sizes: list[int] = field(default_factory=list)
    command: str | tuple[str, ...] = ()


def test_a_plug_ins_plain_dataclass_is_filled():
    table = {"model": "m.bin", "scale": 2, "sizes": [1], "command": ["a"]}
    assert parse_settings(PlugIn, table, Path("c"), "x") == PlugIn(Path("m.bin"), 2.0, [1], ("a",))
    with pytest.raises(InputError, match=r"x\.command must be text in quotes, not 3"):
        parse_settings(PlugIn, table | {"command": 3}, Path("c"), "x")
    with pytest.raises(InputError, match=r"\[x\] lacks the key 'model'"):
        parse_settings(PlugIn, {}, Path("c"), "x")


@pytest.mark.parametrize(
    ("text", "remedy"), [("[run]\ncapp = 3", "Did you mean 'cap'?"), ("[", "Mend that line.")]
)
def test_an_errors_file_and_remedy_are_fields_that_reach_another_process(tmp_path, text, remedy):
    with pytest.raises(InputError) as raised:
        sections(tmp_path, text)
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.file, error.remedy) == (str(tmp_path / "config.toml"), remedy)
    assert str(error) == str(raised.value)


def test_scoring_without_a_config_does_not_import_pydantic():
    code = "import cord_pipeline, sys; cord_pipeline.score([{'a': 1}], [{'a': 1}]); "
    code += "assert 'pydantic' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
