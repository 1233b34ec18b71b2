"""Prints the summary of `boxscore compare`."""

from collections.abc import Sequence

from boxscore.cli.gate import print_verdict
from boxscore.cli.summary_output import TALLY_HEADER, Cell, Printer, ranking_title, tally_cells
from boxscore.core.wording import counted, listed
from boxscore.qa.report import Report
from boxscore.qa.report.track_findings import TrackFindings
from boxscore.qa.scoring.ap import AveragePrecision
from boxscore.qa.scoring.tracking.scores import TRACKING_NAMES, Tracking

_NAMES = {"precision": "precision", "recall": "recall", "f1": "F1"}
"""The title of each rate that has a confidence interval, by its key."""


def print_comparison(report: Report, where: str, printer: Printer, top: int) -> None:
    """Adds a comparison's summary to the printer, with at most `top` rows in each ranking.

    `where` is the sentence that tells the user where to find all findings.
    """
    alignment, is_team = report.alignment, len(report.annotators) > 1
    reference, candidate = alignment.distinct.reference, alignment.candidate
    printer.hints([hint.message for hint in report.hints])
    print_verdict(printer, report.verdict, _next_step(report, where), report.unsettled)
    printer.lines([str(report.since)] if report.since else [], "bold")
    printer.lines(
        [
            f"Reference: {reference.source}, {counted(len(reference), 'box')}",
            f"Candidate: {candidate.source}, {counted(len(candidate), 'box')}",
        ]
    )
    printer.notes(report.notes)
    _print_totals(report, printer)
    if report.ap:
        _print_ap(report.ap, printer)
    if report.tracking:
        _print_tracking(report.tracking, printer, top)
    printer.attributes(report.attributes, top)
    printer.counts("finding", report.counts, report.findings.meanings)
    if is_team:
        printer.scorecards(report.annotators, top)
    else:
        printer.table(
            [
                ranking_title("class", top, len(report.classes)),
                *TALLY_HEADER,
                *(["AP"] if report.ap else []),
            ],
            [
                [name, *tally_cells(tally), *([report.ap.classes[name]] if report.ap else [])]
                for name, tally in report.worst_classes(top).items()
            ],
        )
    if confusions := report.confusions(min(top, 3)):
        pairs = listed([f"{true} as {given} ({boxes:,})" for true, given, boxes in confusions])
        printer.lines([f"Most confused: {pairs}"], joined=True)
    if report.track_findings:
        print_track_findings(report.track_findings, printer, top)
        return
    printer.table(
        [
            ranking_title("worst images", top, report.images_with_findings),
            "findings",
            *TALLY_HEADER[:3],
        ],
        [[name, count, *tally_cells(tally)[:3]] for name, count, tally in report.worst_images(top)],
    )


def print_track_findings(runs: TrackFindings, printer: Printer, top: int) -> None:
    """Adds a table of the first `top` things to fix in videos."""
    shown = list(runs[:top])
    has_team = len({one.annotator for one in shown}) > 1
    printer.table(
        [
            ranking_title("track finding", top, len(runs)),
            *("boxes", "class", "video"),
            *(["annotator"] if has_team else []),
        ],
        [
            [
                *(one.description, one.boxes, one.label or "", one.sequence or ""),
                *([one.annotator or ""] if has_team else []),
            ]
            for one in shown
        ],
    )


def _next_step(report: Report, where: str) -> str:
    """Returns the summary's headline, which tells the user what to do next.

    `where` is the sentence that says where to find all findings.
    """
    if report.totals.is_empty:
        return "No box was scored: check that these are the right files."
    if not report.findings:
        return "No findings."
    if report.hints:
        return "Next: settle the above, and compare again."
    findings, images = counted(len(report.findings), "finding"), report.images_with_findings
    step = f"fix {findings} on {counted(images, 'image')}. {where}"
    if runs := report.track_findings:
        to_fix = counted(len(runs), "track finding")
        step = f"fix {to_fix}, made of {findings} on {counted(images, 'frame')}. {where}"
    if len(report.annotators) > 1 and (worst := report.annotators[0]).typical:
        return f"Next: talk to {worst.name}, who {worst.typical}. Then {step}"
    return f"Next: {step}"


def _print_totals(report: Report, printer: Printer) -> None:
    """Adds the table of totals by IoU threshold and box size, and the 95% intervals."""
    images = counted(len(report.alignment.distinct.images), "image")
    terms = f"at IoU {report.iou:g}" if report.criteria.is_plain else "by the spec"
    parts = {f"{terms}, on {images}": report.totals}
    if report.criteria.is_plain:
        others = report.thresholds.items()
        parts |= {f"at IoU {iou:g}": one for iou, one in others if iou != report.iou}
    if len(sizes := {name: one for name, one in report.sizes.items() if not one.is_empty}) > 1:
        parts |= {f"{name} boxes": one for name, one in sizes.items()}
    printer.table([*TALLY_HEADER, ""], [[*tally_cells(one), name] for name, one in parts.items()])
    spans = [
        f"{_NAMES[name]} {one.low:.3f} to {one.high:.3f}"
        for name, one in report.intervals.items()
        if one
    ]
    if spans:
        printer.lines([f"95% intervals: {', '.join(spans)}"], joined=True)


def _print_tracking(tracking: Tracking, printer: Printer, top: int) -> None:
    """Adds the table of tracking scores, in total and for the `top` videos of the lowest HOTA."""
    titles = "HOTA", "DetA", "AssA", "LocA", "IDF1", "IDP", "IDR", "MOTA", "MOTP"
    videos = sorted(tracking.sequences.items(), key=lambda item: item[1].hota)
    rows = videos
    if len(videos) > 1:
        rows = [(f"all {len(videos):,} videos", tracking), *videos[:top]]
    printer.table(
        [*titles, "switches", "fragments", ""],
        [[*(getattr(one, key) for key in TRACKING_NAMES), name] for name, one in rows],
    )


def _print_ap(ap: AveragePrecision, printer: Printer) -> None:
    """Adds the table of the protocol's numbers, and the confidence that gives the best F1."""
    numbers: Sequence[Cell] = list(ap.as_dict().values())[:12]
    titles = ["AP", "AP50", "AP75", "APs", "APm", "APl"]
    titles += ["AR1", "AR10", f"AR{ap.max_detections or ''}", "ARs", "ARm", "ARl"]
    if ap.protocol != "coco":
        titles = [f"AP ({ap.protocol})", "AP50", "AP75"]
    printer.table(titles, [numbers[: len(titles)]])
    if ap.best_f1 is not None:
        best = f"--min-confidence {ap.best_confidence!r} gives the best F1, {ap.best_f1:.4f}"
        printer.lines([best], joined=True)
