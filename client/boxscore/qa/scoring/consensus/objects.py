"""Groups the boxes of a pool into objects, each with at most one box from an annotator."""

from typing import NamedTuple

import numpy as np

from boxscore.core.jobs import LabelledBoxes
from boxscore.core.options import MATCH_IOU, MISPLACED_IOU, SAME_BOX_IOU, TOLERANCE, compare_options
from boxscore.core.results import SparseScores
from boxscore.core.runs import rank_in_run
from boxscore.core.sorting import stable_order
from boxscore.core.subsets import batches_by_cost
from boxscore.core.types import Array, Indices, Mask, Progress
from boxscore.qa.alignment import Alignment, Side
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.alignment.pooling.pool import NO_CLASS
from boxscore.qa.scoring.consensus.linkage import LOWEST_LINK, link
from boxscore.qa.scoring.self_overlaps import valid_boxes, without_classes

PAIRS_AT_A_TIME = 1 << 18
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Objects(NamedTuple):
    boxes: Side
    """Sorted by object. Objects are sorted by image."""
    object: Indices
    """Of each box."""
    seating: Indices
    """The pool's images, with those of one picture in an order that no name decides."""
    invalid: int
    repeats: int
    """The boxes that were left out as an annotator's second on one object."""


def find_objects(pool: Alignment, match: Matcher, progress: Progress | None) -> Objects:
    order, seating = _canonical_orders(pool)
    side = pool.candidate.take(order)
    picture, seat = (
        pool.images.number[side.image].astype(np.int32),
        rank_in_run(pool.images.number)[side.image],
    )
    people = np.bincount(pool.images.number)
    names = [pool.images.name[at] for at in (people.cumsum() - people).tolist()]
    leaders, invalid, repeats = [], 0, 0
    for images in batches_by_cost(
        np.bincount(picture, None, len(people)) * people, PAIRS_AT_A_TIME
    ):
        start, stop = picture.searchsorted([images[0], images[-1] + 1]).tolist()
        boxes = side.labelled.take(slice(start, stop))
        label = boxes.label
        sent = without_classes(boxes._replace(image=picture[start:stop] - np.int32(images[0])))
        chosen = slice(images[0], images[-1] + 1)
        edges = _overlaps(sent, pool.box_format, names[chosen], int(people[chosen].max()), match)
        is_used = valid_boxes(edges, stop - start)
        invalid += int((~is_used).sum())

        rows, columns, scores = edges.take(np.flatnonzero(edges.rows < edges.columns))
        seats, agree = seat[start:stop], label[rows] == label[columns]
        # One person who passes behind another is no second box on the same object.
        is_second = (seats[rows] == seats[columns]) & ~side.on_different_tracks(
            start + rows, start + columns
        )
        again = np.unique(columns[is_second & agree & (scores >= SAME_BOX_IOU - TOLERANCE)])
        is_used[again], repeats = False, repeats + len(again)
        # Boxes of two classes must overlap as a match does, or a rider would join the horse.
        agree |= np.minimum(label[rows], label[columns]) == NO_CLASS
        scores = np.where(agree, scores, scores * (LOWEST_LINK / MATCH_IOU))
        is_live = is_used[rows] & is_used[columns]
        edges = SparseScores(rows, columns, scores).take(is_live)
        leader = _healed(link(edges, seats), edges, seats, is_second[is_live])
        leaders.append(np.where(is_used, start + leader, -1))
        if progress:
            progress(stop, len(side))
    leader = np.concatenate(leaders)
    order = stable_order(leader)[invalid + repeats :]
    is_leader = leader == np.arange(len(leader))
    return Objects(
        side.take(order), is_leader.cumsum()[leader[order]] - 1, seating, invalid, repeats
    )


def _overlaps(
    boxes: LabelledBoxes, box_format: str, image_names: list[str], people: int, match: Matcher
) -> SparseScores:
    """Finds every pair of boxes that overlap, on images that up to so many people annotated.

    Each box meets a box of each annotator, so a busy image has more pairs than one request may.
    """
    options, step = (
        compare_options(box_format, MISPLACED_IOU),
        max(4 * PAIRS_AT_A_TIME // people, 1),
    )
    parts = [
        match.overlaps(options, boxes, boxes.take(slice(at, at + step)), image_names).shifted(at, 0)
        for at in range(0, max(len(boxes.boxes), 1), step)
    ]
    return SparseScores.concatenate(parts)


def _healed(leader: Indices, edges: SparseScores, seat: Indices, is_second: Mask) -> Indices:
    """One who draws an object twice splits the others' boxes of it into two groups.

    Where fewer than half drew two, their second boxes are left alone, and the rest linked again.
    """
    rows, columns, scores = edges
    size = np.bincount(leader)[leader]
    twice = is_second & (scores >= MATCH_IOU)
    rows, columns, _ = edges.take(np.flatnonzero(twice & (size[rows] > 1) & (size[columns] > 1)))
    # The box in the smaller group is the second.
    swap = (size[rows] - size[columns]) * len(leader) + leader[columns] - leader[rows] < 0
    first, second = np.where(swap, [columns, rows], [rows, columns])
    _, pair, both = np.unique(leader[first] << 32 | leader[second], False, True, True)
    is_slip = 2 * both[pair] < size[first] + size[second] - both[pair]
    if not is_slip.any():
        return leader
    is_open = np.isin(leader, leader[np.append(first[is_slip], second[is_slip])])
    joins = is_open.copy()
    joins[second[is_slip]] = False
    again = link(edges.take(np.flatnonzero(joins[edges.rows] & joins[edges.columns])), seat)
    return np.where(is_open, again, leader)


def _canonical_orders(pool: Alignment) -> tuple[Indices, Indices]:
    """Of the boxes and the images: by picture, then a hash of what was drawn, to break ties."""
    side, (people, done_by) = pool.candidate, pool.images.annotator
    picture, person = pool.images.number[side.image], done_by[side.image]
    own = _hashed(picture, side.label, side.crowd, *side.coordinates.view(np.uint64).T)
    work = np.zeros(len(people), np.uint64)
    np.add.at(work, person, own)
    order = np.argsort(own + work[person])
    return order[stable_order(picture[order])], np.lexsort([work[done_by], pool.images.number])


def _hashed(*columns: Array) -> Array:
    hashes = np.ones(len(columns[0]), np.uint64)
    for column in columns:
        hashes = (hashes ^ hashes >> np.uint64(29) ^ column.astype(np.uint64)) * _MULTIPLIER
    return hashes
