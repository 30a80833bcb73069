"""Values leave a home only for a version that is known to be public."""

import pytest

from cord_pipeline.benchmarks.sources import load_source
from cord_pipeline.formats.licences import is_open_licence
from cord_pipeline.publishing.folder import publish
from cord_pipeline.publishing.site.building import build_site
from cord_pipeline.publishing.verify.verifying import verify
from cord_pipeline_tests.conftest import write_jsonl
from cord_pipeline_tests.homes import evaluated, frozen
from cord_pipeline_tests.publishing.sample import ANSWERS, LABELS, VERSION, all_text, audit, fill

PRIVATE = ["김치찌개", "8,123", "TICKET", "SUM(A", "inv-a", "Marlowe", "shop-labels", "total_price"]


def leaked(folder):
    everything = all_text(folder)
    return [text for text in PRIVATE if text in everything]


@pytest.mark.parametrize(
    "licence", ["CC0", "cc0-1.0", "CC BY 4.0", "cc-by-sa-4.0", "MIT, odc-by", "Apache License 2.0"]
)
def test_an_open_licence_is_known_however_it_is_spelt(licence):
    assert is_open_licence(licence)


@pytest.mark.parametrize(
    "licence", [None, "", "other", "cc-by-nc-4.0", "mit; not stated", "not MIT", "MIT, internal"]
)
def test_any_other_licence_is_not_open(licence):
    assert not is_open_licence(licence)


def test_the_licence_of_a_code_repository_does_not_open_the_labels_in_it(tmp_path):
    labels = str(write_jsonl(tmp_path / "labels.jsonl", LABELS))
    (tmp_path / "LICENSE").write_text("MIT License")
    assert load_source(labels)[1].licence == "mit"
    (tmp_path / "train.py").touch()
    assert load_source(labels)[1].licence is None


def test_a_folder_has_figures_only_by_default_even_over_one_with_values(home, tmp_path):
    audit(home, fill(home, licence=None))
    out = tmp_path / "out"
    assert publish(home, VERSION, "reader", out, public=True).advice is None
    assert leaked(out) == PRIVATE
    assert "add --public" in publish(home, VERSION, "reader", out).advice
    assert leaked(out) == []
    assert "**71.4**" in (out / "README.md").read_text("utf-8")
    assert verify(out).disagreement is None


def test_a_page_has_values_for_just_the_versions_that_are_public(home, tmp_path):
    fill(home, licence=None)
    others = frozen(home, "open", [{"id": "x", "labels": {"a": "Sencha"}}], licence="CC0")
    evaluated(home, others, "reader", [{"id": "x", "prediction": {"a": "Sencha"}}])
    out = tmp_path / "out"
    page, (advice,) = build_site(home, out)
    assert leaked(out) == [] and "Sencha" in page.read_text("utf-8")
    assert "--public shop-v1" in advice and "--public shop-v1" in page.read_text("utf-8")
    assert build_site(home, out, public=[VERSION]).advice == []
    assert leaked(out) == PRIVATE


@pytest.mark.parametrize(
    ("setting", "licence", "expected"),
    [('public = ["shop-v1"]', None, PRIVATE), ("figures_only = true", "CC0", [])],
)
def test_the_config_holds_for_the_folder_and_the_page(home, tmp_path, setting, licence, expected):
    fill(home, licence=licence)
    (home.root / "config.toml").write_text(f"[site]\n{setting}\n")
    publish(home, VERSION, "reader", tmp_path / "folder")
    build_site(home, tmp_path / "site")
    assert leaked(tmp_path / "folder") == leaked(tmp_path / "site") == expected


def test_private_documents_added_to_a_public_version_stay_private(home, cli, tmp_path):
    public = [{"id": "x", "labels": {"a": "Sencha"}}]
    frozen(home, "shop", public, licence="CC BY 4.0", credit="cord")
    cli("grow", VERSION, write_jsonl(tmp_path / "own.jsonl", LABELS), "--hold-out", 5)
    evaluated(home, "shop-v2", "reader", ANSWERS)
    publish(home, "shop-v2", "reader", tmp_path / "out")
    assert leaked(tmp_path / "out") == []
    readme = (tmp_path / "out" / "README.md").read_text("utf-8")
    assert "NAVER CLOVA" in readme and "Indonesian" in readme


def test_a_part_of_cord_is_credited_and_open_only_without_other_documents(cord, tmp_path):
    part = tmp_path / "part.jsonl"
    line = (cord / "labels.jsonl").read_text("utf-8").splitlines(keepends=True)[0]
    found = []
    for text in (line, line + '{"id": "ours", "labels": {"a": "1"}}'):
        part.write_text(text, "utf-8")
        provenance = load_source(str(part))[1]
        found.append((provenance.credit, provenance.licence))
    assert found == [("cord", "CC BY 4.0"), ("cord", None)]
