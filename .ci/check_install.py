"""Install the project outside the checkout, as a user would, and run its main commands there.

Once from a built wheel and once from a local git URL, both without extras.
"""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
ASSETS = b'{"query": "{ assetNodes { assetKey { path } } }"}'


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, CHECKOUT)
        (wheel,) = folder.glob("*.whl")
        run(sys.executable, "-m", "venv", folder / "venv")
        programs = folder / "venv" / "bin"
        for number, source in enumerate((str(wheel), f"git+{CHECKOUT.as_uri()}")):
            run(programs / "pip", "uninstall", "--yes", "cord-pipeline")
            run(programs / "pip", "install", "--constraint", CHECKOUT / "constraints.txt", source)
            work = folder / f"work {number}"
            work.mkdir()
            before = installed_files(folder)
            said = run(programs / "cord-pipeline", "demo", cwd=work)
            expect("Verified" in said, f"the demo's folder did not verify:\n{said}")
            expect(source in said and "[ocr]" in said, f"no install command for ocr:\n{said}")
            files = [f"data/demo/{name}.jsonl" for name in ("labels", "prompt-a", "prompt-b")]
            said = run(programs / "cord-pipeline", "compare", *files, "--html", "a.html", cwd=work)
            expect("The gate" in said, f"compare gave no verdict:\n{said}")
            expect("receipt-01" in served(programs, work, "review", "/"), "review shows no queue")
            assets = served(programs, work, "ui", "/graphql", ASSETS)
            expect("value_breakdown" in assets, "the UI shows no lineage")
            expect(installed_files(folder) == before, "something was written inside the package")
            print(f"The commands work when installed from {source}")


def run(*command: str | Path, cwd: Path | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, text=True, capture_output=True, env=environment())
    expect(done.returncode == 0, f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout + done.stderr


def environment() -> dict[str, str]:
    return {k: v for k, v in os.environ.items() if k not in ("CORD_PIPELINE_HOME", "PYTHONPATH")}


def installed_files(folder: Path) -> set[Path]:
    files = folder.glob("venv/lib/*/site-packages/cord_pipeline/**/*")
    return {file for file in files if file.is_file() and file.suffix != ".pyc"}


def served(programs: Path, work: Path, name: str, path: str, body: bytes | None = None) -> str:
    """Start the command of that name, and return its answer to one request."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    request = urllib.request.Request(
        f"http://127.0.0.1:{port}{path}", body, {"Content-Type": "application/json"}
    )
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    command = [programs / "cord-pipeline", name, "--port", str(port)]
    with subprocess.Popen(command, cwd=work, env=environment(), start_new_session=True) as server:
        try:
            deadline = time.monotonic() + 180
            while time.monotonic() < deadline and server.poll() is None:
                with suppress(OSError), direct.open(request, timeout=60) as answer:
                    return str(answer.read().decode())
                time.sleep(1)
            return ""
        finally:
            server.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                server.wait(30)
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)


def expect(holds: bool, otherwise: str) -> None:
    if not holds:
        sys.exit(otherwise)


if __name__ == "__main__":
    main()
