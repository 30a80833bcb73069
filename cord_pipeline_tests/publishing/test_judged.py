"""The folder of a comparison without labels."""

import hashlib
import json

import pytest

from cord_pipeline.comparison.disputes.judging import Decision, Judging
from cord_pipeline_tests.comparison.disputes.conftest import judging, right_side  # noqa: F401
from cord_pipeline_tests.homes import evaluated


@pytest.fixture
def publish(judging, cli, tmp_path):  # noqa: F811
    first = list(judging.upcoming({}))[:20]
    judging.rule_all(
        "kim", [Decision(d.id, right_side(d.document, d.question.text("a"))) for d in first]
    )

    def run(*options):
        cli("publish", "pool-v1", "new", "--against", "old", "--out", tmp_path / "out", *options)
        return tmp_path / "out"

    return run


def forge(folder, name, old, new):
    """Change a file, and its hash in the manifest with it."""
    text = (folder / name).read_text("utf-8")
    assert old in text
    (folder / name).write_text(text.replace(old, new, 1), "utf-8")
    manifest = json.loads((folder / "manifest.json").read_text("utf-8"))
    if name in manifest["files"]:
        manifest["files"][name] = hashlib.sha256((folder / name).read_bytes()).hexdigest()
    (folder / "manifest.json").write_text(json.dumps(manifest), "utf-8")


def test_verify_derives_the_verdict_again(publish, cli):
    for options in ((), ("--public",), ("--public", "--lang", "ko")):
        folder = publish(*options)
        verdict = json.loads((folder / "verdict.json").read_text("utf-8"))
        # 30 of the 40 totals were wrong, and are now right.
        assert (verdict["verdict"], verdict["saved_per_100_documents"]) == ("better", 75)
        assert "+75.0" in cli("verify", folder).stdout


@pytest.mark.usefixtures("judging")
def test_a_folder_verifies_where_only_samples_of_long_documents_are_judged(
    home, cli, tmp_path, monkeypatch
):
    for name in ("right", "wrong"):
        tree = {f"key{number}": f"{name} {number}" for number in range(8)}
        evaluated(home, "pool-v1", name, [{"id": f"doc{n}", "prediction": tree} for n in range(40)])
    pair = Judging.find(home, "pool-v1", "wrong", "right")
    asked = list(pair.upcoming({}))[:60]
    pair.rule_all(
        "kim", [Decision(d.id, "a" if "right" in d.question.text("a") else "b") for d in asked]
    )
    monkeypatch.chdir(tmp_path)
    published = cli("publish", "pool-v1", "right", "--against", "wrong", "--out", "out", "--public")
    assert not published.stderr
    assert "saves +800.0 corrections" in " ".join(cli("verify", "out").stdout.split())


def test_no_judge_is_named_and_no_value_is_published_by_default(publish):
    public = "".join(file.read_text("utf-8") for file in publish("--public").iterdir())
    assert "Shop 1" in public
    assert "kim" not in public
    private = "".join(file.read_text("utf-8") for file in publish().iterdir())
    assert not [secret for secret in ("Shop", "doc1", "total", "kim") if secret in private]


FORGERIES = [
    (["--public"], "rulings.jsonl", '"ruling": "a"', '"ruling": "b"'),
    (["--public"], "rulings.jsonl", '"999"', '"998"'),
    (["--public"], "rulings.jsonl", '"ruling": "a"', '"ruling": "c"'),
    (["--public"], "baseline.jsonl", "Shop 1", "Shop X"),
    (["--public"], "documents.jsonl", "false", "true"),
    (["--public"], "manifest.json", '"seed": "', '"seed": "0'),
    ([], "differences.csv", "1,1,0", "1,-1,0"),
    ([], "differences.csv", "1,1,0", "1,,"),
    ([], "verdict.json", "better", "worse"),
    ([], "README.md", "+75.0", "+85.0"),
]


def test_a_forged_folder_does_not_verify(publish, cli):
    for options, name, old, new in FORGERIES:
        folder = publish(*options)
        forge(folder, name, old, new)
        assert cli("verify", folder, exits=1).stdout.startswith("Not verified.")


def test_one_round_without_labels_has_nothing_to_publish(publish, cli, tmp_path):
    refusal = cli("publish", "pool-v1", "new", "--out", tmp_path / "out", exits=2).stderr
    assert "--against BASELINE" in refusal
