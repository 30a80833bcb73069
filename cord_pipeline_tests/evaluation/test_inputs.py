import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cord_pipeline.evaluation import saved
from cord_pipeline.evaluation.inputs import Inputs, Summaries
from cord_pipeline.formats.records.trees import read_tree
from cord_pipeline.model.documents import Document
from cord_pipeline.model.tree import tree_types
from cord_pipeline.scoring import parallel
from cord_pipeline.store import tables, versions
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


def every_row(home, system):
    computed = ("doc_scores", "judgements", "value_breakdown", "summary")
    sql = "SELECT * EXCLUDE system FROM {} WHERE system = ? ORDER BY ALL"
    with reading(home) as db:
        return [db.rows(sql.format(table), [system]) for table in computed]


@pytest.mark.parametrize(
    "settings",
    [
        [(pages, "PAGE_DOCUMENTS", 3), (versions, "_DOCUMENTS_AT_ONCE", 2)],
        [(parallel, "PART_DOCUMENTS", 2), (parallel, "DOCUMENTS_FOR_A_PROCESS", 3)],
        [(parallel, "PART_DOCUMENTS", 2), (tables, "_MOST_BYTES_IN_MEMORY", 1)],
        [(saved, "_LABELS_KEPT", 1)],
        [(saved, "_MOST_HELD", 1), (saved, "PART_DOCUMENTS", 3)],
    ],
    ids=["pages", "processes", "file", "labels", "pickles"],
)
def test_what_is_done_for_a_large_job_changes_no_row(home, monkeypatch, settings):
    keys = [{"id": str(n), "input_path": "ocr"} for n in range(7)]
    keys.insert(3, {"id": "0", "input_path": "xml"})
    trees = [{"t": f"tea {key['id']}", "n": 1.5} for key in keys[:-1]] + [{"late": "x"}]
    version = frozen(home, "b", [key | {"labels": t} for key, t in zip(keys, trees, strict=True)])
    given = [tree | {"t": "tea 2"} for tree in trees[:-1]] + [{"wrapper": trees[-1]}]
    answers = [key | {"prediction": tree} for key, tree in zip(keys, given, strict=True)]
    evaluated(home, version, "small", answers)
    for setting in [(parallel, "_cores", 2), *settings]:
        monkeypatch.setattr(*setting)
    evaluated(home, version, "large", answers)
    assert Inputs(home, "b-v1", "large").get(Summaries).evaluation.complete
    assert every_row(home, "large") == every_row(home, "small")
    assert all(every_row(home, "small"))
