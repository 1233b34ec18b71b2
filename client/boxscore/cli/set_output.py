"""Options of the commands that write a set. The others need not load the writers."""

from pathlib import Path

import click

from boxscore.qa.conversion.convert import WRITERS, WRITTEN_FORMATS, output_format

SET_OUTPUT = click.Path(path_type=Path)

to_option = click.option(
    "--to",
    type=click.Choice(WRITTEN_FORMATS),
    help="The format to write. By default the extension decides: .json is COCO, .xml CVAT.",
)


def content_of(path: Path, file_format: str | None) -> str:
    """Returns the kind of output, such as "JSON" or "folder", that writing a set there makes."""
    return WRITERS[output_format(path, file_format)].content
