"""The counts and rankings of a comparison."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxscore.core.findings import FindingKeys, FindingTable
from boxscore.core.results import Matching
from boxscore.core.tally import Tally
from boxscore.core.types import Indices
from boxscore.core.vocabulary import KINDS
from boxscore.qa.alignment import Alignment, Side
from boxscore.qa.report.findings import Findings
from boxscore.qa.report.hints.search import Hint, find_hints
from boxscore.qa.report.notes import notes_on_boxes, notes_on_images

TOP = 10


class Confusion(NamedTuple):
    """How many boxes of one class the candidate gave another."""

    reference_label: str
    candidate_label: str
    boxes: int


class ImageTally(NamedTuple):
    image: str
    findings: int
    tally: Tally

    def as_dict(self) -> dict[str, Any]:
        return {"image": self.image, "findings": self.findings} | self.tally.as_dict()


class Tallies(NamedTuple):
    """The fields of a `Tally` for each class or image."""

    tp: Indices
    fp: Indices
    fn: Indices
    total_iou: NDArray[Any]

    def at(self, place: int) -> Tally:
        return Tally(*(column[place].item() for column in self))

    def total(self) -> Tally:
        return Tally(*(column.sum().item() for column in self))


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """The totals, the findings, and views of them. Each view is computed when first used."""

    iou: float
    """The lowest IoU that counted as a match."""
    alignment: Alignment
    matching: Matching

    @cached_property
    def totals(self) -> Tally:
        return Tally.of(self.matching)

    @property
    def format(self) -> str:
        """That of the findings' boxes: `xyxy`, or `cxcywhr` if any box is rotated."""
        return self.alignment.format

    @cached_property
    def findings(self) -> Findings:
        return Findings(self.alignment, self._table)

    @property
    def counts(self) -> dict[str, int]:
        """The number of findings of each kind."""
        return self.findings.counts

    @cached_property
    def hints(self) -> list[Hint]:
        """Conventions in which the sets seem to differ. Settle these before any finding."""
        return find_hints(self.alignment, self.confusions(None), self._class_tallies.tp)

    @cached_property
    def notes(self) -> list[str]:
        """What was left out or taken for granted on the way."""
        return notes_on_images(self.alignment) + notes_on_boxes(self.alignment, self.matching)

    @cached_property
    def classes(self) -> dict[str, Tally]:
        """By name. A wrong label is an `fn` of the true class and an `fp` of the given one."""
        return {name: self._class_tallies.at(at) for at, name in enumerate(self.alignment.classes)}

    def worst_classes(self, count: int | None = TOP) -> dict[str, Tally]:
        """The classes with the most unmatched boxes first."""
        ranked = sorted(self.classes.items(), key=lambda item: -item[1].fp - item[1].fn)
        return dict(ranked[:count])

    def confusions(self, count: int | None = TOP) -> list[Confusion]:
        """The most frequent wrong labels first."""
        names, keys = self.alignment.classes, self._keys
        wrong = keys.kind == KINDS["wrong_label"]
        pairs = keys.reference_label[wrong].astype(np.int64) * len(names)
        pairs, boxes = np.unique(pairs + keys.candidate_label[wrong], return_counts=True)
        top = np.argsort(-boxes, kind="stable")[:count]
        return [
            Confusion(names[key // len(names)], names[key % len(names)], times)
            for key, times in zip(pairs[top].tolist(), boxes[top].tolist(), strict=True)
        ]

    def worst_images(self, count: int | None = TOP) -> list[ImageTally]:
        """The images with the most findings. None gives all scored images, the clean ones last."""
        images = self.ranked_images[:count]
        if count is None:
            images = np.append(images, np.flatnonzero(self._findings_per_image == 0))
        return [self.image_tally(image) for image in images.tolist()]

    def image_tally(self, image: int) -> ImageTally:
        """The counts of the image at an index of `alignment.images`."""
        findings = int(self._findings_per_image[image])
        return ImageTally(self.alignment.images[image], findings, self.image_tallies.at(image))

    @cached_property
    def ranked_images(self) -> Indices:
        """The indices of the images with findings, worst first. Loose boxes and the reference's own
        duplicates only break ties.
        """
        keys, findings = self._keys, self._findings_per_image
        is_minor = (keys.kind == KINDS["loose"]) | (keys.kind == KINDS["reference_duplicate"])
        serious = np.bincount(keys.image[~is_minor], None, len(findings))
        return np.lexsort([-findings, -serious])[: np.count_nonzero(findings)]

    @cached_property
    def image_tallies(self) -> Tallies:
        return self._tallies("image", self.alignment.images)

    def as_dict(self, top: int | None = TOP) -> dict[str, Any]:
        """The summary, ready for JSON. `top` bounds the confusions and the worst images."""
        alignment = self.alignment
        return {
            "hints": [hint._asdict() for hint in self.hints],
            **self.totals.as_dict(),
            "findings": self.counts,
            "iou": self.iou,
            "images": len(alignment.images),
            "images_not_in_candidate": alignment.images_not_in_candidate,
            "images_not_in_reference": alignment.images_not_in_reference,
            "candidate_images_not_scored": alignment.candidate_images_not_scored,
            "ignored": len(self.matching.ignored),
            "reference": _describe(alignment.reference),
            "candidate": _describe(alignment.candidate),
            "notes": self.notes,
            "classes": {name: tally.as_dict() for name, tally in self.classes.items()},
            "confusions": [confusion._asdict() for confusion in self.confusions(top)],
            "worst_images": [image.as_dict() for image in self.worst_images(top)],
        }

    @cached_property
    def _table(self) -> FindingTable:
        sides = self.alignment.reference.labelled, self.alignment.candidate.labelled
        return FindingTable(self.matching, *sides, self.format)

    @cached_property
    def _keys(self) -> FindingKeys:
        """In no particular order, which counting does not need."""
        return self._table.keys()

    @cached_property
    def _findings_per_image(self) -> Indices:
        return np.bincount(self._keys.image, minlength=len(self.alignment.images))

    @cached_property
    def _class_tallies(self) -> Tallies:
        return self._tallies("label", self.alignment.classes)

    @cached_property
    def _matches_by_iou(self) -> Indices:
        """Sums in this order do not depend on the order of the boxes, even in their rounding."""
        return np.argsort(self.matching.match_ious)

    def _tallies(self, column: str, names: Sequence[str]) -> Tallies:
        ours, theirs = (
            getattr(side, column) for side in (self.alignment.reference, self.alignment.candidate)
        )
        matching, order = self.matching, self._matches_by_iou
        missed, spare = matching.unmatched()
        matched = ours[matching.matches[:, 0]][order]
        tp, fp, fn = (
            np.bincount(keys, minlength=len(names))
            for keys in (matched, theirs[spare], ours[missed])
        )
        return Tallies(tp, fp, fn, np.bincount(matched, matching.match_ious[order], len(names)))


def _describe(side: Side) -> dict[str, Any]:
    return {
        "source": side.source,
        "boxes": len(side),
        "crowds": int(side.crowd.sum()),
        "below_confidence": side.below_confidence,
        "own_classes": list(side.own_classes),
        "skipped": dict(side.skipped),
    }
