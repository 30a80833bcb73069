"""Writing the benchmark page and the evidence that it links to."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cord_pipeline.benchmarks.integrity import intact_documents
from cord_pipeline.files import replacing_folder
from cord_pipeline.model.errors import InputError
from cord_pipeline.publishing.contents import check_language
from cord_pipeline.publishing.permission import withheld_values
from cord_pipeline.publishing.settings import read_settings
from cord_pipeline.publishing.site.choosing import choose
from cord_pipeline.publishing.site.page import entrance_html, page_html
from cord_pipeline.publishing.site.sections import write_section
from cord_pipeline.store.database import reading
from cord_pipeline.store.evaluations import list_evaluations
from cord_pipeline.store.home import Home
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
            write_section(home, c, settings, language, page.parent, withheld[c.version.name])
            for c in choices
        ]
        page.write_bytes(page_html(sections, settings, language).encode())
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
