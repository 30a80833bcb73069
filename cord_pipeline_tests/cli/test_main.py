import pytest

from cord_pipeline.cli.main import COMMANDS


@pytest.mark.parametrize("name", COMMANDS)
def test_every_listed_command_exists_and_has_help(cli, name):
    assert f"Usage: cord-pipeline {name}" in cli(name, "--help").stdout


def test_an_argument_that_is_not_utf8_is_refused_by_name(cli):
    said = cli("evaluate", "b-v1", "mine", "--hardware", "caf\udce9", exits=2).stderr
    assert "'caf\\udce9' is not UTF-8" in said
