"""`boxscore agree`."""

import sys
from pathlib import Path
from typing import Any

import click

from boxscore.cli.annotation_options import (
    ANNOTATIONS,
    GATE_FAILED,
    matching_options,
    passes_gate,
    read_all,
    summary_options,
)
from boxscore.cli.connection import with_client
from boxscore.cli.summary_output import Cell, Printer, print_json, ranking_title
from boxscore.cli.terminal import printable, progress_bar
from boxscore.core.tally import Tally
from boxscore.qa.agree import FEW_ANNOTATORS
from boxscore.qa.report import Agreement
from boxscore.sdk.client import Client

_HEADER = ("matched", "unmatched", "F1", "mean IoU")


@click.command(short_help="Measure how far annotators agree.")
@click.argument("paths", metavar="PATH...", type=ANNOTATIONS, nargs=-1, required=True)
@click.option("--predictions", is_flag=True, help="Count an export's models as annotators too.")
@summary_options
@matching_options
@with_client
def agree(
    client: Client,
    paths: tuple[Path, ...],
    as_json: bool,
    top: int,
    format: str | None,
    annotator_field: str | None,
    min_f1: float | None,
    **options: Any,
) -> None:
    """Measure how far annotators agree, on the images that both of a pair did.

    Give a file or folder for each annotator, or one Label Studio export with all of them.
    --min-f1 applies to every pair that shares an image.

    \b
    Examples:
      boxscore agree first.json second.xml third/
      boxscore agree label-studio.json --iou 0.7 --min-f1 0.8
    """
    sets = read_all([(path, format) for path in paths], options["classes"], annotator_field)
    with progress_bar("Matching") as progress:
        agreement = client.agree(sets, progress=progress, **options)
    if as_json:
        print_json(agreement.as_dict(top))
    else:
        _print_summary(agreement, top)
    verdicts = [
        passes_gate(pair.tally.f1, min_f1, printable(f"F1 of {pair.first} and {pair.second}"))
        for pair in agreement.pairs
        if pair.images
    ]
    if not all(verdicts):
        sys.exit(GATE_FAILED)


def _print_summary(agreement: Agreement, top: int) -> None:
    printer, pairs = Printer(), agreement.pairs
    printer.hints(
        f"Taking {pair.first} as the reference and {pair.second} as the candidate: {hint.message}"
        for pair in pairs
        for hint in pair.hints
    )
    count, iou = len(agreement.annotators), agreement.iou
    printer.lines([f"{count} annotators at IoU {iou:g}, each pair on the images that both did"])
    printer.notes(agreement.notes)
    title, shown = "annotator", list(pairs)
    if count > FEW_ANNOTATORS:
        judged = [pair for pair in pairs if pair.tally.f1 is not None]
        shown = sorted(
            judged, key=lambda pair: (pair.tally.f1, pair.tally.tp - pair.tally.fp - pair.tally.fn)
        )[:top]
        title = ranking_title("lowest F1", top, len(judged))
    rows: list[list[Cell]] = [
        [pair.first, pair.second, pair.images, *_cells(pair.tally)] for pair in shown
    ]
    if len(pairs) > 1:
        rows.append(["all pairs", "", None, *_cells(agreement.overall)])
    printer.table([title, "with", "images", *_HEADER], rows)
    printer.table(
        [ranking_title("most disputed", top, len(agreement.disputes)), *_HEADER],
        [[image, *_cells(tally)] for image, tally in agreement.disputes[:top]],
    )


def _cells(tally: Tally) -> list[Cell]:
    return [tally.tp, tally.fp + tally.fn, tally.f1, tally.mean_iou]
