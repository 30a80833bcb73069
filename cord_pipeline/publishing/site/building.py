"""Writing the benchmark page and the disclosure folders that it links to."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from cord_pipeline.benchmarks.integrity import intact_documents
from cord_pipeline.files import replacing_folder
from cord_pipeline.model.documents import DEFAULT_PATH
from cord_pipeline.model.errors import InputError
from cord_pipeline.publishing.contents import Language, check_language
from cord_pipeline.publishing.folder import write_files
from cord_pipeline.publishing.gathering import (
    evaluation_date,
    gather_disclosure,
)
from cord_pipeline.publishing.permission import Withheld, withheld_values
from cord_pipeline.publishing.settings import SiteSettings, read_settings
from cord_pipeline.publishing.site.choosing import Choice, choose
from cord_pipeline.publishing.site.content import (
    Round,
    Section,
    make_entry,
    only_figures,
)
from cord_pipeline.publishing.site.page import entrance_html, page_html
from cord_pipeline.store.database import reading
from cord_pipeline.store.evaluations import list_evaluations
from cord_pipeline.store.home import Home
from cord_pipeline.store.scores import load_summary
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline.store.versions import find_version, list_versions

PAGE = "benchmark/index.html"
_ENTRANCE = "index.html"
_GENERATOR = b'<meta name="generator" content="cord-pipeline">'


class Site(NamedTuple):
    page: Path
    advice: list[str]  # why versions have figures only, and how to change that


def build_site(
    home: Home,
    out: Path,
    *,
    versions: Sequence[str] = (),
    systems: Sequence[str] = (),
    lang: str = "en",
    public: Sequence[str] = (),
    figures_only: bool = False,
) -> Site:
    """Write the site whole or not at all. Only public versions have their values in it."""
    if public and figures_only:
        raise InputError("--public publishes values and --figures-only does not. Choose one.")
    language = check_language(lang)
    with reading(home) as db:
        choices = choose(db, versions, systems)
        public = [find_version(db, name).name for name in public]
        stored = list_versions(db, with_withdrawn=True)  # the config may still name them
        settings = read_settings(home.config(), stored, list_evaluations(db, with_withdrawn=True))
    withheld = {}
    for name, version in {choice.version.name: choice.version for choice in choices}.items():
        intact_documents(home, version)  # nothing is published from one that was tampered with
        withheld[name] = withheld_values(
            version, settings, public=name in public, figures_only=figures_only
        )
    out = out.resolve()
    _refuse_other_pages(out)
    with replacing_folder(out, marker=PAGE) as draft:
        page = draft / PAGE
        page.parent.mkdir()
        sections = [
            _section(home, choice, settings, language, page.parent, withheld[choice.version.name])
            for choice in choices
        ]
        page.write_bytes(page_html(sections, settings.title, language).encode())
        (draft / _ENTRANCE).write_bytes(entrance_html(PAGE, language).encode())
    advice = (reason.advice("site") for reason in withheld.values() if reason)
    return Site(out / PAGE, list(filter(None, advice)))


def _refuse_other_pages(out: Path) -> None:
    """A web site of the user's own may well have files of these names."""
    for page in (out / PAGE, out / _ENTRANCE):
        if page.is_file() and _GENERATOR not in page.read_bytes():
            raise InputError(
                f"{page} was not written by `site`, and would be replaced. Choose a new or "
                "empty folder, and copy its benchmark folder to your web site."
            )


def _section(
    home: Home,
    choice: Choice,
    settings: SiteSettings,
    language: Language,
    folder: Path,
    withheld: Withheld | None,
) -> Section:
    """The disclosure folders go below `folder`, unless the version's values are withheld."""
    version, entries = choice.version, []
    for evaluation in choice.shown:
        stored = StoredEvaluation(home, version, evaluation, choice.input_path)
        disclosure = gather_disclosure(stored, language, settings.conditions_of(evaluation))
        path = "" if choice.input_path == DEFAULT_PATH else f"-{choice.input_path}"
        place = f"{version.name}/{evaluation.name}{path}"
        names = [] if withheld else write_files(disclosure, folder / place)
        links = {name: quote(f"{place}/{name}", safe="/@") for name in names}
        entries.append(make_entry(stored, disclosure, links))
    section = Section(
        version=version.name,
        input_path=choice.input_path,
        provenance=version.provenance,
        entries=entries,
        rounds=_rounds(home, choice),
        references=settings.references_of(version),
    )
    return only_figures(section, withheld) if withheld else section


def _rounds(home: Home, choice: Choice) -> list[Round]:
    with reading(home) as db:
        summaries = [load_summary(db, choice.version, e, choice.input_path) for e in choice.rounds]
    return [
        Round(each.name, each.system, each.number, each.parent, evaluation_date(each), total)
        for each, summary in zip(choice.rounds, summaries, strict=True)
        if (total := summary.total(summary.headline)) and total.value is not None
    ]
