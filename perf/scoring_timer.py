"""Runs `python -m MODULE ...` and prints its output, times and peak memory as JSON.

A process of its own, because a child's peak memory starts from its parent's.
"""

import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path


def with_bytecode(scratch: Path) -> dict[str, str]:
    """Return an environment that caches bytecode, as there is after `pip install`."""
    cached = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(scratch / "pyc")}
    return os.environ | cached


if __name__ == "__main__":
    start = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-m", *sys.argv[1:]], text=True)
    wall = time.perf_counter() - start
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    cpu = usage.ru_utime + usage.ru_stime
    print(json.dumps({"output": output, "wall": wall, "cpu": cpu, "peak_bytes": peak_bytes}))
