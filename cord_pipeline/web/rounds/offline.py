"""`compare --html`: the screen of two rounds as one file. It needs no home and no server."""

import base64
import io
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PIL import Image

from cord_pipeline.benchmarks.sources import check_file_names
from cord_pipeline.comparison.side_by_side.lines import Line
from cord_pipeline.comparison.side_by_side.pair import ComparedPair
from cord_pipeline.files import write_atomically
from cord_pipeline.formats.pages.images import load_pages
from cord_pipeline.model.errors import InputError
from cord_pipeline.publishing.site.content import ShownRound
from cord_pipeline.web.rounds.screen import document_json, draw_screen
from cord_pipeline.web.templating import STATIC, templates

MOST_IMAGE_BYTES = 20_000_000  # about what an email takes

_LARGEST_PAGE = (1100, 2200)
_IMPORT = re.compile(r'(?<= from )"/static/([^"]+)"')
_STYLES = ("app.css", "document.css", "rounds/rounds.css")


def write_comparison(
    file: Path, pair: ComparedPair, history: Sequence[ShownRound] | None = None
) -> int:
    """Write the file, and count the documents whose pages it holds."""
    comparison, lines = pair.comparison, list(pair.lines())
    sides = comparison.baseline, comparison.candidate
    if history is None:
        scored = (side for side in sides if side.total.value is not None)
        history = [ShownRound(side.name, side.name, 1, None, "", side.total) for side in scored]
    names = [side.name for side in sides]
    documents = [
        document_json(listed, answers, names)
        for listed, *answers in zip(lines, *pair.load_answers(), strict=True)
    ]
    pictured, is_cut = _add_pages(pair, lines, documents)
    page = templates.get_template("rounds/offline.html").render(
        comparison=comparison,
        screen=draw_screen(pair, lines, history),
        documents=documents,
        pictured=pictured,
        is_cut=is_cut,
        styles=[_data_address("text/css", (STATIC / name).read_bytes()) for name in _STYLES],
        script=_module_address("rounds/page.js"),
    )
    write_atomically(file, page.encode())
    return pictured


def without_outside_files(
    pair: ComparedPair, labels: Path, warn: Callable[[str], None]
) -> ComparedPair:
    """Keep a stranger's labels from putting one of the user's own pictures into the file."""
    folder = labels.absolute() if labels.is_dir() else labels.absolute().parent
    try:
        check_file_names(pair.documents, folder, str(labels))
    except InputError as error:
        warn(f"The pages are left out. {error}")
        return replace(pair, documents=[replace(d, source=None) for d in pair.documents])
    return pair


def _add_pages(
    pair: ComparedPair, lines: Sequence[Sequence[Line]], documents: Sequence[dict[str, Any]]
) -> tuple[int, bool]:
    """Give documents their pages, the most broken first. Count them, and say if room ran out."""

    def interest(place: int) -> tuple[int, ...]:
        changes = [line.change for line in lines[place]]
        return tuple(-changes.count(change) for change in ("broken", "fixed", "still wrong"))

    pictured, room = 0, MOST_IMAGE_BYTES
    for place in sorted(range(len(documents)), key=interest):
        try:
            pages = list(_pages(pair.documents[place].source))
        except (InputError, OSError):  # absent, damaged or only text: the screen says so
            continue
        room -= sum(len(address) for address, _ in pages)
        if room < 0:
            return pictured, True
        documents[place]["pages"] = [address for address, _ in pages]
        documents[place]["sizes"] = [size for _, size in pages]  # that the boxes are measured in
        pictured += bool(pages)
    return pictured, False


def _pages(source: Path | bytes | None) -> Iterator[tuple[str, tuple[int, int]]]:
    """Draw each page anew, so that no attachment or metadata of the file goes with it."""
    if isinstance(source, bytes):
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "document")).write_bytes(source)
            yield from _pages(file)
    elif source:
        for image in load_pages(source):
            size, drawn = image.size, io.BytesIO()
            image.thumbnail(_LARGEST_PAGE, Image.Resampling.BILINEAR)
            image.save(drawn, "jpeg", quality=60)
            yield _data_address("image/jpeg", drawn.getvalue()), size


def _module_address(name: str) -> str:
    """Put a script, with all that it imports, into its own address."""
    script = (STATIC / name).read_text("utf-8")
    whole = _IMPORT.sub(lambda imported: f'"{_module_address(imported[1])}"', script)
    return _data_address("text/javascript", whole.encode())


def _data_address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
