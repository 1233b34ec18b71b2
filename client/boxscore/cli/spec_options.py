"""The option --spec, and the options that say what counts as a match."""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from boxscore.cli.annotation_options import option_group, range_check
from boxscore.core.options import MATCH_IOU, MIN_MATCH_IOU
from boxscore.errors import InvalidRequestError
from boxscore.qa.jobs.spec import read_spec


def _names_option(flag: str, help: str) -> Callable[[Any], Any]:
    """Makes an option that takes names with commas between them, and can be repeated."""

    def split(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> list[str] | None:
        """Returns all the names, or None if the option was not given."""
        names = [name.strip() for text in texts for name in text.split(",")]
        return list(filter(None, names)) if texts else None

    return click.option(flag, multiple=True, metavar="A,B", callback=split, help=help)


criteria_options = option_group(
    click.option(
        "--min-size",
        type=float,
        metavar="PIXELS",
        help="The shortest side that a box must have. A smaller one counts only if it is matched, "
        "and `check` reports it.",
    ),
    _names_option(
        "--ignore-classes", "The classes that mark regions, in which unmatched boxes do not count."
    ),
)
"""The options that say which boxes count."""

matching_options = option_group(
    click.option(
        "--iou",
        default=MATCH_IOU,
        callback=range_check(MIN_MATCH_IOU),
        show_default=True,
        help="The lowest IoU at which two boxes match.",
    ),
    click.option(
        "--edge-tolerance",
        type=float,
        metavar="PIXELS",
        help="Let boxes match if all their edges are this close, and call a match loose if not.",
    ),
    criteria_options,
    _names_option(
        "--attributes",
        'The attributes to compare, or "none". By default, all that both sides have.',
    ),
)
"""The options of the commands that match boxes."""

allowed_classes_option = _names_option("--allowed-classes", "Report a box of any other class.")


def spec_option(kind: type) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Makes the option --spec, which fills in the options that the command line leaves out.

    `kind` is the TypedDict of the keywords that the command takes from a spec.
    """

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        """Adds the option to a command."""

        @click.option(
            "--spec",
            type=click.Path(exists=True, dir_okay=False, path_type=Path),
            help="A TOML file of options and rules. A flag overrides it.",
        )
        @wraps(command)
        def run(spec: Path | None, **arguments: Any) -> None:
            """Runs the command with the spec's values in place of the defaults."""
            # The command never sees the spec's path, so it could not keep its outputs off it.
            for path in (one for one in arguments.values() if isinstance(one, Path)):
                if spec and os.path.isfile(path) and spec.samefile(path):  # noqa: PTH113 (it never raises)
                    raise InvalidRequestError(f"{path} is the spec; name another file")
            source_of = click.get_current_context().get_parameter_source
            for name, value in (read_spec(spec, kind.__annotations__) if spec else {}).items():
                if source_of(name) is not ParameterSource.COMMANDLINE:
                    arguments[name] = value
            command(**arguments)

        return run

    return decorate
