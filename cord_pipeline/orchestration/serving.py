"""Dagster's web UI and daemon on a home."""

import os
import signal
import sys
from typing import NoReturn

from cord_pipeline.orchestration.factory import build_definitions
from cord_pipeline.orchestration.instance import open_instance
from cord_pipeline.orchestration.launching import CODE_LOCATION
from cord_pipeline.orchestration.partitions import register_partitions
from cord_pipeline.store.home import HOME_VARIABLE, Home

_WORKSPACE = f"""\
load_from:
  - python_module:
      module_name: cord_pipeline.definitions
      location_name: {CODE_LOCATION}
"""


def prepare_ui(home: Home) -> None:
    """A mistake in the config shows here, as a message, and not as a traceback in the UI."""
    build_definitions(home)
    with open_instance(home) as instance:
        register_partitions(instance, home)
    home.inbox.mkdir(exist_ok=True)
    (home.dagster / "workspace.yaml").write_text(_WORKSPACE, encoding="utf-8")


def become_ui(home: Home, port: int) -> NoReturn:
    """Replace this process, so that Ctrl-C and signals reach Dagster itself."""
    environment = {**os.environ, HOME_VARIABLE: str(home.root), "DAGSTER_HOME": str(home.dagster)}
    workspace = str(home.dagster / "workspace.yaml")
    options = ["--host", "127.0.0.1", "--port", str(port), "--log-level", "warning"]
    # Dagster recommends `dg dev`, which needs a project folder that an installed wheel lacks.
    python = [sys.executable, "-W", "ignore:Function `dev_command`"]
    dagster = ["-m", "dagster", "dev", "--workspace", workspace, *options]
    # A script's background job ignores SIGINT, and Dagster gives SIGTERM the same handler.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execve(sys.executable, [*python, *dagster], environment)
