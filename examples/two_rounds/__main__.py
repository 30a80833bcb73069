"""Fine-tune DistilBERT twice, the second time on new issuers only. Did it get better?"""

import argparse
import json
import shlex
import subprocess
import sys
from pathlib import Path

from cord_pipeline.systems.words import read_words
from examples.two_rounds.invoices import make_invoices, tag_words, write_pdf, write_scan
from examples.two_rounds.training import fine_tune

BASE_MODEL = "distilbert/distilbert-base-uncased"
BENCHMARK_PER_ISSUER = 3
TRAINING_PER_ISSUER = 16

CONFIG = """\
[scoring]
day_order = "dmy"

[systems.round-1]
kind = "token-classifier"
checkpoint = "../checkpoints/round-1"

[systems.round-2]
kind = "token-classifier"
checkpoint = "../checkpoints/round-2"
parent = "round-1"
"""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m examples.two_rounds", description=__doc__)
    parser.add_argument("folder", type=Path, help="for the invoices, checkpoints and home")
    folder = parser.parse_args().folder
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        parser.error(f"{folder} is in use. Choose a new or empty folder.")

    (folder / "home").mkdir(parents=True)
    (folder / "home" / "config.toml").write_text(CONFIG, encoding="utf-8")
    write_benchmark(folder / "benchmark")
    version = cord_pipeline(folder, "freeze", "invoices", "benchmark/labels.jsonl").split()[-1]

    checkpoint: str | Path = BASE_MODEL
    for number in (1, 2):
        checkpoint = train_round(folder, number, checkpoint)
        cord_pipeline(folder, "evaluate", version, f"round-{number}")
    for input_path in ("xml", "ocr"):
        cord_pipeline(folder, "compare", version, "round-1", "round-2", "--input-path", input_path)


def write_benchmark(folder: Path) -> None:
    """Every invoice twice: the two paths break words differently, so each has its own tags."""
    print("Labelling the benchmark on both input paths", flush=True)
    lines = []
    for invoice in make_invoices((1, 2), BENCHMARK_PER_ISSUER, "benchmark"):
        pdf = write_pdf(invoice, folder)
        for input_path, file in (("xml", pdf), ("ocr", write_scan(pdf))):
            record = {
                "id": invoice.id,
                "input_path": input_path,
                "file_name": file.name,
                "labels": invoice.labels,
                "tags": tag_words(invoice, read_words(file, input_path)),
                "slices": invoice.slices,
            }
            lines.append(json.dumps(record, ensure_ascii=False) + "\n")
    (folder / "labels.jsonl").write_text("".join(lines), encoding="utf-8")


def train_round(folder: Path, number: int, start: str | Path) -> Path:
    examples = []
    for invoice in make_invoices((number,), TRAINING_PER_ISSUER, "training"):
        words = read_words(write_pdf(invoice, folder / "training" / f"round-{number}"), "xml")
        examples.append(([word.text for word in words], tag_words(invoice, words)))
    print(f"\nTraining round {number} on {len(examples)} invoices", flush=True)
    checkpoint = folder / "checkpoints" / f"round-{number}"
    fine_tune(start, examples, checkpoint)
    return checkpoint


def cord_pipeline(folder: Path, *arguments: str) -> str:
    """Run a command as a user would, and show it with its output."""
    command = [*arguments, "--home", "home"]
    print(f"\n$ cord-pipeline {shlex.join(command)}", flush=True)
    done = subprocess.run(
        [sys.executable, "-m", "cord_pipeline", *command],
        cwd=folder,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    )
    print(done.stdout, end="", flush=True)
    if done.returncode:
        sys.exit(done.returncode)
    return done.stdout


if __name__ == "__main__":
    main()
