"""The page's archive verifies as it is downloaded, and not once it is changed."""

import json
import random
import shutil
from zipfile import ZipFile

import pytest

from cord_pipeline.formats.labels import read_labels
from cord_pipeline.model.errors import InputError
from cord_pipeline.publishing.site.building import build_site
from cord_pipeline.publishing.verify import archives, unpacking
from cord_pipeline.publishing.verify.verifying import verify
from cord_pipeline.store.home import Home
from cord_pipeline_tests.homes import evaluated
from cord_pipeline_tests.publishing.sample import ANSWERS, LABELS, VERSION, fill


def labels():
    return read_labels(LABELS)


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("archives") / "home")
    fill(home)
    evaluated(home, VERSION, "둘째", ANSWERS[:1])
    return build_site(home, home.root.parent / "out").page.with_name("shop-v1-evidence.zip")


@pytest.fixture
def folder(archive, tmp_path):
    shutil.unpack_archive(archive, tmp_path)
    return tmp_path / archive.stem


def edit(file, old, new):
    text = file.read_text("utf-8")
    assert old in text
    file.write_text(text.replace(old, new, 1), "utf-8")


def test_it_verifies_packed_and_unpacked_and_loads_the_labels_once(archive, folder):
    loads = []
    result = verify(archive, lambda: loads.append(1) or labels())
    assert result.disagreement is None and loads == [1]
    assert result == verify(folder, labels)
    assert "The slices are those that were frozen." in result.proved
    assert any("Judged afresh" in claim for claim in result.proved)


def test_a_zip_of_one_disclosure_folder_verifies_too(folder, tmp_path):
    packed = shutil.make_archive(tmp_path / "one", "zip", folder / "reader@1")
    assert verify(tmp_path / packed).evaluation == "reader@1"


@pytest.mark.parametrize(
    ("name", "old", "new", "named"),
    [
        ("README.md", "are tied for best", "is best", "README.md, line 3"),
        ("findings.json", '"noise"', '"clear"', "behind_first"),
        ("losses.csv", "omitted,1", "omitted,2", "protocol_counts.csv has 1"),
        ("losses.csv", "omitted", "near_miss", "findings.json"),
        ("slices.csv", "Hanok", "Marlowe", "findings.json"),
        ("manifest.json", "null", "0.01", "findings.json"),
        ("reader@1/scores.csv", "1.5", "0.5", "In 'reader@1': scores.csv"),
    ],
)
def test_a_changed_figure_or_sentence_is_named(folder, name, old, new, named):
    edit(folder / name, old, new)
    assert named in verify(folder).disagreement


def test_a_system_or_file_that_is_removed_or_added_is_found(folder):
    shutil.rmtree(folder / "둘째@1")
    assert "The folders are not those" in verify(folder).disagreement
    (folder / "index.html").touch()
    assert "it was added" in verify(folder).disagreement


def test_rows_that_were_forged_with_all_that_follows_from_them_are_found(folder, monkeypatch):
    def write_again():
        with monkeypatch.context() as patch:
            patch.setattr(archives, "compare_file", lambda n, _, text, __: write(n, text))
            verify(folder)

    def write(name, text):
        (folder / name).write_bytes(text.encode())

    edit(folder / "losses.csv", "omitted", "near_miss")
    write_again()
    assert verify(folder).verified
    assert "column cause" in verify(folder, labels).disagreement
    edit(folder / "slices.csv", "Hanok", "Marlowe")
    write_again()
    assert "that the fingerprint covers" in verify(folder).disagreement


def test_random_damage_is_a_disagreement_and_never_a_crash(folder):
    chance, pieces = random.Random(0), [b"x", b'"', b",", b"\n", b"\0", b"\xff", b"[" * 2000]
    for _ in range(40):
        file = folder / chance.choice(["losses.csv", "slices.csv", "manifest.json"])
        intact = file.read_bytes()
        at = chance.randrange(len(intact))
        file.write_bytes(intact[:at] + chance.choice(pieces) + intact[at + 2 :])
        try:
            disagreement = verify(folder, labels).disagreement
            if disagreement is None:  # only the spaces between the manifest's entries may change
                assert json.loads(file.read_bytes()) == json.loads(intact)
            else:
                assert disagreement.isprintable()
        except InputError as error:
            assert "a newer cord-pipeline" in str(error)
        file.write_bytes(intact)


def test_a_zip_that_is_cut_off_empty_or_too_large_is_refused_by_name(
    archive, tmp_path, monkeypatch
):
    (cut := tmp_path / "cut.zip").write_bytes(archive.read_bytes()[:500])
    with pytest.raises(InputError, match=r"cut\.zip cannot be read as a ZIP"):
        verify(cut)
    ZipFile(empty := tmp_path / "empty.zip", "w").close()
    with pytest.raises(InputError, match=r"empty\.zip is not a disclosure folder"):
        verify(empty)
    monkeypatch.setattr(unpacking, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="over the limit"):
        verify(archive)
