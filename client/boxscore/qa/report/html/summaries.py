"""Builds the summary at the top of each command's page, from what `--json` prints."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from boxscore.core.findings import Confusion
from boxscore.core.results import Matching
from boxscore.core.rules import Rule
from boxscore.core.tally import RATES
from boxscore.core.vocabulary import FINDING_KINDS
from boxscore.core.wording import counted
from boxscore.qa.report.html.content import Banner, Summary, Table, Total
from boxscore.qa.report.html.wording import score_text
from boxscore.qa.report.meanings import UNDEFINED
from boxscore.qa.report.uncertainty import UnsettledRule

Document: TypeAlias = Mapping[str, Any]
"""A result or a part of one, as its `as_dict` returns it."""
Workload: TypeAlias = tuple[str, int, int]
"""An annotator's name, their number of findings, and their number of boxes."""

ROWS = 5000
"""The most rows that a table on the page holds."""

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
    bounds = [rule.bound for rule in rules if rule.name in RATES]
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
        totals.append(
            Total("AP", score_text(ap["ap"]), "COCO's average precision, at IoU 0.5 to 0.95")
        )

    def cells(tally: Document) -> list[str]:
        """Returns a tally's rates and counts as the cells of a table row."""
        return _rate_cells(tally, bounds) + [f"{tally[key]:,}" for key in _COUNTS]

    header = [*_RATE_HEADER, "matched", "false", "missed"]
    classes = sorted(report["classes"].items(), key=lambda item: _worst_first(item[1]))
    parts = {f"IoU {iou}": tally for iou, tally in report["thresholds"].items()}
    parts |= {
        f"{size} boxes": one for size, one in report["sizes"].items() if one["f1"] is not None
    }
    tables = [
        *_annotator_table(report["annotators"], bounds),
        Table(
            "Classes",
            len(classes),
            ["class", *header, *(["AP"] if ap else [])],
            [
                [name, *cells(tally), *([score_text(ap["classes"][name])] if ap else [])]
                for name, tally in classes[:ROWS]
            ],
            "lowest F1 first",
            filter="label",
        ),
        Table(
            "Confused classes",
            len(confusions),
            ["class", "labelled as", "boxes"],
            [[true, given, f"{boxes:,}"] for true, given, boxes in confusions[:ROWS]],
            "most frequent first",
            (0, 1),
            "label",
        ),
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
            f"on {counted(report['images'], 'image')} at IoU {report['iou']:g}."
        ),
        sources=[reference["source"], candidate["source"]],
        banners=_hint_banners(report) + _verdict_banners(report["verdict"], bounds, unsettled),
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
        },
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
    annotators = Table(
        "Annotators", len(rows), header, rows[:ROWS], "worst first", (0,), "annotator"
    )
    return Summary(
        title="Check",
        subject=f"{source}, checked " + ("by itself." if model is None else f"against {model}."),
        sources=[source, model or source],
        banners=_hint_banners(report) + _verdict_banners(report["verdict"]),
        totals=[
            Total("Findings", f"{sum(report['findings'].values()):,}", "likely mistakes"),
            Total("Boxes", f"{report['boxes']:,}", "in the set"),
            Total("Images", f"{report['images']:,}", f"{images_with_findings:,} with findings"),
        ],
        tables=[annotators] if len(rows) > 1 else [],
        notes=report["notes"],
        terms={"suspicion": "a rank from 0 to 1 of how likely this is a mistake", **_IOU},
    )


def agreement_summary(agreement: Document, min_f1: float | None, disputed_images: int) -> Summary:
    """Builds the top of the page of `agree`. `min_f1` is the F1 that each pair had to reach."""
    bounds = [] if min_f1 is None else [min_f1]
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
        banners=_hint_banners(agreement) + _verdict_banners(agreement["verdict"], bounds),
        totals=[
            Total(
                "F1",
                score_text(agreement["f1"], bounds),
                "the share of boxes that match, over all pairs",
                _interval_text(agreement["interval"], bounds),
            ),
            Total("Mean IoU", score_text(agreement["mean_iou"]), _RATES["mean_iou"][1]),
            Total("Disputed images", f"{disputed_images:,}", "with a box that has no match"),
        ],
        tables=[
            *_annotator_table(agreement["ranking"], bounds, " against the others"),
            Table("Pairs", len(pairs), header, rows, "lowest F1 first", (0, 1)),
        ],
        notes=agreement["notes"],
        terms=_IOU | _TEAM_RATES | _INTERVAL,
    )


def merge_summary(merged: Document) -> Summary:
    """Builds the top of the page of `merge`."""
    disputed, people = merged["disputed"], counted(len(merged["annotators"]), "annotator")
    agreed = merged["boxes"] - disputed["label"] - disputed["overlooked"]
    return Summary(
        title="Merge",
        subject=f"The work of {people} on {counted(merged['images'], 'image')}, made one set.",
        sources=[],
        banners=_hint_banners(merged),
        totals=[
            Total("Boxes", f"{merged['boxes']:,}", "in the merged set"),
            Total("Unanimous", f"{agreed:,}", "drawn by all who did the image, as one class"),
            Total("Disputes", f"{sum(disputed.values()):,}", "objects on which they differ"),
        ],
        tables=_annotator_table(merged["annotators"], [], " against the others"),
        notes=merged["notes"],
        terms=_IOU | _TEAM_RATES,
    )


def _hint_banners(outcome: Document) -> list[Banner]:
    """Returns a banner for each of a result's hints."""
    return [Banner("hint", "Check this first", [one["message"]]) for one in outcome["hints"]]


def _verdict_banners(
    verdict: Document | None, bounds: Sequence[float] = (), unsettled: Sequence[UnsettledRule] = ()
) -> list[Banner]:
    """Returns the banner that says which rules passed and failed, or none if there are no rules.

    No value is rounded across one of the `bounds`. The rules in `unsettled` get a warning.
    """
    if verdict is None:
        return []
    rulings, lines = sorted(verdict["rules"], key=lambda one: one["passed"]), []
    for one in rulings[:ROWS]:
        value = one["value"]
        found = f"{value:,}" if isinstance(value, int) else score_text(value, bounds)
        lines.append(
            f"{one['rule']} {'holds' if one['passed'] else 'does not hold'}: "
            + f"it is {UNDEFINED if value is None else found}"
            + "".join(f". That is {own.warning}" for own in unsettled if own.rule == one["rule"])
            + "."
        )
    failed, rules = sum(not one["passed"] for one in rulings), counted(len(rulings), "rule")
    if failed:
        return [Banner("failed", f"Failed {failed:,} of {rules}", lines)]
    return [Banner("passed", f"Passed {rules}", lines)]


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
    table = Table(
        f"Annotators{basis}", len(cards), header, rows, "worst first", (0, 6), "annotator"
    )
    return [table] if len(cards) > 1 else []


def _rate_cells(tally: Document, bounds: Sequence[float]) -> list[str]:
    """Writes a tally's F1, precision, recall and mean IoU, rounding none across the `bounds`."""
    return [score_text(tally[key], bounds) for key in _RATES]


def _interval_text(interval: Sequence[float] | None, bounds: Sequence[float]) -> str | None:
    """Writes an interval as in "0.812 to 0.874", rounding neither end across the `bounds`."""
    return " to ".join(score_text(end, bounds) for end in interval) if interval else None


def _worst_first(tally: Document) -> tuple[object, ...]:
    """Returns the key that sorts tallies by rising F1, with an undefined F1 last."""
    return tally["f1"] is None, tally["f1"], -tally["fp"] - tally["fn"]
