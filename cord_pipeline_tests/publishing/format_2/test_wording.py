from cord_pipeline.benchmarks.selection import only_slices
from cord_pipeline.model.documents import Document
from cord_pipeline.model.versions import Provenance
from cord_pipeline.publishing.format_2.wording import describe_selection


def test_a_selection_by_slice_is_put_into_korean():
    documents = [Document("a", {}, slices={"shop": "{0}"})]
    _, provenance = only_slices(documents, Provenance("l.jsonl"), [("shop", "{0}")])
    korean = "전체 문서를 원래 순서대로 사용하되, shop={0} 조건에 맞는 문서만 포함"
    assert describe_selection(provenance.selection, "ko") == korean


def test_a_version_that_was_grown_and_then_mended_is_put_into_korean_throughout():
    selection = (
        "b-v2 (b-v1 (the first 50 documents, in order), and 7 more drawn with seed 0, stratified, "
        "from new (1).jsonl (all documents, in order)), with 1 label mended in an audit"
    )
    assert describe_selection(selection, "ko") == (
        "b-v2(b-v1(처음 50건을 원래 순서대로 사용)에 new (1).jsonl(전체 문서를 원래 순서대로 사용)"
        "에서 시드 0의 층화 추출로 뽑은 7건을 추가)에서 검토를 거쳐 정답 1개를 수정"
    )
    assert describe_selection(selection, "en") == selection
