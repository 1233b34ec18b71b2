"""The `boxscore` command."""

import atexit
import gc
import os
import sys
import traceback
from importlib import import_module
from typing import Any

import click

from boxscore.cli.terminal import printable
from boxscore.errors import (
    AuthenticationError,
    BoxScoreError,
    InvalidRequestError,
    MissingExtraError,
)
from boxscore.version import __version__

COMMANDS = [
    "agree",
    "apply",
    "check",
    "compare",
    "convert",
    "inspect",
    "merge",
    "score",
    "serve",
    "watch",
]
"""The names of the subcommands. Each is defined in the module of the same name."""
BAD_INPUT, UNREACHABLE, CRASHED, INTERRUPTED, BROKEN_PIPE = 2, 3, 4, 130, 141
"""The exit statuses of errors. Status 1 is kept for a failed rule, though click and Python would
use it for most of these."""


class _Commands(click.Group):
    """The group of subcommands, which imports each one only when it is used."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        """Returns the names of all subcommands, without importing them."""
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Imports and returns the subcommand with this name, or None if there is none."""
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        """Runs the subcommand, and turns any error into a message and the right exit status."""
        # Imports make many objects and little garbage, so that collecting it, during the command
        # and again at its exit, would take a quarter of a short command's time.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
        try:
            super().invoke(ctx)
            sys.stdout.flush()  # So that a closed pipe shows here.
        except (click.exceptions.Exit, click.UsageError):
            raise
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Or flushing at exit fails again.
            sys.exit(BROKEN_PIPE)
        except KeyboardInterrupt:
            click.echo("Interrupted", err=True)
            sys.exit(INTERRUPTED)
        except (BoxScoreError, OSError, click.ClickException) as error:
            click.echo(f"Error: {printable(str(error))}", err=True)
            is_bad_input = isinstance(
                error, InvalidRequestError | MissingExtraError | AuthenticationError
            )
            sys.exit(
                BAD_INPUT if is_bad_input or not isinstance(error, BoxScoreError) else UNREACHABLE
            )
        except Exception as error:
            traceback.print_exc()
            cause = "ran out of memory" if isinstance(error, MemoryError) else "crashed"
            click.echo(f"Error: boxscore {cause}, so there is no verdict.", err=True)
            sys.exit(CRASHED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="boxscore")
def main() -> None:
    """Score bounding boxes, and find the ones to fix.

    Exit status: 0 done, 1 a rule failed, 2 bad input or usage, 3 the service could not
    be reached, 4 boxscore crashed, 130 interrupted.

    \b
    Examples:
      boxscore score --format xyxy --pred 0,0,8,6 --target 0,0,16,12
      boxscore compare gold.json vendor/ --html report.html
      boxscore apply vendor/ fix.csv -o fixed/
      boxscore check train.json --predictions detections.json
      boxscore merge team.csv -o merged.json
      boxscore serve
    """
