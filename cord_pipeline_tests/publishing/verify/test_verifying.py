"""`format_1/` was published from `sample.py`. Never regenerate it: it stands for users' folders."""

import hashlib
import json
import random
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from cord_pipeline.formats.labels import read_labels
from cord_pipeline.model.errors import InputError
from cord_pipeline.publishing.contents import this_release
from cord_pipeline.publishing.folder import publish, write_files
from cord_pipeline.publishing.format_2 import figures
from cord_pipeline.publishing.format_2.rendering import folder_files
from cord_pipeline.publishing.format_2.wording import disclosure_words
from cord_pipeline.publishing.verify.manifest import open_folder
from cord_pipeline.publishing.verify.reading import read_disclosure
from cord_pipeline.publishing.verify.verifying import verify
from cord_pipeline.scoring.statistics import intervals
from cord_pipeline.store.home import Home
from cord_pipeline_tests.publishing.sample import LABELS, VERSION, audit, contents, fill

FORMAT_1 = Path(__file__).with_name("format_1")


def labels():
    return read_labels(LABELS)


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """The same evaluation in each kind of folder."""
    home = Home(tmp_path_factory.mktemp("verifying") / "home")
    audit(home, fill(home))
    folders = {"format 1": FORMAT_1 / "en"}
    for kind in ("format 2", "figures only"):
        folders[kind] = home.root.parent / kind
        publish(home, VERSION, "reader", folders[kind], figures_only=kind == "figures only")
    return folders


@pytest.fixture(params=["format 1", "format 2"])
def folder(request, published, tmp_path):
    return shutil.copytree(published[request.param], tmp_path / "folder")


def only(*kinds):
    return pytest.mark.parametrize("folder", kinds, indirect=True)


def rehash(folder):
    manifest = json.loads((folder / "manifest.json").read_bytes())
    files = contents(folder)
    del files["manifest.json"]
    manifest["files"] = {name: hashlib.sha256(held).hexdigest() for name, held in files.items()}
    (folder / "manifest.json").write_text(json.dumps(manifest))


def edit(path, old, new):
    content = path.read_bytes()
    assert old.encode() in content
    path.write_bytes(content.replace(old.encode(), new.encode(), 1))


def forge(folder, change):
    """Write every file again around a change, as a careful forger would."""
    disclosure = read_disclosure(*open_folder(folder))
    write_files(folder_files(replace(disclosure, **change(disclosure))), folder)


@pytest.mark.parametrize("language", ["en", "ko"])
def test_a_folder_in_format_1_still_verifies(language):
    assert verify(FORMAT_1 / language, labels).disagreement is None


def test_format_1_does_not_follow_todays_wording_rounding_or_intervals(monkeypatch, published):
    monkeypatch.setitem(disclosure_words("en"), "signature", "Seal")
    monkeypatch.setattr(figures, "rounded", lambda figure, places=2: figure and round(figure, 2))
    monkeypatch.setattr(intervals, "SEED", 1)
    assert not verify(published["format 2"]).verified
    assert verify(published["format 1"], labels).disagreement is None


@only("figures only")
def test_figures_only_proves_the_totals_and_the_labels_and_says_that_it_proves_no_more(folder):
    result = verify(folder, labels)
    assert (result.disagreement, result.figures_only) == (None, True)
    assert "no answers to score again" in result.not_proved[0]
    assert "fingerprint" in verify(folder, lambda: labels()[:4]).disagreement
    edit(folder / "README.md", "**71.4**", "**91.4**")
    rehash(folder)
    assert "README.md, line 3" in verify(folder).disagreement


def test_it_says_what_only_the_labels_prove(folder):
    assert "--labels" in verify(folder).not_proved[0]
    assert "--labels" not in " ".join(verify(folder, labels).not_proved)


@pytest.mark.parametrize(
    ("name", "old", "new", "named"),
    [
        ("scores.csv", "0.4,0.5,", "0.4,0.6,", "row 3 (idx 'inv-b'), column f1"),
        ("scores.csv", "inv-e,0,,0,1,0,0,,missing\n", "", "scores.csv, row 6"),
        ("protocol_counts.csv", "containment/1,0.5,", "containment/1,0.6,", "its counts give 0.5"),
        ("protocol_counts.csv", "c,tree/1,0,", "c,tree/1,0.5,", "scores.tree.accuracy_macro"),
        ("protocol_counts.csv", "c,tree/1,0,", "c,tree/1,nan,", "cannot be a count"),
        ("protocol_counts.csv", "c,containment/1,0,1,", "c,containment/1,0,0,", "denominator"),
        ("value_breakdown.csv", ",caption,", ",merged,", "categories.caption.count"),
        ("value_breakdown.csv", ",caption,", ",match,", "has 3 matches"),
        ("value_breakdown.csv", "inv-b,", "inv-a,x,field,match,x\ninv-b,", "has 9 rows"),
        ("sample_list.csv", "inv-e,,\n", "", "has 4 rows"),
        ("sample_list.csv", "blurred", "sharp", "README.md"),
        ("answers.jsonl", "4,567", "4,568", "column value"),
        ("answers.jsonl", '"price": "4,567"', '"cnt": "4,567"', "README.md"),
        ("audit.csv", "real_error", "caption", "audit.marks.caption.count"),
        ("scoring.toml", '"amount"', '"text"', "fingerprint"),
        ("breakdown_summary.json", '"f1": 0.3\n', '"f1": 0.31\n', "macro.f1"),
        ("README.md", "scored **", "scored **1", "README.md, line 3"),
        ("manifest.json", '"reader@1"', '"other@1"', "README.md, line 1"),
    ],
)
def test_one_change_is_named_even_when_the_manifest_is_rehashed(folder, name, old, new, named):
    edit(folder / name, old, new)
    assert not verify(folder).verified
    rehash(folder)
    assert named in verify(folder).disagreement


@pytest.mark.parametrize("name", sorted(contents(FORMAT_1 / "en")))
def test_a_removed_file_is_caught(folder, name):
    (folder / name).unlink()
    if name != "manifest.json":
        rehash(folder)
    assert not verify(folder).verified


def test_an_added_file_is_caught(folder):
    (folder / "extra.csv").write_text("x")
    rehash(folder)
    assert "'extra.csv'" in verify(folder).disagreement


def other_categories(disclosure):
    swap = {"caption": "payment_summary"}
    values = [v._replace(category=swap.get(v.category, v.category)) for v in disclosure.breakdown]
    return {"breakdown": values}


def other_answers(disclosure):
    text = disclosure.evidence.answers_file.replace('"price"', '"cnt"', 1)
    return {"evidence": replace(disclosure.evidence, answers_file=text)}


@only("format 2")
@pytest.mark.parametrize(
    ("change", "named"),
    [
        (other_categories, "column category"),
        (other_answers, "'inv-a'"),
        (lambda d: {"scores": [s for s in d.scores if s.protocol != "tree/1"]}, "leaves out tree"),
        (lambda d: {"statement": replace(d.statement, chance=0.123)}, "chance score"),
    ],
)
def test_a_forgery_that_agrees_with_itself_is_caught_by_the_labels(folder, change, named):
    forge(folder, lambda d: {"statement": replace(d.statement, release=this_release())})
    forge(folder, change)
    assert verify(folder).verified
    assert named in verify(folder, labels).disagreement


@only("format 2")
@pytest.mark.parametrize("other", [{"release": "0.0.1"}, {"breakdown_rules": 0}])
def test_categories_of_another_release_are_reported_as_not_proved(folder, other):
    forge(folder, other_categories)
    forge(folder, lambda d: {"statement": replace(d.statement, **other)})
    assert verify(folder, labels).not_proved[0].startswith("The categories")


def test_other_labels_are_refused_by_document_and_more_labels_are_fine(folder):
    changed = [*LABELS[:4], {"id": "inv-e", "labels": {"menu": {"nm": "Sencha"}}}]
    for records in (changed, LABELS[:4]):
        assert "'inv-e'" in verify(folder, lambda r=records: read_labels(r)).disagreement
    more = read_labels([{"id": "z", "labels": {"x": "1"}}, *reversed(LABELS)])
    assert "1 more document" in verify(folder, lambda: more).not_proved[0]


def test_gits_line_ends_and_a_file_managers_litter_change_nothing(folder):
    for name, content in contents(folder).items():
        (folder / name).write_bytes(content.replace(b"\n", b"\r\n"))
    for litter in (".DS_Store", "._scores.csv", "Thumbs.db", ".gitattributes"):
        (folder / litter).write_bytes(b"\0")
    assert verify(folder, labels).disagreement is None


def test_no_path_outside_the_folder_is_read(folder, tmp_path):
    (folder / "scores.csv").rename(tmp_path / "scores.csv")
    (folder / "scores.csv").symlink_to(tmp_path / "scores.csv")
    assert "is a link" in verify(folder).disagreement
    edit(folder / "manifest.json", '"scores.csv"', '"../scores.csv"')
    assert "no part of" in verify(folder).disagreement


def test_a_newer_format_and_another_folder_are_bad_input(folder, tmp_path):
    edit(folder / "manifest.json", '"format": ', '"format": 9')
    with pytest.raises(InputError, match="newer cord-pipeline"):
        verify(folder)
    with pytest.raises(InputError, match="not a disclosure folder"):
        verify(tmp_path / "nowhere")


@only("format 1", "format 2", "figures only")
def test_random_damage_is_a_disagreement_and_never_a_crash(folder):
    chance, intact = random.Random(0), contents(folder)
    pieces = [b"", b'"', b",", b"\n", b"\r", b"\0", b"\xff", b"1e999", b"\\ud800", b"[" * 2000]
    for _ in range(100):
        name = chance.choice(sorted(intact.keys() - {"manifest.json"}))
        at = chance.randrange(len(intact[name]))
        damaged = intact[name][:at] + chance.choice(pieces) + intact[name][at + 2 :]
        (folder / name).write_bytes(damaged)
        rehash(folder)
        assert verify(folder).verified == (damaged.replace(b"\r\n", b"\n") == intact[name])
        (folder / name).write_bytes(intact[name])


@pytest.mark.parametrize(
    "junk", [None, -1, 10**400, "\ud800", "\x1b[2J", [], [[]], {"a": {}}], ids=range(8)
)
def test_a_manifest_with_junk_in_any_place_never_crashes_or_reaches_the_terminal(folder, junk):
    intact = json.loads((folder / "manifest.json").read_bytes())
    changes = [{name: junk} for name in ("files", "statement", "labels")]
    changes += [{"statement": intact["statement"] | {name: junk}} for name in intact["statement"]]
    for change in changes:
        (folder / "manifest.json").write_text(json.dumps(intact | change))
        assert intact | change == intact or verify(folder).disagreement.isprintable()
