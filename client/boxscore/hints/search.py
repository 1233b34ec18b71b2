"""Tries each convention on a comparison, and keeps those that the evidence supports."""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from boxscore.core.comparison import ComparisonTable
from boxscore.core.types import Floats, Mask
from boxscore.core.wording import listed
from boxscore.hints.conventions import SAME_OBJECT_ERROR, explanations, lines_up, mean_error
from boxscore.hints.sample import Sample, take_sample

FEWEST_BOXES = 5
"""The fewest boxes that must support a hint, since fewer can share an error by chance."""
_LARGE_MAJORITY = 0.8
"""The share of boxes that must show opposite angles, or one other class, for a hint about that."""
_ROUNDING_PIXELS, _ROUNDING_FRACTION = 0.9, 0.002
"""A displacement below this is rounding and gets no hint: in pixels, or in normalized units."""
_LARGEST_FRACTION, _FEW_PIXELS = 1.5, 10
"""Coordinates up to the first number look normalized, and those above the second like pixels."""
_SAME_ANGLE_DEGREES = 5
"""Two angles that differ by no more than this count as equal."""


class Hint(NamedTuple):
    """A likely common cause of many findings, such as one set using another box format."""

    kind: str
    """One of normalized, offset, scale, format, axes, rotation, classes and images."""
    message: str
    """The explanation for the user, in whole sentences."""


def find_hints(table: ComparisonTable, sizes: Floats, in_pixels: Mask) -> list[Hint]:
    """Looks for conventions in which a comparison's two sets differ.

    Returns at most one hint about the geometry, followed by at most one about the classes.

    Args:
        table: The comparison's matching, with its boxes.
        sizes: [images, 2], each image's width and height.
        in_pixels: [images], whether each image's boxes are in pixels, or else normalized.
    """
    if min(len(table.reference.boxes), len(table.candidate.boxes)) == 0:
        return []
    hints = [_swapped_classes_hint(table)]
    normalized = bool(2 * np.count_nonzero(in_pixels) < len(in_pixels))
    if sample := take_sample(table, sizes, in_pixels != normalized):
        with np.errstate(all="ignore"):  # A convention that does not apply may divide by zero.
            geometry = _normalized_hint(sample) or _convention_hint(sample, normalized)
            hints.insert(0, geometry or _opposite_angles_hint(sample))
    return [hint for hint in hints if hint]


def _normalized_hint(sample: Sample) -> Hint | None:
    """Gives a hint if one set's coordinates look normalized while the other's look like pixels."""
    sides = {"reference": np.abs(sample.reference), "candidate": np.abs(sample.candidate)}
    for small, large in permutations(sides):
        if sides[small].max() <= _LARGEST_FRACTION and np.median(sides[large][:, 1]) > _FEW_PIXELS:
            return Hint(
                "normalized",
                f"The {small}'s coordinates look normalized, as fractions of the image, while the "
                f"{large}'s are pixels. Multiply them by the image's width and height.",
            )
    return None


def _convention_hint(sample: Sample, normalized: bool) -> Hint | None:
    """Gives a hint if undoing an offset, a scale or a format mix-up makes most boxes line up.

    `normalized` says whether the sample is in fractions of the image, or else in pixels.
    """
    if len(sample.starts) < FEWEST_BOXES or lines_up(sample):
        return None
    tried = list(explanations(sample, " of the image" if normalized else " px"))
    mean_errors = np.array([mean_error(sample, one.candidate) for one in tried])
    # More parameters always fit a little better, so take the first that is nearly the best.
    best = tried[int(np.argmax(mean_errors <= 1.15 * mean_errors.min() + 0.002))]
    errors = sample.errors(best.candidate)
    closest = sample.closest_pairs(errors)
    agrees = errors[closest] <= SAME_OBJECT_ERROR
    if agrees.sum() < max(FEWEST_BOXES, sample.matchable / 2):
        return None
    pairs = closest[agrees]
    before = sample.least_errors(sample.errors(sample.candidate))[agrees]
    moved = np.abs(best.candidate - sample.candidate)[pairs].max(axis=(1, 2))
    is_rounding = np.median(moved) < (_ROUNDING_FRACTION if normalized else _ROUNDING_PIXELS)
    gain = 2 + 2 * FEWEST_BOXES / len(pairs)  # A few boxes gain more from any fit, by chance.
    if is_rounding or np.median(before) <= gain * np.median(errors[pairs]):
        return None
    evidence = f"With that undone, {len(pairs)} of {len(closest)} sampled boxes line up."
    return Hint(best.kind, f"{best.message}. {evidence}")


def _opposite_angles_hint(sample: Sample) -> Hint | None:
    """Gives a hint if one set's angles seem to run clockwise and the other's counter-clockwise."""
    if sample.angles is None:
        return None
    errors = sample.errors(sample.candidate)
    closest = sample.closest_pairs(errors)
    reference, candidate = sample.angles[closest[errors[closest] <= SAME_OBJECT_ERROR]].T
    same, opposite = (
        np.abs((gap + 90) % 180 - 90) <= _SAME_ANGLE_DEGREES
        for gap in (reference - candidate, reference + candidate)
    )
    if (opposite & ~same).sum() < max(FEWEST_BOXES, _LARGE_MAJORITY * (~same | ~opposite).sum()):
        return None
    return Hint("rotation", "One side's angles run clockwise, and the other's counter-clockwise.")


def _swapped_classes_hint(table: ComparisonTable) -> Hint | None:
    """Gives a hint if the candidate calls nearly all boxes of some classes by one other name."""
    classes, (wanted, given, boxes) = table.classes, table.confusion_counts()
    matched = table.reference.label.take(table.matching.matches[:, 0])
    paired = np.bincount(matched, None, len(classes)) + np.bincount(wanted, boxes, len(classes))
    renamed = np.flatnonzero(boxes >= _LARGE_MAJORITY * paired[wanted])
    explained, wrong = int(boxes[renamed].sum()), int(boxes.sum())
    # A class's first box only proposes its new name. The others confirm it.
    if explained - len(renamed) < FEWEST_BOXES - 1 or explained < wrong / 2:
        return None
    names = listed([f"{classes[wanted[at]]} as {classes[given[at]]}" for at in renamed])
    return Hint(
        "classes",
        f"The classes look permuted or renamed: the candidate labels {names}. That explains "
        f"{explained:,} of {wrong:,} wrong labels. Check both sides' lists of classes.",
    )
