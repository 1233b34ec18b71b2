"""The command `boxscore agree`."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from boxscore.cli.annotation_options import (
    joining_options,
    min_f1_option,
    read_all,
    summary_options,
    team_arguments,
)
from boxscore.cli.connection import with_client
from boxscore.cli.gate import exit_if_failed
from boxscore.cli.outputs import announce, check_outputs, html_option, write_html
from boxscore.cli.spec_options import matching_options, spec_option
from boxscore.cli.summary_output import Cell, Printer, print_summary, ranking_title
from boxscore.cli.terminal import progress_bar
from boxscore.core.tally import Tally
from boxscore.qa.jobs.inputs import AgreeKeywords
from boxscore.qa.report import Agreement
from boxscore.sdk.client import Client

_HEADER = ("matched", "unmatched", "F1", "mean IoU")
"""The titles of the columns that `_cells` fills."""


@click.command(short_help="Measure how far annotators agree.")
@team_arguments
@min_f1_option
@html_option
@summary_options
@matching_options
@joining_options
@spec_option(AgreeKeywords)
@with_client
def agree(
    client: Client,
    paths: tuple[Path, ...],
    as_json: bool,
    top: int | None,
    file_format: str | None,
    min_f1: float | None,
    html: Path | None,
    **options: Any,
) -> None:
    """Measure how far annotators agree, pair by pair, on the images that both annotated.

    Give a file or folder for each annotator, or one Label Studio export with all of them.
    --min-f1 applies to every pair that shares an image.

    \b
    Examples:
      boxscore agree first.json second.xml third/
      boxscore agree label-studio.json --iou 0.7 --min-f1 0.8 --html agreement.html
    """
    sets = read_all([(path, file_format) for path in paths], options)
    check_outputs([("HTML", html)], sets, options)
    with progress_bar("Matching") as progress:
        agreement = client.agree(sets, progress=progress, **options)
    write_html(partial(agreement.write_html, min_f1=min_f1), html, options["images"])
    announce(html)
    print_summary(agreement, partial(_print_summary, agreement), as_json, top)
    exit_if_failed(None if min_f1 is None else agreement.verdict(min_f1), min_f1)


def _print_summary(agreement: Agreement, printer: Printer, top: int) -> None:
    """Adds the agreement's summary to the printer, with at most `top` rows in each ranking."""
    printer.hints([hint.message for hint in agreement.hints])
    count, iou, worst = len(agreement.annotators), agreement.iou, agreement.ranking[0]
    step = "No disputes."
    if agreement.disputes:
        step = "Next: go over the most disputed images, or let `boxscore merge` settle them."
        if count > 2 and worst.typical:
            step += f" {worst.name} agrees least, and {worst.typical}."
    printer.lines([step], "bold")
    printer.lines([f"{count} annotators at IoU {iou:g}, each pair on the images that both did"])
    printer.notes(agreement.notes)
    printer.scorecards(agreement.ranking if count > 2 else [], top, "against the others")
    title, shown = "annotator", list(agreement.pairs)
    if len(shown) > top:
        judged = [pair for pair in shown if pair.tally.f1 is not None]
        shown = sorted(judged, key=lambda pair: (pair.tally.f1, -pair.tally.fp - pair.tally.fn))[
            :top
        ]
        title = ranking_title("lowest F1", top, len(judged))
    rows: list[list[Cell]] = [
        [pair.first, pair.second, pair.images, *_cells(pair.tally)] for pair in shown
    ]
    if len(agreement.pairs) > 1:
        rows.append(["all pairs", "", None, *_cells(agreement.overall)])
    printer.table([title, "with", "images", *_HEADER], rows)
    printer.table(
        [ranking_title("most disputed", top, len(agreement.disputes)), *_HEADER],
        [[image, *_cells(tally)] for image, tally in agreement.disputes[:top]],
    )


def _cells(tally: Tally) -> list[Cell]:
    """Returns the matched boxes, unmatched boxes, F1 and mean IoU of a tally, as table cells."""
    return [tally.tp, tally.fp + tally.fn, tally.f1, tally.mean_iou]
