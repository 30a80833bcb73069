"""How well the field scores find wrong values, and whether a score of 90 means nine in ten.

Run `python -m perf.field_scores [PLOT.svg]`. Every score is out of fold, on the real answers in
../shared/data. The plot shows each system's calibration with its second readers.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import jinja2

from cord_pipeline.formats.answers.saved_answers import read_saved_answers
from cord_pipeline.library import read_benchmark
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.review.rules.settings import Rules
from cord_pipeline.review.thresholds.quality import Band, calibration, errors_in_lowest_fifth
from cord_pipeline.review.thresholds.study import Study, study_answers

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
TARGET = 0.78  # on CORD, with the other system as second reader
FEWEST_PLOTTED = 30  # values in a band


class Benchmark(NamedTuple):
    name: str
    documents: list[Document]
    config: ScoringConfig
    answers: dict[str, list[Prediction]]

    def others(self, system: str) -> list[str]:
        return [name for name in self.answers if name != system]

    def study(self, system: str, seconds: list[str], places: list[int] | None = None) -> Study:
        def chosen(listed: list) -> list:
            return listed if places is None else [listed[place] for place in places]

        readers = {name: chosen(self.answers[name]) for name in seconds}
        answers = chosen(self.answers[system])
        return study_answers(chosen(self.documents), answers, readers, self.config, Rules())


def real_benchmarks() -> Iterator[Benchmark]:
    cord, docubench = DATA / "cord-test", DATA / "docubench"
    saved = [cord / "predictions" / f"{name}.jsonl" for name in ("qwen", "donut")]
    yield _read("CORD", cord / "labels.jsonl", None, saved)
    saved = [docubench / "results" / name for name in ("gpt", "gemini", "docupipe_high")]
    yield _read("DocuBench", docubench / "labels", docubench / "schemas", saved)


def _read(name: str, labels: Path, schemas: Path | None, saved: list[Path]) -> Benchmark:
    documents, config = read_benchmark(labels, None, None, schemas)
    answers = {path.stem: list(read_saved_answers(path, documents)[1]) for path in saved}
    return Benchmark(name, documents, config, answers)


def main(plot: str | None = None) -> int:
    panels: dict[str, dict[str, list[Band]]] = {}
    missed = False
    print("| System | Second readers | Wrong | Values | In the lowest fifth | Calibration error |")
    print("|---|---|--:|--:|--:|--:|")
    for benchmark in real_benchmarks():
        for system in benchmark.answers:
            others = benchmark.others(system)
            singly = [[name] for name in others] if len(others) > 1 else []
            for seconds in ([], *singly, others):
                values = benchmark.study(system, seconds).values()
                found, bands = errors_in_lowest_fifth(values) or 0, calibration(values)
                gap = sum(b.values * abs(b.mean_score - 100 * b.right) for b in bands)
                print(
                    f"| {benchmark.name}, {system} | {', '.join(seconds) or 'none'} "
                    f"| {values.wrong.sum():,} | {len(values.wrong):,} | {found:.1%} "
                    f"| {gap / len(values.wrong):.1f} points |"
                )
            missed |= benchmark.name == "CORD" and found < TARGET
            plotted = [band for band in bands if band.values >= FEWEST_PLOTTED]
            panels.setdefault(benchmark.name, {})[system] = plotted
    if plot:
        template = Path(__file__).with_name("calibration.svg.jinja").read_text("utf-8")
        drawing = jinja2.Template(template, trim_blocks=True, lstrip_blocks=True)
        Path(plot).write_text(drawing.render(panels=panels) + "\n", "utf-8")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
