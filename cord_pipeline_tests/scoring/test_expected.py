"""Every published figure for the real receipts."""

import json

import pytest

from cord_pipeline import score
from cord_pipeline_tests.conftest import read_csv


@pytest.fixture(scope="module")
def results(cord):
    return {
        system: score(cord / "labels.jsonl", cord / "predictions" / f"{system}.jsonl")
        for system in ("qwen", "donut", "ocr-lines")
    }


def test_every_total_is_the_expected_one(cord, results):
    expected = json.loads((cord / "expected.json").read_text())
    assert expected.keys() == results.keys()
    for system, wanted in expected.items():
        found = results[system].to_dict()
        assert found["documents"] == wanted["documents"]
        for protocol, figures in wanted["scores"].items():
            own = {name: found["scores"][protocol][name] for name in figures}
            assert own == pytest.approx(figures, abs=1e-6), (system, protocol)


def test_every_document_has_its_expected_figures(cord, results):
    scores = {
        (system, each.id, each.protocol): each
        for system, result in results.items()
        for each in result.documents
    }
    columns = {
        name: ("containment/1", name)
        for name in ("gt_n", "our_n", "hit", "supported", "recall", "precision", "f1")
    } | {
        "fields_tp": ("fields/1", "hit"),
        "rows_tp": ("rows/1", "hit"),
        "tree_accuracy": ("tree/1", "score"),
        "anls": ("anls/1", "score"),
    }
    rows = read_csv(cord / "expected-per-document.csv")
    assert len(rows) == 300
    for row in rows:
        for column, (protocol, name) in columns.items():
            found = getattr(scores.get((row["system"], row["idx"], protocol)), name, None)
            wanted = pytest.approx(float(row[column]), abs=1e-6) if row[column] else None
            assert found == wanted, (row["system"], row["idx"], column)


def test_qwens_raw_folder_scores_as_its_plain_file(cord, results):
    raw = score(cord / "labels.jsonl", cord / "predictions" / "qwen-raw")
    assert raw.documents == results["qwen"].documents


def test_qwen_has_24_partial_matches(results):
    assert results["qwen"].totals["containment"].partial_matches == 24


@pytest.mark.parametrize(("system", "f1"), [("qwen", 0.857), ("donut", 0.873)])
def test_normalized_agrees_with_the_other_implementation(cord, system, f1):
    answers = cord / "predictions" / f"{system}.jsonl"
    result = score(cord / "labels.jsonl", answers, protocols="normalized/1")
    assert result.headline == pytest.approx(f1, abs=0.001)


@pytest.mark.parametrize("system", ["qwen", "donut"])
@pytest.mark.parametrize("protocol", ["fields/1", "normalized/2"])
def test_real_causes_sum_to_the_loss(results, system, protocol):
    result = results[system]
    lost = sum(cause.points for cause in result.causes if cause.protocol == protocol)
    assert lost == pytest.approx(100 - 100 * result.summary.total(protocol).value)


def test_page_lines_are_scored_only_under_containment(results):
    found = results["ocr-lines"].to_dict()
    assert list(found["scores"]) == ["containment"]
    assert found["statuses"] == {"answered": 93, "empty": 0, "failed": 0, "missing": 7}
