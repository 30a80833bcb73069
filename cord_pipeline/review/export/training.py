"""Finished reviews as training data, without any benchmark's documents."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from PIL import Image

from cord_pipeline.benchmarks.leaks.check import blind_spots
from cord_pipeline.benchmarks.leaks.search import find_leaks
from cord_pipeline.files import replacing_folder
from cord_pipeline.model.documents import name_document
from cord_pipeline.model.errors import InputError, some_of
from cord_pipeline.model.progress import Progress, no_progress
from cord_pipeline.model.tree import plain_tree
from cord_pipeline.review.export import images
from cord_pipeline.review.export.word_tags import known_words, tag_words
from cord_pipeline.review.finished import FinishedDocument, finished_documents, why_none_finished
from cord_pipeline.store.blobs import hash_file
from cord_pipeline.store.home import Home

REPORT = "export-report.json"

# Without this card, `load_dataset(folder)` may take the other JSON files for the data set.
# It caches by the card alone, so the hash keeps it from serving an export that was replaced.
_CARD = """\
---
configs:
- config_name: default
  data_files: ["images/*", "metadata.jsonl"]
  description: metadata.jsonl has the SHA-256 {hash}
---
Reviewed documents from `cord-pipeline export-training`.
"""

Cause = Literal["benchmark", "repeat", "no fields", "unreadable", "words"]


@dataclass(frozen=True)
class Omission:
    id: str
    system: str
    cause: Cause  # `words` leaves it out of the tagged words only
    reason: str


@dataclass
class Export:
    documents: int = 0
    tagged_documents: int = 0
    checked_against: list[str] = field(default_factory=list)
    left_out: list[Omission] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def omit(self, finished: FinishedDocument, cause: Cause, reason: str) -> None:
        document = finished.document
        self.left_out.append(Omission(document.id, document.system, cause, reason))


def export_training(
    home: Home, out: Path, system: str | None = None, progress: Progress = no_progress
) -> Export:
    finished = list(finished_documents(home, system))
    if not finished:
        raise InputError(why_none_finished(home, system))
    export = Export()
    with replacing_folder(out, marker=REPORT) as draft:
        # Every part is written even when empty, so that nothing of an earlier export stays.
        (draft / images.FOLDER).mkdir()
        usable = _last_reviews(_outside_benchmarks(home, finished, export, progress), export)
        trees: list[dict[str, str]] = []
        pages: list[dict[str, Any]] = []
        for done, reviewed in enumerate(usable, 1):
            progress("Writing images", done, len(usable))
            if not reviewed.tree:
                export.omit(reviewed, "no fields", "it has no value under a key.")
                continue
            try:
                trees.append(_donut_row(reviewed, draft))
            except InputError as error:
                export.omit(reviewed, "unreadable", str(error))
                continue
            pages += _word_rows(reviewed, trees[-1]["file_name"], draft, export)
        export.documents = len(trees)
        _write_lines(draft / "metadata.jsonl", trees)
        _write_lines(draft / "words.jsonl", pages)
        card = _CARD.format(hash=hash_file(draft / "metadata.jsonl"))
        (draft / "README.md").write_text(card, "utf-8")
        report = json.dumps(asdict(export), ensure_ascii=False, indent=2)
        (draft / REPORT).write_text(report + "\n", "utf-8")
    return export


def _outside_benchmarks(
    home: Home, finished: Sequence[FinishedDocument], export: Export, progress: Progress
) -> Iterator[FinishedDocument]:
    found = find_leaks(home, [review.document.file for review in finished], progress)
    unread = dict(found.unread)
    export.checked_against, export.warnings = list(found.versions), list(blind_spots(found))
    if not found.versions:
        export.warnings.append(
            f"{home.root} has no benchmark version, so nothing was kept out. If yours are in "
            "another home, run `cord-pipeline check-leaks` there on this export."
        )
    matches: dict[Path, list[str]] = {}
    for leak in found.leaks:
        document = f"document {name_document((leak.input_path, leak.id))} of {leak.version}"
        matches.setdefault(leak.candidate, []).append(document)
    for reviewed in finished:
        if reviewed.document.file in matches:
            export.omit(reviewed, "benchmark", f"it is {some_of(matches[reviewed.document.file])}.")
        elif hash_file(reviewed.document.file) != reviewed.document.source_hash:
            export.omit(reviewed, "unreadable", "its copy in the home is gone or has changed.")
        elif fault := unread.get(str(reviewed.document.file)):
            export.omit(reviewed, "unreadable", f"it could not be checked for leaks. {fault}")
        else:
            yield reviewed


def _last_reviews(finished: Iterable[FinishedDocument], export: Export) -> list[FinishedDocument]:
    """One review of each file, since two could disagree. One with fields comes first."""
    last: dict[str, FinishedDocument] = {}
    for reviewed in sorted(
        finished, key=lambda reviewed: (bool(reviewed.tree), reviewed.document.changed_at)
    ):
        if earlier := last.get(reviewed.document.source_hash):
            export.omit(earlier, "repeat", "another review of the same file is exported.")
        last[reviewed.document.source_hash] = reviewed
    return sorted(last.values(), key=lambda reviewed: reviewed.document.number)


def _donut_row(finished: FinishedDocument, out: Path) -> dict[str, str]:
    document = finished.document
    meta = {"id": document.id, "system": document.system, "slices": document.slices}
    ground_truth = {"gt_parse": plain_tree(finished.tree), "meta": meta}
    return {
        "file_name": images.write_document_image(document, out),
        "ground_truth": json.dumps(ground_truth, ensure_ascii=False),
    }


def _word_rows(
    finished: FinishedDocument, whole: str, out: Path, export: Export
) -> Iterator[dict[str, Any]]:
    """One row a page, as a token classifier reads them. `whole` names the document's image."""
    document = finished.document
    words = known_words(document.prediction)
    if not words:
        return
    tags, unplaced = tag_words(document.prediction, finished.fields)
    if unplaced:  # tagged `O`, its words would teach a model to miss the value
        keys = some_of(dict.fromkeys(unplaced_value.key for unplaced_value in unplaced))
        export.omit(
            finished, "words", f"its words spell these nowhere, or in several places: {keys}."
        )
        return
    pages = sorted({word.page for word in words})
    if pages[-1] >= document.pages:
        export.omit(finished, "words", f"its words are on page {pages[-1] + 1}, which it lacks.")
        return
    export.tagged_documents += 1
    for page in pages:
        page_pairs = [pair for pair in zip(words, tags, strict=True) if pair[0].page == page]
        boxes = [word.box and [float(edge) for edge in word.box] for word, _ in page_pairs]
        is_lone = document.pages == 1
        file_name = whole if is_lone else images.write_page_image(document, page, out)
        with Image.open(out / file_name) as image:
            size = {"width": image.width, "height": image.height}
        yield {
            "id": document.id,
            "input_path": document.prediction.input_path,
            "page": page,
            "file_name": file_name,
            **size,
            "words": [word.text for word, _ in page_pairs],
            "boxes": boxes if all(boxes) else None,
            "tags": [tag for _, tag in page_pairs],
        }


def _write_lines(path: Path, rows: Iterable[object]) -> None:
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")
