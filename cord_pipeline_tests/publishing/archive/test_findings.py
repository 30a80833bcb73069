"""The page's opening, from systems whose scores can be worked out on paper."""

import json
from zipfile import ZipFile

import pytest

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.publishing.archive.standings import holm
from cord_pipeline.publishing.site.building import build_site
from cord_pipeline.publishing.verify.verifying import verify
from cord_pipeline_tests.homes import evaluated, frozen
from cord_pipeline_tests.publishing import sample

KEYS = "abcd"


def benchmark(home, systems):
    """Twenty documents of four values. A system is how many values it gets wrong in each."""
    labels = [{"id": n, "labels": dict.fromkeys(KEYS, "tea")} for n in range(20)]
    version = frozen(home, "b", labels, licence="CC0")
    for name, wrong in systems.items():
        trees = [{k: "tea" if at >= n else "milk" for at, k in enumerate(KEYS)} for n in wrong]
        evaluated(home, version, name, [{"id": n, "prediction": t} for n, t in enumerate(trees)])


def published(home, tmp_path, **options):
    (archive,) = build_site(home, tmp_path / "out", **options).page.parent.glob("*.zip")
    result = verify(archive)
    assert result.disagreement is None
    with ZipFile(archive) as packed:
        return result.findings, json.loads(packed.read(f"{archive.stem}/findings.json"))["systems"]


def test_a_lead_is_beyond_noise_although_the_intervals_overlap(home, tmp_path):
    # One more wrong value in 8 documents: 8 of 80 values, and p is 2 in 2^8.
    benchmark(home, {"second": [1] * 8 + [0] * 4 + [4] * 8, "first": [0] * 12 + [4] * 8})
    opening, (_, second) = published(home, tmp_path)
    assert opening[0] == "first@1 is best, with 60.0 under normalized/2 on 20 documents."
    assert opening[1].startswith("first@1 is 10.0 points ahead of second@1, which is beyond noise")
    assert second["behind_first"]["p"] == pytest.approx(2 / 2**8, abs=0.003)
    korean, _ = published(home, tmp_path, lang="ko")
    assert "first@1입니다" in korean[0] and "10.0점 높으며" in korean[1]


def test_systems_that_cannot_be_told_apart_are_tied(home, tmp_path):
    benchmark(home, {"poor": [2] * 20, "close": [1] * 2 + [0] * 18, "top": [0] * 20})
    opening, systems = published(home, tmp_path)
    assert opening[0].startswith("top@1 and close@1 are tied for best")
    assert opening[1].startswith("top@1 is 2.5 points ahead of close@1, which could be noise")
    assert opening[2].startswith("top@1 is 50.0 points ahead of poor@1, which is beyond noise")
    assert [system["tied_with"] for system in systems] == [["close@1"], ["top@1"], []]


def test_a_lead_must_outlast_the_correction_for_many_pairs(home, tmp_path):
    # Alone, 2 in 2^6 is under 0.05. Among three pairs it is not.
    behind = [1] * 6 + [0] * 14
    benchmark(home, {"top": [0] * 20, "one": behind, "other": behind})
    assert "is best" in published(home, tmp_path, systems=["top", "one"])[0][0]
    assert "tied for best" in published(home, tmp_path)[0][0]


def test_holm_multiplies_by_the_tests_that_are_left_and_never_falls():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_lost_points_are_counted_by_cause_key_and_slice(home, tmp_path):
    sample.fill(home)  # 4 of 14 values are unmatched, all of them labels
    _, (reader,) = published(home, tmp_path)
    lost = {name: round(14 * part["lost"], 4) for name, part in reader["causes"].items()}
    assert lost == {"no_answer": 2, "omitted": 2}
    assert {key: part["values"] for key, part in reader["keys"].items()} == {
        "menu.nm": 3,
        "total.total_price": 1,
    }
    assert reader["slices"]["issuer"]["Marlowe"] == {"documents": 4, "score": 0.5}
    assert reader["median_sec"] == 2


def test_under_containment_missed_labels_and_categories_add_up_to_the_loss(home, tmp_path):
    sample.fill(home, scoring=ScoringConfig(headline="containment"))
    _, (reader,) = published(home, tmp_path)
    # Of five documents, three lose all. One loses half, on a label and three predicted values.
    assert {name: part["lost"] for name, part in reader["causes"].items()} == {
        "no_answer": 0.4,
        "not_found": 0.225,
        "misread_or_invented": 0.05,
        "caption": 0.025,
    }
