"""Documents with thousands of rows."""

import random

import pytest
from omni_extract_bench import score as peer_score

from cord_pipeline import compare, score
from cord_pipeline.scoring import engine
from cord_pipeline.scoring.protocols import containment, top_level_rows
from perf.scoring_data import TABLE_SCHEMA, long_table


@pytest.mark.parametrize("shape", ["varied", "alike"])
@pytest.mark.parametrize("seed", range(2))
def test_a_shuffled_table_scores_as_the_peer_scores_it(shape, seed):
    labels, answer = long_table(400, random.Random(seed), shape)
    expected = peer_score(answer, labels, TABLE_SCHEMA)["f1"]
    assert score([labels], [answer], protocols="normalized").headline == pytest.approx(expected)


@pytest.mark.parametrize("shape", ["varied", "alike", "nested"])
def test_the_indexes_for_long_documents_change_no_score(shape, monkeypatch):
    labels, answer = long_table(300, random.Random(0), shape)
    names = ["containment", "fields", "rows"]
    plain = score([labels], [answer], protocols=names)
    judgements = plain.judgements(0, "containment")
    monkeypatch.setattr(containment, "_MOST_SEARCHED", 0)
    monkeypatch.setattr(top_level_rows, "_FORMAT_1_VALUES", 0)
    indexed = score([labels], [answer], protocols=names)
    assert indexed.to_dict()["scores"] == plain.to_dict()["scores"]
    assert indexed.judgements(0, "containment") == judgements


@pytest.mark.parametrize("answered", [None, 1_000])
def test_tree_and_anls_are_left_out_of_a_long_document_with_the_way_to_force_them(answered):
    labels, answer = long_table(2_200, random.Random(0))
    result = score([labels], [{"items": answer["items"][:answered]}])
    report = result.to_dict()
    assert list(report["scores"]) == ["containment", "fields", "rows", "normalized"]
    assert (list(report["left_out"]), report["not_applicable"]) == (["tree", "anls"], ["entities"])
    assert "tree would take minutes on a document this long; force it with --protocol" in repr(
        result
    )


def test_a_slow_protocol_is_forced_by_its_name_or_as_the_headline(monkeypatch):
    monkeypatch.setattr(engine, "MOST_VALUE_PAIRS", 0)
    labels, answer = [{"a": "abcd"}], [{"a": "abcx"}]
    assert score(labels, answer, protocols="anls").headline == 0.75
    assert score(labels, answer, config={"headline": "anls"}).headline == 0.75
    assert compare(labels, answer, labels, protocol="anls").to_dict()["protocol"] == "anls/1"


def test_a_folder_without_the_slow_protocols_verifies(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "MOST_VALUE_PAIRS", 0)
    (labels := tmp_path / "labels.json").write_text('{"a": {"total": "1"}, "b": {"total": "2"}}')
    cli("freeze", "long", labels)
    assert "left out" in cli("evaluate", "long-v1", "same", "--predictions", labels).stdout
    cli("publish", "long-v1", "same", "--out", tmp_path / "folder")
    cli("verify", tmp_path / "folder")
