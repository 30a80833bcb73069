"""The writer of format 1 folders, frozen. `verify` writes their files again and compares them.

Nothing in this package may change a byte of what it writes. So it has its own wording, rounding,
totals and list of protocols, and takes only the rows from the rest of the project.
"""

from cord_pipeline.publishing.contents import Format
from cord_pipeline.publishing.format_1.files import COLUMNS, category_names, folder_files
from cord_pipeline.publishing.format_1.totals import MAIN_FIGURES, summarise

FORMAT = Format(
    number=1,
    protocols=tuple(MAIN_FIGURES),
    columns=COLUMNS,
    category_names=category_names,
    files=folder_files,
    signature=lambda disclosure: summarise(disclosure).lead.signature,
)
