"""Verifying a disclosure folder or an archive, and saying what that did and did not prove."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError
from cord_pipeline.publishing.archive.contents import ARCHIVE, LOSSES, SLICES
from cord_pipeline.publishing.contents import (
    BREAKDOWN,
    MANIFEST,
    MENDS,
    Disclosure,
    Format,
    this_release,
)
from cord_pipeline.publishing.judged.files import JUDGED
from cord_pipeline.publishing.verify import archives
from cord_pipeline.publishing.verify.consistency import check_consistency
from cord_pipeline.publishing.verify.disagreement import Disagreement, compare_file, quoted
from cord_pipeline.publishing.verify.judged import check_judged
from cord_pipeline.publishing.verify.labels import check_whole_labels, match_labels
from cord_pipeline.publishing.verify.manifest import FORMATS, manifest_content, open_folder
from cord_pipeline.publishing.verify.reading import read_disclosure
from cord_pipeline.publishing.verify.rescoring import check_categories, check_scores
from cord_pipeline.publishing.verify.unpacking import unpacked
from cord_pipeline.scoring.breakdown.categories import SORTERS
from cord_pipeline.scoring.score_text import counted

_NOT_EARNED = (
    "That the rows are what the answers earn against the labels: the counts, the categories and "
    "the chance score."
)
_AUDIT = "That a person made the audit's marks, or that they are right."
_NEVER_PROVED = [
    "That the named system gave these answers, or never saw these documents in training.",
    "What the publisher only states: the date, the times, the source and the run conditions.",
]


@dataclass(frozen=True)
class Verification:
    disagreement: str | None = None  # the first one
    evaluation: str | None = None
    signature: str | None = None
    figures_only: bool = False
    findings: list[str] = field(default_factory=list)  # an archive's opening, derived again
    proved: list[str] = field(default_factory=list)
    not_proved: list[str] = field(default_factory=list)

    @property
    def verified(self) -> bool:
        return self.disagreement is None


LoadLabels = Callable[[], Sequence[Document]]


class _Checked(NamedTuple):
    verification: Verification
    disclosure: Disclosure
    proved_by_labels: list[str]
    documents: Sequence[Document] | None  # the sample's labels, where its answers were scored


def verify(path: Path, load_labels: LoadLabels | None = None) -> Verification:
    """Check a folder or a ZIP. The labels are loaded late, because that may mean a download."""
    try:
        with unpacked(path) as folder:
            manifest = manifest_content(folder)
            if manifest.get("kind") == ARCHIVE:
                return _verify_archive(
                    folder, manifest, cache(load_labels) if load_labels else None
                )
            if manifest.get("kind") == JUDGED:
                if load_labels:
                    raise InputError(f"{path} is of a version without labels. Leave out --labels.")
                return _verify_judged(folder, manifest)
            return _check_folder(folder, load_labels).verification
    except Disagreement as found:
        return Verification(str(found))


def _verify_judged(folder: Path, manifest: Mapping[str, Any]) -> Verification:
    said, sentence = check_judged(folder, manifest)
    figures_only = bool(manifest.get("figures_only"))
    derived = "he disputes, their order and the differences follow from the answers and rulings."
    return Verification(
        evaluation=f"{said.candidate} against {said.baseline}",
        signature=str(said.signature),
        figures_only=figures_only,
        findings=[sentence],
        proved=[
            "The verdict and its interval, in the README too, follow from the differences.",
            *([] if figures_only else [f"T{derived}"]),
        ],
        not_proved=[
            *([f"That t{derived} The folder has figures only."] if figures_only else []),
            "That people made the rulings, blind to the rounds, or that the rulings are right.",
            "That the named rounds gave these answers, or that no document was left out.",
        ],
    )


def _verify_archive(
    folder: Path, manifest: Mapping[str, Any], load_labels: LoadLabels | None
) -> Verification:
    checked = []
    for inner in archives.disclosure_folders(folder):
        try:
            checked.append(_check_folder(inner, load_labels))
        except Disagreement as found:
            raise Disagreement(f"In {quoted(inner.name)}: {found}") from found
    archive, findings = archives.check_archive(folder, manifest, [c.disclosure for c in checked])
    proved = [
        f"Each of the {counted(len(checked), 'disclosure folder')} verifies on its own.",
        "The ranking, its tests, the lost points and the sentences above follow from the rows.",
    ]
    claims = [result.proved_by_labels for result in checked]
    proved += [claim for claim in claims[0] if all(claim in others for others in claims)]
    not_proved = list(
        dict.fromkeys(c for result in checked for c in result.verification.not_proved)
    )
    if archives.slices_are_frozen(archive):
        proved += ["The slices are those that were frozen."] if archive.slices else []
    elif archive.slices:
        not_proved.append(f"That the documents have the slices that {SLICES} gives them.")
    causes = f"each unmatched value has the key and the cause that {LOSSES} gives it."
    is_judged = False
    if documents := checked[0].documents:
        try:
            archives.check_losses(archive, documents)
            is_judged = True
        except Disagreement:
            if archive.statement.release == this_release():  # a later one may find other causes
                raise
    if is_judged:
        proved.append(f"Judged afresh, {causes}")
    else:
        not_proved.append(f"That {causes}")
    best = findings.systems[0].entrant
    return Verification(
        evaluation=", ".join(system.entrant.name for system in findings.systems),
        signature=str(best.summary.signature(best.summary.lead)),
        figures_only=archive.figures_only,
        findings=list(findings.opening),
        proved=proved,
        not_proved=[*not_proved, "The costs, and that no other system was tried and left out."],
    )


def _check_folder(folder: Path, load_labels: LoadLabels | None) -> _Checked:
    manifest, texts = open_folder(folder)
    disclosure, written_as = read_disclosure(manifest, texts), FORMATS[manifest.format]
    check_consistency(disclosure, written_as)
    _compare_files(texts, written_as.files(disclosure))
    source = load_labels() if load_labels else None
    proved, not_proved, documents = _check_against(source, disclosure, written_as, texts)
    answers = " and with the answers" if disclosure.evidence else ""
    verification = Verification(
        evaluation=disclosure.statement.evaluation,
        signature=written_as.signature(disclosure),
        figures_only=manifest.figures_only,
        proved=[
            f"The {len(texts)} files have the manifest's hashes, and none was added or removed.",
            f"The rows of {counted(len(disclosure.sample), 'document')} agree with each "
            f"other{answers}.",
            "Every total, interval, count and share, in the README too, follows from the rows.",
            *proved,
        ],
        not_proved=[
            *not_proved,
            *([_AUDIT] if disclosure.marks else []),
            *([f"That the mends in {MENDS} are right."] if MENDS in texts else []),
            *_NEVER_PROVED,
        ],
    )
    return _Checked(verification, disclosure, proved, documents)


def _compare_files(published: Mapping[str, str], derived: Mapping[str, str]) -> None:
    for name in sorted((published.keys() ^ derived.keys()) - {MANIFEST}):
        fault = "is missing" if name in derived else "is no part of this disclosure; it was added"
        raise Disagreement(f"{name} {fault}.")
    for name, text in derived.items():
        if name != MANIFEST:
            compare_file(name, published[name], text, "the folder's rows")


def _check_against(
    source: Sequence[Document] | None,
    disclosure: Disclosure,
    written_as: Format,
    texts: Mapping[str, str],
) -> tuple[list[str], list[str], list[Document] | None]:
    """Return what the labels proved, what they left open, and those that were scored."""
    said, evidence = disclosure.statement, disclosure.evidence
    proved = ["Your labels are the ones that the signature's fingerprint covers."]
    if evidence is None:
        if source is not None:
            check_whole_labels(disclosure, source)
        unproved = f"{_NOT_EARNED} The folder has figures only, and no answers to score again."
        return [] if source is None else proved, [unproved], None
    if source is None:
        return [], [f"{_NOT_EARNED} Add --labels SOURCE to prove that."], None
    documents, unsampled, mended = match_labels(said, evidence, source)
    if mended:
        proved = [
            f"Your labels, with the mends that {MENDS} lists for {counted(mended, 'document')}, "
            "are the ones that the signature's fingerprint covers."
        ]
    check_scores(disclosure, evidence, documents, written_as)
    proved.append("Scoring the answers afresh gives the published counts under every protocol.")
    not_proved = []
    if unsampled:
        more = counted(unsampled, "more document")
        not_proved.append(f"That the sample was chosen fairly: your labels have {more}.")
    if disclosure.breakdown:
        try:
            check_categories(disclosure, evidence, documents, written_as, texts[BREAKDOWN])
            proved.append("The chance score and every value's category come out as published.")
        except Disagreement:
            # Protocols never change, but a release may teach the breakdown another caption.
            if said.release == this_release() and said.breakdown_rules in SORTERS:
                raise
            not_proved.append(
                f"The categories: this release classes some values otherwise than release "
                f"{quoted(said.release)} is said to have. Verify with that one to prove them."
            )
    return proved, not_proved, documents
