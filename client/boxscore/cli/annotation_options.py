"""The options that the commands on annotation files share, and what they do."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click

from boxscore.cli.terminal import progress_bar
from boxscore.core.options import MATCH_IOU, number_between
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.formats import FILE_FORMATS, read_source, require_annotator_field
from boxscore.qa.formats.source import Source
from boxscore.qa.report.summary import TOP

Command = TypeVar("Command", bound=Callable[..., Any])

GATE_FAILED = 1
ANNOTATIONS = click.Path(exists=True, path_type=Path)
_INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FILE_FORMAT = click.Choice(FILE_FORMATS, case_sensitive=False)


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _from(low: float) -> Callable[[click.Context, click.Parameter, float | None], float | None]:
    # click.FloatRange would let NaN through.
    return lambda _, option, value: (
        None if value is None else number_between(low, 1, value, option.opts[0])
    )


summary_options = _together(
    click.option("--json", "as_json", is_flag=True, help="Write the summary as JSON."),
    click.option(
        "--top",
        type=click.IntRange(0),
        metavar="N",
        default=TOP,
        show_default=True,
        help="Rows in each ranking.",
    ),
    click.option("--format", type=FILE_FORMAT, help="File format. By default it is detected."),
    click.option(
        "--classes",
        type=_INPUT_FILE,
        help="Names for class numbers: a line each, data.yaml or a COCO file.",
    ),
    click.option(
        "--annotator-field",
        metavar="NAME",
        help="The COCO key or CSV column that holds the annotator, such as rater_id.",
    ),
)

matching_options = _together(
    click.option(
        "--iou",
        default=MATCH_IOU,
        callback=_from(1e-6),
        show_default=True,
        help="The lowest IoU of a match.",
    ),
    click.option(
        "--min-f1",
        type=float,
        callback=_from(0),
        help="Exit with status 1 if F1 is under this, or undefined.",
    ),
    click.option("--min-confidence", type=float, help="Drop boxes with a lower confidence."),
    click.option("--inclusive", is_flag=True, help="Count both end pixels, as Pascal VOC does."),
    click.option(
        "--first-class",
        type=click.IntRange(0),
        metavar="N",
        help="The number that a results list or a table gives the first class.",
    ),
    click.option(
        "--images",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="The folder of pictures, whose sizes then count.",
    ),
    click.option(
        "--image-size", metavar="WxH", help="Size of every image, or of those with no picture."
    ),
    click.option(
        "--ignore-folders", is_flag=True, help="Join images by name even if their folders differ."
    ),
    click.option(
        "--rename-images",
        type=_INPUT_FILE,
        help="A CSV with the columns from and to, for images whose names do not join.",
    ),
    click.option("--rename-classes", type=_INPUT_FILE, help="The same for classes."),
)


def read_all(
    paths: Iterable[tuple[Path, str | None]], classes: Path | None, annotator_field: str | None
) -> list[AnnotationSet]:
    """Reads each path in its format, with a progress bar."""
    sets = []
    for path, format in paths:
        with progress_bar(f"Reading {path}") as progress:
            sets.append(read_source(Source(path, progress, classes, annotator_field), format))
    require_annotator_field(sets, annotator_field)
    return sets


def passes_gate(f1: float | None, minimum: float | None, subject: str = "F1") -> bool:
    """Says on stderr why not."""
    if minimum is None or (f1 is not None and f1 >= minimum):
        return True
    cause = "undefined, as no box was scored, so it fails" if f1 is None else f"{f1:.6g}, under"
    click.echo(f"{subject} is {cause} --min-f1 {minimum:g}", err=True)
    return False
