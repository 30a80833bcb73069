import pytest

from cord_pipeline.formats.config import read_config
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
        ('[scoring]\nday_order = "dd"', '"dmy" or "mdy" or "ymd"'),
        ("run = 3", r"Write it as \[run\]"),
        ("[run", "line 1|end of document"),
    ],
)
def test_a_mistake_names_the_file_and_the_remedy(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"config\.toml.*({message})"):
        sections(tmp_path, text)
