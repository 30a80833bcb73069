"""How many unsupported values each rule of the breakdown puts into the right category.

Run `python -m perf.breakdown LABELS ANSWERS CATEGORIES`, on documents that the rule was not
written from. CATEGORIES is a CSV of `id,path,category`, with the right category of each value.
"""

import csv
import random
import sys
from collections import Counter
from pathlib import Path

from cord_pipeline.formats.answers.saved_answers import read_saved_answers
from cord_pipeline.library import read_benchmark
from cord_pipeline.model.breakdown import MATCH, MISREAD, OUT_OF_SCOPE
from cord_pipeline.scoring.breakdown.categories import SORTERS, break_down, schema_of

SAMPLE = 100
TARGET = 0.75


def main(labels: Path, answers: Path, categories: Path) -> int:
    documents, config = read_benchmark(labels, None, None)
    predictions = read_saved_answers(answers, documents)[1]
    with categories.open(encoding="utf-8-sig") as file:
        right = {(row["id"], row["path"]): row["category"] for row in csv.DictReader(file)}
    for rules in SORTERS:
        pairs = [
            (right[value.id, value.path], value.category)
            for document, answer in zip(documents, predictions, strict=True)
            for value in break_down(document, answer, config, schema_of(documents), rules)
            if value.category != MATCH
        ]
        sample = random.Random(0).sample(pairs, min(SAMPLE, len(pairs)))
        hits, counts = sum(wanted == found for wanted, found in sample), Counter(pairs)
        print(f"Rule {rules}: {hits} of a sample of {len(sample)} are right.")
        for category, total in sorted(Counter(wanted for wanted, _ in pairs).items()):
            print(f"  {category}: {counts[category, category]} of {total}")
        print(f"  all: {sum(wanted == found for wanted, found in pairs)} of {len(pairs)}")
        print(f"  wrongly out of scope: {sum(counts[MISREAD, found] for found in OUT_OF_SCOPE)}")
    return int(hits < TARGET * len(sample))


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
