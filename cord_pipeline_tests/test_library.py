import subprocess
import sys

import pandas as pd
import pytest

import cord_pipeline
from cord_pipeline import InputError, score
from cord_pipeline_tests.conftest import write_jsonl

LABELS = {"r1": {"shop": "Kopi", "total": "12,000"}, "r2": {"shop": "Teh", "total": "5,000"}}
ANSWERS = {"r1": '```json\n{"shop": "Kopi", "total": "12.000"}\n```', "r2": {"tip": "1"}}


def test_files_and_objects_give_the_same_result(tmp_path):
    labels = write_jsonl(tmp_path / "l.jsonl", ({"id": i, "labels": t} for i, t in LABELS.items()))
    answers = [{"id": id_, "prediction": answer} for id_, answer in ANSWERS.items()]
    from_files = score(str(labels), write_jsonl(tmp_path / "a.jsonl", answers))
    assert from_files.to_dict() == score(LABELS, ANSWERS).to_dict()
    assert from_files.headline == pytest.approx(4 / 6)


def test_keys_show_exact_beside_normalized():
    keys = {(each.protocol, each.key): each for each in score(LABELS, ANSWERS).keys}
    assert keys["fields/1", "total"].f1 == 0
    assert keys["normalized/2", "total"].f1 == pytest.approx(2 / 3)
    assert (keys["fields/1", "tip"].recall, keys["fields/1", "tip"].f1) == (None, 0)


def test_a_keyless_system_has_recall_by_key_and_no_f1():
    (key,) = score([{"shop": "Kopi"}], [{"id": 0, "cells": ["Kopi"]}]).keys
    assert (key.key, key.recall, key.precision, key.f1) == ("shop", 1, None, None)


def test_a_result_prints_as_a_table():
    lines = [line.split() for line in repr(score(LABELS, ANSWERS)).splitlines()]
    assert ["normalized/2", "*", "F1,", "pooled", "66.7"] in [line[:5] for line in lines]


def test_dataframes_hold_undefined_as_na():
    result = score(LABELS, {"r1": ANSWERS["r1"]}, protocols=["fields", "tree"])
    documents = result.to_dataframe().set_index(["id", "protocol"])
    assert documents.loc[("r2", "fields/1"), "precision"] is pd.NA
    assert documents.loc[("r2", "fields/1"), ["status", "recall"]].tolist() == ["missing", 0]
    assert result.to_dataframe("causes")["points"].sum() == pytest.approx(100 * (1 - 2 / 6))
    assert result.to_dataframe("keys")["key"].tolist() == ["shop", "total"]
    totals = result.to_dataframe("totals").set_index("figure")
    assert totals.loc["recall_pooled", "value"] == 0.25
    assert totals.loc["recall_pooled", "low"] is pd.NA


@pytest.mark.parametrize("table", ["totals", "documents", "keys", "causes"])
def test_a_result_with_no_applicable_protocol_has_empty_tables(table):
    result = score(LABELS, ANSWERS, protocols="entities")
    assert result.headline is None
    assert "not applicable" in repr(result)
    assert result.to_dataframe(table).empty


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: score(LABELS, ANSWERS, protocols="feilds"), "Did you mean 'fields'"),
        (lambda: score(LABELS, ANSWERS, config={"day_ordr": "dmy"}), "Did you mean 'day_order'"),
        (lambda: score(LABELS, {"r3": {}}), "unknown id r3"),
        (lambda: score(LABELS, ANSWERS).judgements("r3", "fields"), "no document 'r3'"),
        (lambda: score(LABELS, ANSWERS).judgements("r1", "tree"), "under: containment, fields"),
        (lambda: score(LABELS, ANSWERS).to_dataframe("key"), "Did you mean 'keys'"),
    ],
)
def test_a_bad_argument_is_refused_with_the_remedy(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_every_public_name_is_there():
    assert [getattr(cord_pipeline, name).__name__ for name in dir(cord_pipeline)] == sorted(
        cord_pipeline.__all__
    )
    assert not hasattr(cord_pipeline, "Document")


def test_scoring_imports_nothing_heavy():
    program = """
import sys, cord_pipeline.model.tree
assert "cord_pipeline.library" not in sys.modules
import cord_pipeline.cli.score
rows = lambda *names: [{"m": [{"nm": name} for name in names]}]
cord_pipeline.score(rows("a", "ab"), rows("ac", "x")).causes
print(*{"dagster", "duckdb", "numba", "pandas", "scipy"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""
