"""Groups several annotators' boxes into objects, each with at most one box from an annotator."""

from typing import NamedTuple

import numpy as np

from boxscore.core.criteria import Criteria, compare_options
from boxscore.core.jobs import LabelledBoxes
from boxscore.core.options import MATCH_IOU, MISPLACED_IOU, SAME_BOX_IOU, TOLERANCE
from boxscore.core.results import SparseScores
from boxscore.core.runs import is_first, rank_in_run
from boxscore.core.sorting import stable_order
from boxscore.core.subsets import batches_by_cost
from boxscore.core.types import Array, Indices, Mask, Progress
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.alignment.pooling.pool import NO_CLASS, Pool
from boxscore.qa.scoring.consensus.linkage import LOWEST_LINK, link
from boxscore.qa.scoring.consensus.spec_links import with_matches_linked
from boxscore.qa.scoring.self_overlaps import valid_boxes, without_classes

PAIRS_AT_A_TIME = 1 << 18
"""About how many pairs of boxes are handled in one batch, which bounds the memory used."""
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)


class Objects(NamedTuple):
    """Several annotators' boxes, grouped by the object that they show."""

    rows: Indices
    """The rows of the pool's valid boxes, sorted by object. The objects are sorted by image."""
    object: Indices
    """The index of each box's object."""
    image_order: Indices
    """The rows of the pool's images, sorted by image, and within one image in an order that does
    not depend on the annotators' names."""
    invalid: int
    """How many boxes were left out as invalid."""
    repeats: int
    """How many boxes were left out for repeating another box of the same annotator."""
    originals: Indices
    """The K×2 rows in the pool of each such box, and of the kept box that it repeats."""


def find_objects(
    pooled: Pool, criteria: Criteria, match: Matcher, progress: Progress | None
) -> Objects:
    """Groups the boxes of all annotators in a pool into objects, by how much they overlap.

    Invalid and repeated boxes are left out and counted. The order of the inputs does not affect the
    result.
    """
    pool, (order, image_order) = pooled.alignment, _canonical_orders(pooled)
    number = pool.images.number.astype(np.int32)[pool.candidate.image]
    seat = rank_in_run(pool.images.number)
    people = np.bincount(pool.images.number)
    names = [pool.images.name[at] for at in (people.cumsum() - people).tolist()]
    members, starts, originals, invalid = [], [], [], 0
    for images in batches_by_cost(np.bincount(number, None, len(people)) * people, PAIRS_AT_A_TIME):
        start, stop = number.searchsorted([images[0], images[-1] + 1]).tolist()
        side = pool.candidate.take(order[start:stop])
        boxes, label = side.labelled, side.label
        sent = without_classes(boxes._replace(image=number[start:stop] - np.int32(images[0])))
        chosen = slice(images[0], images[-1] + 1)
        overlaps = _find_overlaps(
            sent, pool.box_format, names[chosen], int(people[chosen].max()), match
        )
        is_used = valid_boxes(overlaps, stop - start)
        invalid += int((~is_used).sum())

        rows, columns, scores = overlaps.take(np.flatnonzero(overlaps.rows < overlaps.columns))
        drawn_by, is_same_class = seat[side.image], label[rows] == label[columns]
        # One person who passes behind another is no second box on the same object.
        is_second = (drawn_by[rows] == drawn_by[columns]) & ~side.on_different_tracks(rows, columns)
        is_repeat = is_second & is_same_class & (scores >= SAME_BOX_IOU - TOLERANCE)
        again, original = _originals(rows[is_repeat], columns[is_repeat], len(side))
        is_used[again] = False
        originals.append(side.position[np.column_stack([again, original])])
        rows, columns, scores = with_matches_linked(
            SparseScores(rows, columns, scores), side, pool, image_order, criteria, match
        )
        # The new links come last, and are between two annotators.
        is_second = np.append(is_second, np.zeros(len(rows) - len(is_second), bool))
        # Boxes of two classes must overlap as a match does, or a rider would join the horse.
        one, other = label[rows], label[columns]
        may_be_alike = (one == other) | (np.minimum(one, other) == NO_CLASS)
        scores = np.where(may_be_alike, scores, scores * (LOWEST_LINK / MATCH_IOU))
        if side.track is not None:
            # Where two tracks have the very same box, equal ids say which belong together.
            scores += 1e-10 * (side.track.codes[rows] == side.track.codes[columns])
        is_live = is_used[rows] & is_used[columns]
        overlaps = SparseScores(rows, columns, scores).take(is_live)
        leader = _rejoin_split_objects(
            link(overlaps, drawn_by), overlaps, drawn_by, is_second[is_live]
        )
        used = np.flatnonzero(is_used)
        used = used[stable_order(leader[used])]
        members.append(side.position[used])
        starts.append(is_first(leader[used]))
        if progress:
            progress(stop, len(order))
    group = np.concatenate(starts).cumsum(dtype=np.int32) - 1
    repeats = np.concatenate(originals)
    return Objects(np.concatenate(members), group, image_order, invalid, len(repeats), repeats)


def _originals(earlier: Indices, later: Indices, count: int) -> tuple[Indices, Indices]:
    """Takes the pairs of repeats among `count` boxes. Returns each later box, and its original."""
    original = np.arange(count)
    np.minimum.at(original, later, earlier)
    while (original != (further := original[original])).any():
        original = further
    again = np.unique(later)
    return again, original[again]


def _find_overlaps(
    boxes: LabelledBoxes,
    box_format: str,
    image_names: list[str],
    annotator_count: int,
    match: Matcher,
) -> SparseScores:
    """Finds every pair among `boxes` that overlaps, on images with up to so many annotators.

    Each box overlaps a box of every annotator, so a busy image has more pairs than one request may
    hold, and the search is made in parts.
    """
    options, step = (
        compare_options(box_format, MISPLACED_IOU),
        max(4 * PAIRS_AT_A_TIME // annotator_count, 1),
    )
    parts = [
        match.overlaps(options, boxes, boxes.take(slice(at, at + step)), image_names).shifted(at, 0)
        for at in range(0, max(len(boxes.boxes), 1), step)
    ]
    return SparseScores.concatenate(parts)


def _rejoin_split_objects(
    leader: Indices, overlaps: SparseScores, annotator: Indices, is_second: Mask
) -> Indices:
    """Mends the objects that fell into two groups because someone drew them twice.

    `leader` is the first box of each box's group, and the mended version is returned. `is_second`
    marks the overlapping pairs that one annotator drew. Where fewer than half of the annotators
    drew two boxes, their second boxes are set apart, and the rest are linked again.
    """
    rows, columns, scores = overlaps
    size = np.bincount(leader)[leader]
    twice = is_second & (scores >= MATCH_IOU)
    rows, columns, _ = overlaps.take(np.flatnonzero(twice & (size[rows] > 1) & (size[columns] > 1)))
    # The box in the smaller group is the second.
    swap = (size[rows] - size[columns]) * len(leader) + leader[columns] - leader[rows] < 0
    first, second = np.where(swap, [columns, rows], [rows, columns])
    _, pair, both = np.unique(leader[first] << 32 | leader[second], False, True, True)
    is_mistake = 2 * both[pair] < size[first] + size[second] - both[pair]
    if not is_mistake.any():
        return leader
    is_relinked = np.isin(leader, leader[np.append(first[is_mistake], second[is_mistake])])
    joins = is_relinked.copy()
    joins[second[is_mistake]] = False
    again = link(
        overlaps.take(np.flatnonzero(joins[overlaps.rows] & joins[overlaps.columns])), annotator
    )
    return np.where(is_relinked, again, leader)


def _canonical_orders(pooled: Pool) -> tuple[Indices, Indices]:
    """Returns an order of the pool's boxes, and one of its images, that ignore names and files.

    Both go by image, and then by a hash of what was drawn.
    """
    pool, attributes = pooled
    side, (people, done_by) = pool.candidate, pool.images.annotator
    number, person = pool.images.number[side.image], done_by[side.image]
    values = (one.meaning.codes for one in attributes.values())
    own = _hashed(number, side.label, side.crowd, *side.coordinates.view(np.uint64).T, *values)
    work = np.zeros(len(people), np.uint64)
    np.add.at(work, person, own)
    # One annotator's equal boxes may be on different tracks, so they keep their own order.
    order = np.argsort(own + work[person], kind=None if side.track is None else "stable")
    return order[stable_order(number[order])], np.lexsort([work[done_by], pool.images.number])


def _hashed(*columns: Array) -> Array:
    """Mixes integer columns of equal length into one 64-bit hash for each row."""
    hashes = np.ones(len(columns[0]), np.uint64)
    for column in columns:
        hashes = (hashes ^ hashes >> np.uint64(29) ^ column.astype(np.uint64)) * _HASH_FACTOR
    return hashes
