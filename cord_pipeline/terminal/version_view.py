"""What `freeze`, `grow` and `diff` print."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from cord_pipeline.benchmarks.coverage import Coverage
from cord_pipeline.benchmarks.differences import Difference
from cord_pipeline.benchmarks.growing import Split
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import DEFAULT_PATH, Document, name_document
from cord_pipeline.model.errors import some_of
from cord_pipeline.model.tree import tree_values
from cord_pipeline.model.versions import Version
from cord_pipeline.scoring.defaults import with_key_rules
from cord_pipeline.scoring.protocols.normalized.amounts import amount_marks
from cord_pipeline.scoring.protocols.normalized.reading import ValueReader
from cord_pipeline.scoring.score_text import counted
from cord_pipeline.terminal.explain.style import shown

_MOST_ROWS = 40
_FEW_CHOICES = 5
_DAY_ORDERS = {"dmy": "day/month/year", "mdy": "month/day/year", "ymd": "year/month/day"}


def print_version(
    console: Console,
    version: Version,
    documents: Sequence[Document],
    coverages: Sequence[Coverage],
    *,
    sample: str,
    is_new: bool,
    details: bool = False,
) -> None:
    state = "Froze" if is_new else "Nothing changed since"
    console.print(Text(f"{state} {version.name}", "bold"))
    config = with_key_rules(documents, version.scoring)
    origin = version.provenance
    facts = {
        "source": origin.source + (f" at {origin.revision}" if origin.revision else ""),
        "licence": origin.licence or "not stated; give it with --licence",
        "sample": sample,
        "headline": version.headline,
        "fingerprint": version.fingerprint.whole[:12],
    }
    if config.json_schema or config.document_schemas:
        count = len(set(config.document_schemas.values())) or 1
        facts["schema"] = f"{counted(count, 'JSON Schema')}, {counted(len(config.keys), 'key')}"
    for coverage in coverages:
        subject = "holds" if coverage.input_path == DEFAULT_PATH else coverage.input_path
        labels = counted(coverage.values, "label value") if version.has_labels else "no labels"
        facts[subject] = f"{counted(coverage.documents, 'document')}, {labels}"
    choices = list(_choices(config, documents))
    names = sorted({name for coverage in coverages for name in coverage.slices})
    lines = list(facts.items())
    if not details:
        kinds = Counter(rule.kind for rule in config.keys.values() if rule.kind).most_common()
        lines += [("keys", ", ".join(f"{n:,} {kind}" for kind, n in kinds))] * bool(kinds)
        lines += [("slices", some_of(names))] * bool(names)
        lines += [("reads", f"{how}, by {by} ({keys})") for keys, how, by in choices[:_FEW_CHOICES]]
    for subject, fact in lines:
        console.print(
            Text.assemble((f" {subject:12} ", "dim"), shown(fact, longest=1000)), soft_wrap=True
        )
    if not details:
        return
    paths = [
        "Documents" if coverage.input_path == DEFAULT_PATH else coverage.input_path
        for coverage in coverages
    ]
    keys = [
        (key, rule.kind, *(coverage.keys[key] for coverage in coverages))
        for key, rule in config.keys.items()
    ]
    _print_table(console, ["Key", "Kind", *paths], keys if version.has_labels else [])
    _print_table(console, ["Key", "Read as", "By"], choices)
    _print_table(
        console, ["Slice", *paths], [(n, *(c.slices[n] for c in coverages)) for n in names]
    )


def _choices(config: ScoringConfig, documents: Sequence[Document]) -> Iterator[tuple[str, ...]]:
    """Lists how the labels that could be read in two ways are read, with an example of each."""
    examples: dict[tuple[str, bool, str], str] = {}
    for document in documents:
        reader = ValueReader(config, document)
        for text, key, *_ in tree_values(reader.labels):
            rule = reader.rule(key)
            mark = amount_marks(text).unsure if rule.kind == "amount" else None
            if mark and (amount := reader.read(text, key).amount):
                separator, source = reader.separator(key)
                example = (
                    f"{text} has three decimals"
                    if mark == separator
                    else f"{text} is {amount.value}"
                )
                examples.setdefault((key, mark == separator, source), example)
    by_reading = defaultdict(list)
    for key, is_decimal, source in sorted(examples):
        by_reading[is_decimal, source].append(key)
    for (is_decimal, source), keys in by_reading.items():
        yield some_of(keys, 3), examples[keys[0], is_decimal, source], source
    for key, rule in config.keys.items():
        if rule.kind == "date" and (order := rule.day_order or config.day_order):
            source = "the key's labels or rule" if rule.day_order else "the config"
            yield key, _DAY_ORDERS[order], source


def print_split(console: Console, split: Split) -> None:
    held_out, training = _by_id(split.held_out), _by_id(split.training)
    sizes = [
        Counter(f"{name}={value}" for document in side for name, value in document.slices.items())
        for side in (held_out, training)
    ]
    rows = [(name, sizes[0][name], sizes[1][name]) for name in sorted(sizes[0] | sizes[1])]
    _print_table(
        console, ["Slice", "Held out", "Training"], [("all", len(held_out), len(training)), *rows]
    )
    for title, side in (("Held out", held_out), ("For training", training)):
        listed = ", ".join(document.id for document in side) or "none"
        console.print(Text.assemble((f"{title}: ", "bold"), listed), soft_wrap=True)
    if split.left_out:
        reasons = some_of(
            (f"{document_id} ({why})" for document_id, why in split.left_out.items()), 10
        )
        console.print(Text.assemble(("On neither side: ", "bold"), reasons), soft_wrap=True)


def print_differences(console: Console, old: str, new: str, found: Sequence[Difference]) -> None:
    counts = Counter(difference.change for difference in found)
    summary = ", ".join(
        f"{count:,} {change}" if change.endswith("ed") else counted(count, f"{change} change")
        for change, count in counts.items()
    )
    # So that they stay in view.
    rare_first = sorted(found, key=lambda difference: counts[difference.change])
    console.print(Text(f"{old} to {new}: {summary or 'no difference'}", "bold"))
    rows = [
        (
            difference.change,
            difference.id and name_document((difference.input_path or DEFAULT_PATH, difference.id)),
            difference.what,
            difference.before,
            difference.after,
        )
        for difference in rare_first
    ]
    _print_table(console, ["Change", "Document", "What", old, new], rows)
    if len(rows) > _MOST_ROWS:
        console.print("--json lists them all.")


def _by_id(documents: Iterable[Document]) -> list[Document]:
    return list({document.id: document for document in documents}.values())


def _print_table(console: Console, titles: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if not rows:
        return
    rest = f"and {len(rows) - _MOST_ROWS:,} more" if len(rows) > _MOST_ROWS else None
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, caption=rest)
    for title, first in zip(titles, rows[0], strict=True):
        justify = "right" if isinstance(first, int) else "left"
        table.add_column(Text(title), justify=justify, overflow="fold")  # type: ignore[arg-type]
    for row in rows[:_MOST_ROWS]:
        table.add_row(*(shown(f"{c:,}" if isinstance(c, int) else str(c or "")) for c in row))
    console.print(table)
