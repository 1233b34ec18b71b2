"""`boxscore score`."""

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


def _box(_: click.Context, __: click.Parameter, text: str | None) -> list[list[float]] | None:
    if text is None:
        return None
    try:
        return [[float(number) for number in re.split(r"\s*,\s*|\s+", text.strip("[]() "))]]
    except ValueError:
        raise click.BadParameter(f"{text!r} is not numbers with commas between") from None


def _names(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> list[str] | None:
    return ",".join(texts).replace(",", " ").lower().split() if texts else None


@click.command(short_help="Score one pair of boxes, or a CSV file of pairs.")
@click.argument("pairs", type=click.File("rb"), required=False)
@click.option("--format", required=True, type=click.Choice(list(BOX_FORMATS)), help="Box format.")
@click.option("--pred", callback=_box, metavar="BOX", help="One prediction, such as 0,0,8,6.")
@click.option("--target", callback=_box, metavar="BOX", help="Its target.")
@click.option(
    "--metrics",
    callback=_names,
    multiple=True,
    metavar="NAMES",
    help=f"Any of {', '.join(METRICS)}. By default the first four, or iou for rotated boxes.",
)
@click.option(
    "--losses", callback=_names, multiple=True, metavar="NAMES", help=f"Any of {', '.join(LOSSES)}."
)
@click.option("--gradients", is_flag=True, help="Also give d loss / d pred for each of --losses.")
@click.option(
    "--on-invalid",
    type=click.Choice(list(ON_INVALID)),
    default="raise",
    show_default=True,
    help="Stop at an invalid box, or score its pair as NaN.",
)
@click.option(
    "--nwd-scale",
    default=options.NWD_SCALE,
    show_default=True,
    help="The length that normalizes nwd, in the boxes' unit.",
)
@click.option(
    "--good-from", default=options.GOOD_FROM, show_default=True, help="Lowest IoU graded good."
)
@click.option(
    "--excellent-from",
    default=options.EXCELLENT_FROM,
    show_default=True,
    help="Lowest IoU graded excellent.",
)
@click.option("--json", "as_json", is_flag=True, help="Write JSON instead of a table.")
@click.option("--csv", "as_csv", is_flag=True, help="Write CSV instead of a table.")
@click.option("--matrix", is_flag=True, help="Score all of PAIRS' predictions against all targets.")
@click.option("--threshold", type=float, help="With --matrix: only the scores from this up.")
@click.option("--top-k", type=int, metavar="K", help="With --matrix: each prediction's K best.")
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
    **asked: Any,
) -> None:
    """Score one pair of boxes, or a CSV file of PAIRS ("-" for standard input).

    The file names its columns in any order: pred_x1, pred_y1, pred_x2, pred_y2 and the same for
    target; or x, y, w, h; or cx, cy, w, h and r. With no header it holds just those numbers.
    With --matrix, leave a side's cells empty in the rows after its last box.

    \b
    Examples:
      boxscore score --format xyxy --pred 0,0,8,6 --target 0,0,16,12
      boxscore score pairs.csv --format xywh --metrics iou,nwd --losses ciou --csv
      boxscore score boxes.csv --format xyxy --matrix --top-k 3
    """
    if (pred is None, target is None) != (pairs is not None,) * 2:
        raise click.UsageError("give --pred and --target, or else a CSV file of pairs")
    if as_json and as_csv:
        raise click.UsageError("give --json or --csv, not both")
    lines, source = np.arange(1, 2), getattr(pairs, "name", "<stdin>")
    if pairs:
        data = pairs.read()
        with progress_bar(f"Reading {source}"):
            lines, pred, target = read_pairs(data, source, asked["format"])
    try:
        if matrix or threshold is not None or top_k is not None:
            sides = np.array(pred), np.array(target)
            columns = document = _entries(client, *sides, lines, threshold, top_k, **asked)
        else:
            with progress_bar("Scoring") as progress:
                result = client.score(pred, target, progress=progress, **asked)
            place = {"line": lines} if pairs else {}
            columns = place | score_output.columns_of(result, LAYOUTS[asked["format"]].coordinates)
            document = result.as_dict() | place
    except InvalidBoxError as error:
        where = f"{source}, line {lines[error.index]}: " if pairs else "--"
        raise InvalidRequestError(f"{where}{error.side} {error.cause}") from None
    if as_json:
        score_output.write_json(document)
    else:
        (score_output.write_csv if as_csv else score_output.write_table)(columns)


def _entries(
    client: Client,
    pred: Floats,
    target: Floats,
    lines: Any,
    threshold: float | None,
    top_k: int | None,
    **asked: Any,
) -> score_output.NamedArrays:
    """The matrix as a list of its entries, each with the lines of its two boxes."""
    metric, *others = asked["metrics"] or ["iou"]
    if others or asked["losses"] or asked["gradients"]:
        raise click.UsageError("a matrix takes one metric, and no losses or gradients")
    pred, target = (side[: _last_filled(side) + 1] for side in (pred, target))
    shared = {name: asked[name] for name in ("format", "on_invalid", "nwd_scale")}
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


def _last_filled(boxes: Floats) -> int:
    return int(np.flatnonzero(~np.isnan(boxes).all(axis=1)).max(initial=-1))
