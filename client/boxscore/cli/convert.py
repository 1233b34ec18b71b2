"""The command `boxscore convert`."""

from pathlib import Path
from typing import Any

import click

from boxscore.cli.annotation_options import ANNOTATIONS, joining_options, read_all, reading_options
from boxscore.cli.outputs import announce
from boxscore.cli.set_output import SET_OUTPUT, output_type, to_option
from boxscore.cli.spec_options import spec_option
from boxscore.cli.summary_output import print_json
from boxscore.cli.terminal import progress_bar
from boxscore.output.files import check_output
from boxscore.qa.conversion.convert import output_format
from boxscore.qa.jobs.inputs import ONLY_FOR_READING, ReadingKeywords


@click.command(short_help="Write annotations in another file format.")
@click.argument("path", metavar="IN", type=ANNOTATIONS)
@click.argument("output", metavar="OUT", type=SET_OUTPUT)
@to_option
@click.option("--annotator", metavar="WHO", help="Whose boxes to take from an export of several.")
@click.option("--json", "as_json", is_flag=True, help="Write the summary as JSON.")
@reading_options
@joining_options
@spec_option(ReadingKeywords)
def convert(
    path: Path,
    output: Path,
    to: str | None,
    annotator: str | None,
    as_json: bool,
    file_format: str | None,
    **options: Any,
) -> None:
    """Write the annotations of IN to OUT, and say what that format could not hold.

    \b
    Examples:
      boxscore convert delivery.zip boxes.parquet --image-size 640x480
      boxscore convert gold.json labels/ --to yolo
    """
    # The output is checked before the input is read, which may take long.
    check_output(output, output_type(output, to), [path])
    [annotations] = read_all([(path, file_format)], options)
    annotations = annotations if annotator is None else annotations.by(annotator)
    joining = {name: value for name, value in options.items() if name not in ONLY_FOR_READING}
    with progress_bar("Writing the set"):
        notes = annotations.write(output, to, **joining)
    announce(output, notes=notes)
    if as_json:
        facts = {"source": annotations.source, "output": str(output)}
        print_json(
            facts | {"format": output_format(output, to), "lost": notes.lost, "notes": notes}
        )
