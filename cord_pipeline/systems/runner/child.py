"""A child process whose output is captured and whose whole family can be stopped."""

import asyncio
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import cast
from urllib.request import getproxies_environment

from cord_pipeline.systems.faults import describe_exit
from cord_pipeline.systems.runner import cleanup

_KEPT_ERROR_BYTES = 16_384
_WORD_BYTES = bytes(range(ord("!"), 256))
_LAST_LINES = 8
_PIPE_GRACE_SECONDS = 2.0


class Child(asyncio.SubprocessProtocol):
    """A protocol, because asyncio's `Process` waits for pipes that a grandchild may hold open."""

    def __init__(self) -> None:
        self.output = asyncio.StreamReader()
        self._errors = b""
        self._exited = asyncio.Event()
        self._drained = asyncio.Event()

    @classmethod
    async def start(
        cls, command: Sequence[str], folder: Path | None = None, *, with_input: bool = False
    ) -> "Child":
        _, child = await asyncio.get_running_loop().subprocess_exec(
            cls,
            *command,
            stdin=subprocess.PIPE if with_input else subprocess.DEVNULL,
            cwd=folder,
            env=_without_a_proxy_for_loopback(),
            start_new_session=True,
        )
        return child

    @property
    def status(self) -> int | None:
        return self._transport.get_returncode()

    def send(self, content: bytes) -> None:
        self._input().write(content)

    def close_input(self) -> None:
        self._input().close()

    async def wait(self) -> None:
        await self._drained.wait()

    async def stop(self) -> None:
        if not self._exited.is_set():
            cleanup.kill_family(self._transport.get_pid())
        await self.wait()

    def forget_errors(self) -> None:
        self._errors = b""

    def describe_end(self) -> str:
        """How it ended, and the last lines of its standard error."""
        lines = self._errors.decode(errors="replace").strip().splitlines()[-_LAST_LINES:]
        ending = describe_exit(self.status or 0)
        return f"{ending}: " + "\n".join(lines) if lines else f"{ending}."

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)
        cleanup.register(self._transport.get_pid())

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 1:
            self.output.feed_data(data)
        else:
            self._errors += data
            if len(self._errors) > _KEPT_ERROR_BYTES:
                # Cut between words: half of a secret would not be recognised as one.
                self._errors = self._errors[-_KEPT_ERROR_BYTES:].lstrip(_WORD_BYTES)

    def process_exited(self) -> None:
        self._exited.set()
        cleanup.kill_group(self._transport.get_pid())
        cleanup.unregister(self._transport.get_pid())
        # A daemon that left the group may still hold the pipes.
        asyncio.get_running_loop().call_later(_PIPE_GRACE_SECONDS, self._transport.close)

    def connection_lost(self, exc: Exception | None) -> None:
        self._transport.close()
        self.output.feed_eof()
        self._drained.set()

    def _input(self) -> asyncio.WriteTransport:
        return cast(asyncio.WriteTransport, self._transport.get_pipe_transport(0))


def _without_a_proxy_for_loopback() -> dict[str, str] | None:
    """curl, requests and httpx send a proxy even what is meant for this machine, unless told."""
    proxies = getproxies_environment()
    exempt = proxies.pop("no", "")
    if not proxies or exempt == "*":
        return None
    exempt = f"{exempt},localhost,127.0.0.1,0.0.0.0,::1".lstrip(",")
    return {**os.environ, "no_proxy": exempt, "NO_PROXY": exempt}
