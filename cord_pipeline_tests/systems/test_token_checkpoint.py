import huggingface_hub
import pytest

from cord_pipeline.systems.interface import SystemUnavailable
from cord_pipeline.systems.token_classifier import KIND


def identity(folder, checkpoint="model", **settings):
    return KIND.identity(KIND.settings(checkpoint, **settings), folder)


@pytest.fixture
def model(tmp_path):
    folder = tmp_path / "model"
    folder.mkdir()
    for name in ("config.json", "model.safetensors", "tokenizer.json"):
        (folder / name).write_text("first")
    return folder


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "tokenizer.json"])
def test_a_folders_identity_changes_with_what_decides_answers(model, name):
    before = identity(model.parent)
    (model / name).write_text("other")
    assert identity(model.parent) != before


def test_a_folders_identity_survives_a_move_and_a_trainers_records(model):
    before = identity(model.parent)
    for name in ("optimizer.pt", "trainer_state.json", "README.md", "._config.json"):
        (model / name).write_text("record")
    model.rename(model.with_name("모델 2"))
    assert identity(model.parent, "모델 2") == before


def test_a_hub_models_identity_follows_the_commit_of_its_revision(tmp_path, monkeypatch):
    commits = {None: "aaa", "v1": "bbb"}
    monkeypatch.setattr(
        huggingface_hub,
        "hf_hub_download",
        lambda _name, file, revision: f"/cache/snapshots/{commits[revision]}/{file}",
    )
    assert identity(tmp_path, "team/model") == "team/model@aaa"
    assert identity(tmp_path, "team/model", revision="v1") == "team/model@bbb"
    commits[None] = "ccc"
    assert identity(tmp_path, "team/model") == "team/model@ccc"


@pytest.mark.parametrize(
    ("checkpoint", "revision", "cause"),
    [
        ("./lost", None, "is not a folder"),
        ("no/such/folder", None, "is no folder.*hub did not give it"),
        (".", None, "has no config.json"),
        ("model", "v1", "has no revisions"),
    ],
)
def test_a_checkpoint_that_is_not_there_stops_the_run(model, checkpoint, revision, cause):
    with pytest.raises(SystemUnavailable, match=cause):
        identity(model.parent, checkpoint, revision=revision)


def test_a_folder_in_the_working_directory_is_not_taken_for_a_hub_model(model, monkeypatch):
    monkeypatch.chdir(model.parent)
    with pytest.raises(SystemUnavailable, match="starts at the config file's folder"):
        identity(model.parent / "home")
