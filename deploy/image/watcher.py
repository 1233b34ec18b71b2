"""Runs `boxscore watch TOOL` in the compose stack, with the two ports that it needs there."""

import asyncio
import os
import runpy
import socket
import sys
import threading
from functools import partial

from relay import SOCKETS, URL_VARIABLES, forward, local_address

METRICS_PORT = 9090
"""Where Prometheus scrapes. It is Prometheus's own port, for the reason in prometheus.yml."""
INNER_METRICS_PORT = 19090
"""Where the watcher itself serves /metrics, on the container's loopback."""


async def lead_localhost_to_the_relay(tool: str) -> None:
    """Listens where a local tool's URL points, so that the URL and its Host header stay as given.

    CVAT answers only to the host name that it was set up with.
    """
    if address := local_address(os.environ.get(URL_VARIABLES[tool], "")):
        connect = partial(asyncio.open_unix_connection, SOCKETS / tool)
        await asyncio.start_server(partial(forward, connect), "127.0.0.1", address[1])


async def offer_metrics_to_the_stack() -> None:
    """Serves /metrics on the container's address, with replies that no router passes on.

    The other containers set that time to live for all their packets. A watcher cannot, since its
    tool may be on another machine.
    """
    os.environ["BOXSCORE_WATCH_METRICS_HOST"] = "127.0.0.1"
    os.environ["BOXSCORE_WATCH_METRICS_PORT"] = str(INNER_METRICS_PORT)
    listener = socket.socket()
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.setsockopt(socket.IPPROTO_IP, socket.IP_TTL, 1)
    listener.bind((socket.gethostname(), METRICS_PORT))
    connect = partial(asyncio.open_connection, "127.0.0.1", INNER_METRICS_PORT)
    await asyncio.start_server(partial(forward, connect), sock=listener)


loop = asyncio.new_event_loop()
loop.run_until_complete(lead_localhost_to_the_relay(tool=sys.argv[1]))
loop.run_until_complete(offer_metrics_to_the_stack())
threading.Thread(target=loop.run_forever, daemon=True).start()
sys.argv.insert(1, "watch")
runpy.run_module("entrypoint")
