import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from cord_pipeline.publishing.mlflow_runs import log_version
from cord_pipeline.store.home import Home
from cord_pipeline_tests.conftest import write_jsonl
from cord_pipeline_tests.homes import evaluated, frozen

mlflow = pytest.importorskip("mlflow")

LABELS = [
    {"id": "a", "labels": {"t": "tea"}, "slices": {"issuer": "Müller & Co."}},
    {"id": "b", "labels": {"t": "pie"}, "slices": {"issuer": "Acme"}},
]
HALF_RIGHT = [{"id": "a", "prediction": {"t": "tea"}}, {"id": "b", "prediction": {"t": "cake"}}]


def test_each_version_has_its_own_experiment_and_each_evaluation_one_run(home, cli, tmp_path):
    store = f"sqlite:///{tmp_path / 'tracking.db'}"
    first, second = frozen(home, "b", LABELS), frozen(home, "b", LABELS[:1])
    evaluated(home, first, "round-1", HALF_RIGHT[:1])
    evaluated(home, second, "round-1", HALF_RIGHT[:1])
    config = f"[mlflow]\ntracking_uri = {json.dumps(store)}"
    (home.root / "config.toml").write_text(config)
    answers = write_jsonl(tmp_path / "two.jsonl", HALF_RIGHT)
    cli("evaluate", "b-v1", "round-2", "--predictions", answers, "--parent", "round-1")
    assert log_version(home, first) == 0
    with ThreadPoolExecutor() as runs_at_once:
        assert sorted(runs_at_once.map(log_version, [home] * 2, [second] * 2)) == [0, 1]

    client = mlflow.MlflowClient(store)

    def runs(name):
        found = client.search_runs([client.get_experiment_by_name(name).experiment_id])
        return {run.info.run_name: run.data for run in found}

    assert (set(runs("b-v1")), set(runs("b-v2"))) == ({"round-1@1", "round-2@1"}, {"round-1@1"})
    run = runs("b-v1")["round-2@1"]
    assert run.params["parent"] == "round-1"
    signature = f"b-v1#{first.fingerprint.whole[:12]}|normalized/2|default|pooled"
    assert run.params["signature"] == signature
    assert run.metrics["normalized/2/f1_pooled"] == 0.5
    slices = {name: value for name, value in run.metrics.items() if "/slice/" in name}
    assert slices.pop("normalized/2/slice/issuer.Acme") == 0
    assert list(slices.values()) == [1]

    cli("withdraw", "b-v1", "round-2", "--why", "wrong checkpoint")
    assert set(runs("b-v1")) == {"round-1@1"}
    cli("withdraw", "b-v1", "round-2", "--undo")
    assert set(runs("b-v1")) == {"round-1@1", "round-2@1"}

    other = Home(tmp_path / "other home")
    namesake = frozen(other, "b", LABELS[1:])
    evaluated(other, namesake, "stranger", HALF_RIGHT[1:])
    (other.root / "config.toml").write_text(config)
    log_version(other, namesake)
    assert set(runs(f"b-v1#{namesake.fingerprint.whole[:12]}")) == {"stranger@1"}


def test_a_store_that_cannot_be_used_warns_and_keeps_the_scores(home, cli, tmp_path):
    frozen(home, "b", LABELS)
    (home.root / "config.toml").write_text('[mlflow]\ntracking_uri = "nonsense://user:secret@x"')
    answers = write_jsonl(tmp_path / "out.jsonl", HALF_RIGHT)
    done = cli("evaluate", "b-v1", "s", "--predictions", answers, "--json")
    assert json.loads(done.stdout)["scores"]["fields"]["f1_pooled"] == 0.5
    assert "Nothing was logged to MLflow" in done.stderr
    assert "secret" not in done.stderr


def test_after_an_experiment_is_deleted_logging_goes_on_in_a_new_one(home):
    version = frozen(home, "b", LABELS)
    evaluated(home, version, "round-1", HALF_RIGHT)
    log_version(home, version)
    client = mlflow.MlflowClient(f"sqlite:///{home.root / 'mlflow.db'}")
    for name in ("b-v1", f"b-v1#{version.fingerprint.whole[:12]}"):
        client.delete_experiment(client.get_experiment_by_name(name).experiment_id)
        assert [log_version(home, version), log_version(home, version)] == [1, 0]
    assert client.get_experiment_by_name("b-v1").lifecycle_stage == "deleted"
