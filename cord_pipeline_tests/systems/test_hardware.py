import socket

from cord_pipeline.systems.hardware import describe_hardware
from cord_pipeline_tests.systems.rigs import configure, shell_system, write_script


def test_a_service_has_only_the_hardware_that_the_user_names(tmp_path):
    table = {"kind": "http", "url": "http://127.0.0.1:8000"}
    assert describe_hardware(configure(tmp_path, **table)) is None
    assert describe_hardware(configure(tmp_path, **table, hardware="g6.xlarge")) == "g6.xlarge"


def test_a_local_system_has_this_machine_with_its_gpus_and_without_its_name(tmp_path, monkeypatch):
    write_script(tmp_path / "bin" / "nvidia-smi", "#!/bin/sh\necho NVIDIA L4; echo NVIDIA L4")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    described = describe_hardware(shell_system(tmp_path, ""))
    assert described.startswith("2 × NVIDIA L4, ")
    assert described.endswith(" GB")
    assert socket.gethostname() not in described.split()
