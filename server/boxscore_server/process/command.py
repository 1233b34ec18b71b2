"""The command `boxscore serve`. Its help works without the server's dependencies."""

import dataclasses
import sys
from typing import Any

import click

from boxscore.errors import require_extra
from boxscore_server.service.settings import Settings

PACKAGES = [
    "numba",
    "httptools",
    "grpc_health",
    "grpc_reflection",
    "prometheus_client",
    "uvloop",
]
"""The modules that must be installed for the server to run."""

OPTIONS: list[click.Parameter] = [
    click.Option(
        ["--" + setting.name.replace("_", "-")],
        default=setting.default,
        envvar=f"BOXSCORE_{setting.name.upper()}",
        show_default=True,
        show_envvar=True,
        **setting.metadata,
    )
    for setting in dataclasses.fields(Settings)
]
"""The command's flags: one for each field of `Settings`, with its environment variable."""


@click.command(params=OPTIONS)
def serve(**values: Any) -> None:
    """Run the service.

    \b
    Examples:
      boxscore serve
      boxscore serve --host 0.0.0.0 --token-file token.txt --device cuda
    """
    settings = Settings(**values)
    if sys.platform == "win32":
        raise click.UsageError("the service does not run on Windows; use Docker or WSL")
    require_extra("The service", "cpu-server", *PACKAGES)
    from boxscore_server.process.main import run

    run(settings)
