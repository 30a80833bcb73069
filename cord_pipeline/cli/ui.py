"""`cord-pipeline ui`"""

import socket
from typing import Annotated

import typer

from cord_pipeline.cli.options import HomeOption
from cord_pipeline.cli.output import console
from cord_pipeline.model.errors import InputError
from cord_pipeline.orchestration.serving import become_ui, prepare_ui
from cord_pipeline.store.home import Home


def command(
    port: Annotated[int, typer.Option(min=1, max=65535, help="On 127.0.0.1.")] = 3000,
    home: HomeOption = None,
) -> None:
    """Serve Dagster's web UI on this home, with the inbox sensor and the schedule running."""
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        raise InputError(f"Port {port} is in use. Choose another with --port.") from error
    place = Home.find(home)
    prepare_ui(place)
    console.print(f"Dagster is starting at http://127.0.0.1:{port} on {place.root}", soft_wrap=True)
    become_ui(place, port)
