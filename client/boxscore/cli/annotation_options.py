"""The options that the commands on annotation files share, and what they do."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

from boxscore.cli.terminal import progress_bar
from boxscore.core.options import MATCH_IOU, MIN_MATCH_IOU, number_between
from boxscore.core.vocabulary import BOX_FORMATS
from boxscore.parsing.files import is_file, is_folder
from boxscore.qa.alignment import UNLISTED_IMAGES
from boxscore.qa.annotation_set import AnnotationSet
from boxscore.qa.formats.reading import read_source, require_annotator_field
from boxscore.qa.formats.registry import FILE_FORMATS
from boxscore.qa.formats.source import Source

Command = TypeVar("Command", bound=Callable[..., Any])


class _Input(click.Path):
    """A path that exists, perhaps inside a zip archive."""

    def __init__(self, name: str, *tests: Callable[[Path], bool]) -> None:
        super().__init__()
        self.name, self._tests = name, tests

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        if not any(test(Path(value)) for test in self._tests):
            self.fail(f"the {self.name} {str(value)!r} does not exist", param, ctx)
        return Path(value)


ANNOTATIONS = _Input("path", os.path.exists, is_file, is_folder)
PICTURES = _Input("folder", is_folder)
_INPUT_FILE = _Input("file", is_file, Path.is_fifo)
FILE_FORMAT = click.Choice(FILE_FORMATS, case_sensitive=False)


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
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


from_zero_to_one = _from(0)

reading_options = together(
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
    click.option(
        "--box-format",
        type=click.Choice(list(BOX_FORMATS)),
        help="What the numbers mean in a table's column of lists, such as bbox.",
    ),
)

summary_options = together(
    click.option("--json", "as_json", is_flag=True, help="Write the summary as JSON."),
    click.option(
        "--top",
        type=click.IntRange(0),
        metavar="N",
        help="Rows in each ranking. By default as many as fit a screen, or 10 in JSON.",
    ),
    reading_options,
)

team_arguments = together(
    click.argument("paths", metavar="PATH...", type=ANNOTATIONS, nargs=-1, required=True),
    click.option("--predictions", is_flag=True, help="Count an export's models as annotators too."),
)

iou_option = click.option(
    "--iou",
    default=MATCH_IOU,
    callback=_from(MIN_MATCH_IOU),
    show_default=True,
    help="The lowest IoU of a match.",
)

min_f1_option = click.option(
    "--min-f1",
    type=float,
    callback=from_zero_to_one,
    help="Exit with status 1 if F1 is under this, or undefined.",
)

joining_options = together(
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
        type=PICTURES,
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

image_options = together(
    click.option(
        "--unlisted-images",
        type=click.Choice(UNLISTED_IMAGES),
        help="Leave the images that only the second set has unscored, or count its boxes there.",
    ),
    click.option(
        "--common-images-only", is_flag=True, help="Score only images that both sets have."
    ),
)


def read_all(
    paths: Iterable[tuple[Path, str | None]], options: Mapping[str, Any]
) -> list[AnnotationSet]:
    """Reads each path in its format, with a progress bar."""
    told = options["classes"], options["annotator_field"], options["box_format"]
    sets = []
    for path, format in paths:
        with progress_bar(f"Reading {path}") as progress:
            sets.append(read_source(Source(path, progress, *told), format))
    require_annotator_field(sets, options["annotator_field"])
    return list(map(AnnotationSet, sets))
