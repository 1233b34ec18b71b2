"""Findings in words: what is wrong, and what to draw or change."""

from typing import NamedTuple

from boxscore.core.options import GOOD_FROM, MISPLACED_IOU, SAME_BOX_IOU, TIGHT_IOU
from boxscore.core.types import Indices
from boxscore.qa.alignment import Alignment
from boxscore.qa.model.classes import UNLABELLED
from boxscore.qa.report.findings import Finding, Findings
from boxscore.qa.report.html.content import Gallery, Item, Shape
from boxscore.qa.report.html.directions import change, place
from boxscore.qa.report.html.figures import figure, quoted

_COMPARED = {"reference": "reference", "candidate": "candidate"}
_CHECKED = {"reference": "the model's box, or the first of two", "candidate": "the set's box"}


def finding_gallery(findings: Findings, ranked: Indices, iou: float | None) -> Gallery:
    """`iou` is the threshold of a comparison, and None for a check."""
    alignment, keys = findings.alignment, findings.keys()

    def describe(rows: Indices) -> list[Item]:
        images = keys.image[rows]
        columns = (
            alignment.images.in_pixels[images].tolist(),
            alignment.images.size[images].tolist(),
        )
        return [
            _Case(one, in_pixels, size, alignment).item(iou)
            for one, in_pixels, size in zip(findings.take(rows), *columns, strict=True)
        ]

    return Gallery(
        alignment,
        ranked,
        keys,
        describe,
        "finding",
        findings.meanings,
        findings.counts,
        _CHECKED if iou is None else _COMPARED,
        ["candidate"] if iou is None else list(_COMPARED),
        "--findings FILE.csv writes them all.",
    )


class _Case(NamedTuple):
    finding: Finding
    in_pixels: bool
    size: list[float]
    alignment: Alignment

    def item(self, iou: float | None) -> Item:
        one = self.finding
        labels = list(dict.fromkeys(filter(None, (one.reference_label, one.candidate_label))))
        details = [f"suspicion {figure(one.suspicion, digits=2)}"] * (one.suspicion is not None)
        if one.iou is not None:
            bounds = MISPLACED_IOU, GOOD_FROM, TIGHT_IOU, SAME_BOX_IOU, iou or 0
            details.append(f"IoU {figure(one.iou, bounds, 2)}")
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
        one, shapes = self.finding, []
        if one.suspicion is None:
            ours, theirs = "reference", "candidate"
        else:
            ours, theirs = "box" if one.kind in ("duplicate", "conflict") else "prediction", "box"
        if one.candidate_box:
            shapes.append(Shape("candidate", f"{theirs} #{one.candidate_id}", one.candidate_box))
        if one.reference_box:
            shapes.append(Shape("reference", f"{ours} #{one.reference_id}", one.reference_box))
        return shapes

    def _advice(self) -> str:
        one, in_pixels, box_format = self.finding, self.in_pixels, self.alignment.box_format
        box, goal = one.candidate_box or (), one.reference_box or ()
        wanted, given = (
            quoted(self.alignment.candidate.own_names.get(label or "", label))
            for label in (one.reference_label, one.candidate_label)
        )
        here = place(box or goal, box_format, in_pixels, self.alignment.is_inclusive)
        match one.kind:
            case "missing":
                of_class = f" of class {wanted}" * (self.alignment.classes != [UNLABELLED])
                return self._hedged(f"draw a box{of_class}: {here}.")
            case "extra":
                return self._hedged(f"delete the box at {here}.")
            case "wrong_label":
                is_off = (one.iou or 0) < TIGHT_IOU
                then = f" Then {change(box, goal, box_format, in_pixels)}." if is_off else ""
                return self._hedged(f"change the class from {given} to {wanted}.{then}")
            case "loose" | "misplaced":
                return self._hedged(f"{change(box, goal, box_format, in_pixels)}.")
            case "duplicate":
                return f"The object has a box already. Delete the one at {here}."
            case "conflict":
                return f"One object is both {given} and {wanted}. Delete the box that is wrong."
            case "invalid" if box:
                return f"Redraw or delete this box, which has {one.cause}: {here}."
            case "invalid":
                return f"The reference's own box has {one.cause}: {here}. Mend the reference."
            case "reference_duplicate":
                return f"Delete from the reference its second box at {here}."
            case "outside":
                return f"Bring the box inside the picture{self._extent()}. It is at {here}."
        return f"Check this box, whose size or shape is rare for {given}: {here}."

    def _hedged(self, order: str) -> str:
        if self.finding.suspicion is None:
            return order[0].upper() + order[1:]
        return f"If the model is right, {order}"

    def _extent(self) -> str:
        width, height = self.size
        return f" of {width:g} × {height:g} px" if self.in_pixels and width > 0 else ""
