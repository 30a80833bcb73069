"""Where a benchmark's documents come from."""

from pathlib import Path

from cord_pipeline.formats.labels import read_labels
from cord_pipeline.model.documents import Document
from cord_pipeline.model.progress import Progress, no_progress
from cord_pipeline.model.versions import Provenance


def load_source(
    source: str,
    *,
    split: str | None = None,
    first: int | None = None,
    revision: str | None = None,
    encoding: str | None = None,
    progress: Progress = no_progress,
) -> tuple[list[Document], Provenance]:
    """The documents of a labels file or folder."""
    documents = read_labels(source, encoding=encoding)
    return documents[:first], Provenance(Path(source).name, revision)
