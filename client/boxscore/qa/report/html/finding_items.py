"""Words findings for the page: what is wrong, and what to draw or change."""

from typing import NamedTuple

from boxscore.core.options import GOOD_FROM, MISPLACED_IOU, SAME_BOX_IOU, TIGHT_IOU
from boxscore.core.types import Indices
from boxscore.qa.alignment import Alignment
from boxscore.qa.model.classes import UNLABELLED
from boxscore.qa.report.advice import ADVICE, INVALID_REFERENCE
from boxscore.qa.report.findings import Finding, Findings
from boxscore.qa.report.html.content import Item, ReviewItems, Shape
from boxscore.qa.report.html.instructions import describe_box, describe_change
from boxscore.qa.report.html.wording import quoted, score_text

_COMPARISON_LEGEND = {"reference": "reference", "candidate": "candidate"}
"""What each line style stands for on the page of a comparison."""
_CHECK_LEGEND = {"reference": "the model's box, or the first of two", "candidate": "the set's box"}
"""What each line style stands for on the page of a check."""


def finding_items(findings: Findings, ranked: Indices, iou: float | None) -> ReviewItems:
    """Returns the findings as items for the page.

    `ranked` has the rows of the images with findings, worst first. `iou` is the threshold of a
    comparison, and None for a check.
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
            _FindingInImage(one, in_pixels, size, alignment).item(iou)
            for one, in_pixels, size in zip(findings.take(rows), *columns, strict=True)
        ]

    return ReviewItems(
        alignment,
        ranked,
        keys,
        describe,
        "finding",
        findings.meanings,
        findings.counts,
        _CHECK_LEGEND if iou is None else _COMPARISON_LEGEND,
        ["candidate"] if iou is None else list(_COMPARISON_LEGEND),
        "--findings FILE.csv writes them all.",
    )


class _FindingInImage(NamedTuple):
    """One finding, with what is needed about its image to word it."""

    finding: Finding
    in_pixels: bool
    """Whether the image's boxes are in pixels, and not in fractions."""
    size: list[float]
    """The image's width and height in pixels, or NaN if they are unknown."""
    alignment: Alignment

    def item(self, iou: float | None) -> Item:
        """Returns the finding as the page shows it. `iou` is the threshold, or None for a check."""
        one = self.finding
        labels = list(dict.fromkeys(filter(None, (one.reference_label, one.candidate_label))))
        details = (
            [] if one.suspicion is None else [f"suspicion {score_text(one.suspicion, digits=2)}"]
        )
        if one.iou is not None:
            bounds = MISPLACED_IOU, GOOD_FROM, TIGHT_IOU, SAME_BOX_IOU, iou or 0
            details.append(f"IoU {score_text(one.iou, bounds, 2)}")
        if one.confidence is not None:
            details.append(f"confidence {one.confidence:.3g}")
        shapes = self._shapes()
        return Item(
            kind=one.kind,
            labels=labels,
            annotators=[one.annotator] if self.alignment.has_team and one.annotator else [],
            title=(" labelled as " if one.kind == "wrong_label" else " and ").join(labels),
            advice=self._advice(),
            details=" · ".join([*details, *(shape.name for shape in shapes)]),
            shapes=shapes,
        )

    def _shapes(self) -> list[Shape]:
        """Returns the finding's one or two boxes to draw, each with a caption that gives its id."""
        one, shapes = self.finding, []
        if one.suspicion is None:
            reference_noun, candidate_noun = "reference", "candidate"
        else:
            reference_noun, candidate_noun = (
                "box" if one.kind in ("duplicate", "conflict") else "prediction",
                "box",
            )
        if one.candidate_box:
            shapes.append(
                Shape("candidate", f"{candidate_noun} #{one.candidate_id}", one.candidate_box)
            )
        if one.reference_box:
            shapes.append(
                Shape("reference", f"{reference_noun} #{one.reference_id}", one.reference_box)
            )
        return shapes

    def _advice(self) -> str:
        """Returns the sentences that tell the annotator how to mend the finding."""
        one, in_pixels, box_format = self.finding, self.in_pixels, self.alignment.box_format
        box, goal = one.candidate_box or (), one.reference_box or ()
        wanted, given = (
            quoted(self.alignment.candidate.own_names.get(label or "", label))
            for label in (one.reference_label, one.candidate_label)
        )
        advice = INVALID_REFERENCE if one.kind == "invalid" and not box else ADVICE[one.kind]
        is_in_place = one.kind == "wrong_label" and (one.iou or 0) >= TIGHT_IOU
        needs_move = advice.shows_reference and box and not is_in_place
        move = describe_change(box, goal, box_format, in_pixels) if needs_move else ""
        width, height = self.size
        text = advice.instruction.format(
            wanted=wanted,
            given=given,
            cause=one.cause,
            attribute=quoted(one.attribute),
            value=quoted(one.reference_value) if one.reference_value else "no value",
            old_value=quoted(one.candidate_value) if one.candidate_value else "not set",
            place=describe_box(box or goal, box_format, in_pixels, self.alignment.is_inclusive),
            change=move[:1].upper() + move[1:],
            of_class="" if self.alignment.classes == [UNLABELLED] else f" of class {wanted}",
            then_change=f" Then {move}." if move else "",
            of_size=f" of {width:g} × {height:g} px" if in_pixels and width > 0 else "",
        )
        if advice.trusts_reference and one.suspicion is not None:
            return f"If the model is right, {text[0].lower()}{text[1:]}"
        return text
