"""What an evaluation ran on, in words that may be published: no host name, no address."""

import os
import platform
import re
import subprocess
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil

from cord_pipeline.systems.config import System
from cord_pipeline.systems.registry import find_kind


def describe_hardware(system: System, scheduler: str | None = None) -> str | None:
    """The user's own words, else the machines that do the work. A service's are unknown."""
    if system.hardware or find_kind(system.kind).remote:
        return system.hardware or None
    if scheduler is None:
        return describe_machine()
    from cord_pipeline.systems.runner.cluster import connect

    with connect(scheduler) as client:
        machines = Counter(client.run(describe_machine, on_error="ignore").values())
    described = (
        f"{count} Dask worker{'s' * (count > 1)} on {machine}"
        for machine, count in sorted(machines.items())
    )
    return "; ".join(described) or None


def describe_machine() -> str:
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    memory = psutil.virtual_memory().total / 2**30
    gpus = [f"{count} × {name}" for name, count in sorted(Counter(_gpus()).items())]
    return ", ".join([*gpus, f"{cpus} × {_processor()}", f"{memory:.0f} GB"])


def _processor() -> str:
    with suppress(OSError):
        if found := re.search(r"^model name\s*:(.+)", Path("/proc/cpuinfo").read_text(), re.M):
            return " ".join(found[1].split())
    return next(iter(_lines_of("sysctl", "-n", "machdep.cpu.brand_string")), platform.machine())


def _gpus() -> Iterable[str]:
    return _lines_of("nvidia-smi", "--query-gpu=name", "--format=csv,noheader")


def _lines_of(*command: str) -> list[str]:
    try:
        ran = subprocess.run(command, capture_output=True, text=True, timeout=10, check=True)
    except (OSError, subprocess.SubprocessError):
        return []
    return ran.stdout.strip().splitlines()
