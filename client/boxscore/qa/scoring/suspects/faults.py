"""What is wrong with a set whatever its pictures show."""

import numpy as np

from boxscore.core.options import SAME_BOX_IOU, TOLERANCE, compare_options
from boxscore.core.results import SparseScores
from boxscore.core.runs import best_rows
from boxscore.core.types import Mask, Progress
from boxscore.errors import TooLargeError
from boxscore.qa.alignment import Alignment, Side
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.scoring.self_overlaps import valid_boxes, without_classes
from boxscore.qa.scoring.suspects.suspects import Suspects

PIXEL_AS_FRACTION = 0.002
"""What passes for a pixel where an image's size is unknown."""


def find_faults(
    alignment: Alignment, side: Side, match: Matcher, progress: Progress | None = None
) -> tuple[list[Suspects], Mask]:
    """The faults of one side, and which of its boxes are valid and repeat no other."""
    sent = without_classes(side.labelled)
    options = compare_options(alignment.box_format, SAME_BOX_IOU)
    edges = match.overlaps(options, sent, sent, alignment.images.name, progress)
    is_sound = valid_boxes(edges, len(side))
    faults = [Suspects("invalid", 1.0, np.flatnonzero(~is_sound))]
    faults.append(_outside(alignment, side, is_sound))

    edges = edges.take(np.flatnonzero(edges.rows != edges.columns))
    edges = edges.take(side.position[edges.rows] > side.position[edges.columns])
    edges = edges.take(~_pass_each_other(alignment, side, edges))
    agree = side.label[edges.rows] == side.label[edges.columns]
    best = best_rows(edges.rows, edges.scores + agree, len(side))
    is_sound[best >= 0] = False
    best = best[best >= 0]
    for kind, chosen in (("duplicate", best[agree[best]]), ("conflict", best[~agree[best]])):
        later, earlier, ious = edges.take(chosen)
        faults.append(Suspects(kind, ious, later, earlier, ious))
    return faults, is_sound


def _pass_each_other(alignment: Alignment, side: Side, edges: SparseScores) -> Mask:
    """Tells for each pair of near-equal boxes whether it is of two tracks that only cross there.

    Two tracks that coincide on most frames of the shorter one are one object, tracked twice.
    """
    differ = side.on_different_tracks(edges.rows, edges.columns)
    if side.track is None or not differ.any():
        return differ
    sequence = alignment.images.sequence
    video = sequence.codes[side.image] if sequence else 0
    keys = (video, alignment.images.annotator.codes[side.image], side.track.codes)
    track = np.unique(np.broadcast_arrays(*keys), axis=1, return_inverse=True)[1].ravel()
    first, second = np.sort([track[edges.rows], track[edges.columns]], axis=0)
    _, pair, shared = np.unique(first << 32 | second, return_inverse=True, return_counts=True)
    lengths = np.bincount(track)
    return np.asarray(differ & (2 * shared[pair] <= np.minimum(lengths[first], lengths[second])))


def count_faults(alignment: Alignment, match: Matcher) -> dict[str, int]:
    """Those of the reference, by kind."""
    try:
        faults, _ = find_faults(alignment.distinct, alignment.distinct.reference, match)
    except TooLargeError:  # The comparison holds, however many pairs a pile of boxes makes.
        return {"pile": 1}
    return {one.kind: np.size(one.boxes) for one in faults if np.size(one.boxes)}


@np.errstate(invalid="ignore", over="ignore")
def _outside(alignment: Alignment, side: Side, is_valid: Mask) -> Suspects:
    """The more of a box lies outside, the less can be put down to an object that the edge cuts."""
    ends = np.where(alignment.images.in_pixels[:, None], alignment.images.size, 1)
    slack = np.where(alignment.images.in_pixels, 1, PIXEL_AS_FRACTION)[side.image] + TOLERANCE
    is_outside, inside = np.zeros(len(side), bool), np.ones(len(side))
    bounds = side.geometry.bounds().T
    for end, low, high in zip(ends.T, bounds[:2], bounds[2:], strict=True):
        beyond = np.fmax(-low, 0), np.fmax(high - end[side.image], 0)
        is_outside |= np.maximum(*beyond) > slack
        inside *= np.fmax(1 - (beyond[0] + beyond[1]) / np.fmax(high - low, TOLERANCE), 0)
    rows = np.flatnonzero(is_outside & is_valid)
    return Suspects("outside", 1 - inside[rows], rows)
