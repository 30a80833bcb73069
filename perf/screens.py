"""The app's screens with 10,000 generated documents, in Chromium: `python -m perf.screens`.

It times each screen from the request until it is drawn, and a ruling from its key until the next
dispute and its page are drawn. "Later" is the median after the first opening. The exit status is 1
if that, or the rulings' median, is over its limit. On a busy machine, read the CPU times.
"""

import argparse
import io
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

import psutil
from PIL import Image, ImageDraw
from playwright.sync_api import Page, sync_playwright

from cord_pipeline.benchmarks.freezing import freeze
from cord_pipeline.model.documents import Document
from cord_pipeline.model.tree import listed_tree
from cord_pipeline.model.versions import Provenance
from cord_pipeline.store.home import Home
from cord_pipeline_tests.homes import evaluated
from cord_pipeline_tests.review.queues import serving
from perf.review import fill

SCREEN_LIMIT_MS, RULING_LIMIT_MS = 300, 100
SECONDS_A_RULING = 1.0  # a quick judge

ROUNDS = "/rounds/shop-v1/default/old@1/new@1"
AUDIT = "/audit/shop-v1/evaluations/new@1/default"
DISPUTES = "/disputes/pool-v1/default/old@1/new@1"
SCREENS = {
    "queue": ("/", ".queue"),
    "queued document": ("/documents/5", ".row"),
    "correction rate": ("/correction-rate", "h1"),
    "audit": ("/audit", ".queue"),
    "audited evaluation": (AUDIT, ".queue"),
    "audited document": (f"{AUDIT}/documents/5", ".row"),
    "doubted labels": ("/audit/shop-v1/labels", ".queue, .empty h2"),
    "a document's labels": ("/audit/shop-v1/labels/5", ".row"),
    "rounds": (ROUNDS, "#documents .name"),
    "rounds, filtered": (f"{ROUNDS}#key=menu.price&slice=shop=1", "#documents .name"),
    "rounds, a document": (f"{ROUNDS}#document=5", "#fields tbody tr"),
    "rounds without labels": (DISPUTES, "#verdict"),
    "judging": (f"{DISPUTES}/judge", ".choices .cell"),
}
"""By name: the address, and what shows that the screen is there."""

_WATCH = """
localStorage.setItem('reviewer', 'perf');
const look = () => document.querySelector(decodeURIComponent(window.name) || 'html')
  ? setTimeout(() => window.drawnAt = performance.now()) : requestAnimationFrame(look);
requestAnimationFrame(look);
"""
_RULE = """key => new Promise(resolve => {
  const start = performance.now(), find = selector => document.querySelector(selector);
  const before = find('#dispute').dataset.id;
  document.body.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));
  const isDrawn = () => ![before, ''].includes(find('#dispute').dataset.id)
    && !find('.viewer-sheet').hidden;
  const look = () => isDrawn()
    ? setTimeout(() => resolve(performance.now() - start)) : requestAnimationFrame(look);
  requestAnimationFrame(look);
})"""


def invent_receipt(random: Random) -> dict[str, Any]:
    prices = [random.randrange(1, 90) * 500 for _ in range(3)]
    menu = [{"nm": f"Item {random.randrange(999)}", "cnt": "1", "price": f"{p:,}"} for p in prices]
    return {"menu": menu, "total": {"total_price": f"{sum(prices):,}"}}


def misread(tree: Any, share: float, random: Random) -> Any:
    if isinstance(tree, dict):
        return {key: misread(value, share, random) for key, value in tree.items()}
    if isinstance(tree, list):
        return [misread(value, share, random) for value in tree]
    return f"{random.randrange(1, 9)}{tree}" if random.random() < share else tree


def fill_home(home: Home, count: int) -> None:
    """A queue, a version with labels and one without. Each document has ten values."""
    random, drawn, image = Random(0), io.BytesIO(), Image.new("L", (1240, 1754), "white")
    for line in range(40):
        ImageDraw.Draw(image).text((90, 60 + 40 * line), f"Item {line} " * 8, font_size=26)
    image.save(drawn, "png")
    trees = [invent_receipt(random) for _ in range(count)]
    documents = [
        Document(str(n), listed_tree(tree), slices={"shop": str(n % 20)}, source=drawn.getvalue())
        for n, tree in enumerate(trees)
    ]
    freeze(home, "shop", documents, Provenance("generated"))
    unlabelled = [replace(document, labels={}) for document in documents]
    freeze(home, "pool", unlabelled, Provenance("generated"), unlabelled=True)
    for system, share in (("old", 0.04), ("new", 0.02)):
        lines = [{"id": n, "prediction": misread(t, share, random)} for n, t in enumerate(trees)]
        for version in ("shop-v1", "pool-v1"):
            evaluated(home, version, system, lines)
    fill(home, count)


def open_screen(page: Page, address: str, selector: str) -> tuple[float, ...]:
    """Return in ms: until it is drawn, the same with any waiting page, and each side's CPU time."""
    page.goto("/static/icon.svg")
    page.evaluate("selector => window.name = encodeURIComponent(selector)", selector)
    clocks = (time.perf_counter, time.process_time, _renderer_time)
    starts = [clock() for clock in clocks]
    page.goto(address, wait_until="commit")
    drawn = page.wait_for_function("() => window.drawnAt", polling=50).json_value()
    return drawn, *(1000 * (clock() - start) for clock, start in zip(clocks, starts, strict=True))


def _renderer_time() -> float:
    children = psutil.Process().children(recursive=True)
    return sum(sum(c.cpu_times()[:2]) for c in children if "--type=renderer" in str(c.cmdline()))


def time_rulings(page: Page, count: int) -> Iterator[float]:
    for number in range(count):
        page.wait_for_timeout(1000 * SECONDS_A_RULING)
        yield page.evaluate(_RULE, "12"[number % 2])


def measure(page: Page, repeats: int, rulings: int) -> bool:
    titles = ("first", "its CPU", "later", "server CPU", "page CPU")
    print(f"{'ms':<24}" + "".join(f"{title:>12}" for title in titles))
    medians = []
    for name, screen in SCREENS.items():
        first, *later = (open_screen(page, *screen) for _ in range(1 + repeats))
        drawn, _, *cpu = map(median, zip(*later, strict=True))
        medians.append(drawn)
        print(
            f"{name:<24}" + "".join(f"{ms:>12,.0f}" for ms in (*first[1:3], drawn, *cpu)),
            flush=True,
        )
    times = list(time_rulings(page, rulings))
    print(f"a ruling: median {median(times):.0f}, slowest of {rulings} {max(times):.0f}")
    print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    return max(medians) < SCREEN_LIMIT_MS and median(times) < RULING_LIMIT_MS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--rulings", type=int, default=40)
    parser.add_argument("--keep", type=Path, help="a folder for the home, which a next run reuses")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home = Home((options.keep or Path(folder)).resolve() / "home")
        if not home.database.exists():
            fill_home(home, options.documents)
        with serving(home) as url, sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(base_url=url)
            page.set_default_timeout(600_000)
            page.add_init_script(_WATCH)
            return int(not measure(page, options.repeats, options.rulings))


if __name__ == "__main__":
    sys.exit(main())
