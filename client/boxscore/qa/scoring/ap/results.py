"""What average precision gives: its numbers, its curves, and how each detection fared."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from boxscore.core.types import Floats, Indices, Settings
from boxscore.qa.scoring.ap.options import NO_CAP, PrecisionOptions


class Curve(NamedTuple):
    """One class's precision at 101 levels of recall, with matches at the comparison's IoU."""

    precision: Floats
    """The best precision at each level of recall or a higher one, and 0 where it is not reached."""
    recall: Floats
    """The levels of recall: 0, 0.01 and so on up to 1."""
    confidence: Floats
    """The highest minimum confidence that reaches each level of recall, or NaN if none does."""


@dataclass(frozen=True)
class AveragePrecision:
    """Average precision (AP) and recall (AR), from 0 to 1. None means that no object counts.

    By COCO's rules, `ap50` and `ap75` are at one IoU, and the others are averaged over the IoUs
    from 0.5 to 0.95. `ar1`, `ar10` and `ar100` allow 1, 10 and `max_detections` detections of a
    class on an image. The small, medium and large ones count only objects of that size.

    By Pascal VOC's rules, `ap` is at the comparison's IoU, and the nine numbers after `ap75` are
    None.
    """

    ap: float | None
    ap50: float | None
    ap75: float | None
    ap_small: float | None
    ap_medium: float | None
    ap_large: float | None
    ar1: float | None
    ar10: float | None
    ar100: float | None
    ar_small: float | None
    ar_medium: float | None
    ar_large: float | None
    classes: dict[str, float | None]
    """The `ap` of each class, by name."""
    best_confidence: float | None
    """The minimum confidence that gives the highest F1 at the comparison's IoU."""
    best_f1: float | None
    """The F1 at that confidence, over all detections however many an image has."""
    ap_uncapped: float | None
    """`ap` over all detections, without the cap of `max_detections`."""
    notes: Sequence[str]
    """Sentences on why these numbers may differ from what the user expects."""
    options: PrecisionOptions
    """The rules that these numbers follow."""
    curves: Mapping[str, Curve] = field(compare=False, repr=False)
    """The precision and recall of each class that has an object to find, by name."""

    @property
    def protocol(self) -> str:
        """Whose rules the numbers follow: "coco", "voc07" or "voc"."""
        return self.options.ap_protocol

    @property
    def max_detections(self) -> int | None:
        """The cap on the detections of one class on one image, or None if there is none."""
        return None if self.options.max_detections == NO_CAP else self.options.max_detections

    def as_dict(self) -> dict[str, Any]:
        """Returns the numbers, the protocol and the cap, ready for JSON."""
        names = [one.name for one in fields(self) if one.name not in ("notes", "options", "curves")]
        document = {name: getattr(self, name) for name in [*names, "protocol", "max_detections"]}
        return document | {"classes": dict(self.classes)}


class Outcomes(NamedTuple):
    """How each detection fared in the matching.

    This depends on its own image alone, so the outcomes of separate images can be joined, which
    their APs cannot.
    """

    hit: Settings
    """Each detection's bit mask of the settings in which it is a true positive. A setting is one
    IoU threshold with one range of sizes."""
    counts: Settings
    """Each detection's bit mask of the settings in which it is not ignored."""
    rank: Indices
    """Each detection's rank by confidence in its image and class, from 0."""
    notes: Sequence[str] = ()
    """Sentences on how the boxes were matched."""
