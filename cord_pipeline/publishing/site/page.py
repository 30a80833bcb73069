"""The page's HTML: one file, with its style and its script inside it."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache, partial
from importlib.resources import files

from jinja2 import Environment

from cord_pipeline.model.breakdown import CATEGORIES, MISREAD
from cord_pipeline.model.documents import DEFAULT_PATH
from cord_pipeline.model.selection import mended_steps
from cord_pipeline.publishing.archive.findings import archive_words
from cord_pipeline.publishing.contents import CONTAINMENT, Language, this_release
from cord_pipeline.publishing.format_2 import wording
from cord_pipeline.publishing.format_2.templating import template_environment
from cord_pipeline.publishing.settings import SiteSettings
from cord_pipeline.publishing.site import charts
from cord_pipeline.publishing.site.content import Section
from cord_pipeline.scoring.protocols.registry import PROTOCOLS, find_protocol

_COLOURS = 8  # as many as page.css defines
_MAX_LOSSES = 5  # causes or keys that are named
_MAX_SLICES = 30  # of one attribute, which may have as many as there are documents


def page_html(sections: Sequence[Section], settings: SiteSettings, language: Language) -> str:
    words = wording.load_words(__package__, language)
    systems = dict.fromkeys(entry.system for section in sections for entry in section.entries)
    script = _asset("page.js")
    template = _environment().get_template("page.html.jinja")
    return template.render(
        lang=language,
        words=words,
        shared=wording.disclosure_words(language),
        title=settings.title or words["title"],
        program=settings.program,
        causes=archive_words(language)["causes"],
        sections=sections,
        colours={system: f"s{index % _COLOURS}" for index, system in enumerate(systems)},
        figure=partial(wording.describe_figure, language=language),
        rule=partial(wording.describe_protocol, language=language),
        selection=partial(wording.describe_selection, language=language),
        started_from=partial(wording.describe_started_from, language=language),
        release=this_release(),
        style=_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def entrance_html(page: str, language: Language) -> str:
    """For the top of the site, from where it leads to `page`."""
    title = wording.load_words(__package__, language)["title"]
    template = _environment().get_template("entrance.html.jinja")
    return template.render(lang=language, title=title, page=page)


def _asset(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text("utf-8")


@cache
def _environment() -> Environment:
    environment = template_environment(__package__, autoescape=True)
    environment.filters["percent"] = "{:.2f}%".format
    environment.globals |= {
        "charts": charts,
        "find_protocol": find_protocol,
        "mended_steps": mended_steps,
        "PROTOCOLS": PROTOCOLS,
        "CATEGORIES": CATEGORIES,
        "CONTAINMENT": CONTAINMENT,
        "DEFAULT_PATH": DEFAULT_PATH,
        "MAX_LOSSES": _MAX_LOSSES,
        "MAX_SLICES": _MAX_SLICES,
        "MISREAD": MISREAD,
    }
    return environment
