import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cord_pipeline.evaluation.inputs import Inputs, Summaries
from cord_pipeline.formats.records.trees import read_tree
from cord_pipeline.model.documents import Document
from cord_pipeline.model.tree import tree_types
from cord_pipeline.store.database import reading, writing
from cord_pipeline.store.lineage import pages
from cord_pipeline.store.lineage.labels import flatten_labels, with_labels
from cord_pipeline.store.replacement import replace_rows
from cord_pipeline_tests.homes import evaluated, frozen

NAMES = st.sampled_from(["a", "b", "a.b", "a[0]", "0", "합계"])
TREES = st.recursive(
    st.sampled_from(["x", "1.500", 1.5, 7, None]),
    lambda below: st.lists(below, max_size=3) | st.dictionaries(NAMES, below, max_size=3),
)
OBJECTS = st.dictionaries(NAMES, TREES, max_size=3)
LABELS = st.tuples(OBJECTS | st.lists(OBJECTS, max_size=3), st.sampled_from([None, (), ("B-a",)]))


@settings(max_examples=8, suppress_health_check=list(HealthCheck))
@given(st.lists(LABELS, min_size=20, max_size=20))
def test_flattened_labels_lose_nothing(home, labelled):
    documents = [Document(str(n), read_tree(raw), tags=t) for n, (raw, t) in enumerate(labelled)]
    with writing(home) as db:
        replace_rows(db, flatten_labels("b-v1", documents))
        loaded = with_labels(db, "b-v1", [Document(document.id, {}) for document in documents])
    assert [(repr(d.labels), d.tags, tree_types(d.labels)) for d in loaded] == [
        (repr(d.labels), d.tags, tree_types(d.labels)) for d in documents
    ]


@pytest.mark.parametrize("page", [1, 3])
def test_the_size_of_a_page_changes_no_row(home, monkeypatch, page):
    keys = [{"id": str(n), "input_path": path} for n in range(7) for path in ("ocr", "xml")]
    version = frozen(home, "b", [{**key, "labels": {"t": f"tea {key['id']}"}} for key in keys])
    answers = [{**key, "prediction": {"t": f"tea {int(key['id']) // 2 * 2}"}} for key in keys]
    evaluated(home, version, "whole", answers)
    monkeypatch.setattr(pages, "PAGE_DOCUMENTS", page)
    evaluated(home, version, "paged", answers)
    assert Inputs(home, "b-v1", "paged").get(Summaries).evaluation.complete
    with reading(home) as db:
        for table in ("doc_scores", "judgements", "value_breakdown", "summary"):
            sql = f"SELECT * EXCLUDE system FROM {table} WHERE system = ? ORDER BY ALL"
            assert db.rows(sql, ["paged"]) == db.rows(sql, ["whole"]) != []
