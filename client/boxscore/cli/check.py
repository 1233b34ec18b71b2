"""The command `boxscore check`."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from boxscore.cli.annotation_options import (
    ANNOTATIONS,
    FILE_FORMAT,
    from_zero_to_one,
    joining_options,
    read_all,
    summary_options,
    unshared_image_options,
)
from boxscore.cli.connection import with_client
from boxscore.cli.gate import exit_if_failed, print_verdict, require_option
from boxscore.cli.outputs import (
    check_review_outputs,
    review_output_options,
    where_to_look,
    write_review_outputs,
)
from boxscore.cli.spec_options import allowed_classes_option, criteria_options, spec_option
from boxscore.cli.summary_output import Cell, Printer, print_summary, ranking_title
from boxscore.cli.terminal import progress_bar
from boxscore.core.options import MIN_SUSPICION
from boxscore.core.wording import counted
from boxscore.qa.jobs.inputs import CheckKeywords
from boxscore.qa.report import CheckReport, Finding
from boxscore.sdk.client import Client


@click.command(short_help="Find the likely mistakes of one set.")
@click.argument("path", metavar="SET", type=ANNOTATIONS)
@click.option("--predictions", type=ANNOTATIONS, help="A model's output on the same images.")
@require_option("duplicate<=0")
@review_output_options
@summary_options
@click.option("--annotator", metavar="WHO", help="Check only the work of this annotator.")
@click.option("--predictions-format", type=FILE_FORMAT, help="The file format of --predictions.")
@click.option(
    "--predictions-annotator",
    metavar="WHO",
    help="Whose boxes are the predictions. By default, those of an export's model.",
)
@click.option(
    "--min-suspicion",
    default=MIN_SUSPICION,
    callback=from_zero_to_one,
    show_default=True,
    help="Leave out the findings from --predictions whose suspicion, from 0 to 1, is lower.",
)
@allowed_classes_option
@criteria_options
@joining_options
@unshared_image_options
@spec_option(CheckKeywords)
@with_client
def check(
    client: Client,
    path: Path,
    predictions: Path | None,
    findings: Path | None,
    findings_as: str | None,
    html: Path | None,
    all_images: bool,
    as_json: bool,
    top: int | None,
    file_format: str | None,
    annotator: str | None,
    predictions_format: str | None,
    predictions_annotator: str | None,
    **options: Any,
) -> None:
    """Find the likely mistakes in SET, without a reference to compare it with.

    It finds invalid, repeated, out-of-image and oddly sized boxes. With --predictions it also
    finds boxes that the model takes for missing, extra, misplaced or wrongly labelled. The most
    suspect findings come first.

    \b
    Examples:
      boxscore check vendor/ --require "invalid<=0" --require "duplicate<=0"
      boxscore check train.json --predictions detections.json --findings review.csv
    """
    paths = [(path, file_format), *([(predictions, predictions_format)] if predictions else [])]
    sets = read_all(paths, options)
    check_review_outputs(findings, findings_as, html, sets, options)
    sets = [
        one if who is None else one.by(who)
        for one, who in zip(sets, (annotator, predictions_annotator), strict=False)
    ]
    with progress_bar("Checking") as progress:
        report = client.check(*sets, progress=progress, **options)
    write_review_outputs(report, findings, findings_as, html, options["images"], all_images)
    print_summary(
        report, partial(_print_summary, report, where_to_look(findings, html)), as_json, top
    )
    exit_if_failed(report.verdict, is_empty=not len(report.alignment.candidate))


def _print_summary(report: CheckReport, where: str, printer: Printer, top: int) -> None:
    """Adds the check's summary to the printer, with at most `top` rows in each ranking.

    `where` is the sentence that tells the user where to find all findings.
    """
    findings, boxes = report.findings, report.alignment.candidate
    step = "No findings." if len(boxes) else "There is no box: check that this is the right file."
    if findings:
        step = f"Next: review {counted(len(findings), 'finding')}, most suspect first. {where}"
    printer.hints([hint.message for hint in report.hints])
    print_verdict(printer, report.verdict, step)
    printer.lines([str(report.since)] if report.since else [], "bold")
    images = counted(len(report.alignment.distinct.images), "image")
    printer.lines([f"Checked {boxes.source}: {counted(len(boxes), 'box')} on {images}"])
    printer.notes(report.notes)
    printer.counts("finding", report.counts, findings.meanings)
    title = ranking_title("most suspect", top, len(findings))
    printer.table([title, "finding", "box", "class", "suspicion"], list(map(_row, findings[:top])))


def _row(finding: Finding) -> list[Cell]:
    """Returns a finding's image, kind, box id, classes and suspicion, as table cells."""
    labels = dict.fromkeys(filter(None, (finding.candidate_label, finding.reference_label)))
    box = "" if finding.candidate_id is None else str(finding.candidate_id)
    return [finding.image, finding.kind, box, " or ".join(labels), finding.suspicion]
