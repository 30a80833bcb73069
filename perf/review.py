"""The review screen with 10,000 documents, as a ratio to 100: `python -m perf.review`.

Both queues hold generated receipts and are served at once; requests alternate between them.
The exit status is 1 if a page takes over `LIMIT` times as long with the larger queue.
"""

import argparse
import io
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from random import Random
from statistics import median

import httpx
from PIL import Image

from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.tree import listed_tree, tree_values
from cord_pipeline.review.queue.intake import queue_answers
from cord_pipeline.store.home import Home
from cord_pipeline_tests.review.queues import send, serving

LIMIT = 1.5

Request = Callable[[httpx.Client, int], httpx.Response]

_ACCEPT = {"action": "accept", "reviewer": "perf", "fields": [{"id": "1", "seen": "1"}]}
REQUESTS: dict[str, Request] = {
    "queue": lambda client, _: client.get("/"),
    "queue, one slice": lambda client, _: client.get("/?slice=shop=1"),
    "document": lambda client, number: client.get(f"/documents/{number}"),
    "page image": lambda client, number: client.get(f"/documents/{number}/pages/0"),
    "next document": lambda client, number: client.get(f"/next?after={number}"),
    "save": lambda client, number: send(client, f"/documents/{number}/corrections", _ACCEPT),
}


def invent_answer(name: str, random: Random) -> Prediction:
    prices = [random.randrange(1, 90) * 500 for _ in range(random.randint(1, 8))]
    menu = [{"nm": f"Item {random.randrange(999)}", "cnt": "1", "price": f"{p:,}"} for p in prices]
    tree = listed_tree({"menu": menu, "total": {"total_price": f"{sum(prices):,}"}})
    sure = {value.path: (round(random.betavariate(20, 1), 3),) for value in tree_values(tree)}
    return Prediction(name, tree=tree, confidences=sure)


def fill(home: Home, count: int) -> None:
    random, image = Random(0), io.BytesIO()
    Image.new("L", (600, 900), "white").save(image, "png")
    documents = [
        Document(str(n), {}, slices={"shop": str(n % 2)}, source=image.getvalue())
        for n in range(count)
    ]
    queue_answers(home, "mine", documents, [invent_answer(each.id, random) for each in documents])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=15)
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    options = parser.parse_args()
    clock = time.process_time if options.cpu else time.perf_counter
    sizes, ratios = (100, options.documents), []
    with ExitStack() as stack:
        clients = []
        for size in sizes:
            home = Home(Path(stack.enter_context(tempfile.TemporaryDirectory())))
            fill(home, size)
            url = stack.enter_context(serving(home))
            client = httpx.Client(base_url=url, timeout=60, trust_env=False)
            clients.append(stack.enter_context(client))
        print(f"{'median ms':<18}{sizes[0]:>8,}{sizes[1]:>8,}   ratio")
        for name, request in REQUESTS.items():
            times: tuple[list[float], list[float]] = ([], [])
            for repeat in range(options.repeats):
                for size, client, taken in zip(sizes, clients, times, strict=True):
                    start = clock()
                    response = request(client, size - repeat * (size // options.repeats))
                    taken.append(1000 * (clock() - start))
                    assert not response.is_error, response.text
            small, large = map(median, times)
            ratios.append(large / small)
            print(f"{name:<18}{small:>8.0f}{large:>8.0f}{large / small:>8.2f}")
    return int(max(ratios) > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
