"""Finds the faults that need no reference: invalid, repeated and out-of-image boxes."""

import numpy as np

from boxscore.core.criteria import compare_options
from boxscore.core.options import SAME_BOX_IOU, TOLERANCE
from boxscore.core.results import SparseScores
from boxscore.core.runs import best_rows
from boxscore.core.sorting import distinct_with_index
from boxscore.core.types import Mask, Progress
from boxscore.errors import TooLargeError
from boxscore.qa.alignment import Alignment, Side
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.scoring.self_overlaps import valid_boxes, without_classes
from boxscore.qa.scoring.suspects.suspects import Suspects

REFERENCE_FAULTS = ("invalid", "outside", "duplicate", "conflict", "pile")
"""The kinds of fault that `count_faults` counts."""
PIXEL_AS_FRACTION = 0.002
"""The fraction of an image's side that stands in for one pixel where its size is unknown."""


def find_faults(
    alignment: Alignment, side: Side, match: Matcher, progress: Progress | None = None
) -> tuple[list[Suspects], Mask]:
    """Finds the invalid, out-of-image, duplicate and conflicting boxes of one side.

    Returns the suspects of each kind, and a mask of the boxes that are valid and repeat no earlier
    one.
    """
    sent = without_classes(side.labelled)
    options = compare_options(alignment.box_format, SAME_BOX_IOU)
    overlaps = match.overlaps(options, sent, sent, alignment.images.name, progress)
    is_usable = valid_boxes(overlaps, len(side))
    faults = [Suspects("invalid", 1.0, np.flatnonzero(~is_usable))]
    faults.append(_find_outside(alignment, side, is_usable))

    overlaps = overlaps.take(np.flatnonzero(overlaps.rows != overlaps.columns))
    overlaps = overlaps.take(side.position[overlaps.rows] > side.position[overlaps.columns])
    overlaps = overlaps.take(~_are_crossing_tracks(alignment, side, overlaps))
    is_same_class = side.label[overlaps.rows] == side.label[overlaps.columns]
    best = best_rows(overlaps.rows, overlaps.scores + is_same_class, len(side))
    is_usable[best >= 0] = False
    best = best[best >= 0]
    for kind, chosen in (
        ("duplicate", best[is_same_class[best]]),
        ("conflict", best[~is_same_class[best]]),
    ):
        later, earlier, ious = overlaps.take(chosen)
        faults.append(Suspects(kind, ious, later, earlier, ious))
    return faults, is_usable


def _are_crossing_tracks(alignment: Alignment, side: Side, overlaps: SparseScores) -> Mask:
    """Tells for each pair of near-equal boxes whether it is of two tracks that only cross there.

    Two tracks that coincide on most frames of the shorter one are one object, tracked twice.
    """
    differ = side.on_different_tracks(overlaps.rows, overlaps.columns)
    if side.track is None or not differ.any():
        return differ
    # A track id holds only within one annotator's work on one video.
    images = alignment.images
    video = images.sequence.codes if images.sequence else 0
    film = distinct_with_index(np.int64(video) << 32 | images.annotator.codes + 1)[1]
    keys = film[side.image].astype(np.int64) << 32 | side.track.codes + 1
    track = distinct_with_index(keys)[1].astype(np.int64)
    first, second = np.sort([track[overlaps.rows], track[overlaps.columns]], axis=0)
    _, pair, shared = np.unique(first << 32 | second, return_inverse=True, return_counts=True)
    lengths = np.bincount(track)
    return np.asarray(differ & (2 * shared[pair] <= np.minimum(lengths[first], lengths[second])))


def count_faults(alignment: Alignment, match: Matcher) -> dict[str, int]:
    """Counts the reference's invalid, repeated and out-of-image boxes, by kind.

    If too many boxes lie on each other to be searched, it returns {"pile": 1}.
    """
    try:
        faults, _ = find_faults(alignment.distinct, alignment.distinct.reference, match)
    except TooLargeError:  # The comparison holds, however many pairs a pile of boxes makes.
        return {"pile": 1}
    return {one.kind: np.size(one.boxes) for one in faults if np.size(one.boxes)}


@np.errstate(invalid="ignore", over="ignore")
def _find_outside(alignment: Alignment, side: Side, is_valid: Mask) -> Suspects:
    """Finds the valid boxes that extend more than a pixel beyond their image.

    The suspicion is the share of the box that lies outside, since a small share may be an object
    that the edge cuts off.
    """
    ends = np.where(alignment.images.in_pixels[:, None], alignment.images.size, 1)
    left, top, right, bottom = (bounds := side.geometry.bounds()).T
    width, height = (end.take(side.image) for end in ends.T)
    rows = np.flatnonzero(((left < 0) | (top < 0) | (right > width) | (bottom > height)) & is_valid)
    image, bounds = side.image[rows], bounds[rows].T
    allowance = np.where(alignment.images.in_pixels[image], 1, PIXEL_AS_FRACTION) + TOLERANCE
    is_outside, inside = np.zeros(len(rows), bool), np.ones(len(rows))
    for end, low, high in zip(ends[image].T, bounds[:2], bounds[2:], strict=True):
        beyond = np.fmax(-low, 0), np.fmax(high - end, 0)
        is_outside |= np.maximum(*beyond) > allowance
        inside *= np.fmax(1 - (beyond[0] + beyond[1]) / np.fmax(high - low, TOLERANCE), 0)
    return Suspects("outside", 1 - inside[is_outside], rows[is_outside])
