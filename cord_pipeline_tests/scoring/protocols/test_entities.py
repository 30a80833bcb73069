import random

import pytest

from cord_pipeline import score


def score_tags(labels, answers):
    return score(
        *([{"id": n, "tags": t} for n, t in enumerate(side)] for side in (labels, answers))
    )


@pytest.mark.parametrize("positions", ["BI", "BIES"])
def test_figures_equal_those_of_seqeval(positions):
    metrics = pytest.importorskip("seqeval.metrics")
    tags = ["O", "O", *(f"{p}-{name}" for p in positions for name in ("total", "menu-nm"))]
    for seed in range(30):
        draw = random.Random(seed)
        labels = [draw.choices(tags, k=draw.randint(1, 12)) for _ in range(6)]
        answers = [[draw.choice(tags) if draw.random() < 0.3 else t for t in s] for s in labels]
        assert score_tags(labels, answers).totals["entities"].figures == pytest.approx(
            {
                "precision_pooled": metrics.precision_score(labels, answers),
                "recall_pooled": metrics.recall_score(labels, answers),
                "f1_pooled": metrics.f1_score(labels, answers),
            }
        )


def test_an_entity_counts_only_when_whole():
    result = score_tags([["B-a", "I-a", "O", "B-b"]], [["B-a", "O", "O", "B-b"]])
    assert list(result.totals) == ["entities"]
    assert (result.summary.headline, result.headline) == ("entities/1", 0.5)


def test_an_answer_with_too_few_tags_scores_as_empty_and_is_named():
    result = score_tags([["B-a", "O"], ["B-a", "O"]], [["B-a", "O"], ["B-a"]])
    assert result.headline == pytest.approx(2 / 3)
    assert "entities/1: 1." in result.summary.warnings[0]
