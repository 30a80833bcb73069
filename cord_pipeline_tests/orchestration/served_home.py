"""A home with two versions, two live systems and a full inbox, and `ui` running on it."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

from cord_pipeline.store.home import HOME_VARIABLE
from cord_pipeline_tests.conftest import COMMAND, write_jsonl
from cord_pipeline_tests.evaluation.conftest import text_documents
from cord_pipeline_tests.homes import evaluated, frozen

PATIENCE = 240
TEXTS = "abcdefghi"

# It answers with the document's text, until a file of its system's name appears.
_READER = """
import json, pathlib, sys
is_worse = pathlib.Path(__file__).with_name(sys.argv[2]).exists()
print(json.dumps({"t": "?" if is_worse else pathlib.Path(sys.argv[1]).read_text()}))
"""


def answers(right):
    return [{"id": t, "prediction": {"t": t if t in right else "?"}} for t in TEXTS]


def configure(home, folder, *, live):
    (folder / "reader.py").write_text(_READER)
    tables = ['[schedule]\ncron = "* * * * *"']
    for name in ("fading", "steady"):
        command = json.dumps([sys.executable, "-S", str(folder / "reader.py"), "{document}", name])
        tables.append(
            f'[systems.{name}]\nkind = "command"\ncommand = {command}\nlive = {json.dumps(live)}'
        )
    (draft := folder / "config.toml").write_text("\n".join(tables))
    draft.replace(home.root / "config.toml")


def fill(home, folder):
    """The inbox's rounds are on b-v1. The live systems run on b-v2, where one is now worse."""
    documents = text_documents(folder, [*TEXTS, "j"])
    frozen(home, "b", documents[:-1])
    frozen(home, "b", documents)
    configure(home, folder, live=True)
    for system in ("fading", "steady"):
        evaluated(home, "b-v2", system)
    (folder / "fading").touch()
    saved = write_jsonl(folder / "saved.jsonl", answers("abcdefg"))
    evaluate = [*COMMAND, "evaluate", "b-v1", "round-1", "--predictions", saved]
    subprocess.run([*evaluate, "--home", home.root], check=True)
    # The child lands before its parent.
    rounds = [("round-3", "round-2", "a"), ("round-2", "round-1", TEXTS), ("typo", "ruond-1", "a")]
    for system, parent, right in rounds:
        write_jsonl(home.inbox / "b-v1" / system / "predictions.jsonl", answers(right))
        (home.inbox / "b-v1" / system / "DONE").write_text(f'parent = "{parent}"')
    for place in ("b-v1/broken", "b-v1/empty", "b-v9/lost"):
        (home.inbox / place).mkdir(parents=True)
        (home.inbox / place / "DONE").touch()
    (home.inbox / "b-v1" / "broken" / "predictions.jsonl").write_text('{"id": "a"}\n{"id": ')


def eventually(find):
    deadline = time.monotonic() + PATIENCE
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(1)
    return found


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running_ui(home):
    """Start `ui` as a script's `&` does, with SIGINT ignored. Yield its process and its port."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen(
        ["sh", "-c", 'trap "" INT; exec "$@"', "sh", *COMMAND, "ui", "--port", str(port)],
        env={**os.environ, HOME_VARIABLE: str(home.root)},
        cwd=home.root.parent,
        start_new_session=True,
    ) as server:
        try:
            eventually(lambda: server.poll() is not None or is_listening(port))
            assert server.poll() is None
            yield server, port
        finally:
            server.terminate()
            with suppress(subprocess.TimeoutExpired):
                server.wait(30)
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)
