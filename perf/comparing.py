"""What `compare` on three files costs beside one `score`, on the CORD-v2 test receipts.

Run `python -m perf.comparing`. Both are whole commands with their start-up, in CPU seconds.
"""

import resource
import subprocess
import sys
from pathlib import Path

CORD = Path(__file__).resolve().parents[2] / "shared" / "data" / "cord-test"
RUNS = 3
TARGET = 2.5


def cpu_seconds(*arguments: str | Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "cord_pipeline", *arguments]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> int:
    labels = CORD / "labels.jsonl"
    qwen, donut = (CORD / "predictions" / f"{name}.jsonl" for name in ("qwen", "donut"))
    scoring = min(cpu_seconds("score", labels, qwen) for _ in range(RUNS))
    comparing = min(cpu_seconds("compare", labels, qwen, donut) for _ in range(RUNS))
    ratio = comparing / scoring
    print(f"score {scoring:.2f} s, compare {comparing:.2f} s: {ratio:.2f}×, at most {TARGET}×")
    return ratio > TARGET


if __name__ == "__main__":
    sys.exit(main())
