"""Lets a watcher in a container reach a labeling tool at the machine's own `localhost`.

A container has a loopback of its own. So this script runs in the machine's network, and passes
connections from a Unix socket in a shared volume to the tool's port. It opens no port itself.
`watcher.py` is the other end.
"""

import asyncio
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

SOCKETS = Path("/run/relay")
URL_VARIABLES = {"label-studio": "LABEL_STUDIO_URL", "cvat": "CVAT_URL"}

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


def local_address(url: str) -> tuple[str, int] | None:
    """Returns the host and port of a URL on this machine's loopback, or None for any other."""
    # The watcher itself reports a URL that is malformed.
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        if parts.hostname in ("localhost", "127.0.0.1"):
            return parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)
    return None


async def forward(
    connect: Callable[[], Awaitable[Streams]],
    caller_reader: asyncio.StreamReader,
    caller_writer: asyncio.StreamWriter,
) -> None:
    """Joins a caller to the connection that `connect` opens, until either side hangs up."""
    with closing(caller_writer):
        try:
            reader, writer = await connect()
        except OSError as error:
            print(f"cannot pass a connection on: {error}", file=sys.stderr)
            return
        await asyncio.gather(_copy(caller_reader, writer), _copy(reader, caller_writer))


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(OSError):
        while data := await reader.read(1 << 16):
            writer.write(data)
            await writer.drain()


async def main() -> None:
    stopped = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopped.set)
    # Each watcher runs as the owner of its folder, who may be any user.
    os.umask(0)
    for tool, variable in URL_VARIABLES.items():
        if address := local_address(os.environ.get(variable, "")):
            connect = partial(asyncio.open_connection, *address)
            await asyncio.start_unix_server(partial(forward, connect), SOCKETS / tool)
    await stopped.wait()


if __name__ == "__main__":
    asyncio.run(main())
