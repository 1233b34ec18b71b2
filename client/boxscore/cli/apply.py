"""The command `boxscore apply`."""

from pathlib import Path
from typing import Any

import click

from boxscore.cli.annotation_options import (
    ANNOTATIONS,
    joining_options,
    reading_options,
    unshared_image_options,
)
from boxscore.cli.outputs import announce
from boxscore.cli.spec_options import matching_options, spec_option
from boxscore.cli.summary_output import print_json
from boxscore.cli.terminal import printable, progress_bar
from boxscore.qa.jobs import apply as job


@click.command(short_help="Make the changes that accepted findings ask for.")
@click.argument("path", metavar="SET", type=ANNOTATIONS)
@click.argument("findings", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    required=True,
    help="Where the corrected copy goes: a file, a new folder or a zip, as SET is.",
)
@click.option("--all", "undecided_too", is_flag=True, help="Also apply findings with no decision.")
@click.option(
    "--annotator",
    metavar="WHO",
    help="Who gets the boxes that are added to images which nobody in a team annotated.",
)
@click.option("--json", "as_json", is_flag=True, help="Write the summary as JSON.")
@reading_options
@matching_options
@joining_options
@unshared_image_options
@spec_option(job.ApplyKeywords)
def apply(
    path: Path,
    findings: Path,
    output: Path,
    undecided_too: bool,
    as_json: bool,
    file_format: str | None,
    **options: Any,
) -> None:
    """Copy SET with the accepted FINDINGS mended, and with nothing else changed.

    FINDINGS is the file that `compare` or `check` wrote for SET, with "accept" or "reject" in its
    column "decision". Give the options that you gave then.

    \b
    Examples:
      boxscore apply vendor/ fix.csv -o fixed/
      boxscore apply delivery.zip fix.csv -o fixed.zip --all --spec spec.toml
    """
    with progress_bar(f"Correcting {path}") as progress:
        applied = job.apply(
            path,
            findings,
            output,
            all=undecided_too,
            format=file_format,
            progress=progress,
            **options,
        )
    announce(output)
    if as_json:
        print_json(applied.as_dict())
    else:
        click.echo("\n".join(map(printable, applied.lines())))
