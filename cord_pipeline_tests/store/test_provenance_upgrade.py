from cord_pipeline.model.selection import Filtered, Grown, LabelChange, Mended, Stated, Taken
from cord_pipeline.store.database import writing
from cord_pipeline.store.provenance_upgrade import upgrade_provenance
from cord_pipeline.store.versions import list_versions
from cord_pipeline_tests.homes import frozen

CORD = "hf:naver-clova-ix/cord-v2"
FIRST = "the first 1,000 documents of the split test, in order; those with a=x or y and b=P and Q"
MENDED = f"b-v1 ({FIRST}), with 1 label mended in an audit"
GROWN = (
    f"b-v2 ({MENDED}), and 1 more drawn with seed 3, stratified, "
    "from new (1).jsonl (all documents, in order)"
)


def test_the_sentences_of_format_1_become_steps_and_credit_is_handed_down(home):
    for texts, source, sentence in (
        ("1", CORD, FIRST),
        ("2", CORD, MENDED),
        ("23", f"{CORD}; new (1).jsonl", GROWN),
        ("4", "l.jsonl", "by hand"),
    ):
        labels = [{"id": n, "labels": {"t": text}} for n, text in enumerate(texts)]
        frozen(home, "b", labels, source=source, selection=(Stated(sentence),))
    with writing(home) as db:
        upgrade_provenance(db)
        found = [version.provenance for version in list_versions(db)]
    assert found[2].selection == (
        Taken("test", 1000),
        Filtered({"a": ("x", "y"), "b": ("P and Q",)}),
        Mended("b-v1", (LabelChange("default", "0", "t", "1", "2"),)),
        Grown("b-v2", 1, 3, "new (1).jsonl", (Taken(),)),
    )
    assert found[3].selection == (Stated("by hand"),)
    assert [provenance.credit for provenance in found] == ["cord", "cord", "cord", None]
    assert [provenance.licence for provenance in found] == ["CC BY 4.0", "CC BY 4.0", None, None]
