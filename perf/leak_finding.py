"""How many edited copies the leak guard finds, how many look-alikes it mistakes, and its time.

Run `python -m perf.leak_finding [--only PART]`. The real data is used where it is present. Times
are CPU seconds, from an empty cache. Exits 1 under 97% found or over 1% mistaken.
"""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import cv2
from PIL import Image

from cord_pipeline.benchmarks.leaks.duplicates import find_duplicates
from cord_pipeline.benchmarks.leaks.records import Candidate
from cord_pipeline.benchmarks.leaks.search import search
from cord_pipeline.formats.pages.images import load_page
from cord_pipeline.model.documents import Document
from cord_pipeline.model.progress import no_progress
from cord_pipeline.store.blobs import hash_file
from cord_pipeline_tests.benchmarks.edits import EDITS
from cord_pipeline_tests.benchmarks.templates import draw, draw_till_roll, halved, invoice_lines

REAL = Path(__file__).resolve().parents[2] / "shared" / "data"
EDITS_AN_IMAGE = 3
TEMPLATED = 12
SIZES = (15, 150)

totals: Counter[str] = Counter()


def saved(image: Image.Image, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, "TIFF")
    return path


def documents_of(files: list[Path]) -> list[Document]:
    documents = [Document(file.stem, {}, source=file) for file in files]
    return [replace(d, source_hash=hash_file(d.source)) for d in documents]


def report(title: str, frozen: list[Path], files: list[Path]) -> float:
    """A file is a copy of the frozen one that has its stem, and of no other."""
    started = time.process_time()
    versions = {"frozen": documents_of(frozen)}
    leaks = search(versions, map(Candidate, files), len(files), None, no_progress).leaks
    seconds = time.process_time() - started
    stems = {file.stem for file in frozen}
    copies = {file for file in files if file.stem in stems}
    found = {leak.candidate for leak in leaks if leak.id == leak.candidate.stem}
    taken = {leak.candidate for leak in leaks if leak.id != leak.candidate.stem}
    print(
        f"{title}: found {len(found)} of {len(copies)} copies; {len(taken)} of {len(files)} files "
        f"taken for another document; {seconds:.1f} s"
    )
    for verdict, wrong in (("missed", copies - found), ("mistaken", taken)):
        if wrong:
            print(f"  {verdict}: {', '.join(sorted(f'{f.stem} {f.parent.name}' for f in wrong))}")
    sys.stdout.flush()
    others = set(files) - copies
    totals.update(
        copies=len(copies), found=len(found), others=len(others), taken=len(taken & others)
    )
    return seconds


def random_fields(chance: random.Random) -> list[str]:
    date = f"2024-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
    return [str(chance.randrange(10**5, 10**6)), date, f"{chance.uniform(1000, 9000):,.2f}"]


def templated(scratch: Path) -> None:
    """A sibling differs from a frozen page in one digit each of its number, date and total."""
    chance = random.Random(0)
    frozen, copies, siblings = [], [], []
    for index in range(TEMPLATED):
        fields = random_fields(chance)
        changed = [text[:-1] + chance.choice("0123456789".replace(text[-1], "")) for text in fields]
        page, sibling = (
            draw(invoice_lines(*values), (12, 16, 20)[index // 2 % 3])
            if index % 2
            else draw_till_roll(*values)
            for values in (fields, changed)
        )
        frozen.append(saved(page, scratch / f"page-{index}.tif"))
        for name, edit in EDITS.items():
            copies.append(saved(edit(page, chance), scratch / name / f"page-{index}.tif"))
            siblings.append(saved(edit(sibling, chance), scratch / name / f"sibling-{index}.tif"))
    report("Generated, edited", frozen, copies)
    report("Generated siblings, edited", frozen, siblings)


def receipts(scratch: Path) -> None:
    """Each image gets some of the edits, in turn."""
    images = sorted((REAL / "cord-test" / "images").iterdir(), key=lambda path: int(path.stem))
    chance, edits, copies = random.Random(0), cycle(EDITS), []
    for image in images:
        page = load_page(image)
        for name in (next(edits) for _ in range(EDITS_AN_IMAGE)):
            copies.append(saved(EDITS[name](page, chance), scratch / name / f"{image.stem}.tif"))
    report("CORD, edited", images, copies)
    first = [image for image in images if int(image.stem) < 50]
    second = [copy for copy in copies[:: EDITS_AN_IMAGE - 1] if int(copy.stem) >= 50]
    report("CORD's second half, edited, against its first", first, second)
    started = time.process_time()
    pairs = find_duplicates(documents_of(images)).pairs
    seconds = time.process_time() - started
    print(f"CORD's duplicates: {[(a.id, b.id) for a, b in pairs]}; {seconds:.1f} s")


def invoices(scratch: Path) -> None:
    pdfs = sorted((REAL / "invoices" / "pdf").iterdir())
    pdfs = [pdf for pdf in pdfs if pdf.stem != "Facture_FR_MINIMUM"]  # a true twin
    files = [saved(halved(load_page(pdf)), scratch / "halved" / f"{pdf.stem}.tif") for pdf in pdfs]
    for dpi in (72, 200) if shutil.which("pdftoppm") else ():
        files += by_poppler(pdfs, dpi, scratch / f"at {dpi} dpi")
    report("Invoices, first page halved or rendered by Poppler", pdfs, files)


def by_poppler(pdfs: list[Path], dpi: int, folder: Path) -> Iterator[Path]:
    folder.mkdir()
    for pdf in pdfs:
        command = ["pdftoppm", "-r", str(dpi), "-jpeg", "-singlefile", pdf, folder / pdf.stem]
        subprocess.run(command, check=True)
        yield folder / f"{pdf.stem}.jpg"


def growth(scratch: Path) -> None:
    """One template throughout, which is an index's worst case. Half of the files are copies."""
    chance, seconds = random.Random(1), []
    for size in SIZES:
        pages = [draw_till_roll(*random_fields(chance)) for _ in range(size + size // 2)]
        frozen = [saved(page, scratch / f"{size}-{n}.tif") for n, page in enumerate(pages[:size])]
        files = [
            saved(EDITS["skewed"](page, chance), scratch / "skewed" / f"{size}-{n}.tif")
            for n, page in enumerate(pages[size // 2 :], size // 2)
        ]
        seconds.append(report(f"{size} files against {size} of their template", frozen, files))
    print(f"Ten times the files and documents take {seconds[1] / seconds[0]:.1f} times as long.")


if __name__ == "__main__":
    cv2.setNumThreads(1)  # its idle threads would count as CPU time
    parts = (templated, growth, receipts, invoices) if REAL.is_dir() else (templated, growth)
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=by_name, help="run just this part")
    for name in parser.parse_args().only or by_name:
        with tempfile.TemporaryDirectory() as folder:
            by_name[name](Path(folder))
    print(
        "In all: {found} of {copies} copies found, {taken} of {others} others mistaken.".format_map(
            totals
        )
    )
    sys.exit(totals["found"] < 0.97 * totals["copies"] or totals["taken"] > 0.01 * totals["others"])
