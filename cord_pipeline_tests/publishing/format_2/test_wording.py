from cord_pipeline.model.selection import Filtered, Grown, LabelChange, Mended, Taken
from cord_pipeline.publishing.format_2.wording import describe_selection

STEPS = (
    Taken("test", 1500),
    Filtered({"shop": ("{0}", "b")}),
    Grown("b-v1", 7, 0, "new (1).jsonl", (Taken(),)),
    Mended("b-v2", (LabelChange("default", "a", "total", "1", "2"),)),
)


def test_each_step_of_a_selection_is_said_in_english():
    assert describe_selection(STEPS, "en").split("; ") == [
        "the first 1,500 documents of the split test, in order",
        "those with shop={0} or b",
        "7 more added to b-v1, drawn with seed 0, stratified, from new (1).jsonl "
        "(all documents, in order)",
        "1 label mended in an audit of b-v2",
    ]


def test_each_step_of_a_selection_is_said_in_korean():
    assert describe_selection(STEPS, "ko").split("; ") == [
        "test 분할의 처음 1,500건을 원래 순서대로 사용",
        "shop={0} 또는 b 조건에 맞는 문서만 포함",
        "new (1).jsonl(전체 문서를 원래 순서대로 사용)에서 시드 0의 층화 추출로 뽑은 7건을 "
        "b-v1에 추가",
        "b-v2 검토를 거쳐 정답 1개를 수정",
    ]
