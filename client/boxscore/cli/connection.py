"""The command-line options that choose between a service and the embedded engine."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from boxscore.sdk.base import DEFAULT_TIMEOUT
from boxscore.sdk.client import Client

_OPTIONS = (
    click.option(
        "--server",
        metavar="HOST:PORT",
        envvar="BOXSCORE_SERVER",
        show_envvar=True,
        help="Send the work to this service instead of doing it in this process. Put commas "
        "between the addresses of several replicas.",
    ),
    click.option(
        "--token", envvar="BOXSCORE_TOKEN", show_envvar=True, help="The service's bearer token."
    ),
    click.option("--tls", is_flag=True, help="Connect with TLS."),
    click.option(
        "--tls-ca",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="Connect with TLS, and trust this CA certificate.",
    ),
    click.option(
        "--timeout",
        default=DEFAULT_TIMEOUT,
        show_default=True,
        help="Seconds to wait for each request. A large input takes many requests.",
    ),
)
"""The connection options that `with_client` adds to a command."""


def with_client(command: Callable[..., None]) -> Callable[..., None]:
    """Decorates a command with --server and the other connection options.

    The command is called with an open `client` in their place, which is closed afterwards.
    """

    @wraps(command)
    def run(
        server: str | None,
        token: str | None,
        tls: bool,
        tls_ca: Path | None,
        timeout: float,
        **arguments: Any,
    ) -> None:
        """Opens the client that the options ask for, and runs the command with it."""
        if server:
            client = Client(server.split(","), timeout=timeout, token=token, tls=tls_ca or tls)
        else:
            client = Client.local(timeout=timeout)
        with client:
            command(client=client, **arguments)

    decorated: Callable[..., None] = run
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
