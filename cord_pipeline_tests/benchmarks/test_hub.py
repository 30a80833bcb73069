import hashlib
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from cord_pipeline.benchmarks.sources import load_source
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.selection import Taken
from cord_pipeline.model.versions import Provenance
from cord_pipeline_tests.benchmarks.test_sources import COMMIT, write_hub_folder

NAME = "acme/receipts"


class Hub(BaseHTTPRequestHandler):
    """The two routes of the hub that a download uses."""

    def do_GET(self):
        folder, route = self.server.folder, self.path.partition("?")[0]
        file = route.removeprefix(f"/datasets/{NAME}/resolve/{COMMIT}/")
        if route in (f"/api/datasets/{NAME}", f"/api/datasets/{NAME}/revision/v1"):
            files = [{"rfilename": str(path.relative_to(folder))} for path in folder.rglob("*.*")]
            self.reply(200, json.dumps({"id": NAME, "sha": COMMIT, "siblings": files}).encode())
        elif file != route and file not in self.server.withheld:
            self.server.fetched.add(file)
            self.reply(200, (folder / file).read_bytes())
        elif file != route:
            self.reply(404, error="EntryNotFound")
        else:
            self.reply(404, error="RevisionNotFound" if NAME in route else "RepoNotFound")

    do_HEAD = do_GET

    def reply(self, status, body=b"", error=""):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("X-Error-Code", error)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    import datasets
    from huggingface_hub import constants

    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.folder, server.fetched, server.withheld = write_hub_folder(tmp_path / "hub"), set(), ()
    endpoint = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setenv("HF_ENDPOINT", endpoint)
    strays, look_up = [], socket.getaddrinfo

    def only_this_server(host, port, *arguments, **options):
        if (host, port) != server.server_address:
            strays.append(host)
            pytest.fail(f"a request was meant for {host}, not for the test's own server")
        return look_up(host, port, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_this_server)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache [1]"))
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "datasets")
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
    assert strays == []


def test_a_split_reads_as_the_same_files_do_in_a_folder(hub):
    documents, provenance = load_source(f"hf:{NAME}", split="test", revision="v1")
    local, _ = load_source(str(hub.folder), split="test")
    assert documents == local
    assert [each.source for each in documents] == [each.source for each in local]
    selection = (Taken("test"),)
    assert provenance == Provenance(f"hf:{NAME}", COMMIT, "cc-by-4.0", selection)


def test_only_the_files_that_are_needed_are_fetched(hub):
    load_source(f"hf:{NAME}", split="test", first=2)
    assert hub.fetched == {"README.md", "data/test-00000-of-00002-9c2.parquet"}


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("acme/other", {}, "is not on the hub"),
        ("a/b/c", {}, "Write hf:owner/name"),
        (NAME, {"revision": "v9"}, "no such revision"),
        (NAME, {"split": "dev"}, "no split 'dev'"),
    ],
)
def test_what_the_hub_does_not_have_is_named(hub, name, options, message):
    with pytest.raises(InputError, match=message):
        load_source(f"hf:{name}", **options)


def test_a_shard_that_fails_is_an_error_and_not_a_shorter_benchmark(hub):
    hub.withheld = ["data/test-00001-of-00002-1ab.parquet"]
    with pytest.raises(InputError, match="could not be downloaded"):
        load_source(f"hf:{NAME}", split="test")
    next(hub.folder.glob("data/train*")).write_bytes(b"PAR1 and no more")
    with pytest.raises(InputError, match=r"b4a\.parquet is damaged"):
        load_source(f"hf:{NAME}", split="train")


def test_an_unreachable_hub_gives_the_offline_remedy_and_never_a_cached_copy(hub):
    load_source(f"hf:{NAME}", split="test")
    hub.shutdown()
    hub.server_close()
    with pytest.raises(InputError, match=f"hf download {NAME} --repo-type dataset"):
        load_source(f"hf:{NAME}", split="test")


def test_the_cards_configs_say_which_files_a_split_has(hub):
    files = "[{split: held_out, path: data/train-*}]"
    card = f"---\nconfigs:\n- {{config_name: default, data_files: {files}}}\n---\n"
    (hub.folder / "README.md").write_text(card)
    documents, _ = load_source(f"hf:{NAME}", split="held_out")
    assert [document.labels["shard"] for document in documents] == [["train-0000"]] * 2
