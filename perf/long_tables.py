"""`normalized` on long tables beside omni-extract-bench, and how its cost grows with the rows.

    python -m perf.long_tables

Both sides get the same Python objects. Times are CPU seconds, the best of a few, with this
project's caches emptied before each. The exit status is 1 if a target is missed.
"""

import functools
import gc
import json
import random
import sys
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

from omni_extract_bench import score as peer_score

import cord_pipeline
from perf.scoring_data import TABLE_SCHEMA, long_table

DOCUBENCH = Path(__file__).resolve().parents[2] / "shared" / "data" / "docubench"
REPEATS = 3


def cpu_seconds(work: Callable[[], Any], repeats: int = REPEATS) -> tuple[float, Any]:
    times = []
    for _ in range(repeats):
        for cached in gc.get_objects():
            if type(cached) is type(functools.cache(id)) and cached.cache_info().maxsize:
                cached.cache_clear()
        start = time.process_time()
        answer = work()
        times.append(time.process_time() - start)
    return min(times), answer


def normalized_f1(labels: list[Any], answers: list[Any]) -> float:
    return cord_pipeline.score(labels, answers, protocols="normalized").headline


def beside_peer(
    work: str, labels: list[Any], answers: list[Any], schemas: list[Any], target: float
) -> bool:
    ours, f1 = cpu_seconds(lambda: normalized_f1(labels, answers))
    theirs, scores = cpu_seconds(lambda: list(map(peer_score, answers, labels, schemas)))
    both = f", F1 {f1:.4f} and {scores[0]['f1']:.4f}" if len(labels) == 1 else ""
    print(f"{work}: {ours:.3f} s, peer {theirs:.3f} s, {theirs / ours:.1f}× of {target}×{both}")
    return theirs / ours >= target


def docubench() -> tuple[list[Any], ...]:
    names = sorted(file.name for file in (DOCUBENCH / "labels").glob("*.json"))
    labels, results, schemas = (
        [json.loads((DOCUBENCH / folder / name).read_text("utf-8")) for name in names]
        for folder in ("labels", "results/gpt", "schemas")
    )
    return labels, [result.get("data") or {} for result in results], schemas


def growth(shape: str) -> None:
    measured = []
    for rows in (2_000, 20_000):
        labels, answer = long_table(rows, random.Random(rows), shape)
        work = functools.partial(normalized_f1, [labels], [answer])
        seconds, _ = cpu_seconds(work, 1)
        tracemalloc.start()
        work()
        measured.append(f"{seconds:.2f} s, {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
        tracemalloc.stop()
    print(f"{shape}: 2,000 rows {measured[0]}; 20,000 rows {measured[1]}")


def main() -> int:
    met = [beside_peer("DocuBench, GPT", *docubench(), 4)] if DOCUBENCH.is_dir() else []
    for rows, target in ((1_000, 6), (5_000, 12)):
        labels, answer = long_table(rows, random.Random(rows))
        met.append(beside_peer(f"{rows:,} rows", [labels], [answer], [TABLE_SCHEMA], target))
    for shape in ("varied", "alike", "nested"):
        growth(shape)
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
