import csv
import json

import pytest

from cord_pipeline.formats.labels import read_labels
from cord_pipeline.model.errors import InputError
from cord_pipeline.publishing.folder import publish
from cord_pipeline.publishing.verify.verifying import verify
from cord_pipeline.store.home import Home
from cord_pipeline_tests.homes import evaluated, frozen
from cord_pipeline_tests.publishing.sample import VERSION, audit, contents, fill


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("publishing") / "home")
    fill(home)
    return home


@pytest.fixture(scope="module")
def folder(filled):
    out = filled.root.parent / "공개 'folder'"
    publish(filled, VERSION, "reader", out, conditions="<b>one</b> *CPU*\n# no tuning")
    return out


def text(folder, name):
    return (folder / name).read_text("utf-8-sig")


def summary(folder):
    return json.loads(text(folder, "breakdown_summary.json"))


def test_scores_tell_failed_empty_and_missing_apart_and_leave_undefined_empty(folder):
    assert text(folder, "scores.csv").splitlines() == [
        "idx,recall,precision,f1,gt_n,our_n,hit,sec,err",
        "inv-a,1,1,1,3,3,3,1.5,",
        "inv-b,0.666667,0.4,0.5,3,5,2,2.5,",
        "inv-c,0,,0,1,0,0,,failed: timeout",
        "inv-d,0,,0,1,0,0,,empty",
        "inv-e,0,,0,1,0,0,,missing",
    ]


def test_tables_have_their_fixed_columns_and_open_as_utf_8_text(folder):
    assert (folder / "sample_list.csv").read_bytes().startswith(b"\xef\xbb\xbfidx,split,note\n")
    header, *rows = csv.reader(text(folder, "value_breakdown.csv").splitlines())
    assert header == ["idx", "value", "source", "category", "nearest_gt"]
    assert {"김치찌개", "'-TICKET CP", "'=SUM(A:A)"} <= {row[1] for row in rows}


def test_the_summary_has_every_category_and_warns_beside_the_hypothetical_figure(folder):
    figures = summary(folder)
    assert [each["count"] for each in figures["categories"].values()] == [5, 1, 0, 0, 0, 0, 0, 2]
    assert figures["macro"]["f1"] == 0.3
    assert figures["measured_precision_pooled"] == 5 / 8
    assert figures["hypothetical_precision"] == round(5 / 7, 6)
    assert "not a measurement" in figures["hypothetical_precision_warning"]


def test_nothing_of_the_systems_internals_is_published(folder, filled):
    everything = b"".join(contents(folder).values()).decode()
    for private in ("curl", "internal.example", "/srv", "input_tokens", "max_seq_len"):
        assert private not in everything
    assert str(filled.root.parent) not in everything


def test_the_readme_gives_the_score_and_keeps_the_publishers_words_as_text(folder):
    readme = text(folder, "README.md")
    assert "**71.4** (F1, pooled, `normalized/2`)" in readme
    assert "20.0% of the documents need no correction" in readme
    assert "- \\<b\\>one\\</b\\> \\*CPU\\*\n- \\# no tuning\n" in readme
    assert "`menu.nm`, `menu.price`, `total.total_price`" in readme
    assert "NAVER" not in readme


def test_korean_names_the_categories_and_the_hypothetical_figure(filled, tmp_path):
    publish(filled, VERSION, "reader", tmp_path, lang="ko")
    assert summary(tmp_path)["가상_precision_범위제외"] == round(5 / 7, 6)
    assert "Subtotal,field,범위밖_열제목라벨" in text(tmp_path, "value_breakdown.csv")
    assert "**71.4점**" in text(tmp_path, "README.md")


def test_publishing_twice_gives_the_same_bytes(filled, tmp_path):
    for name in ("one", "two", "two"):
        publish(filled, VERSION, "reader", tmp_path / name)
    assert contents(tmp_path / "one") == contents(tmp_path / "two")


def test_a_folder_of_other_files_is_refused_untouched(filled, tmp_path):
    (tmp_path / "manifest.json").write_text("mine")
    with pytest.raises(InputError, match="new or empty folder"):
        publish(filled, VERSION, "reader", tmp_path)
    assert contents(tmp_path) == {"manifest.json": b"mine"}


def test_an_audit_adds_up_names_nobody_moves_no_score_and_leaves_no_stale_file(home, tmp_path):
    evaluation, out = fill(home), tmp_path / "out"
    publish(home, VERSION, "reader", out)
    before, figures = contents(out), summary(out)
    audit(home, evaluation)
    publish(home, VERSION, "reader", out)
    audited = summary(out)
    report = audited.pop("audit")
    assert audited == figures
    counts = {mark: each["count"] for mark, each in report["marks"].items() if each["count"]}
    assert counts == {"real_error": 1, "unreviewed": 1}
    assert f"review ({report['last_date']})" in text(out, "README.md")
    assert b"reviewer-7" not in b"".join(contents(out).values())
    assert verify(out).verified
    audit(home, evaluation, None)
    publish(home, VERSION, "reader", out)
    assert contents(out) == before


def test_odd_ids_keys_and_values_are_published_so_that_they_verify(home, tmp_path):
    odd = ["a\r\nb", "c\rd", "e\u2028f", "'g", '"h",;', "-1", "004", "`i|`", "😀\x7f", "=" * 300]
    labels = [{"id": t, "labels": {t: t, "k": "v"}, "note": t} for t in odd[3:]]
    answers = [{"id": t, "prediction": {t: t}, "cells": odd} for t in odd[3:]]
    evaluated(home, frozen(home, "odd", labels), "s", answers)
    publish(home, "odd-v1", "s", tmp_path / "out", public=True)
    assert verify(tmp_path / "out", lambda: read_labels(labels)).disagreement is None


def test_word_tags_alone_are_published_without_containment(home, tmp_path):
    labels = [{"id": id, "tags": ["B-x", "O", "B-y"]} for id in "ab"]
    answers = [{"id": id, "tags": ["B-x", "O", "O"]} for id in "ab"]
    evaluated(home, frozen(home, "tags", labels), "s", answers)
    publish(home, "tags-v1", "s", tmp_path / "out", public=True)
    assert summary(tmp_path / "out")["scores"]["entities"]["f1_pooled"] == 0.666667
    assert verify(tmp_path / "out", lambda: read_labels(labels)).disagreement is None


@pytest.mark.parametrize("system", ["qwen", "donut", "ocr-lines"])
def test_cord_is_credited_and_its_folder_has_the_expected_scores(cord, home, tmp_path, system):
    version = frozen(home, "cord100", cord / "labels.jsonl")
    evaluated(home, version, system, cord / "predictions" / f"{system}.jsonl")
    publish(home, version.name, system, out := tmp_path / "out")
    expected = json.loads((cord / "expected.json").read_text())[system]["scores"]
    for protocol, figures in expected.items():
        published = summary(out)["scores"][protocol]
        assert {name: published[name] for name in figures} == pytest.approx(figures, abs=1.1e-6)
    for words in ("NAVER CLOVA", "CC BY 4.0", "not CORD's official rule"):
        assert words in text(out, "README.md")
    assert verify(out, lambda: read_labels(cord / "labels.jsonl")).disagreement is None
