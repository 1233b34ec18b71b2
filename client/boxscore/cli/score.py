"""The command `boxscore score`."""

import re
import sys
from typing import Any, BinaryIO

import click
import numpy as np

from boxscore.cli import score_output
from boxscore.cli.connection import with_client
from boxscore.cli.pairs_file import read_pairs
from boxscore.cli.terminal import progress_bar
from boxscore.core import options
from boxscore.core.layouts import LAYOUTS
from boxscore.core.types import Floats
from boxscore.core.vocabulary import BOX_FORMATS, LOSSES, METRICS, ON_INVALID
from boxscore.errors import InvalidBoxError, InvalidRequestError
from boxscore.sdk.client import Client


def _parse_box(_: click.Context, __: click.Parameter, text: str | None) -> list[list[float]] | None:
    """Parses an option such as "0,0,8,6" into a list of one box. It is a click callback."""
    if text is None:
        return None
    try:
        return [[float(number) for number in re.split(r"\s*,\s*|\s+", text.strip("[]() "))]]
    except ValueError:
        raise click.BadParameter(
            f"{text!r} is not numbers with commas between, such as 0,0,8,6"
        ) from None


def _parse_names(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> list[str] | None:
    """Parses a repeated option of comma-separated names into one list, or None if not given."""
    return ",".join(texts).replace(",", " ").lower().split() if texts else None


@click.command(short_help="Score one pair of boxes, or a CSV file of pairs.")
@click.argument("pairs", type=click.File("rb"), required=False)
@click.option(
    "--format",
    required=True,
    type=click.Choice(list(BOX_FORMATS)),
    help="What the numbers of each box mean.",
)
@click.option(
    "--pred", callback=_parse_box, metavar="BOX", help="One predicted box, such as 0,0,8,6."
)
@click.option(
    "--target", callback=_parse_box, metavar="BOX", help="The box that --pred is scored against."
)
@click.option(
    "--metrics",
    callback=_parse_names,
    multiple=True,
    metavar="NAMES",
    help=f"The scores to give, with commas between: any of {', '.join(METRICS)}. The default is "
    "iou, giou, diou and ciou, or iou alone for rotated and 3D boxes.",
)
@click.option(
    "--losses",
    callback=_parse_names,
    multiple=True,
    metavar="NAMES",
    help=f"The losses to give, with commas between: any of {', '.join(LOSSES)}.",
)
@click.option(
    "--gradients",
    is_flag=True,
    help="Also give each loss's gradient with respect to the predicted box.",
)
@click.option(
    "--on-invalid",
    type=click.Choice(list(ON_INVALID)),
    default="raise",
    show_default=True,
    help="Whether an invalid box stops the command (raise), or its pair scores NaN (nan).",
)
@click.option(
    "--nwd-scale",
    default=options.NWD_SCALE,
    show_default=True,
    help="The length that normalizes nwd, in the same unit as the coordinates.",
)
@click.option(
    "--good-from",
    default=options.GOOD_FROM,
    show_default=True,
    help="The lowest IoU that is graded good.",
)
@click.option(
    "--excellent-from",
    default=options.EXCELLENT_FROM,
    show_default=True,
    help="The lowest IoU that is graded excellent.",
)
@click.option("--json", "as_json", is_flag=True, help="Write JSON instead of a table.")
@click.option("--csv", "as_csv", is_flag=True, help="Write CSV instead of a table.")
@click.option(
    "--matrix", is_flag=True, help="Score every prediction in the file against every target."
)
@click.option(
    "--threshold",
    type=float,
    help="Like --matrix, but list only the scores of at least this value.",
)
@click.option(
    "--top-k",
    type=int,
    metavar="K",
    help="Like --matrix, but list only the K best targets of each prediction.",
)
@with_client
def score(
    client: Client,
    pairs: BinaryIO | None,
    pred: Any,
    target: Any,
    as_json: bool,
    as_csv: bool,
    matrix: bool,
    threshold: float | None,
    top_k: int | None,
    **scoring: Any,
) -> None:
    """Score one pair of boxes, or a CSV file of PAIRS ("-" for standard input).

    The file has one pair on each row. Its header names the columns, in any order: pred_x1,
    pred_y1, pred_x2, pred_y2, and target_x1 to target_y2. For other box formats the names end in
    x, y, w, h, or in cx, cy, w, h and r, or for 3D boxes in cx, cy, cz, l, w, h and r. Angles are
    in degrees. A file with no header holds only the prediction's numbers and then the target's.
    With --matrix the two sides may differ in length: leave the shorter side's cells empty after
    its last box.

    \b
    Examples:
      boxscore score --format xyxy --pred 0,0,8,6 --target 0,0,16,12
      boxscore score pairs.csv --format xywh --metrics iou,nwd --losses ciou --csv
      boxscore score boxes.csv --format xyxy --matrix --top-k 3
    """
    boxes_given = [box for box in (pred, target) if box is not None]
    if len(boxes_given) != (2 if pairs is None else 0):
        raise click.UsageError("give --pred and --target, or else a CSV file of pairs")
    if as_json and as_csv:
        raise click.UsageError("give --json or --csv, not both")
    lines, source = np.arange(1, 2), getattr(pairs, "name", "<stdin>")
    if pairs:
        data = pairs.read()
        with progress_bar(f"Reading {source}"):
            lines, pred, target = read_pairs(data, source, scoring["format"])
    try:
        if matrix or threshold is not None or top_k is not None:
            sides = np.array(pred), np.array(target)
            columns = document = _matrix_entries(client, *sides, lines, threshold, top_k, **scoring)
        else:
            with progress_bar("Scoring") as progress:
                result = client.score(pred, target, progress=progress, **scoring)
            place = {"line": lines} if pairs else {}
            columns = place | score_output.columns_of(
                result, LAYOUTS[scoring["format"]].coordinates
            )
            document = result.as_dict() | place
    except InvalidBoxError as error:
        where = f"{source}, line {lines[error.index]}: " if pairs else "--"
        raise InvalidRequestError(f"{where}{error.side} {error.cause}") from None
    if as_json:
        score_output.write_json(document)
    elif as_csv:
        score_output.write_csv(columns)
    else:
        score_output.write_table(columns)


def _matrix_entries(
    client: Client,
    pred: Floats,
    target: Floats,
    lines: Any,
    threshold: float | None,
    top_k: int | None,
    **scoring: Any,
) -> score_output.NamedArrays:
    """Scores every prediction against every target, and returns the entries as three columns.

    They are the prediction's line in the file, the target's line, and the score. `threshold` and
    `top_k` limit the entries.
    """
    metric, *others = scoring["metrics"] or ["iou"]
    if others or scoring["losses"] or scoring["gradients"]:
        raise click.UsageError("a matrix takes one metric, and no losses or gradients")
    pred, target = (side[: _last_filled_row(side) + 1] for side in (pred, target))
    shared = {name: scoring[name] for name in ("format", "on_invalid", "nwd_scale")}
    with progress_bar("Scoring") as progress:
        rows, columns, scores = client.score_sparse(
            pred,
            target,
            metric=metric,
            threshold=-sys.float_info.max if threshold is None else threshold,
            top_k=top_k,
            progress=progress,
            **shared,
        )
    return {"pred_line": lines[rows], "target_line": lines[columns], metric: scores}


def _last_filled_row(boxes: Floats) -> int:
    """Returns the index of the last box that is not all NaN, or −1 if there is none."""
    return int(np.flatnonzero(~np.isnan(boxes).all(axis=1)).max(initial=-1))
