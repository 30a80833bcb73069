import pytest

from cord_pipeline.model.errors import InputError
from cord_pipeline_tests.systems.rigs import answers_of, configure, tasks_for, write_script

PLUG_IN = """
    import time
    from dataclasses import dataclass
    from cord_pipeline.systems.interface import Kind

    @dataclass(frozen=True)
    class Settings:
        prefix: str

    class Reader:
        def __init__(self, settings, folder):
            self.prefix = settings.prefix

        def read(self, task):
            time.sleep(600 * (task.id == "slow"))
            return {"total": self.prefix + task.file.read_text()}

    KIND = Kind(Settings, Reader)
"""


@pytest.fixture
def installed(tmp_path, monkeypatch):
    site = tmp_path / "site"
    write_script(site / "acme_reader.py", PLUG_IN)
    write_script(site / "acme-1.dist-info" / "METADATA", "Name: acme\nVersion: 1")
    entries = "[cord_pipeline.systems]\nacme = acme_reader:KIND\nbroken = acme_absent:KIND"
    write_script(site / "acme-1.dist-info" / "entry_points.txt", entries)
    monkeypatch.syspath_prepend(site)


def test_another_package_adds_a_kind_that_gets_the_time_limit_too(tmp_path, installed):
    system = configure(tmp_path, kind="acme", prefix="#", timeout=1)
    answers = answers_of(system, tasks_for(tmp_path, "slow", "a"))
    assert (answers["slow"].err, answers["a"].tree) == ("Timed out after 1 s.", {"total": ["#a"]})


def test_a_plug_in_that_cannot_be_imported_is_named(tmp_path, installed):
    with pytest.raises(InputError, match=r"acme_absent:KIND\) cannot be loaded"):
        configure(tmp_path, kind="broken")
