import huggingface_hub
import pytest

from cord_pipeline.formats.config import Config
from cord_pipeline.systems.config import find_system
from cord_pipeline.systems.identity import settings_hash
from cord_pipeline.systems.interface import SystemUnavailable
from cord_pipeline.systems.tokens.classifier import KIND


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
    ("checkpoint", "cause"),
    [
        ("./lost", "Mend its path"),
        ("no/such/folder", "hub did not give it"),  # no valid name, so the hub is not asked
        ("model/tokenizer.json", "has no config.json"),
    ],
)
def test_a_checkpoint_that_is_not_there_stops_the_run(model, checkpoint, cause):
    with pytest.raises(SystemUnavailable, match=cause):
        identity(model.parent, checkpoint)


def test_a_folder_in_the_working_directory_is_not_taken_for_a_hub_model(model, monkeypatch):
    monkeypatch.chdir(model.parent)
    assert identity(model.parent / "home") == identity(model.parent)


def test_new_weights_make_a_new_system_and_another_device_does_not(model):
    def hash_of(**keys):
        table = {"kind": "token-classifier", "checkpoint": "model", "revision": 2, **keys}
        config = Config(model.parent / "config.toml", {"systems": {"mine": table}})
        return settings_hash(find_system(config, "mine"))

    before = hash_of()
    assert hash_of(device="cuda:1") == before
    (model / "model.safetensors").write_text("retrained")
    assert hash_of() != before
