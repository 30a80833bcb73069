import shutil

import pytest

from cord_pipeline.formats.config import Config, read_config
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.versions import Prices
from cord_pipeline.systems.config import configured_systems, find_system
from cord_pipeline.systems.identity import settings_hash
from cord_pipeline_tests.systems.rigs import KEY, configure, python_command, write_script

HTTP = {"kind": "http", "url": "http://127.0.0.1:8000/read"}
OPENAI = {"kind": "openai", "base_url": "http://127.0.0.1:8000/v1", "model": "vlm"}


def test_a_table_gives_the_shared_keys_and_those_of_its_kind(tmp_path):
    configure(tmp_path, **HTTP, concurrency=4, live=True, input_paths=["xml"], price_per_hour=2)
    [system] = configured_systems(read_config(tmp_path / "config.toml")).values()
    assert (system.name, system.concurrency, system.live) == ("mine", 4, True)
    assert (system.input_paths, system.prices) == (("xml",), Prices(per_hour=2.0))
    assert system.settings.url == HTTP["url"]


def test_ocr_needs_no_table_and_is_not_stopped_by_a_fault_in_another(tmp_path):
    config = Config(tmp_path / "config.toml", {"systems": {"broken": {"kind": "?"}}})
    assert find_system(config, "ocr").kind == "ocr"
    assert find_system(config, "absent") is None
    assert configured_systems(Config(config.path)) == {}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({**HTTP, "concurency": 2}, "Did you mean 'concurrency'"),
        ({"kind": "http", "ulr": "x"}, "Did you mean 'url'"),
        ({"knd": "http"}, "Did you mean 'kind'"),
        ({"kind": "htp"}, "Did you mean 'http'"),
        ({"url": "x"}, "lacks the key 'kind'"),
        ({"kind": "openai", "model": "vlm"}, "lacks the key 'base_url'"),
        ({**HTTP, "concurrency": 0}, "from 1 to"),
        ({**HTTP, "timeout": 0}, "above 0"),
        ({**HTTP, "retries": -1}, "0 or more"),
        ({**HTTP, "price_per_hour": -1}, "0 or more"),
        ({**HTTP, "input_paths": []}, "is empty"),
        ({**HTTP, "url": "localhost:8000"}, "starts with http"),
        ({**HTTP, "url": "http://127.0.0.1:port"}, "starts with http"),
        ({**HTTP, "headers": {"X-Team": "a\r\nb"}}, "cannot be sent"),
        ({**HTTP, "url": f"http://me:{KEY[:12]}@127.0.0.1"}, "holds a credential"),
        ({**HTTP, "url": f"http://127.0.0.1/?api_key={KEY}"}, "holds a credential"),
        ({**HTTP, "headers": {"Authorization": KEY}}, "holds a credential"),
        ({**OPENAI, "api_key": KEY}, "Did you mean 'api_key_env'"),
        ({**OPENAI, "api_key_env": KEY}, "never the key itself"),
        ({**OPENAI, "parameters": {"stream": True}}, "cannot set 'stream'"),
        ({"kind": "command", "command": "./read {document}"}, "a list"),
        ({"kind": "command", "command": ["./read"]}, "{document}"),
        ({"kind": "command", "command": ["./read", "{document}", "\0"]}, "NUL"),
        ({"kind": "python", "function": "reader.py:read"}, "module:function"),
    ],
)
def test_a_bad_table_is_refused_with_its_place_and_without_its_secret(tmp_path, table, message):
    with pytest.raises(InputError, match=message) as refusal:
        configure(tmp_path, **table)
    assert "config.toml" in str(refusal.value)
    assert "systems.mine" in str(refusal.value)
    assert KEY[:12] not in str(refusal.value)


def test_the_hash_ignores_what_cannot_change_an_answer(tmp_path):
    indifferent = {
        "concurrency": 9,
        "timeout": 5,
        "retries": 0,
        "hardware": "L4",
        "price_per_hour": 1,
        "live": True,
        "parent": "other",
        "api_key_env": "ANOTHER_KEY",
        "response_format": "json_schema",
    }
    plain = settings_hash(configure(tmp_path / "a", **OPENAI))
    assert settings_hash(configure(tmp_path / "b", **OPENAI, **indifferent)) == plain


def test_the_hash_follows_every_setting_that_can(tmp_path):
    changes = [{}, {"model": "b"}, {"prompt": "b"}, {"temperature": 0}, {"revision": 2}]
    changes += [{"parameters": {"seed": seed}} for seed in (1, 2)]
    hashes = {settings_hash(configure(tmp_path, **OPENAI | change)) for change in changes}
    assert len(hashes) == len(changes)


@pytest.mark.parametrize(
    ("file", "table"),
    [
        ("read", {"kind": "command", "command": ["./read", "{document}", "calls.log"]}),
        ("read.py", {"kind": "command", "command": python_command("-u", "read.py", "calls.log")}),
        ("team/read.py", {"kind": "command", "command": python_command("-m", "team.read")}),
        ("team/read.py", {"kind": "python", "function": "team.read:read"}),
        ("team/a/b/__init__.py", {"kind": "python", "function": "team.a.b:read"}),
        ("model/weights.bin", {**HTTP, "depends_on": ["model"]}),
    ],
)
def test_the_hash_follows_the_code_but_not_its_logs_or_its_place(tmp_path, file, table):
    home, moved = tmp_path / "home", tmp_path / "moved"
    write_script(home / file, "raise SystemExit('hashing runs no code')")
    before = settings_hash(configure(home, **table))
    shutil.move(home, moved)
    (moved / "calls.log").write_text("one call")
    assert settings_hash(configure(moved, **table)) == before
    write_script(moved / file, "changed = True")
    assert settings_hash(configure(moved, **table)) != before


def test_a_dependency_that_is_not_there_is_an_error(tmp_path):
    with pytest.raises(InputError, match="depends on absent"):
        settings_hash(configure(tmp_path, **HTTP, depends_on=["absent"]))
