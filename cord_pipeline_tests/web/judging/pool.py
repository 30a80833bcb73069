"""Documents without labels, on which `old` has 30 wrong totals and `new` has none."""

from cord_pipeline.benchmarks.freezing import freeze
from cord_pipeline.benchmarks.unlabelled import load_pool
from cord_pipeline.store.database import reading
from cord_pipeline_tests.comparison.disputes.conftest import DOCUMENTS, answers
from cord_pipeline_tests.homes import evaluated
from cord_pipeline_tests.review.queues import page_file

PAIR = "/disputes/pool-v1/default/old@1/new@1"


def two_rounds(home, old=None, new=None):
    folder = home.root.parent / "pool"
    for number in range(DOCUMENTS):
        page_file(folder / f"doc{number}.png")
    freeze(home, "pool", *load_pool(folder), unlabelled=True)
    evaluated(home, "pool-v1", "old", old or answers(wrong=range(30)))
    evaluated(home, "pool-v1", "new", new or answers())


def stored_rulings(home, columns="idx, ruling"):
    with reading(home) as db:
        return db.tuples(f"SELECT {columns} FROM rulings ORDER BY sequence")
