"""The command `boxscore agree`."""

from collections.abc import Mapping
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
from boxscore.cli.gate import exit_if_failed, require_option
from boxscore.cli.outputs import announce, check_outputs, html_options, write_html
from boxscore.cli.spec_options import matching_options, spec_option
from boxscore.cli.summary_output import (
    MOST_ATTRIBUTES,
    Cell,
    Printer,
    print_json,
    print_to_fit_screen,
    ranking_title,
)
from boxscore.cli.terminal import printable, progress_bar
from boxscore.core.attributes import AttributeScore
from boxscore.core.rules import Verdict
from boxscore.core.tally import Tally
from boxscore.core.wording import counted
from boxscore.qa.jobs.inputs import AgreeKeywords
from boxscore.qa.report import Agreement
from boxscore.qa.report.review import TOP
from boxscore.sdk.client import Client

_HEADER = ("matched", "unmatched", "F1", "mean IoU")
"""The titles of the columns that `_cells` fills."""


@click.command(short_help="Measure how far annotators agree.")
@team_arguments
@min_f1_option
@require_option("attributes.colour>=0.9")
@html_options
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
    all_images: bool,
    **options: Any,
) -> None:
    """Measure how far annotators agree, pair by pair, on the images that both annotated.

    Give a file or folder for each annotator, or one Label Studio export with all of them.
    --min-f1 and --require apply to every pair that shares an image. A rule may test f1, mean_iou,
    unmatched or attributes.NAME.

    \b
    Examples:
      boxscore agree first.json second.xml third/
      boxscore agree label-studio.json --iou 0.7 --min-f1 0.8 --html agreement.html
    """
    sets = read_all([(path, file_format) for path in paths], options)
    check_outputs([("HTML", html)], sets, options)
    with progress_bar("Matching") as progress:
        agreement = client.agree(sets, progress=progress, **options)
    write_html(partial(agreement.write_html, min_f1=min_f1), html, options["images"], all_images)
    announce(html)
    verdict = agreement.verdict(min_f1) if agreement.rules or min_f1 is not None else None
    if as_json:
        print_json(agreement.as_dict(TOP if top is None else top, min_f1))
    else:
        print_to_fit_screen(partial(_print_summary, agreement, verdict), top)
    exit_if_failed(verdict, min_f1)


def _print_summary(
    agreement: Agreement, verdict: Verdict | None, printer: Printer, top: int
) -> None:
    """Adds the agreement's summary to the printer, with at most `top` rows in each ranking."""
    printer.hints([hint.message for hint in agreement.hints])
    count, iou, worst = len(agreement.annotators), agreement.iou, agreement.ranking[0]
    step = "No disputes."
    if agreement.disputes:
        step = "Next: go over the most disputed images, or let `boxscore merge` settle them."
        if count > 2 and worst.typical:
            step += f" {worst.name} agrees least, and {worst.typical}."
    _print_verdict(printer, verdict, step, top)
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
    names = list(agreement.attributes)[:MOST_ATTRIBUTES]
    rows: list[list[Cell]] = [
        [*pair[:3], *_cells(pair.tally), *_accuracies(pair.attributes, names)] for pair in shown
    ]
    if len(agreement.pairs) > 1:
        overall = *_cells(agreement.overall), *_accuracies(agreement.attributes, names)
        rows.append(["all pairs", "", None, *overall])
    printer.table([title, "with", "images", *_HEADER, *map(printable, names)], rows)
    printer.attributes(agreement.attributes, top)
    header = [ranking_title("most disputed", top, len(agreement.disputes)), *_HEADER]
    if names:
        header.append("differing values")
    rows = [[image, *_cells(tally), values] for image, tally, values in agreement.disputes[:top]]
    printer.table(header, [row[: len(header)] for row in rows])


def _print_verdict(printer: Printer, verdict: Verdict | None, next_step: str, top: int) -> None:
    """Adds the headline. A team has a ruling for each pair, so only `top` failures are listed."""
    if verdict is None:
        printer.lines([next_step], "bold")
        return
    failed = [one[:2] for one in verdict.rules if not one.passed]
    tests = f"{counted(len(verdict.rules), 'check')}, one for each rule and pair of annotators."
    outcome = f"FAILED {len(failed):,} of {tests}" if failed else f"PASSED {tests}"
    printer.lines([f"{outcome} {next_step}"], "bold red" if failed else "bold green")
    printer.table([ranking_title("failed", top, len(failed)), "value"], failed[:top])


def _accuracies(scores: Mapping[str, AttributeScore], names: list[str]) -> list[Cell]:
    """Returns the accuracy of each named attribute, as table cells."""
    return [scores[name].accuracy if name in scores else None for name in names]


def _cells(tally: Tally) -> list[Cell]:
    """Returns the matched boxes, unmatched boxes, F1 and mean IoU of a tally, as table cells."""
    return [tally.tp, tally.fp + tally.fn, tally.f1, tally.mean_iou]
