"""Finds the faults of tracks that need no reference: jumps, short gaps and an id used twice."""

from dataclasses import replace
from functools import reduce

import numpy as np

from boxscore.core.results import ABSENT
from boxscore.core.runs import is_first, joined_ranges, rank_in_run
from boxscore.core.types import Floats, Indices, Mask
from boxscore.qa.alignment import Alignment, Side
from boxscore.qa.model.geometry import Geometry
from boxscore.qa.scoring.suspects.suspects import Suspects

LONGEST_GAP = 5
"""The most frames in a gap that is reported. A longer one is likely a real occlusion."""
LEAST_JUMP = 0.5
"""By how much of its own side a box must leave its track's course to be a jump."""
JUMP_OVER_WOBBLE = 4
"""How many times as far as the track's neighbouring steps a jump must leave the course."""
_STEPS_AT_A_TIME = 1 << 12
"""How many steps get their course at once, so that the arrays stay in the CPU's cache."""
_NEIGHBOURS = (-2, -1, 1, 2)
"""The steps of a track, counted from one step, that show what its course is there."""
_FEWEST_FOR_CAMERA = 3
"""How many tracks must leave their course together for the camera to be blamed."""


def find_track_faults(alignment: Alignment, is_usable: Mask) -> tuple[list[Suspects], Side]:
    """Finds the track faults among the candidate's boxes that `is_usable` marks.

    Returns the suspects, and the boxes that would mend the gaps and the one-frame jumps. As
    evidence, those boxes are numbered on from the set's own.
    """
    boxes, images = alignment.candidate, alignment.images
    video, frame = images.videos()
    if boxes.track is None or not (video != ABSENT).any():
        return [], boxes.take(boxes.image[:0])
    # A film is one annotator's work on one video. `timeline` lists the frames of film after film.
    film = video.astype(np.int64) << 32 | images.annotator.codes + 1
    timeline = np.lexsort([frame, film])
    moment = np.argsort(timeline)[boxes.image]
    rows = np.flatnonzero(
        is_usable & (boxes.track.codes != ABSENT) & (video[boxes.image] != ABSENT)
    )
    track = (is_first(film[timeline]).cumsum()[moment] << 32) + boxes.track.codes
    rows = rows[np.lexsort([moment[rows], track[rows]])]

    is_repeat = ~(is_first(track[rows]) | is_first(moment[rows]))
    firsts = rows[~is_repeat][(~is_repeat).cumsum() - 1]
    repeats = Suspects("repeated_id", 1.0, rows[is_repeat], firsts[is_repeat])
    # Nothing tells which of two boxes with one id is the track's, so neither shows its course.
    is_unsure = np.isin(rows, firsts[is_repeat])[~is_repeat]
    rows = rows[~is_repeat]
    steps = np.flatnonzero(~is_first(track[rows])[1:] & ~is_unsure[1:] & ~is_unsure[:-1])
    before, after = rows[steps], rows[steps + 1]
    skipped, when = moment[after] - moment[before] - 1, frame[boxes.image]

    is_gap = (skipped > 0) & (skipped <= LONGEST_GAP)
    lengths = skipped[is_gap]
    gap_images = timeline[joined_ranges(moment[before[is_gap]] + 1, lengths)]
    ends = before[is_gap].repeat(lengths), after[is_gap].repeat(lengths)
    # A box that was passed over, such as an invalid one, has a finding of its own.
    has_box = np.isin(
        gap_images.astype(np.int64) << 32 | boxes.track.codes[ends[0]],
        boxes.image[~is_usable].astype(np.int64) << 32 | boxes.track.codes[~is_usable],
    )
    filled = _between(boxes, when, *ends, gap_images, frame).take(~has_box)
    evidence = len(boxes) + np.arange(len(filled))
    gaps = Suspects("gap", (0.8 / np.sqrt(lengths.repeat(lengths)))[~has_box], evidence=evidence)

    before, after = before[skipped == 0], after[skipped == 0]
    excess = _departures(boxes, images.size, when, before, after)
    is_jump, leads_on = excess >= 1, np.append(after[:-1] == before[1:], False)[: len(excess)]
    # A box that strays for one frame makes two jumps, out and back, but is one mistake.
    is_out = is_jump & leads_on & np.roll(is_jump, -1)
    is_out &= rank_in_run(is_out) % 2 == 0
    out = np.flatnonzero(is_out)
    lasting = np.flatnonzero(is_jump & ~is_out & ~np.roll(is_out, 1))
    mended = _between(boxes, when, before[out], after[out + 1], boxes.image[after[out]], frame)
    suspicion = 1 - 0.5 / np.maximum(excess, 1)
    evidence = len(boxes) + len(filled) + np.arange(len(out))
    strays = Suspects("jump", suspicion[out], after[out], evidence)
    jumps = Suspects("jump", suspicion[lasting], after[lasting])
    return [repeats, gaps, strays, jumps], Side.concat([filled, mended])


def _departures(
    boxes: Side, image_sizes: Floats, when: Indices, before: Indices, after: Indices
) -> Floats:
    """Tells how far each step leaves its track's course, where 1 is the least that is a jump.

    A step leads from a row in `before` to one in `after`, and the steps are in their tracks' order.
    `when` has each box's frame number. The course is the median speed of the neighbouring steps,
    so a fast or a swerving object is no jump. A step with no neighbour has no course to leave.
    """
    edges, sides = boxes.geometry.bounds(), np.column_stack(boxes.geometry.sides())
    frames = np.maximum(when[after] - when[before], 1)[:, None]
    speed = (edges[after] - edges[before]) / frames
    course, wobble = _course(speed, run=np.cumsum(before != np.roll(after, 1)))
    # An edge stands still at the image's border while its object comes into view, or leaves.
    is_cut = np.hstack([edges[:, :2] == 0, np.abs(edges[:, 2:] - image_sizes[boxes.image]) <= 1])
    off = np.nan_to_num((speed - course) * frames) * ~(is_cut[before] & is_cut[after])
    size = np.tile(np.maximum(sides[before], sides[after]), 2)
    limit = np.fmax(LEAST_JUMP * size, JUMP_OVER_WOBBLE * (wobble * frames))
    excess = (np.abs(off) / limit).max(axis=1)
    # Where most tracks leave their course at once, the camera moved or the scene changed.
    image = boxes.image[after]
    steps, leaving = (np.bincount(image, one) for one in (None, excess >= 0.5))
    is_camera = (leaving >= _FEWEST_FOR_CAMERA) & (2 * leaving > steps)
    return np.where(is_camera[image], 0, excess)


def _course(speed: Floats, run: Indices) -> tuple[Floats, Floats]:
    """Returns the median of the N×4 speeds of each step's neighbours, and their N×1 spread.

    Steps are neighbours only if they have the same number in `run`.
    """
    course, wobble = np.empty_like(speed), np.empty((len(speed), 1))
    for start in range(0, len(speed), _STEPS_AT_A_TIME):
        steps = np.arange(start, min(start + _STEPS_AT_A_TIME, len(speed)))
        others = steps + np.array(_NEIGHBOURS)[:, None]
        is_known = (others >= 0) & (others < len(speed))
        is_known &= run.take(others, mode="clip") == run[steps]
        neighbours = speed.take(others, axis=0, mode="clip")
        neighbours[~is_known] = np.nan
        low, high = _middle_of_four(neighbours)
        course[steps] = median = (low + high) / 2
        wobble[steps, 0] = reduce(np.maximum, _middle_of_four(np.abs(neighbours - median))[0].T)
    return course, wobble


def _middle_of_four(values: Floats) -> tuple[Floats, Floats]:
    """Returns the lower and the upper middle of four arrays' elements, leaving out NaN."""
    ordered = list(values)
    # These five swaps sort any four numbers, and far faster than NumPy sorts many short rows.
    for one, other in (0, 1), (2, 3), (0, 2), (1, 3), (1, 2):
        pair = ordered[one], ordered[other]
        ordered[one], ordered[other] = np.fmin(*pair), np.maximum(*pair)  # NaN goes last.
    first, second, third, fourth = ordered
    lower = np.where(np.isnan(third), first, second)
    return lower, np.where(np.isnan(fourth), np.fmax(first, second), third)


def _between(
    boxes: Side, when: Indices, before: Indices, after: Indices, images: Indices, frame: Indices
) -> Side:
    """Returns the boxes on `images` that lie on a line between the rows `before` and `after`.

    `when` has each box's frame number, and `frame` each image's.
    """
    start, end = boxes.coordinates[before], boxes.coordinates[after]
    change = end - start
    if boxes.geometry.is_rotated:
        change[:, 4] = (change[:, 4] + 90) % 180 - 90
    share = (frame[images] - when[before]) / np.maximum(when[after] - when[before], 1)
    geometry = Geometry(
        coordinates=start + share[:, None] * change, box_format=boxes.geometry.box_format
    )
    return replace(boxes.take(before), image=images.astype(boxes.image.dtype), geometry=geometry)
