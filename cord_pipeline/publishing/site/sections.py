"""From a home to one section of the page, with its archive and its disclosure folders."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from cord_pipeline.model.documents import DEFAULT_PATH
from cord_pipeline.model.scores import Judgement
from cord_pipeline.model.versions import Evaluation, Speed
from cord_pipeline.publishing.archive.contents import Archive, Entrant, Loss
from cord_pipeline.publishing.archive.files import archive_files, write_zip
from cord_pipeline.publishing.archive.findings import findings_of
from cord_pipeline.publishing.archive.losses import count_losses
from cord_pipeline.publishing.contents import README, Language
from cord_pipeline.publishing.folder import write_files
from cord_pipeline.publishing.format_2.rendering import folder_files
from cord_pipeline.publishing.gathering import evaluation_date, gather_disclosure, without_values
from cord_pipeline.publishing.permission import Withheld
from cord_pipeline.publishing.settings import SiteSettings
from cord_pipeline.publishing.site.choosing import Choice
from cord_pipeline.publishing.site.content import Section, ShownRound, make_entry
from cord_pipeline.scoring.protocols.registry import judging_protocol
from cord_pipeline.store.database import reading
from cord_pipeline.store.home import Home
from cord_pipeline.store.scores import load_summary
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline.store.versions import load_documents
from cord_pipeline.systems.speed import measure_speed


class _Shown(NamedTuple):
    entrant: Entrant
    evaluation: Evaluation
    speed: Speed
    judgements: list[Judgement]


def write_section(
    home: Home,
    choice: Choice,
    settings: SiteSettings,
    language: Language,
    folder: Path,
    withheld: Withheld | None,
) -> Section:
    """Write the evidence below `folder`. Values that are withheld reach neither it nor the page."""
    version, path = choice.version, choice.input_path
    shown = {e.name: _gather(home, choice, e, settings, language) for e in choice.shown}
    slices = {d.id: d.slices for d in load_documents(home, version.name) if d.input_path == path}
    archive = Archive([s.entrant for s in shown.values()], {i: s for i, s in slices.items() if s})
    if withheld:
        archive = _without_values(archive)
    findings, suffix = findings_of(archive), "" if path == DEFAULT_PATH else f"-{path}"
    files, entries = archive_files(archive, findings), []
    for found in findings.systems:
        name, texts = found.entrant.name, folder_files(found.entrant.disclosure)
        files |= {f"{name}/{file}": text for file, text in texts.items()}
        _, evaluation, speed, judgements = shown[name]
        if withheld:
            entries.append(make_entry(found, evaluation, speed, [], None))
            continue
        place = f"{version.name}/{name}{suffix}"
        write_files(texts, folder / place)
        readme = quote(f"{place}/{README}", safe="/@")
        entries.append(make_entry(found, evaluation, speed, judgements, readme))
    # No name has an @, so that two sections cannot share a file.
    zip_name = f"{version.name}{'' if path == DEFAULT_PATH else f'@{path}'}-evidence.zip"
    write_zip(folder / zip_name, files)
    return Section(
        version=version.name,
        input_path=path,
        provenance=archive.statement.provenance,
        protocol=findings.protocol,
        opening=findings.opening,
        entries=entries,
        rounds=_rounds(home, choice),
        references=settings.references_of(version),
        archive=zip_name,
        withheld=withheld,
    )


def _gather(
    home: Home, choice: Choice, evaluation: Evaluation, settings: SiteSettings, language: Language
) -> _Shown:
    stored = StoredEvaluation(home, choice.version, evaluation, choice.input_path)
    disclosure = gather_disclosure(stored, language, settings.conditions_of(evaluation))
    summary = stored.summary
    judge = judging_protocol([total.protocol for total in summary.totals], summary.lead.protocol)
    judgements = list(stored.judgements(judge)) if judge else []
    speed = measure_speed(evaluation, stored.predictions)
    losses = count_losses(judgements, disclosure)
    return _Shown(Entrant(disclosure, losses, speed.cost_per_1000), evaluation, speed, judgements)


def _without_values(archive: Archive) -> Archive:
    """Number the documents, and each attribute's slices by size, and drop the keys."""
    entrants = []
    for entrant in archive.entrants:
        disclosure = without_values(entrant.disclosure)
        numbers = {id: row.id for id, row in zip(archive.ids, disclosure.sample, strict=True)}
        counts: Counter[tuple[str, str, str]] = Counter()
        for loss in entrant.losses:
            counts[numbers[loss.id], loss.side, loss.cause] += loss.values
        losses = [Loss(id, side, "", cause, n) for (id, side, cause), n in sorted(counts.items())]
        entrants.append(Entrant(disclosure, losses, entrant.cost_per_1000))
    sizes = Counter(pair for slices in archive.slices.values() for pair in slices.items())
    names: dict[str, dict[str, str]] = defaultdict(dict)
    for (attribute, value), _ in sizes.most_common():
        names[attribute][value] = f"#{len(names[attribute]) + 1}"
    slices = {
        numbers[id]: {attribute: names[attribute][value] for attribute, value in of_one.items()}
        for id, of_one in archive.slices.items()
    }
    return Archive(entrants, slices)


def _rounds(home: Home, choice: Choice) -> list[ShownRound]:
    with reading(home) as db:
        summaries = [load_summary(db, choice.version, e, choice.input_path) for e in choice.rounds]
    return [
        ShownRound(e.name, e.system, e.number, e.parent, evaluation_date(e), total)
        for e, summary in zip(choice.rounds, summaries, strict=True)
        if (total := summary.total(summary.headline)) and total.value is not None
    ]
