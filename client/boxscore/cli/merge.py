"""The command `boxscore merge`."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from boxscore.cli.annotation_options import (
    from_zero_to_one,
    joining_options,
    read_all,
    summary_options,
    team_arguments,
)
from boxscore.cli.connection import with_client
from boxscore.cli.outputs import OUTPUT, announce, check_outputs, html_options, write_html
from boxscore.cli.set_output import SET_OUTPUT, output_type, to_option
from boxscore.cli.spec_options import matching_options, spec_option
from boxscore.cli.summary_output import Printer, print_json, print_to_fit_screen, ranking_title
from boxscore.cli.terminal import progress_bar
from boxscore.core.wording import counted, itemized
from boxscore.output.files import check_output
from boxscore.qa.jobs.inputs import MergeKeywords
from boxscore.qa.report.dispute_kinds import MERGE_MEANINGS
from boxscore.qa.report.disputes import Dispute
from boxscore.qa.report.merged import Merged
from boxscore.qa.report.review import TOP
from boxscore.sdk.client import Client


@click.command(short_help="Make one set from several annotators' work.")
@team_arguments
@click.option(
    "-o", "--output", type=SET_OUTPUT, required=True, help="Where to write the merged set."
)
@to_option
@click.option("--disputes", type=OUTPUT, help="Write every dispute to this CSV file.")
@click.option(
    "--decisions",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Make the changes that were accepted in this file of disputes.",
)
@html_options
@click.option(
    "--min-votes",
    type=click.IntRange(1),
    metavar="N",
    help="Keep the objects that at least N annotators drew.",
)
@click.option(
    "--min-share",
    type=float,
    callback=from_zero_to_one,
    help="Keep the objects that at least this share of an image's annotators drew, from 0 to 1.",
)
@summary_options
@matching_options
@joining_options
@spec_option(MergeKeywords)
@with_client
def merge(
    client: Client,
    paths: tuple[Path, ...],
    output: Path,
    to: str | None,
    disputes: Path | None,
    html: Path | None,
    all_images: bool,
    as_json: bool,
    top: int | None,
    file_format: str | None,
    **options: Any,
) -> None:
    """Make one set from the work of several annotators, and say who agrees least with the rest.

    Give a file or folder for each annotator, or one export with all of them. By default an object
    is kept if half of its image's annotators drew it, or enough of the more careful ones.

    \b
    Examples:
      boxscore merge first.json second.xml third/ -o merged.json
      boxscore merge label-studio.json -o merged.json --min-votes 2
      boxscore merge team.csv -o merged.json --decisions disputes.csv
    """
    sets = read_all([(path, file_format) for path in paths], options)
    outputs = [(output_type(output, to), output), ("CSV", disputes), ("HTML", html)]
    check_outputs(outputs, sets, options)
    for content, path in outputs:
        if path and options["decisions"]:
            check_output(path, content, [options["decisions"]])
    with progress_bar("Merging") as progress:
        merged = client.merge(sets, progress=progress, **options)
        merged.annotators  # noqa: B018 (ranking them can still fail, and then nothing may be written)
    with progress_bar("Writing the set"):
        notes = merged.annotations.write(output, to)
    if disputes:
        with progress_bar("Writing the disputes") as progress:
            merged.write_csv(disputes, progress=progress)
    write_html(merged.write_html, html, options["images"], all_images)
    announce(output, disputes, html, notes=notes)
    where = f"See {html or disputes}." if html or disputes else "--disputes FILE.csv lists them."
    if as_json:
        print_json(merged.as_dict(TOP if top is None else top) | {"lost": notes.lost})
    else:
        print_to_fit_screen(partial(_print_summary, merged, output, where), top)


def _print_summary(merged: Merged, output: Path, where: str, printer: Printer, top: int) -> None:
    """Adds the merge's summary to the printer, with at most `top` rows in each ranking.

    `where` is the sentence that tells the user where to find all disputes.
    """
    disputes, annotations = merged.disputes, merged.annotations
    accepted, rejected, undecided = disputes.decided.values()
    step = f"Next: review {counted(undecided, 'dispute')}, most evenly split first. {where}"
    if not undecided:
        step = f"{'Every dispute is decided' if disputes else 'No disputes'}: the set is ready."
    printer.hints([hint.message for hint in merged.hints])
    printer.lines([step], "bold")
    printer.lines(
        [
            f"Merged the work of {counted(len(merged.annotators), 'annotator')} into {output}: "
            f"{counted(len(annotations), 'box')} on {counted(len(annotations.images), 'image')}"
        ]
    )
    if accepted or rejected:
        printer.lines([f"Decisions: {accepted:,} accepted and applied, {rejected:,} rejected"])
    printer.notes(merged.notes)
    printer.scorecards(merged.annotators, top, "against the others")
    printer.counts("dispute", disputes.counts, MERGE_MEANINGS)
    printer.table(
        [ranking_title("most split", top, undecided), "dispute", "class", "drawn by", "id"],
        [
            [one.image, one.kind, _choices(one), f"{one.votes} of {one.voters}", one.id]
            for one in disputes.undecided[:top]
        ],
    )


def _choices(dispute: Dispute) -> str:
    """Words a dispute's classes, or its class and the votes for each value of its attribute."""
    if dispute.values is None:
        return " or ".join(dispute.labels)
    return f"{dispute.label or 'no class'}, {dispute.attribute}: {itemized(dispute.values)}"
