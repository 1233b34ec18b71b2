"""The `boxscore` command."""

import sys
from typing import Any

import click

from boxscore.cli.agree import agree
from boxscore.cli.compare import compare
from boxscore.cli.inspect import inspect
from boxscore.cli.score import score
from boxscore.cli.terminal import printable
from boxscore.errors import (
    AuthenticationError,
    BoxScoreError,
    InvalidRequestError,
    MissingExtraError,
)
from boxscore.sdk.backends.embedded import serve_command
from boxscore.version import __version__

BAD_INPUT, UNREACHABLE = 2, 3


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (BoxScoreError, OSError) as error:
            click.echo(f"Error: {printable(str(error))}", err=True)
            is_ours = isinstance(
                error, InvalidRequestError | MissingExtraError | AuthenticationError
            )
            sys.exit(BAD_INPUT if is_ours or not isinstance(error, BoxScoreError) else UNREACHABLE)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="boxscore")
def main() -> None:
    """Score bounding boxes, and find the ones to fix.

    Exit status: 0 done, 1 a --min-* gate failed, 2 bad input or usage, 3 the service could not
    be reached.

    \b
    Examples:
      boxscore score --format xyxy --pred 0,0,8,6 --target 0,0,16,12
      boxscore compare gold.json vendor/ --html report.html
      boxscore serve
    """


for command in (score, compare, agree, inspect, serve_command()):
    main.add_command(command)
