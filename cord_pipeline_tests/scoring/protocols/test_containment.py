import pytest

from cord_pipeline import score
from cord_pipeline_tests.scoring.cases import count


def page(*texts):
    return {"text_blocks": list(texts)}


def score_pages(labels, pages):
    answers = [{"id": n, **page(*texts)} for n, texts in enumerate(pages)]
    return score([{"v": texts} for texts in labels], answers).totals["containment"]


@pytest.mark.parametrize(
    ("label", "predicted", "recovered", "supported"),
    [
        ("4,500원", ["4500"], 1, 1),
        ("Kupon", ["Kupon 15"], 1, 0),
        ("0", ["194,000"], 1, 0),
        ("ＩＣＥ Tea", ["icetea"], 1, 1),
        ("Iced tea", ["Iced", "tea"], 0, 2),
        ("1234", ["12", "34"], 0, 2),
        ("12", ["1a2"], 1, 1),
        (",", [","], 0, 0),
    ],
)
def test_a_value_is_sought_inside_one_other(label, predicted, recovered, supported):
    counts = count("containment", {"a": label}, {"b": predicted})
    assert (counts.hit, counts.supported) == (recovered, supported)


def test_one_value_may_serve_many_and_the_partial_ones_are_counted():
    counts = count("containment", {"a": ["1,000", "1000", "1", "0"]}, {"a": "1.000"})
    assert (counts.hit, counts.partial) == (4, 2)


def test_macro_leaves_out_what_is_undefined_and_pooled_sums_the_counts():
    total = score_pages([["a", "b"], ["c"], []], [["a"], [], ["x", "y", "z"]])
    assert total.figures == pytest.approx(
        {
            "recall_macro": (1 / 2 + 0) / 2,
            "precision_macro": (1 + 0) / 2,
            "f1_macro": (2 / 3 + 0) / 2,
            "recall_pooled": 1 / 3,
            "precision_pooled": 1 / 4,
            "f1_pooled": 2 / 7,
            "f1_chance": 0,
        }
    )


def test_chance_is_the_mean_over_rotations():
    # Of the six ways to give one document another's answer, two succeed.
    texts = [["a"], ["a"], ["b"]]
    assert score_pages(texts, texts).figures["f1_chance"] == pytest.approx(2 / 6)


def test_a_long_list_is_rotated_only_10000_over_n_times():
    # Only the rotation by 51 would succeed, and 200 documents are rotated 50 times.
    for shift, chance in ((50, 1 / 50), (51, 0)):
        labels = [[f"{1000 + n}"] for n in range(200)]
        pages = [labels[n - shift] for n in range(200)]
        assert score_pages(labels, pages).figures["f1_chance"] == pytest.approx(chance)


def test_one_document_has_no_chance_score():
    assert score_pages([["a"]], [["a"]]).figures["f1_chance"] is None


def test_a_judgement_names_an_equal_value_before_a_longer_one():
    result = score([{"a": "500", "b": "tea"}], [{"id": 0, **page("1,500", "500", "iced tea")}])
    found = [j.other_path for j in result.judgements(0, "containment") if j.side == "label"]
    assert found == ["text_blocks[1]", "text_blocks[2]"]
