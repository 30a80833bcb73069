"""The tables, the summary and the README of a format 1 folder. Frozen."""

import hashlib
import json
import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined

from cord_pipeline.model.scores import DocumentScore
from cord_pipeline.model.selection import Stated
from cord_pipeline.publishing.contents import Disclosure, Language
from cord_pipeline.publishing.format_1.totals import Summary, ratio, summarise

COLUMNS = {
    "sample_list.csv": "idx,split,note",
    "protocol_counts.csv": (
        "idx,protocol,numerator,denominator,gt_n,our_n,hit,supported,partial,edits"
    ),
    "scores.csv": "idx,recall,precision,f1,gt_n,our_n,hit,sec,err",
    "value_breakdown.csv": "idx,value,source,category,nearest_gt",
    "audit.csv": "idx,path,value,mark,date",
}
_MISREAD = "misread_or_invented"
_OUT_OF_SCOPE = ("caption", "header_footer", "payment_summary")
_CORD_SOURCES = ("hf:naver-clova-ix/cord-v1", "hf:naver-clova-ix/cord-v2")
_CORD_LABELS = "fde85d2a59441d03866f82f27b832b54381201b982913d610951f54577ad979e"


def folder_files(disclosure: Disclosure) -> dict[str, str]:
    """Write every file but the manifest. The answers and the config are taken as published."""
    assert disclosure.evidence
    summary, words = summarise(disclosure), _words(disclosure.statement.language)
    rows = {
        "scoring.toml": disclosure.evidence.config_file,
        "answers.jsonl": disclosure.evidence.answers_file,
        **{name: _csv(COLUMNS[name], table) for name, table in _tables(disclosure)},
    }
    found = Counter(value.category for value in disclosure.breakdown)
    counts = {category: found[category] for category in words["categories"]}
    marked = Counter(mark.mark for mark in disclosure.marks.values())
    marked["unreviewed"] = counts[_MISREAD] - marked.total()
    days = sorted(mark.day.isoformat() for mark in disclosure.marks.values())
    in_scope = sum(count for category, count in counts.items() if category not in _OUT_OF_SCOPE)
    facts = {
        "counts": counts,
        "hypothetical": ratio(counts["match"], in_scope),
        "audit": days and {mark: marked[mark] for mark in words["marks"]},
        "audit_dates": days[:1] + days[-1:],
    }
    record = _summary_record(disclosure.statement.language, summary, facts)
    return rows | {
        "breakdown_summary.json": json.dumps(record, ensure_ascii=False, indent=2) + "\n",
        "README.md": _readme(disclosure, summary, facts, rows),
    }


def category_names(language: Language) -> dict[str, str]:
    words = _words(language)
    return words.get("category_names") or {name: name for name in words["categories"]}


def _tables(disclosure: Disclosure) -> Iterator[tuple[str, Iterable[Sequence[Any]]]]:
    yield "sample_list.csv", disclosure.sample
    counts = COLUMNS["protocol_counts.csv"].split(",")[1:]
    rows = [[score.id, *(getattr(score, name) for name in counts)] for score in disclosure.scores]
    yield "protocol_counts.csv", rows
    contained = {s.id: s for s in disclosure.scores if s.protocol == "containment/1"}
    rows = []
    for document, (status, err, sec) in zip(disclosure.sample, disclosure.outcomes, strict=True):
        s = contained.get(document.id) or DocumentScore("", "", 0, 0)
        f1 = None if s.hit is None else ratio(s.numerator, s.denominator)
        shares = map(_rounded, (ratio(s.hit, s.gt_n), ratio(s.supported, s.our_n), f1))
        outcome = {"answered": "", "failed": f"failed: {err}"}.get(status, status)
        rows.append([document.id, *shares, s.gt_n, s.our_n, s.hit, _rounded(sec), outcome])
    yield "scores.csv", rows
    names, values = category_names(disclosure.statement.language), disclosure.breakdown
    rows = [[v.id, v.value, v.source, names[v.category], v.nearest_gt] for v in values]
    yield "value_breakdown.csv", rows
    if disclosure.marks:
        marks = {key: (mark.mark, mark.day.isoformat()) for key, mark in disclosure.marks.items()}
        rows = [
            [v.id, v.path, v.value, *marks.get((v.id, v.path), ("unreviewed", None))]
            for v in values
            if v.category == _MISREAD
        ]
        yield "audit.csv", rows


def _csv(header: str, rows: Iterable[Sequence[Any]]) -> str:
    def cell(content: Any) -> str:
        if not isinstance(content, str):
            return "" if content is None else repr(content).removesuffix(".0")
        text = "'" + content if re.match(r"['\t\r\n]|\s*[-=+@－＝＋＠]", content) else content
        return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text

    text = f"\ufeff{header}\n" + "".join(",".join(map(cell, row)) + "\n" for row in rows)
    return re.sub(r"(?<!\r)\r+\n", "\n", text)


def _summary_record(language: Language, summary: Summary, facts: dict[str, Any]) -> dict[str, Any]:
    containment, names, counts = summary.containment, category_names(language), facts["counts"]
    scores = {t.name: {n: _rounded(f) for n, f in t.figures.items()} for t in summary.totals}
    figures = scores.get("containment", {})
    hypothetical = {"en": "hypothetical_precision", "ko": "가상_precision_범위제외"}[language]
    record = {
        "signature": (containment or summary.lead).signature,
        "documents": summary.documents,
        "statuses": summary.statuses,
        "repairs": summary.repairs,
        "predicted_values": sum(counts.values()),
        "categories": _with_shares({names[category]: n for category, n in counts.items()}),
        **{
            averaging: {n: figures.get(f"{n}_{averaging}") for n in ("recall", "precision", "f1")}
            for averaging in ("macro", "pooled")
        },
        "measured_precision_pooled": figures.get("precision_pooled"),
        hypothetical: _rounded(facts["hypothetical"]),
        "hypothetical_precision_warning": _words(language)["hypothetical_warning"],
        "f1_chance": figures.get("f1_chance"),
        "partial_matches": containment and containment.partial_matches,
        "headline": summary.headline,
        "scores": scores,
        "intervals": {
            t.name: {t.main: [*map(_rounded, t.interval)] if t.interval else None}
            for t in summary.totals
        },
        "signatures": {total.name: total.signature for total in summary.totals},
    }
    if facts["audit"]:
        record["audit"] = {
            "category": names[_MISREAD],
            "values": counts[_MISREAD],
            "first_date": facts["audit_dates"][0],
            "last_date": facts["audit_dates"][1],
            "marks": _with_shares(facts["audit"]),
        }
    return record


def _with_shares(counts: Mapping[str, int]) -> dict[str, dict[str, float | None]]:
    total = sum(counts.values())
    return {name: {"count": n, "share": _rounded(ratio(n, total))} for name, n in counts.items()}


def _readme(
    disclosure: Disclosure, summary: Summary, facts: dict[str, Any], rows: Mapping[str, str]
) -> str:
    said, evidence = disclosure.statement, disclosure.evidence
    words, (selection,) = _words(said.language), said.provenance.selection
    assert evidence and isinstance(selection, Stated)
    environment = Environment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= {
        "points": _points,
        "share": lambda count, total: _points(ratio(count, total)) + ("%" if total else ""),
        "number": "{:,}".format,
        "plain": _plain,
        "code": lambda t: f"`{t}`" if t.isprintable() and not {"`", "|"} & set(t) else _plain(t),
        "figure": lambda f: ", ".join(words["figures"].get(p, p) for p in f.rsplit("_", 1)),
    }
    hashes = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in rows.items()}
    return environment.from_string(_resource("README.md.jinja")).render(
        **facts,
        words=words,
        said=said,
        summary=summary,
        selection=_translated(selection.text, words["selections"]),
        names=category_names(said.language),
        is_cord=said.provenance.source.lower() in _CORD_SOURCES
        or said.fingerprint.labels == _CORD_LABELS,
        recovered=sum(s.hit or 0 for s in disclosure.scores if s.protocol == "containment/1"),
        noted=sum(bool(row.note) for row in disclosure.sample),
        splits=sorted({row.split for row in disclosure.sample} - {""}),
        repaired=sum(bool(answer.repairs) for answer in evidence.answers),
        keys=sorted(evidence.config.kinds),
        misread=_MISREAD,
        files={n: hashes.get(n) for n in words["files"] if n in rows or n != "audit.csv"},
    )


def _translated(selection: str, translations: Mapping[str, str]) -> str:
    for pattern, translation in translations.items():
        if len(selection) <= 2000 and (found := re.fullmatch(pattern, selection)):
            return translation.format(*(_translated(p, translations) for p in found.groups()))
    return selection


def _plain(text: str) -> str:
    markup = r"[\\`*\[\]<>|&#~$]|(?<![^\W_])_|_(?![^\W_])"
    escaped = re.sub(markup, r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"^(\d*)([-+.)])(?= |$|-)", r"\1\\\2", escaped)


def _rounded(figure: float | None, places: int = 6) -> float | None:
    return None if figure is None else round(round(float(figure), 10), places)


def _points(figure: float | None) -> str:
    return "–" if figure is None else f"{_rounded(100 * figure, 1):.1f}"


@cache
def _words(language: Language) -> dict[str, Any]:
    return tomllib.loads(_resource(f"{language}.toml"))


def _resource(name: str) -> str:
    return (files(__package__) / name).read_text("utf-8")
