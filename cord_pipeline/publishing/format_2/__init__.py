"""The writer of today's disclosure folder: the text of each of its files."""

from cord_pipeline.publishing.contents import Disclosure, Format
from cord_pipeline.publishing.format_2.figures import category_names, summary_of
from cord_pipeline.publishing.format_2.rendering import NUMBER, folder_files
from cord_pipeline.publishing.format_2.tables import COLUMNS


def _signature(disclosure: Disclosure) -> str:
    summary = summary_of(disclosure)
    return str(summary.signature(summary.lead))


FORMAT = Format(
    number=NUMBER,
    protocols=(
        *("containment/1", "fields/1", "tree/1", "rows/1"),
        *("anls/1", "normalized/2", "entities/1"),
    ),
    columns=COLUMNS,
    category_names=category_names,
    files=folder_files,
    signature=_signature,
)
