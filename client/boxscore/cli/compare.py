"""The command `boxscore compare`."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from boxscore.cli.annotation_options import (
    ANNOTATIONS,
    FILE_FORMAT,
    joining_options,
    min_f1_option,
    read_all,
    summary_options,
    unshared_image_options,
)
from boxscore.cli.compare_summary import print_comparison
from boxscore.cli.connection import with_client
from boxscore.cli.gate import exit_if_failed, min_f1_rule, require_option
from boxscore.cli.outputs import (
    check_review_outputs,
    review_output_options,
    where_to_look,
    write_review_outputs,
)
from boxscore.cli.spec_options import matching_options, spec_option
from boxscore.cli.summary_output import print_summary
from boxscore.cli.terminal import progress_bar
from boxscore.qa.jobs.compare import GROUPINGS, comparison_rules
from boxscore.qa.jobs.inputs import CompareKeywords
from boxscore.qa.scoring.ap import PROTOCOLS, precision_options
from boxscore.sdk.client import Client


@click.command()
@click.argument("reference", type=ANNOTATIONS)
@click.argument("candidate", type=ANNOTATIONS)
@require_option("car:recall>=0.95")
@min_f1_option
@click.option(
    "--by", type=click.Choice(GROUPINGS), help="Score each of the candidate's annotators."
)
@click.option("--ap", is_flag=True, default=None, help="Add average precision and recall.")
@click.option(
    "--ap-protocol",
    type=click.Choice(PROTOCOLS),
    help="Whose rules AP follows: COCO's (the default), or those of Pascal VOC and DOTA, with 11 "
    "points (voc07) or all points (voc). Implies --ap.",
)
@click.option(
    "--max-detections",
    type=int,
    metavar="N",
    help="How many boxes of a class on an image AP takes, in place of COCO's 100. Implies --ap.",
)
@review_output_options
@summary_options
@click.option("--reference-format", type=FILE_FORMAT, help="The reference's file format.")
@click.option("--candidate-format", type=FILE_FORMAT, help="The candidate's file format.")
@click.option(
    "--reference-annotator",
    metavar="WHO",
    help="Whose boxes in the reference to use: a name, an id, an e-mail address, "
    '"ground-truth", "predictions" or "all".',
)
@click.option(
    "--candidate-annotator",
    metavar="WHO",
    help="Whose boxes in the candidate to use, chosen as with --reference-annotator.",
)
@matching_options
@joining_options
@unshared_image_options
@spec_option(CompareKeywords)
@with_client
def compare(
    client: Client,
    reference: Path,
    candidate: Path,
    findings: Path | None,
    findings_as: str | None,
    html: Path | None,
    all_images: bool,
    as_json: bool,
    top: int | None,
    file_format: str | None,
    reference_format: str | None,
    candidate_format: str | None,
    reference_annotator: str | None,
    candidate_annotator: str | None,
    require: tuple[str, ...],
    min_f1: float | None,
    **options: Any,
) -> None:
    """Find the boxes of CANDIDATE to fix, taking REFERENCE as right.

    Each is a file, a folder or a zip archive of annotations, in any format that --format lists.

    \b
    Examples:
      boxscore compare gold.json vendor/ --findings fix.csv --html report.html
      boxscore compare gold.json team.csv --by annotator --require "recall>=0.95"
      boxscore compare gold.xml delivery.xml --spec spec.toml
      boxscore compare gold.json detections.json --ap --json
      boxscore compare export.json export.json \\
          --reference-annotator all --candidate-annotator predictions
    """
    rules = [*require, *min_f1_rule(min_f1)]
    # The rules are checked before the files are read, which may take long.
    precision = precision_options(options["ap"], options["ap_protocol"], options["max_detections"])
    comparison_rules(rules, precision is not None)
    paths = (
        (reference, reference_format or file_format),
        (candidate, candidate_format or file_format),
    )
    reference_set, candidate_set = read_all(paths, options)
    check_review_outputs(findings, findings_as, html, [reference_set, candidate_set], options)
    reference_set = (
        reference_set if reference_annotator is None else reference_set.by(reference_annotator)
    )
    candidate_set = (
        candidate_set if candidate_annotator is None else candidate_set.by(candidate_annotator)
    )
    with progress_bar("Matching") as progress:
        report = client.compare(
            reference_set, candidate_set, require=rules, progress=progress, **options
        )
        report.totals  # noqa: B018 (with --ap, the matching is done on first use)
    write_review_outputs(report, findings, findings_as, html, options["images"], all_images)
    summary = partial(print_comparison, report, where_to_look(findings, html))
    print_summary(report, summary, as_json, top)
    exit_if_failed(report.verdict, min_f1, report.totals.is_empty)
