"""The options of the commands that write a set, kept apart so that no other loads the writers."""

from pathlib import Path

import click

from boxscore.qa.conversion.convert import WRITERS, WRITTEN_FORMATS, output_format

SET_OUTPUT = click.Path(path_type=Path)
"""The click type of the file or folder that a set is written to."""

to_option = click.option(
    "--to",
    type=click.Choice(WRITTEN_FORMATS),
    help="The file format to write. By default the extension decides: .json is COCO, .xml CVAT.",
)


def output_type(path: Path, file_format: str | None) -> str:
    """Returns the kind of output, such as "JSON" or "folder", that writing a set there makes."""
    return WRITERS[output_format(path, file_format)].content
