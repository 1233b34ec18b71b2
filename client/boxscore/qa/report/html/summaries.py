"""Builds the summary at the top of each command's page, from what `--json` prints."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np

from boxscore.core.criteria import Criteria
from boxscore.core.findings import Confusion
from boxscore.core.results import Matching
from boxscore.core.rules import Rule
from boxscore.core.vocabulary import FINDING_KINDS
from boxscore.core.wording import counted
from boxscore.qa.report.html.attribute_tables import attribute_tables
from boxscore.qa.report.html.banners import hint_banners, verdict_banners
from boxscore.qa.report.html.content import ROWS, Document, Filters, Summary, Table, Total
from boxscore.qa.report.html.criteria import criteria_tables, criteria_terms
from boxscore.qa.report.html.examples import EXAMPLE, habits_to_show
from boxscore.qa.report.html.precision import precision_total
from boxscore.qa.report.html.tracking_scores import TRACKING_TERMS, tracking_table, tracking_totals
from boxscore.qa.report.html.wording import class_confusion, score_text
from boxscore.qa.report.uncertainty import UnsettledRule

Workload: TypeAlias = tuple[str, int, int]
"""An annotator's name, their number of findings, and their number of boxes."""

_RATES = {
    "f1": ("F1", "precision and recall in one number"),
    "precision": ("Precision", "of the candidate's boxes, the share that match"),
    "recall": ("Recall", "of the reference's boxes, the share that are matched"),
    "mean_iou": ("Mean IoU", "how closely the matches overlap"),
}
"""The title and the explanation of each rate, by its key in JSON."""
_COUNTS = {
    "tp": ("Matched", "pairs of one class, close enough"),
    "fp": ("False", "the candidate's boxes with no match"),
    "fn": ("Missed", "the reference's boxes with no match"),
}
"""The title and the explanation of each count, by its key in JSON."""
_RATE_HEADER = ["F1", "precision", "recall", "mean IoU"]
_IOU = {"IoU": "the area that two boxes share, over the area that they cover: 0 to 1"}
"""An entry for the page's glossary. The next two constants hold more."""
_INTERVAL = {"95%": "the interval in which the number would likely fall on other such images"}
_TEAM_RATES = {
    "precision": "of an annotator's boxes, the share that match the others'",
    "recall": "of the others' objects, the share that the annotator matched",
    "F1": _RATES["f1"][1],
}


def comparison_summary(
    report: Document,
    confusions: Sequence[Confusion],
    rules: Sequence[Rule],
    unsettled: Sequence[UnsettledRule],
) -> Summary:
    """Builds the top of the page of `compare`.

    `unsettled` has the rules whose bound lies within the 95% interval.
    """
    reference, candidate, ap = report["reference"], report["candidate"], report["ap"]
    bounds = [rule.bound for rule in rules if 0 < rule.bound < 1]
    criteria, is_empty = Criteria(**report["criteria"]), not any(report[key] for key in _COUNTS)
    criteria = criteria._replace(ignore_classes=tuple(criteria.ignore_classes))
    totals = [
        Total(
            name,
            score_text(report[key], bounds),
            meaning,
            _interval_text(report["intervals"].get(key), bounds),
        )
        for key, (name, meaning) in _RATES.items()
    ]
    totals += [Total(name, f"{report[key]:,}", meaning) for key, (name, meaning) in _COUNTS.items()]
    if ap:
        totals.append(precision_total(ap, report["iou"], bounds))

    if tracking := report["tracking"]:
        totals += tracking_totals(tracking, bounds)

    def cells(tally: Document) -> list[str]:
        """Returns a tally's rates and counts as the cells of a table row."""
        return _rate_cells(tally, bounds) + [f"{tally[key]:,}" for key in _COUNTS]

    header = [*_RATE_HEADER, "matched", "false", "missed"]
    classes = sorted(report["classes"].items(), key=lambda item: _worst_first(item[1]))
    parts = {f"IoU {iou}": tally for iou, tally in report["thresholds"].items()}
    parts |= {
        f"{size} boxes": one for size, one in report["sizes"].items() if one["f1"] is not None
    }
    mix_ups = _links("topic", (class_confusion(*one[:2]) for one in confusions[:ROWS]))
    tables = [
        *_annotator_table(report["annotators"], bounds),
        *([tracking_table(tracking, bounds)] if tracking else []),
        Table(
            "Classes",
            len(classes),
            ["class", *header, *(["AP"] if ap else [])],
            [
                [name, *cells(tally), *([score_text(ap["classes"][name])] if ap else [])]
                for name, tally in classes[:ROWS]
            ],
            "lowest F1 first",
            links={0: _links("label", (name for name, _ in classes[:ROWS]))},
        ),
        Table(
            "Confused classes",
            len(confusions),
            ["class", "labelled as", "boxes"],
            [[true, given, f"{boxes:,}"] for true, given, boxes in confusions[:ROWS]],
            "most frequent first",
            (0, 1),
            {0: mix_ups, 1: mix_ups},
        ),
        *attribute_tables(report["attributes"], report["annotators"], bounds),
        *criteria_tables(criteria, ROWS),
        Table(
            "By threshold and size",
            len(parts),
            ["totals for", *header],
            [[name, *cells(tally)] for name, tally in parts.items()],
            "",
        ),
    ]
    return Summary(
        title="Comparison",
        subject=(
            f"The candidate {candidate['source']} ({counted(candidate['boxes'], 'box')}) "
            f"against the reference {reference['source']} ({counted(reference['boxes'], 'box')}), "
            f"on {counted(report['images'], 'image')} at IoU {report['iou']:g}"
            + ("." if criteria.is_plain else ", and by the criteria below.")
        ),
        sources=[reference["source"], candidate["source"]],
        banners=hint_banners(report)
        + verdict_banners(report["verdict"], bounds, unsettled, is_empty),
        totals=totals,
        tables=tables,
        notes=report["notes"],
        terms={
            "reference": "the set that is taken as right",
            "candidate": "the set that is judged",
            **_IOU,
            **_INTERVAL,
            "small, large": "under 32² pixels of area, and from 96²",
            "other pairs": "wrong labels, misplaced boxes and duplicates",
            **criteria_terms(criteria),
            **(TRACKING_TERMS if tracking else {}),
        },
        why_empty="There is no box: check that these are the right files." if is_empty else None,
        habits=habits_to_show(report["annotators"]),
    )


def iou_histogram(matching: Matching) -> dict[str, list[int]]:
    """Counts the IoUs of the "matches", and of the "others" among the pairs, in 20 equal bins."""
    others = matching.finding_scores[matching.findings[:, 0] != FINDING_KINDS["loose"], 0]
    pairs = {"matches": matching.match_ious, "others": others[~np.isnan(others)]}
    return {
        name: np.histogram(ious, np.arange(21) / 20)[0].tolist() for name, ious in pairs.items()
    }


def check_summary(
    report: Document, model: str | None, images_with_findings: int, workloads: Sequence[Workload]
) -> Summary:
    """Builds the top of the page of `check`. `model` names the predictions, if there were any."""
    source = report["source"]
    rows = [
        [name, score_text(findings / boxes if boxes else None), f"{findings:,}", f"{boxes:,}"]
        for name, findings, boxes in sorted(workloads, key=lambda one: -one[1] / max(one[2], 1))
    ]
    header = ["annotator", "findings a box", "findings", "boxes"]
    links = {0: _links("annotator", (row[0] for row in rows[:ROWS]))}
    annotators = Table("Annotators", len(rows), header, rows[:ROWS], "worst first", links=links)
    return Summary(
        title="Check",
        subject=f"{source}, checked " + ("by itself." if model is None else f"against {model}."),
        sources=[source, model or source],
        banners=hint_banners(report)
        + verdict_banners(report["verdict"], is_empty=not report["boxes"]),
        totals=[
            Total("Findings", f"{sum(report['findings'].values()):,}", "likely mistakes"),
            Total("Boxes", f"{report['boxes']:,}", "in the set"),
            Total("Images", f"{report['images']:,}", f"{images_with_findings:,} with findings"),
        ],
        tables=[annotators] if len(rows) > 1 else [],
        notes=report["notes"],
        terms={"suspicion": "a rank from 0 to 1 of how likely this is a mistake", **_IOU},
        why_empty=None
        if report["boxes"]
        else "There is no box: check that this is the right file.",
    )


def agreement_summary(
    agreement: Document, bounds: Sequence[float], disputed_images: int
) -> Summary:
    """Builds the top of the page of `agree`. `bounds` has the numbers that its rules set."""
    pairs = sorted(agreement["pairs"], key=_worst_first)
    rows = [
        [
            *(one["first"], one["second"], f"{one['images']:,}"),
            *(score_text(one["f1"], bounds), score_text(one["mean_iou"])),
            *(f"{one['tp']:,}", f"{one['fp'] + one['fn']:,}"),
        ]
        for one in pairs[:ROWS]
    ]
    header = ["annotator", "with", "images", "F1", "mean IoU", "matched", "unmatched"]
    return Summary(
        title="Agreement",
        subject=(
            f"{counted(len(agreement['annotators']), 'annotator')} at IoU {agreement['iou']:g}, "
            "each pair on the images that both did."
        ),
        sources=[],
        banners=hint_banners(agreement) + verdict_banners(agreement["verdict"], bounds),
        totals=[
            Total(
                "F1",
                score_text(agreement["f1"], bounds),
                "the share of boxes that match, over all pairs",
                _interval_text(agreement["interval"], bounds),
            ),
            Total("Mean IoU", score_text(agreement["mean_iou"]), _RATES["mean_iou"][1]),
            Total("Disputed images", f"{disputed_images:,}", "on which annotators differ"),
        ],
        tables=[
            *_annotator_table(agreement["ranking"], bounds, " against the others"),
            Table("Pairs", len(pairs), header, rows, "lowest F1 first", (0, 1)),
            *attribute_tables(agreement["attributes"], agreement["ranking"], bounds, False),
        ],
        notes=agreement["notes"],
        terms=_IOU | _TEAM_RATES | _INTERVAL,
        habits=habits_to_show(agreement["ranking"]),
    )


def merge_summary(merged: Document) -> Summary:
    """Builds the top of the page of `merge`."""
    disputed, people = merged["disputed"], counted(len(merged["annotators"]), "annotator")
    middle = Total(
        "Unanimous", f"{merged['unanimous']:,}", "drawn by all who did the image, as one class"
    )
    if accepted := merged["decided"]["accepted"]:
        middle = Total("Accepted", f"{accepted:,}", "disputes whose change is in the merged set")
    return Summary(
        title="Merge",
        subject=f"The work of {people} on {counted(merged['images'], 'image')}, made one set.",
        sources=[],
        banners=hint_banners(merged),
        totals=[
            Total("Boxes", f"{merged['boxes']:,}", "in the merged set"),
            middle,
            Total(
                "Disputes", f"{sum(disputed.values()):,}", "objects and values on which they differ"
            ),
        ],
        tables=[
            *_annotator_table(merged["annotators"], [], " against the others"),
            *attribute_tables({}, merged["annotators"], [], False),
        ],
        notes=merged["notes"],
        terms=_IOU | _TEAM_RATES,
        habits=habits_to_show(merged["annotators"]),
    )


def _annotator_table(
    cards: Sequence[Document], bounds: Sequence[float], basis: str = ""
) -> list[Table]:
    """Returns a list with the table of annotators' scorecards, or an empty one if under two.

    `basis` ends the table's title. No rate is rounded across one of the `bounds`.
    """
    rows = [
        [one["name"], *_rate_cells(one, bounds), f"{one['images']:,}", one["typical"] or ""]
        for one in cards[:ROWS]
    ]
    header = ["annotator", *_RATE_HEADER, "images", "typical mistake"]
    names, habits = [row[0] for row in rows], habits_to_show(cards)
    examples = [{"annotator": one, "kind": EXAMPLE} if one in habits else None for one in names]
    links = {0: _links("annotator", names), 6: examples}
    table = Table(f"Annotators{basis}", len(cards), header, rows, "worst first", (0, 6), links)
    return [table] if len(cards) > 1 else []


def _links(name: str, values: Iterable[str]) -> list[Filters | None]:
    """Returns the links of a column whose cells each give the filter `name` one of the values."""
    return [{name: value} for value in values]


def _rate_cells(tally: Document, bounds: Sequence[float]) -> list[str]:
    """Writes a tally's F1, precision, recall and mean IoU, rounding none across the `bounds`."""
    return [score_text(tally[key], bounds) for key in _RATES]


def _interval_text(interval: Sequence[float] | None, bounds: Sequence[float]) -> str | None:
    """Writes an interval as in "0.812 to 0.874", rounding neither end across the `bounds`."""
    return " to ".join(score_text(end, bounds) for end in interval) if interval else None


def _worst_first(tally: Document) -> tuple[object, ...]:
    """Returns the key that sorts tallies by rising F1, with an undefined F1 last."""
    return tally["f1"] is None, tally["f1"], -tally["fp"] - tally["fn"]
