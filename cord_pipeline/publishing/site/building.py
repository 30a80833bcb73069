"""Writing the benchmark page and the disclosure folders that it links to."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from cord_pipeline.benchmarks.integrity import intact_documents
from cord_pipeline.files import replacing_folder
from cord_pipeline.model.documents import DEFAULT_PATH
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.versions import Evaluation
from cord_pipeline.publishing.contents import Language, check_language
from cord_pipeline.publishing.folder import write_files
from cord_pipeline.publishing.format_2.cord import is_cord
from cord_pipeline.publishing.gathering import (
    evaluation_date,
    gather_disclosure,
    licensed_provenance,
)
from cord_pipeline.publishing.site.choosing import Choice, choose
from cord_pipeline.publishing.site.content import (
    Entry,
    Round,
    Section,
    judging_protocol,
    make_entry,
    only_figures,
)
from cord_pipeline.publishing.site.page import entrance_html, page_html
from cord_pipeline.publishing.site.settings import SiteSettings, read_settings
from cord_pipeline.store.database import reading
from cord_pipeline.store.evaluations import list_evaluations
from cord_pipeline.store.home import Home
from cord_pipeline.store.scores import load_evaluated, load_judgements, load_summary
from cord_pipeline.store.versions import list_versions

PAGE = "benchmark/index.html"
_ENTRANCE = "index.html"
_GENERATOR = b'<meta name="generator" content="cord-pipeline">'


def build_site(
    home: Home,
    out: Path,
    *,
    versions: Sequence[str] = (),
    systems: Sequence[str] = (),
    lang: str = "en",
    figures_only: bool = False,
) -> Path:
    """Write the site whole or not at all, and return the page's path."""
    language = check_language(lang)
    with reading(home) as db:
        choices = choose(db, versions, systems)
        versions = list_versions(db, with_withdrawn=True)  # the config may still name them
        settings = read_settings(home.config(), versions, list_evaluations(db, with_withdrawn=True))
    for version in {choice.version.name: choice.version for choice in choices}.values():
        intact_documents(home, version)  # nothing is published from one that was tampered with
    settings = replace(settings, figures_only=settings.figures_only or figures_only)
    out = out.resolve()
    _refuse_other_pages(out)
    with replacing_folder(out, marker=PAGE) as draft:
        page = draft / PAGE
        page.parent.mkdir()
        sections = [_section(home, each, settings, language, page.parent) for each in choices]
        html = page_html(sections, settings.title, language, figures_only=settings.figures_only)
        page.write_bytes(html.encode())
        (draft / _ENTRANCE).write_bytes(entrance_html(PAGE, language).encode())
    return out / PAGE


def _refuse_other_pages(out: Path) -> None:
    """A web site of the user's own may well have files of these names."""
    for page in (out / PAGE, out / _ENTRANCE):
        if page.is_file() and _GENERATOR not in page.read_bytes():
            raise InputError(
                f"{page} was not written by `site`, and would be replaced. Choose a new or "
                "empty folder, and copy its benchmark folder to your web site."
            )


def _section(
    home: Home, choice: Choice, settings: SiteSettings, language: Language, folder: Path
) -> Section:
    version = choice.version
    section = Section(
        version=version.name,
        input_path=choice.input_path,
        provenance=licensed_provenance(version),
        is_cord=is_cord(version.provenance, version.fingerprint),
        entries=[_entry(home, choice, e, settings, language, folder) for e in choice.shown],
        rounds=_rounds(home, choice),
        references=settings.references_of(version),
    )
    return only_figures(section) if settings.figures_only else section


def _entry(
    home: Home,
    choice: Choice,
    evaluation: Evaluation,
    settings: SiteSettings,
    language: Language,
    folder: Path,
) -> Entry:
    """Its disclosure goes below `folder`, unless only figures are published."""
    with reading(home) as db:
        evaluated = load_evaluated(db, choice.version.name, evaluation.name, choice.input_path)
        disclosure = gather_disclosure(db, evaluated, language, settings.conditions_of(evaluation))
        judge = judging_protocol(evaluated.summary)
        judgements = load_judgements(db, evaluation, choice.input_path, judge) if judge else []
    links = {}
    if not settings.figures_only:
        path = "" if choice.input_path == DEFAULT_PATH else f"-{choice.input_path}"
        place = f"{choice.version.name}/{evaluation.name}{path}"
        names = write_files(disclosure, folder / place)
        links = {name: quote(f"{place}/{name}", safe="/@") for name in names}
    return make_entry(evaluated, disclosure, judgements, links)


def _rounds(home: Home, choice: Choice) -> list[Round]:
    with reading(home) as db:
        summaries = [load_summary(db, choice.version, e, choice.input_path) for e in choice.rounds]
    return [
        Round(each.name, each.system, each.parent, evaluation_date(each), total)
        for each, summary in zip(choice.rounds, summaries, strict=True)
        if (total := summary.total(summary.headline)) and total.value is not None
    ]
