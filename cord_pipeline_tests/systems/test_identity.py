import os

import pytest

from cord_pipeline.systems import modules
from cord_pipeline.systems.identity import is_pinned, scripts_of, settings_hash
from cord_pipeline_tests.systems.rigs import configure, python_command, write_script

FUNCTION = {"kind": "python", "function": "reader:read"}
SCRIPT = {"kind": "command", "command": python_command("tools/read.py")}


@pytest.mark.parametrize(
    ("table", "files", "changed"),
    [
        (FUNCTION, {"reader.py": "import helper"}, "helper.py"),
        (FUNCTION, {"reader.py": "import a", "a.py": "def f():\n import reader, b"}, "b.py"),
        (FUNCTION, {"reader.py": "from p import a", "p/a.py": "from .b import c"}, "p/b.py"),
        (FUNCTION, {"reader.py": "import p.q.a", "p/q/a.py": "from .. import b"}, "p/b.py"),
        (FUNCTION, {"reader.py": "import p.a", "p/a.py": ""}, "p/__init__.py"),
        (SCRIPT, {"tools/read.py": "import sibling"}, "tools/sibling.py"),
        (FUNCTION, {"reader.py": "load('best.pt')"}, "best.pt"),
        (FUNCTION, {"reader.py": "import a", "a.py": "load('weights.json')"}, "weights.json"),
        (FUNCTION, {"reader.py": "from_pretrained('./out')"}, "out/model.safetensors"),
        (FUNCTION, {"reader.py": "HERE / 'runs' / '7' / 'best.pt'"}, "runs/7/best.pt"),
        (FUNCTION, {"reader.py": "join(HERE, 'runs', '7', 'best.pt')"}, "runs/7/best.pt"),
        (SCRIPT, {"tools/read.py": "HERE / 'prompt.txt'"}, "tools/prompt.txt"),
        ({"kind": "command", "command": ["ocr", "--with=a.onnx", "{document}"]}, {}, "a.onnx"),
        ({"kind": "command", "command": ["./go", "{document}"]}, {"go": "ocr a.gguf"}, "a.gguf"),
    ],
)
def test_the_hash_follows_imported_modules_and_named_weights(tmp_path, table, files, changed):
    for name, source in {**files, changed: "round = 1"}.items():
        write_script(tmp_path / name, source)
    system = configure(tmp_path, **table)
    before = settings_hash(system)
    assert settings_hash(system) == before
    write_script(tmp_path / changed, "round = 2")
    os.utime(tmp_path / changed, (1, 1))  # two writes can fall into one tick of the clock
    assert settings_hash(system) != before


def test_the_hash_ignores_logs_caches_and_modules_that_are_not_imported(tmp_path):
    write_script(tmp_path / "reader.py", "open('model.log'), open('cache.pkl'), '.', '/', ''")
    system = configure(tmp_path, **FUNCTION)
    before = settings_hash(system)
    for name in ("model.log", "cache.pkl", "train.py", "other.pt"):
        write_script(tmp_path / name, "new")
    assert settings_hash(system) == before


def test_the_hash_follows_a_module_on_the_path_and_a_package_release(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(write_script(tmp_path / "lib" / "team.py", "a = 1").parent)
    write_script(tmp_path / "home" / "reader.py", "import team, psutil")
    monkeypatch.setattr(modules.metadata, "packages_distributions", lambda: {"psutil": ["psutil"]})
    system = configure(tmp_path / "home", **FUNCTION)
    hashes = {settings_hash(system)}
    write_script(tmp_path / "lib" / "team.py", "a = 2")
    hashes.add(settings_hash(system))
    monkeypatch.setattr(modules.metadata, "version", lambda _: "99")
    assert len(hashes | {settings_hash(system)}) == 3


def test_a_cluster_is_sent_the_modules_beside_the_function(tmp_path):
    write_script(tmp_path / "reader.py", "import json, psutil, helper, absent")
    write_script(tmp_path / "helper.py", "not Python (")
    assert set(scripts_of(configure(tmp_path, **FUNCTION))) == {"reader.py", "helper.py"}


def test_code_and_services_are_known_to_be_the_same_only_on_the_users_word(tmp_path):
    service = {"kind": "http", "url": "http://127.0.0.1:8000"}
    unknown = [FUNCTION, SCRIPT, service]
    known = [service | {"revision": 0}, FUNCTION | {"depends_on": ["w"]}, {"kind": "ocr"}]
    pinned = [is_pinned(configure(tmp_path, **table)) for table in unknown + known]
    assert pinned == [False] * 3 + [True] * 3
