"""The options that choose between a service and the embedded engine."""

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
        help="Use this service, or several with commas between, instead of the embedded engine.",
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
        "--timeout", default=DEFAULT_TIMEOUT, show_default=True, help="Seconds for each request."
    ),
)


def with_client(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options to a command, and passes it an open `client`."""

    @wraps(command)
    def run(
        server: str | None,
        token: str | None,
        tls: bool,
        tls_ca: Path | None,
        timeout: float,
        **arguments: Any,
    ) -> None:
        with (
            Client(server.split(","), timeout=timeout, token=token, tls=tls_ca or tls)
            if server
            else Client.local(timeout=timeout)
        ) as client:
            command(client=client, **arguments)

    decorated: Callable[..., None] = run
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
