"""`boxscore compare`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from boxscore.cli.annotation_options import (
    ANNOTATIONS,
    FILE_FORMAT,
    GATE_FAILED,
    matching_options,
    passes_gate,
    read_all,
    summary_options,
)
from boxscore.cli.connection import with_client
from boxscore.cli.summary_output import (
    TALLY_HEADER,
    Printer,
    print_json,
    ranking_title,
    tally_cells,
)
from boxscore.cli.terminal import printable, progress_bar
from boxscore.core.types import StrPath
from boxscore.errors import InvalidRequestError
from boxscore.qa.alignment import UNLISTED_IMAGES
from boxscore.qa.report import Report
from boxscore.qa.report.output import check_output
from boxscore.qa.wording import MEANINGS, counted
from boxscore.sdk.client import Client

_OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)


@click.command()
@click.argument("reference", type=ANNOTATIONS)
@click.argument("candidate", type=ANNOTATIONS)
@click.option("--findings", type=_OUTPUT, help="Write every finding to this CSV file.")
@click.option("--html", type=_OUTPUT, help="Write a report page; --images adds the pictures.")
@summary_options
@click.option("--reference-format", type=FILE_FORMAT, help="--format for the reference alone.")
@click.option("--candidate-format", type=FILE_FORMAT, help="--format for the candidate alone.")
@click.option(
    "--reference-annotator",
    metavar="WHO",
    help='Whose boxes to take: a name or id, an e-mail, "ground-truth", "predictions" or "all".',
)
@click.option("--candidate-annotator", metavar="WHO", help="The same for the candidate.")
@matching_options
@click.option(
    "--unlisted-images",
    type=click.Choice(UNLISTED_IMAGES),
    help="Leave the images that only the candidate has unscored, or count their boxes as extra.",
)
@click.option("--common-images-only", is_flag=True, help="Score only images that both sets have.")
@with_client
def compare(
    client: Client,
    reference: Path,
    candidate: Path,
    findings: Path | None,
    html: Path | None,
    as_json: bool,
    top: int,
    format: str | None,
    reference_format: str | None,
    candidate_format: str | None,
    reference_annotator: str | None,
    candidate_annotator: str | None,
    annotator_field: str | None,
    min_f1: float | None,
    **options: Any,
) -> None:
    """Find the boxes of CANDIDATE to fix, taking REFERENCE as right.

    Each is a file or folder of COCO, YOLO, Pascal VOC, CVAT, Label Studio or CSV annotations.

    \b
    Examples:
      boxscore compare gold.json vendor/ --findings fix.csv --html report.html
      boxscore compare gold.json detections.json --min-confidence 0.3 --min-f1 0.9 --json
      boxscore compare export.json export.json \\
          --reference-annotator all --candidate-annotator predictions
    """
    paths = (reference, reference_format or format), (candidate, candidate_format or format)
    ours, theirs = read_all(paths, options["classes"], annotator_field)
    # Before the matching, so that a slip costs little time and neither file is written.
    named = (options[name] for name in ("classes", "rename_images", "rename_classes"))
    _check_outputs(findings, html, [*ours.files, *theirs.files, *filter(None, named)])
    ours = ours if reference_annotator is None else ours.by(reference_annotator)
    theirs = theirs if candidate_annotator is None else theirs.by(candidate_annotator)
    with progress_bar("Matching") as progress:
        report = client.compare(ours, theirs, progress=progress, **options)
    if findings:
        with progress_bar("Writing the findings") as progress:
            report.write_csv(findings, progress=progress)
    if html:
        with progress_bar("Writing the page") as progress:
            report.write_html(html, images=options["images"], progress=progress)
    if as_json:
        print_json(report.as_dict(top))
    else:
        _print_summary(report, top)
    for path in filter(None, (findings, html)):
        click.echo(f"Wrote {printable(str(path))}", err=True)
    if not passes_gate(report.f1, min_f1):
        sys.exit(GATE_FAILED)


def _check_outputs(findings: Path | None, html: Path | None, inputs: Sequence[StrPath]) -> None:
    if findings and html and findings.resolve() == html.resolve():
        raise InvalidRequestError(f"{html} would be overwritten; name another output file")
    for path, content in ((findings, "CSV"), (html, "HTML")):
        if path:
            check_output(path, content, inputs)


def _print_summary(report: Report, top: int) -> None:
    printer, alignment = Printer(), report.alignment
    printer.hints(hint.message for hint in report.hints)
    printer.lines(
        [
            f"Reference: {alignment.reference.source}, {counted(len(alignment.reference), 'box')}",
            f"Candidate: {alignment.candidate.source}, {counted(len(alignment.candidate), 'box')}",
            f"Compared on {counted(len(alignment.images), 'image')} at IoU {report.iou:g}",
        ]
    )
    printer.notes(report.notes)
    printer.table(TALLY_HEADER, [tally_cells(report.totals)])
    kinds = [(kind, count, MEANINGS[kind]) for kind, count in report.counts.items() if count]
    printer.table(["finding", "count", ""], kinds)
    printer.lines([] if kinds else ["No findings."], "green")
    printer.table(
        [ranking_title("class", top, len(report.classes)), *TALLY_HEADER],
        [[name, *tally_cells(tally)] for name, tally in report.worst_classes(top).items()],
    )
    printer.table(["most confused", "labelled as", "boxes"], report.confusions(top))
    printer.table(
        [
            ranking_title("worst images", top, len(report.ranked_images)),
            "findings",
            "tp",
            "fp",
            "fn",
        ],
        [[name, count, *tally_cells(tally)[:3]] for name, count, tally in report.worst_images(top)],
    )
