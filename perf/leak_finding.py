"""How many copies the leak guard finds, and how many look-alikes it takes for copies.

Run `python -m perf.leak_finding`. The real data is used where it is present.
"""

import random
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from PIL import Image

from cord_pipeline.benchmarks.freezing import freeze
from cord_pipeline.benchmarks.leaks.search import find_leaks
from cord_pipeline.formats.pages import load_page
from cord_pipeline.model.documents import Document
from cord_pipeline.model.versions import Provenance
from cord_pipeline.store.home import Home
from cord_pipeline_tests.benchmarks.templates import draw, halved, invoice_lines, reencoded

REAL = Path(__file__).resolve().parents[2] / "shared" / "data"
TEMPLATED = 20
CHANGES: dict[str, Callable[[Image.Image], Image.Image]] = {
    "re-encoded": reencoded,
    "halved": halved,
    "halved without smoothing": lambda image: halved(image, Image.Resampling.NEAREST),
    "halved, JPEG quality 30": lambda image: halved(image, Image.Resampling.BILINEAR, 30),
}


def saved(image: Image.Image, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, "PNG", compress_level=1)
    return path


def home_of(folder: Path, files: list[Path]) -> Home:
    home = Home(folder)
    documents = [Document(file.stem, {"a": ["x"]}, source=file) for file in files]
    freeze(home, "held", documents, Provenance("perf"))
    return home


def report(title: str, home: Home, files: list[Path], frozen: list[Path]) -> None:
    """A file is a copy of the frozen one that has its stem, and of no other."""
    started = time.process_time()
    leaks = find_leaks(home, files)
    seconds = (time.process_time() - started) / len(files)
    copies = {file.stem for file in files} & {file.stem for file in frozen}
    found = Counter(leak.how for leak in leaks if leak.id == leak.candidate.stem)
    taken = {leak.candidate for leak in leaks if leak.id != leak.candidate.stem}
    print(
        f"{title}: found {found.total()} of {len(copies)} copies {dict(found)}; "
        f"{len(taken)} of {len(files)} files taken for another; {seconds:.2f} CPU s a file",
        flush=True,
    )


def templated(scratch: Path) -> None:
    """A sibling differs from a frozen invoice in one digit, or in one of each of three fields."""
    chance = random.Random(0)

    def mistyped(text: str) -> str:
        return text[:-1] + chance.choice("0123456789".replace(text[-1], ""))

    pages, frozen = {}, []
    for index in range(TEMPLATED):
        size = (12, 16, 20, 28)[index % 4]
        number, total = chance.randrange(10**5, 10**6), chance.uniform(100, 9000)
        fields = {"number": str(number), "date": f"2024-03-{index + 10}", "total": f"{total:,.2f}"}
        one = {**fields, "number": mistyped(fields["number"])}
        three = {name: mistyped(text) for name, text in fields.items()}
        for kind, own in (("copy", fields), ("one", one), ("three", three)):
            pages[f"{kind}-{index}"] = draw(invoice_lines(**own), size)
        frozen.append(saved(pages[f"copy-{index}"], scratch / f"copy-{index}.png"))
    home = home_of(scratch / "home", frozen)
    for title, change in CHANGES.items():
        for kind in ("copy", "one", "three"):
            files = [
                saved(change(page), scratch / title / f"{name}.png")
                for name, page in pages.items()
                if name.startswith(kind)
            ]
            report(f"generated, {title}, {kind}", home, files, frozen)


def receipts(scratch: Path) -> None:
    images = sorted((REAL / "cord-test" / "images").iterdir(), key=lambda path: int(path.stem))
    small = [saved(halved(load_page(each)), scratch / f"{each.stem}.png") for each in images]
    report("CORD, halved", home_of(scratch / "all", images), small, images)
    first = [each for each in images if int(each.stem) < 50]
    report("CORD, second half", home_of(scratch / "half", first), images[len(first) :], first)


def invoices(scratch: Path) -> None:
    pdfs = sorted((REAL / "invoices" / "pdf").iterdir())
    pdfs = [each for each in pdfs if each.stem != "Facture_FR_MINIMUM"]  # a true twin
    home = home_of(scratch / "home", pdfs)
    small = [saved(halved(load_page(each)), scratch / f"{each.stem}.png") for each in pdfs]
    report("invoices, first page halved", home, small, pdfs)
    if shutil.which("pdftoppm"):
        for dpi in (72, 200):
            report(
                f"invoices, Poppler at {dpi} dpi", home, list(by_poppler(pdfs, dpi, scratch)), pdfs
            )


def by_poppler(pdfs: list[Path], dpi: int, folder: Path) -> Iterator[Path]:
    for pdf in pdfs:
        command = ["pdftoppm", "-r", str(dpi), "-jpeg", "-singlefile", pdf, folder / pdf.stem]
        subprocess.run(command, check=True)
        yield folder / f"{pdf.stem}.jpg"


if __name__ == "__main__":
    for measure in (templated, receipts, invoices) if REAL.is_dir() else (templated,):
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder))
