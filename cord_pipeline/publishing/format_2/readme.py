"""The folder's README, generated from its figures."""

import re
from collections.abc import Mapping
from functools import cache

from jinja2 import Template

from cord_pipeline.model.breakdown import MISREAD
from cord_pipeline.model.documents import DEFAULT_PATH
from cord_pipeline.model.scores import Summary
from cord_pipeline.publishing.contents import (
    CHANCE,
    CONTAINMENT,
    FILES,
    MANIFEST,
    SUMMARY,
    Disclosure,
)
from cord_pipeline.publishing.format_2 import figures, wording
from cord_pipeline.publishing.format_2.templating import template_environment
from cord_pipeline.scoring.breakdown.totals import count_categories, hypothetical_precision

_MARKUP = re.compile(r"[\\`*\[\]<>|&#~$]|(?<![^\W_])_|_(?![^\W_])")
_LIST_MARKER = re.compile(r"^(\d*)([-+.)])(?= |$|-)")


def readme_text(disclosure: Disclosure, summary: Summary, row_hashes: Mapping[str, str]) -> str:
    """It quotes the hashes of the files of rows, so that citing it pins its evidence."""
    said, evidence = disclosure.statement, disclosure.evidence
    counts = count_categories(disclosure.breakdown)
    containment = summary.total(CONTAINMENT)
    return _template().render(
        words=wording.disclosure_words(said.language),
        said=said,
        named_path=said.input_path != DEFAULT_PATH,
        is_cord=said.provenance.credit == "cord",
        figures_only=evidence is None,
        names=figures.category_names(said.language),
        summary=summary,
        containment=containment,
        chance=containment and containment.figures[CHANCE],
        recovered=sum(s.hit or 0 for s in disclosure.scores if s.protocol == CONTAINMENT),
        noted=sum(bool(row.note) for row in disclosure.sample),
        splits=sorted({row.split for row in disclosure.sample} - {""}),
        repaired=sum(bool(answer.repairs) for answer in evidence.answers) if evidence else 0,
        keys=sorted(evidence.config.kinds) if evidence else [],
        counts=counts,
        hypothetical=hypothetical_precision(counts),
        misread=MISREAD,
        audit=disclosure.marks and figures.audit_counts(disclosure),
        audit_dates=disclosure.marks and figures.audit_dates(disclosure),
        files={n: row_hashes.get(n) for n in FILES if n in (*row_hashes, SUMMARY, MANIFEST)},
    )


def plain_markdown(text: str) -> str:
    """A user's text on one line, with nothing in it that Markdown would act on."""
    return _LIST_MARKER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", " ".join(text.split())))


def _code(text: str) -> str:
    return (
        f"`{text}`" if text.isprintable() and not {"`", "|"} & set(text) else plain_markdown(text)
    )


@cache
def _template() -> Template:
    environment = template_environment(__package__, autoescape=False)
    environment.filters |= {
        "plain": plain_markdown,
        "code": _code,
        "figure": wording.describe_figure,
        "rule": wording.describe_protocol,
        "started_from": wording.describe_started_from,
        "selection": wording.describe_selection,
    }
    return environment.get_template("README.md.jinja")
