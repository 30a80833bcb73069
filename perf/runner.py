"""The runner against the ideal: 1,000 documents, a service of 100 ms, 16 requests at once."""

import argparse
import asyncio
import json
import random
import re
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from PIL import Image

from perf.scoring_timer import with_bytecode

SERVICE_SECONDS = 0.1
CONCURRENCY = 16
TARGET = 1.25
WHOLE_TARGET = 1.5  # with start-up and scoring

_ANSWER = b'{"total": "1.00"}'
_REPLY = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(_ANSWER), _ANSWER)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=1000)
    count = parser.parse_args().documents
    with tempfile.TemporaryDirectory() as scratch, _service() as port:
        home = Path(scratch, "home")
        _cord_pipeline(home, "freeze", "perf", str(_write_benchmark(Path(scratch), count)))
        (home / "config.toml").write_text(
            f'[systems.service]\nkind = "http"\nurl = "http://127.0.0.1:{port}/"\n'
            f"concurrency = {CONCURRENCY}\n"
        )
        _cord_pipeline(home, "evaluate", "perf-v1", "service")  # makes the bytecode and instance
        started = time.perf_counter()
        result = json.loads(_cord_pipeline(home, "evaluate", "perf-v1", "service", "--json"))
        whole = time.perf_counter() - started
    if result["scores"]["fields"]["f1_pooled"] != 1:
        sys.exit("Some documents were not answered, so the times mean nothing.")
    ideal = count * SERVICE_SECONDS / CONCURRENCY
    runner = 3600 * count / result["speed"]["documents_per_hour"]
    print(f"{count:,} documents, {1000 * SERVICE_SECONDS:g} ms each, {CONCURRENCY} at once")
    print(f"ideal          {ideal:6.2f} s")
    timed = {"runner": (runner, TARGET), "whole command": (whole, WHOLE_TARGET)}
    for name, (seconds, target) in timed.items():
        verdict = "met" if seconds <= target * ideal else "MISSED"
        print(f"{name:14} {seconds:6.2f} s  {seconds / ideal:.2f}×  target {target}×: {verdict}")
    sys.exit(any(seconds > target * ideal for seconds, target in timed.values()))


def _cord_pipeline(home: Path, *arguments: str) -> str:
    command = [sys.executable, "-m", "cord_pipeline", *arguments, "--home", str(home)]
    cached = with_bytecode(home.parent)
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=cached).stdout


def _write_benchmark(folder: Path, count: int) -> Path:
    """Files of about 100 kB each, like compressed scans. Blank, so that freezing them is quick."""
    chance = random.Random(0)
    with (folder / "labels.jsonl").open("w") as labels:
        for number in range(count):
            noise = Image.frombytes("RGB", (280, 320), chance.randbytes(3 * 280 * 320))
            noise.point(lambda level: 252 + level % 4).save(folder / f"{number}.png")
            record = {"id": str(number), "file_name": f"{number}.png", "labels": {"total": "1.00"}}
            print(json.dumps(record), file=labels)
    return folder / "labels.jsonl"


@contextmanager
def _service() -> Iterator[int]:
    """As small as a server can be, so that what is measured is the runner."""

    async def serve(listener: socket.socket) -> None:
        await (await asyncio.start_server(_answer_requests, sock=listener)).serve_forever()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=asyncio.run, args=[serve(listener)], daemon=True).start()
        yield listener.getsockname()[1]


async def _answer_requests(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(asyncio.IncompleteReadError, ConnectionError):
        while length := re.search(
            rb"(?i)content-length: (\d+)", await reader.readuntil(b"\r\n\r\n")
        ):
            await reader.readexactly(int(length[1]))
            await asyncio.sleep(SERVICE_SECONDS)
            writer.write(_REPLY)


if __name__ == "__main__":
    main()
