"""The options that the commands on annotation files share, and the reading of those files."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

from boxscore.cli.terminal import progress_bar
from boxscore.core.options import number_between
from boxscore.core.vocabulary import FORMATS_2D
from boxscore.parsing.files import is_file, is_folder
from boxscore.qa.alignment import UNLISTED_IMAGES
from boxscore.qa.annotation_set import AnnotationSet
from boxscore.qa.formats.reading import read_source, require_annotator_field
from boxscore.qa.formats.registry import FILE_FORMATS
from boxscore.qa.formats.source import Source

Command = TypeVar("Command", bound=Callable[..., Any])
"""The function of a click command, which an option decorates."""


class _ExistingPath(click.Path):
    """The click type of a path that must exist, perhaps inside a zip archive."""

    def __init__(self, name: str, *tests: Callable[[Path], bool]) -> None:
        """Accepts a path that passes any of the `tests`. `name` is what errors call it."""
        super().__init__()
        self.name, self._tests = name, tests

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        """Returns the argument as a `Path`, or fails with a usage error if it does not exist."""
        if not any(test(Path(value)) for test in self._tests):
            self.fail(f"the {self.name} {str(value)!r} does not exist", param, ctx)
        return Path(value)


ANNOTATIONS = _ExistingPath("path", os.path.exists, is_file, is_folder)
"""The click type of a file, folder or archive of annotations."""
IMAGE_FOLDER = _ExistingPath("folder", is_folder)
_INPUT_FILE = _ExistingPath("file", is_file, Path.is_fifo)
FILE_FORMAT = click.Choice(FILE_FORMATS, case_sensitive=False)


def option_group(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Combines click options into one decorator, which adds them in the order given."""

    def decorate(command: Command) -> Command:
        """Adds the options to a command."""
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def range_check(
    low: float,
) -> Callable[[click.Context, click.Parameter, float | None], float | None]:
    """Makes a click callback that refuses a number outside `low` to 1, and lets None through."""
    # click.FloatRange would let NaN through.
    return lambda _, option, value: (
        None if value is None else number_between(low, 1, value, option.opts[0])
    )


from_zero_to_one = range_check(0)
"""A click callback that refuses a number outside 0 to 1."""

reading_options = option_group(
    click.option(
        "--format",
        "file_format",
        type=FILE_FORMAT,
        help="The file format of the input. By default it is detected.",
    ),
    click.option(
        "--classes",
        type=_INPUT_FILE,
        help="A file that names the class numbers: one name to a line, a data.yaml or COCO.",
    ),
    click.option(
        "--annotator-field",
        metavar="NAME",
        help="The COCO key or CSV column that holds the annotator, such as rater_id.",
    ),
    click.option(
        "--box-format",
        type=click.Choice(list(FORMATS_2D)),
        help="The box format of a table's column that holds each box as a list, such as bbox.",
    ),
)
"""The options that say how to parse an annotation file."""

summary_options = option_group(
    click.option("--json", "as_json", is_flag=True, help="Write the summary as JSON."),
    click.option(
        "--top",
        type=click.IntRange(0),
        metavar="N",
        help="How many rows each ranking has. By default as many as fit a screen, or 10 in JSON.",
    ),
    reading_options,
)
"""The options --json and --top, together with `reading_options`."""

team_arguments = option_group(
    click.argument("paths", metavar="PATH...", type=ANNOTATIONS, nargs=-1, required=True),
    click.option("--predictions", is_flag=True, help="Count an export's models as annotators too."),
)
"""The inputs of `agree` and `merge`: the annotators' paths, and whether models count too."""

min_f1_option = click.option(
    "--min-f1",
    type=float,
    callback=from_zero_to_one,
    help="Exit with status 1 if F1 is under this, or undefined.",
)

joining_options = option_group(
    click.option("--min-confidence", type=float, help="Drop boxes with a lower confidence."),
    click.option(
        "--inclusive",
        is_flag=True,
        help="Take the right and bottom as the last pixel inside the box, as Pascal VOC does.",
    ),
    click.option(
        "--first-class",
        type=click.IntRange(0),
        metavar="N",
        help="The number that a results list or a table gives the first class.",
    ),
    click.option(
        "--images",
        type=IMAGE_FOLDER,
        help="The folder of image files. It gives the images' sizes, and thumbnails for --html.",
    ),
    click.option(
        "--image-size",
        metavar="WxH",
        help="The size in pixels of every image, or with --images of those that have no file.",
    ),
    click.option(
        "--ignore-folders",
        is_flag=True,
        help="Take images of the same name as one image, even if their folders differ.",
    ),
    click.option(
        "--rename-images",
        type=_INPUT_FILE,
        help="A CSV file with the columns from and to, which renames images so that they pair up.",
    ),
    click.option(
        "--rename-classes",
        type=_INPUT_FILE,
        help="A CSV file with the columns from and to, which renames classes.",
    ),
)
"""The options that bring sets onto the same images, classes and coordinates."""

unshared_image_options = option_group(
    click.option(
        "--unlisted-images",
        type=click.Choice(UNLISTED_IMAGES),
        help="What to do with images that only the second set has: ignore them, or count their "
        "boxes as extra.",
    ),
    click.option(
        "--common-images-only", is_flag=True, help="Score only images that both sets have."
    ),
)
"""The options that say what to do with the images that only one of two sets has."""


def read_all(
    paths: Iterable[tuple[Path, str | None]], options: Mapping[str, Any]
) -> list[AnnotationSet]:
    """Reads each path with a progress bar, in the file format beside it, or a detected one if None.

    `options` holds the command's values of `reading_options`.
    """
    reading = options["classes"], options["annotator_field"], options["box_format"]
    sets = []
    for path, file_format in paths:
        with progress_bar(f"Reading {path}") as progress:
            sets.append(read_source(Source(path, progress, *reading), file_format))
    require_annotator_field(sets, options["annotator_field"])
    return list(map(AnnotationSet, sets))
