"""Fuzz the project's own parsers for a bounded time: `python -m perf.fuzz --seconds 120`.

A find is a crash, a broken promise of the parser, or an input that takes over a second.
Each case has its own seed, so `--target NAME --seed N --cases 1` repeats a find.
"""

import argparse
import csv
import io
import json
import random
import re
import sys
import tempfile
import time
import zipfile
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

from openpyxl import Workbook

from cord_pipeline import score
from cord_pipeline.formats.answers.answer_reader import read_answer
from cord_pipeline.formats.answers.predictions import read_predictions
from cord_pipeline.formats.labels import read_labels
from cord_pipeline.formats.records.trees import read_tree
from cord_pipeline.formats.tabular.number_formats import show_number
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import Prediction, answer_record
from cord_pipeline.scoring.protocols import kinds
from cord_pipeline.scoring.protocols.normalized.amounts import read_amount
from cord_pipeline.scoring.protocols.normalized.dates import read_date
from cord_pipeline_tests.formats.vendors import test_extraction_services as services
from cord_pipeline_tests.formats.vendors import test_labelling_tools as labelling_tools
from cord_pipeline_tests.formats.vendors import test_model_providers as providers

SLOW_SECONDS = 1.0

KEYS = ["menu", "nm", "sub", "price", "total", "상호", "menu.nm", "a b"]
TEXTS = ["Tea", "4,500", "007", "it's", 'a "b"', "{x}", "a;b", "김밥", "é", "A\nB", "\\", "//", "]"]
ODD = ["\0", "\ud800", "\ufeff", "\r", "\n", "\t", " ", "\u2028", "\xa0", "٣", "²", "\u0301"]
TAG_PIECES = ["<s_nm>", "</s_nm>", "<s_sub>", "</s_menu>", "<sep/>", "<s_", "</s>", "<", ">", "/"]
JSON_PIECES = [*"{}[]\"',:\\", "```", "```json", "<think>", "</think>", "/*", "//", "None", "NaN"]
TABLE_PIECES = [*',;"|=.[]{}', "id", "[0]", "slices.", "labels", "prediction", "err", "sec", "tags"]
NUMBER_PIECES = [*"0123456789.,-()/@x*%'e年월", "Rp", "€", "원", "Jan", "T00:00", "1" * 30]
RECORD_KEYS = [
    *("prediction", "labels", "ground_truth", "cells", "text_blocks", "words", "tags", "sec"),
    *("confidences", "boxes", "err", "slices", "file_name", "input_path", "repairs", "missing"),
    *("text", "box", "page", "row", "confidence", "input_tokens", "gt_parse", "meta", "nm", "id"),
]


def make_tree(rng: random.Random, depth: int = 0) -> dict[str, Any]:
    def held() -> Any:
        count = rng.choice([1, 1, 1, 2, 3])
        if depth < 2 and rng.random() < 0.4:
            return [make_tree(rng, depth + 1) for _ in range(count)]
        return rng.choice(TEXTS) if count == 1 else rng.choices(TEXTS, k=count)

    return {key: held() for key in rng.sample(KEYS, rng.randint(1, 3))}


def mutate(rng: random.Random, text: str, pieces: Sequence[str]) -> str:
    for _ in range(rng.randint(1, 4)):
        start = rng.randint(0, len(text))
        end = start + rng.choice([0, 0, 1, 3, 10, len(text)])
        piece = "".join(rng.choices([*pieces, *ODD, "", text[start:end] * 2], k=rng.randint(1, 2)))
        repeats = 20_000 if len(piece) < 20 and rng.random() < 0.002 else 1  # finds slow patterns
        text = text[:start] + piece * repeats + text[end:]
    return text


def write_tags(held: Any) -> str:
    if isinstance(held, dict):
        return "".join(f"<s_{key}>{write_tags(each)}</s_{key}>" for key, each in held.items())
    return "<sep/>".join(map(write_tags, held)) if isinstance(held, list) else str(held)


def answer(raw: object) -> Prediction:
    """Any answer is read without an exception, and comes back unchanged from its saved line."""
    prediction = read_answer("1", "default", raw)
    line = json.dumps(answer_record(prediction), ensure_ascii=False, allow_nan=False).encode()
    assert read_predictions([json.loads(line)]) == [prediction], "changed by saving"
    return prediction


def fuzz_tags(rng: random.Random, folder: Path) -> None:
    tree = make_tree(rng)
    sequence = write_tags(tree)
    assert answer(sequence).tree == read_tree(tree), "balanced tags misread"
    answer(mutate(rng, sequence, TAG_PIECES))
    tokens = [f"<{rng.choice(['', '/'])}s_{rng.choice(KEYS)}>" for _ in range(rng.randint(0, 12))]
    texts = [f"v{number}" for number in range(rng.randint(0, 6))]
    tokens += [text + rng.choice(["<sep/>", "</s_nm>", "<s_nm>"]) for text in texts]
    rng.shuffle(tokens)
    kept = [value.text for value in answer("<s_menu>" + "".join(tokens)).values()]
    assert sorted(kept) == texts, "a value of unbalanced tags was lost"


def fuzz_json_in_prose(rng: random.Random, folder: Path) -> None:
    tree = make_tree(rng)
    written = rng.choice([repr(tree), json.dumps(tree), json.dumps(tree, indent=1)])
    before = rng.choice(["", "Here's {it}: ", '<think>{"a": 1}</think>', 'A 5" [1] one\n', "[a] "])
    fence = rng.choice([("", ""), ("```json\n", "\n```"), ("```", "```")])
    text = before + fence[0] + written + fence[1] + rng.choice(["", "\nThat's all :}"])
    assert answer(text).tree == read_tree(tree), "JSON amid prose misread"
    cut = answer(before + fence[0] + written[: rng.randrange(1, len(written))])
    assert cut.err, "a fragment of cut-off JSON was taken for the answer"
    answer(mutate(rng, text, JSON_PIECES))


def fuzz_records(rng: random.Random, folder: Path) -> None:
    def anything(depth: int) -> Any:
        shape = rng.random() if depth < 3 else 1
        if shape < 0.3:
            return {key: anything(depth + 1) for key in rng.sample(RECORD_KEYS, rng.randint(0, 4))}
        if shape < 0.5:
            return [anything(depth + 1) for _ in range(rng.choice([0, 1, 2, 4]))]
        return rng.choice([None, True, 0, 0.5, -1, 1e300, float("nan"), "B-a", "{", *TEXTS, *ODD])

    record = {"id": 1} | {key: anything(1) for key in rng.sample(RECORD_KEYS, rng.randint(1, 3))}
    answer(record)
    answer({"prediction": make_tree(rng), "confidences": anything(0), "boxes": anything(1)})
    text = json.dumps(rng.choice([record, [record], {"1": record}]))
    read_file(folder / "a.jsonl", rng.choice([text, mutate(rng, text, JSON_PIECES)]))


def fuzz_tables(rng: random.Random, folder: Path) -> None:
    keys = rng.sample(["nm", "price", "상호", "a b"], rng.randint(1, 4))
    rows = [[f"{row:03}", *rng.choices(TEXTS, k=len(keys))] for row in range(rng.randint(1, 4))]
    stream = io.StringIO()
    title = rng.choice([[], [["Labels; March, 2024"], []]])
    csv.writer(stream, delimiter=rng.choice(",;\t|")).writerows([*title, ["id", *keys], *rows])
    path = folder / "a.csv"
    path.write_bytes(stream.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])))
    expected = [(row[0], read_tree(dict(zip(keys, row[1:], strict=True)))) for row in rows]
    assert [(each.id, each.labels) for each in read_labels(path)] == expected, "table misread"
    read_file(path, mutate(rng, stream.getvalue(), TABLE_PIECES), rng.choice(["utf-8", "cp949"]))
    number = rng.choice([0, 42, -7, 4500.5, 1e21, 1e-7, -0.25])
    shown = show_number(number, mutate(rng, "#,##0.00", [*'0#?,.;"\\[]$-_*@']).replace("%", ""))
    digits = re.sub(r"\D", "", f"{Decimal(str(number)):f}").strip("0")
    left = iter(shown)
    assert all(digit in left for digit in digits), "a number format lost a digit"


def fuzz_workbooks(rng: random.Random, folder: Path) -> None:
    workbook, clean = Workbook(), io.BytesIO()
    for row in (["id", "day", "total"], [1, date(2024, 1, 31), 4500.5], [2, "=1+1", True]):
        workbook.worksheets[0].append(row)
    workbook.save(clean)
    with zipfile.ZipFile(clean) as parts, zipfile.ZipFile(folder / "a.xlsx", "w") as copy:
        victim = rng.choice([*parts.namelist(), *["xl/worksheets/sheet1.xml"] * 9])
        for name in parts.namelist():
            text = parts.read(name).decode()
            if name == victim:
                values = ["", "0", "-1", "e", "d", "s", "XFD9", "1e999", "99999999"]
                spot = rng.choice([*re.finditer(r'(?<=[">])[\w.+]+(?=["<])|$', text)])
                text = text[: spot.start()] + rng.choice(values) + text[spot.end() :]
            copy.writestr(name, text)
    with suppress(InputError):
        read_labels(folder / "a.xlsx")


def fuzz_amounts_and_dates(rng: random.Random, folder: Path) -> None:
    amount = Decimal(rng.randint(-(10**9), 10**9)) / 100
    grouped = f"{amount:,.2f}"
    written = rng.choice([grouped, grouped.translate(str.maketrans(",.", ".,")), f"{amount:.2f}"])
    priced = rng.choice(["{}", "Rp {}", "{} €"]).format(written)
    assert read_amount(priced).value == kinds.read_amount(priced) == amount, "amount misread"
    day = date(1990, 1, 1) + timedelta(rng.randrange(20_000))
    spelt = day.strftime(rng.choice(["%Y-%m-%d", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y"]))
    assert read_date(spelt).day == kinds.read_date(spelt) == day, "date misread"
    for text in (mutate(rng, written, NUMBER_PIECES), mutate(rng, spelt, NUMBER_PIECES)):
        number = read_amount(text, rng.choice([None, ".", ","]))
        assert number is None or number.value.is_finite(), "an amount is not finite"
        read_date(text), kinds.read_date(text), kinds.read_amount(text)


def damaged(rng: random.Random, content: Any) -> Any:
    """A copy in which about one part in thirty is missing, or is a thing of another type."""
    if rng.random() < 0.03:
        return rng.choice(
            [None, True, -1, 1e300, "", "x", "#", [], [None], {}, {"a": []}, [content]]
        )
    if isinstance(content, dict):
        return {key: damaged(rng, part) for key, part in content.items() if rng.random() > 0.01}
    return [damaged(rng, part) for part in content] if isinstance(content, list) else content


def fuzz_vendors(rng: random.Random, folder: Path) -> None:
    responses = [services.TEXTRACT, services.AZURE, services.DOCUMENT_AI]
    responses += [providers.CHAT, providers.MESSAGE, providers.GEMINI]
    batch_lines = [line("a") for line in (providers.openai, providers.anthropic, providers.gemini)]
    task = labelling_tools.task({"result": labelling_tools.results("9")})
    with suppress(InputError):  # a response that names no fields is refused
        answer(damaged(rng, rng.choice(responses)))
    read_file(folder / "a.jsonl", json.dumps(damaged(rng, rng.choice([*batch_lines, task]))))


def fuzz_schemas(rng: random.Random, folder: Path) -> None:
    schema = {
        "$defs": {"row": {"type": "object", "properties": {"sub": {"$ref": "#/$defs/row"}}}},
        "required": ["total"],
        "properties": {
            "total": {"anyOf": [{"type": "number"}, {"type": "null"}], "x-tolerance": 0.01},
            "day": {"type": "string", "format": "date", "x-day-order": "dmy"},
            "land": {"enum": ["DE"], "x-accept": {"DE": ["Germany"]}, "description": "Where."},
            "rows": {"type": "array", "items": {"allOf": [{"$ref": "#/$defs/row"}]}},
        },
    }
    labels = [{"total": "1", "day": "2024-01-31", "land": "DE"}]
    with suppress(InputError):
        result = score(labels, labels, schema=damaged(rng, schema), protocols="normalized")
        assert result.headline in (1, None), "the labels do not match themselves"


def read_file(path: Path, text: str, encoding: str = "utf-8") -> None:
    path.write_bytes(text.encode(encoding, "replace"))
    for read in (read_labels, read_predictions):
        with suppress(InputError):
            read(path)


TARGETS: dict[str, Callable[[random.Random, Path], None]] = {
    "tags": fuzz_tags,
    "json-in-prose": fuzz_json_in_prose,
    "records": fuzz_records,
    "tables": fuzz_tables,
    "workbooks": fuzz_workbooks,
    "vendors": fuzz_vendors,
    "schemas": fuzz_schemas,
    "amounts-and-dates": fuzz_amounts_and_dates,
}


def run_case(target: str, seed: int, folder: Path) -> str | None:
    """What was found, if anything."""
    started = time.process_time()
    try:
        TARGETS[target](random.Random(seed), folder)
    except Exception as error:
        return f"{type(error).__name__}: {str(error)[:60]!r}"
    return "slow" if time.process_time() - started > SLOW_SECONDS else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=120, help="CPU time, over all targets")
    parser.add_argument("--target", choices=TARGETS, action="append")
    parser.add_argument("--seed", type=int, default=0, help="the first case's seed")
    parser.add_argument("--cases", type=int, default=sys.maxsize, help="at most, for each target")
    options = parser.parse_args()
    targets, found = options.target or list(TARGETS), 0
    with tempfile.TemporaryDirectory() as folder:
        for target in targets:
            finds: Counter[str] = Counter()
            deadline, cases = time.process_time() + options.seconds / len(targets), 0
            while cases < options.cases and time.process_time() < deadline:
                seed, cases = options.seed + cases, cases + 1
                if find := run_case(target, seed, Path(folder)):
                    finds[find] += 1
                    if finds[find] == 1:
                        print(f"  {target}, seed {seed}: {find}")
            print(f"{target}: {cases:,} cases, {finds.total():,} finds of {len(finds)} kinds")
            found += len(finds)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
