"""Verifying a disclosure folder, and saying what that did and did not prove."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cord_pipeline.model.documents import Document
from cord_pipeline.publishing.contents import BREAKDOWN, Disclosure, this_release
from cord_pipeline.publishing.format_2.rendering import folder_files
from cord_pipeline.publishing.verify.consistency import check_consistency
from cord_pipeline.publishing.verify.disagreement import Disagreement, compare_file, quoted
from cord_pipeline.publishing.verify.manifest import open_folder
from cord_pipeline.publishing.verify.reading import read_disclosure
from cord_pipeline.publishing.verify.rescoring import (
    check_categories,
    check_scores,
    match_labels,
)
from cord_pipeline.scoring.score_text import counted


@dataclass(frozen=True)
class Verification:
    disagreement: str | None = None  # the first one
    evaluation: str | None = None
    signature: str | None = None
    proved: list[str] = field(default_factory=list)
    not_proved: list[str] = field(default_factory=list)

    @property
    def verified(self) -> bool:
        return self.disagreement is None


def verify(
    folder: Path, load_labels: Callable[[], Sequence[Document]] | None = None
) -> Verification:
    """The labels are loaded last, because that may mean a download."""
    try:
        manifest, texts = open_folder(folder)
        disclosure = read_disclosure(manifest, texts)
        check_consistency(disclosure)
        for name, derived in folder_files(disclosure).items():
            if name in texts:
                compare_file(name, texts[name], derived, "the folder's rows")
        proved, not_proved = (
            _check_against(load_labels(), disclosure, texts) if load_labels else ([], _NEEDS_LABELS)
        )
    except Disagreement as found:
        return Verification(str(found))
    summary = disclosure.summary
    return Verification(
        evaluation=disclosure.statement.evaluation,
        signature=str(summary.signature(summary.lead)),
        proved=[
            f"The {len(texts)} files have the manifest's hashes, and none was added or removed.",
            f"The rows of {counted(summary.documents, 'document')} agree with each other and with "
            "the answers.",
            "Every total, interval, count and share, in the README too, follows from the rows.",
            *proved,
        ],
        not_proved=[*not_proved, *([_AUDIT] if disclosure.marks else []), *_NEVER_PROVED],
    )


_NEEDS_LABELS = [
    "That the rows are what the answers earn against the labels: the counts, the categories and "
    "the chance score. Add --labels SOURCE to prove that."
]
_AUDIT = "That a person made the audit's marks, or that they are right."
_NEVER_PROVED = [
    "That the named system gave these answers, or never saw these documents in training.",
    "What the publisher only states: the date, the times, the source and the run conditions.",
]


def _check_against(
    source: Sequence[Document], disclosure: Disclosure, texts: Mapping[str, str]
) -> tuple[list[str], list[str]]:
    """What the labels proved, and what they left open."""
    documents, unsampled = match_labels(disclosure, source)
    check_scores(disclosure, documents)
    proved = [
        "Your labels are the ones that the signature's fingerprint covers.",
        "Scoring the answers afresh gives the published counts under every protocol.",
    ]
    not_proved = []
    if unsampled:
        more = counted(unsampled, "more document")
        not_proved.append(f"That the sample was chosen fairly: your labels have {more}.")
    if disclosure.breakdown:
        try:
            check_categories(disclosure, documents, texts[BREAKDOWN])
            proved.append("The chance score and every value's category come out as published.")
        except Disagreement:
            # Protocols never change, but a release may teach the breakdown another caption.
            if (release := disclosure.statement.release) == this_release():
                raise
            not_proved.append(
                f"The categories: this release classes some values otherwise than release "
                f"{quoted(release)} is said to have. Verify with that one to prove them."
            )
    return proved, not_proved
