import pytest

from cord_pipeline.benchmarks.freezing import freeze
from cord_pipeline.benchmarks.unlabelled import load_pool
from cord_pipeline.comparison.disputes.judging import Judging
from cord_pipeline_tests.homes import evaluated

DOCUMENTS = 40


def truth(number):
    return {"total": f"{number}.50", "seller": f"Shop {number}"}


def answers(wrong=(), total="999"):
    return [
        {"id": f"doc{n}", "prediction": truth(n) | ({"total": total} if n in wrong else {})}
        for n in range(DOCUMENTS)
    ]


def right_side(document, a):
    return "a" if a in truth(int(document.removeprefix("doc"))).values() else "b"


def write_documents(folder, count=DOCUMENTS):
    folder.mkdir(exist_ok=True)
    for n in range(count):
        (folder / f"doc{n}.txt").write_text(f"Shop {n}\nTotal {n}.50\n")
    return folder


@pytest.fixture
def judging(home, tmp_path):
    """On pool-v1, `old` has 30 wrong totals and `new` has none."""
    documents, provenance = load_pool(write_documents(tmp_path / "pool"))
    freeze(home, "pool", documents, provenance, unlabelled=True)
    evaluated(home, "pool-v1", "old", answers(wrong=range(30)))
    evaluated(home, "pool-v1", "new", answers())
    return Judging.find(home, "pool-v1", "old", "new")
