"""Words findings for the page: what is wrong, and what to draw or change."""

from functools import partial
from typing import NamedTuple

import numpy as np

from boxscore.core.columns import Categorical
from boxscore.core.criteria import Criteria
from boxscore.core.options import GOOD_FROM, MISPLACED_IOU, SAME_BOX_IOU, TIGHT_IOU
from boxscore.core.results import ABSENT, Matching
from boxscore.core.types import Indices
from boxscore.core.vocabulary import ALL_FINDING_KINDS
from boxscore.qa.alignment import Alignment
from boxscore.qa.model.classes import UNLABELLED
from boxscore.qa.report.advice import ADVICE, INVALID_REFERENCE
from boxscore.qa.report.findings import Finding, Findings
from boxscore.qa.report.html.content import Item, ReviewItems, Shape
from boxscore.qa.report.html.criteria import loose_meaning, value_for
from boxscore.qa.report.html.examples import matched_boxes
from boxscore.qa.report.html.instructions import describe_box, describe_change
from boxscore.qa.report.html.wording import (
    alternating,
    class_confusion,
    quoted,
    score_text,
    value_confusion,
)

_COMPARISON_LEGEND = {"reference": "reference", "candidate": "candidate"}
"""What each line style stands for on the page of a comparison."""
_CHECK_LEGEND = {
    "reference": "the model's box, the first of two, or a track's course",
    "candidate": "the set's box",
}
"""What each line style stands for on the page of a check."""
_EVIDENCE = {
    **dict.fromkeys(("duplicate", "conflict", "repeated_id"), "box #{}"),
    **dict.fromkeys(("jump", "gap"), "on the track's course"),
}
"""The caption of the box that a check sets against the set's own, where it is no prediction."""
_CHECK_PHRASES = {
    "heading": "Images with findings, most suspect first",
    "latest": "Real among the last {count} decided: {real} ({share}%)",
}
"""The sentences that the page of a check has of its own."""
TOPIC_FIELDS = (
    *("kind", "reference_label", "candidate_label"),
    *("attribute", "reference_value", "candidate_value"),
)
"""The fields of a finding that `topics_of` takes."""
_CONFUSED_FIELDS = {
    "wrong_label": ("reference_label", "candidate_label"),
    "wrong_attribute": ("attribute", "reference_value", "candidate_value"),
}
"""The fields that say what was taken for what, for each kind of finding that is a confusion."""


def finding_items(
    findings: Findings, ranked: Indices, criteria: Criteria | None, matching: Matching | None = None
) -> ReviewItems:
    """Returns the findings as items for the page.

    `ranked` has the rows of the images with findings, worst first. A comparison gives its
    `criteria` and its `matching`, and a check gives neither.
    """
    alignment, keys = findings.alignment, findings.keys()

    def describe(rows: Indices) -> list[Item]:
        """Words the findings at these positions of the list."""
        images = keys.image[rows]
        columns = (
            alignment.images.in_pixels[images].tolist(),
            alignment.images.size[images].tolist(),
        )
        return [
            _FindingInImage(one, in_pixels, size, alignment).item(criteria)
            for one, in_pixels, size in zip(findings.take(rows), *columns, strict=True)
        ]

    return ReviewItems(
        alignment,
        ranked,
        keys,
        describe,
        "finding",
        {**findings.meanings, **loose_meaning(criteria)},
        findings.counts,
        _CHECK_LEGEND if criteria is None else _COMPARISON_LEGEND,
        ["candidate"] if criteria is None else list(_COMPARISON_LEGEND),
        "--findings FILE.csv writes them all.",
        is_ranked=criteria is None,
        phrases=_CHECK_PHRASES if criteria is None else {},
        topics=partial(_number_confusions, findings),
        drawn_boxes=None if matching is None else partial(matched_boxes, alignment, matching),
    )


def topics_of(
    kind: str,
    wanted: str | None,
    given: str | None,
    attribute: str | None,
    wanted_value: str | None,
    given_value: str | None,
) -> list[str]:
    """Returns the topics that a finding is listed under, from its classes and its attribute."""
    if attribute is not None:
        return [attribute, value_confusion(attribute, wanted_value, given_value)]
    return [class_confusion(wanted, given)] if kind == "wrong_label" else []


def _number_confusions(findings: Findings) -> Indices:
    """Numbers each finding's confusion of classes or of values, the most frequent first.

    Any other finding gets ABSENT.
    """
    kind = findings.keys().kind
    numbers, start = np.full(len(findings), ABSENT), 0
    for name, fields in _CONFUSED_FIELDS.items():
        is_confusion = kind == ALL_FINDING_KINDS[name]
        columns = findings.take(is_confusion).columns()
        group = np.zeros(np.count_nonzero(is_confusion), np.int64)
        for column in map(columns.get, fields):
            if isinstance(column, Categorical):
                group = np.unique(group << 32 | column.codes + 1, return_inverse=True)[1]
        # The numbers of the two kinds alternate, so that each has its share of the first.
        by_frequency = np.argsort(-np.bincount(group), kind="stable").argsort()
        numbers[is_confusion], start = 2 * by_frequency[group] + start, start + 1
    return numbers


class _FindingInImage(NamedTuple):
    """One finding, with what is needed about its image to word it."""

    finding: Finding
    in_pixels: bool
    """Whether the image's boxes are in pixels, and not in fractions."""
    size: list[float]
    """The image's width and height in pixels, or NaN if they are unknown."""
    alignment: Alignment

    def item(self, criteria: Criteria | None) -> Item:
        """Returns the finding as the page shows it. A check has no `criteria`."""
        one = self.finding
        labels = list(dict.fromkeys(filter(None, (one.reference_label, one.candidate_label))))
        details = (
            [] if one.suspicion is None else [f"suspicion {score_text(one.suspicion, digits=2)}"]
        )
        iou, tolerance = (
            value_for(criteria, name, one.reference_label) for name in ("iou", "edge_tolerance")
        )
        if one.kind == "loose" and tolerance is not None:
            details.append(_edge_text(one, tolerance))
        if one.iou is not None:
            bounds = MISPLACED_IOU, GOOD_FROM, TIGHT_IOU, SAME_BOX_IOU, iou or 0
            details.append(f"IoU {score_text(one.iou, bounds, 2)}")
        if one.confidence is not None:
            details.append(f"confidence {one.confidence:.3g}")
        shapes, title = self._shapes(), alternating(labels, " and ")
        if one.kind == "wrong_label":
            title = alternating(labels, " labelled as ")
        elif one.attribute is not None:
            title = alternating([one.attribute, *labels], " of this ")
        return Item(
            kind=one.kind,
            labels=labels,
            annotators=[one.annotator] if self.alignment.has_team and one.annotator else [],
            title=title,
            advice=self._advice(),
            details=" · ".join([*details, *(shape.name for shape in shapes)]),
            shapes=shapes,
            ids=[str(one.id)],
            topics=topics_of(*(getattr(one, name) for name in TOPIC_FIELDS)),
            status=one.status,
        )

    def _shapes(self) -> list[Shape]:
        """Returns the finding's one or two boxes to draw, each with a caption that gives its id."""
        one, shapes = self.finding, []
        candidate, reference = f"candidate #{one.candidate_id}", f"reference #{one.reference_id}"
        if one.suspicion is not None:
            candidate = f"box #{one.candidate_id}"
            reference = _EVIDENCE.get(one.kind, "prediction #{}").format(one.reference_id)
        if one.candidate_box:
            shapes.append(Shape("candidate", candidate, one.candidate_box))
        if one.reference_box:
            shapes.append(Shape("reference", reference, one.reference_box))
        return shapes

    def _advice(self) -> str:
        """Returns the sentences that tell the annotator how to mend the finding."""
        one, in_pixels, box_format = self.finding, self.in_pixels, self.alignment.box_format
        box, goal = one.candidate_box or (), one.reference_box or ()
        wanted, given = (
            quoted(self.alignment.candidate.own_names.get(label or "", label))
            for label in (one.reference_label, one.candidate_label)
        )
        if one.attribute is not None:
            return _attribute_advice(one.attribute, one.reference_value, one.candidate_value)
        advice = INVALID_REFERENCE if one.kind == "invalid" and not box else ADVICE[one.kind]
        is_in_place = one.kind == "wrong_label" and (one.iou or 0) >= TIGHT_IOU
        needs_move = advice.shows_reference and box and not is_in_place
        move = describe_change(box, goal, box_format, in_pixels) if needs_move else ""
        width, height = self.size
        text = advice.instruction.format(
            wanted=wanted,
            given=given,
            cause=one.cause,
            place=describe_box(box or goal, box_format, in_pixels, self.alignment.is_inclusive),
            change=move[:1].upper() + move[1:],
            of_class="" if self.alignment.classes == [UNLABELLED] else f" of class {wanted}",
            then_change=f" Then {move}." if move else "",
            of_size=f" of {width:g} × {height:g} px" if in_pixels and width > 0 else "",
        )
        if advice.trusts_reference and one.suspicion is not None:
            return f"If the model is right, {text[0].lower()}{text[1:]}"
        return text


def _attribute_advice(attribute: str, wanted: str | None, given: str | None) -> str:
    """Says how to mend an attribute. Either value may be None, if the attribute is not set."""
    name = quoted(attribute)
    if wanted and given:
        return f"Change {name} from {quoted(given)} to {quoted(wanted)}."
    if wanted:
        return f"Set {name} to {quoted(wanted)}. It has no value."
    return f"Clear {name}, which is {quoted(given)}."


def _edge_text(finding: Finding, tolerance: float) -> str:
    """Says how far a loose box's worst edge is off, against the pixels that the spec allows."""
    moves = [abs(one) for one in finding.move or () if one is not None]
    if not moves:
        return f"an edge is over {tolerance:g} px off"
    worst = max(moves)
    pixels = score_text(worst, [tolerance], 1).removesuffix(".0")
    return f"an edge is {pixels} px off, and {tolerance:g} px is allowed"
