"""Links the objects of a video into tracks, through the tracks of the annotators who drew them.

A step leads from one object to the next one on some annotator's track.
"""

from typing import NamedTuple

import numpy as np

from boxscore.core.columns import Categorical, take_present
from boxscore.core.results import ABSENT
from boxscore.core.runs import is_first, rows_with
from boxscore.core.sorting import distinct, stable_order
from boxscore.core.types import Array, Indices
from boxscore.qa.model.images import ImageTable
from boxscore.qa.scoring.consensus.consensus import Consensus


class MergedTracks(NamedTuple):
    """The tracks of some objects."""

    ids: Categorical
    """Each object's track id within its video. It has none if no annotator gave it one."""
    total: int
    """How many tracks there are."""
    overruled: int
    """How many steps of the annotators' tracks these do not follow."""
    lost: int
    """How many of the annotators' tracks have no box among the objects."""


class _Steps(NamedTuple):
    """The distinct steps between objects."""

    origin: Indices
    target: Indices
    votes: Indices
    """How many annotators take each step."""
    rank: Indices
    """The place of the most skilled of those among all annotators, from 0."""


def link_tracks(consensus: Consensus, objects: Indices, images: ImageTable) -> MergedTracks | None:
    """Puts these objects on tracks, or returns None if the annotators have no tracks.

    No track has two boxes on a frame, or takes a step that most of those who drew both its ends
    deny. `images` has each of the pool's images once.
    """
    pool = consensus.pool
    if (drawn := pool.candidate.track) is None:
        return None
    video, time = _timeline(images)
    # An id means something only within one annotator's work on one video.
    rank = _ranks(consensus)[pool.images.annotator.codes]
    source = _pair_codes(video[pool.images.number], rank)[pool.candidate.image]
    source = _pair_codes(source, drawn.codes + 1)
    source_count = np.count_nonzero(np.bincount(source[drawn.codes != ABSENT]))

    video, time = (column[consensus.image_number[objects]] for column in (video, time))
    rows, owner = consensus.members(objects)
    rows = consensus.objects.rows[rows]
    rows, owner = (column[drawn.codes[rows] != ABSENT] for column in (rows, owner))
    source, rank, own_id = source[rows], rank[pool.candidate.image[rows]], drawn.codes[rows]
    steps = _steps(source, owner, rank, time)
    is_allowed = ~_are_denied(steps, source, owner, rank)
    start = _follow(_Steps(*(column[is_allowed] for column in steps)), time)
    overruled = int((start[steps.origin] != start[steps.target]).sum())
    starts = distinct(start[owner])
    track = np.full(len(objects), ABSENT, np.int32)
    track[owner] = starts.searchsorted(start[owner])

    # The annotators' own ids are kept if they fit the tracks one to one.
    codes = np.zeros(len(starts), np.int32)
    codes[track[owner]] = own_id
    values = drawn.values
    is_unique = len(distinct(video[starts] << 32 | codes)) == len(starts)
    if not is_unique or (codes[track[owner]] != own_id).any():
        values = list(range(1, len(starts) + 1))
        codes[stable_order(time[starts])] = np.arange(len(starts))
    ids = Categorical(values, take_present(codes, track, ABSENT))
    lost = int(source_count - np.count_nonzero(np.bincount(source)))
    return MergedTracks(ids, len(starts), overruled, lost)


def _timeline(images: ImageTable) -> tuple[Indices, Indices]:
    """Returns each image's video, and its place in time. Images with no frame go by their names."""
    video, frame = np.zeros((2, len(images)), np.int64)
    if images.sequence:
        # The videos are ranked by their first images, since their codes depend on the files' order.
        _, first, own = np.unique(images.sequence.codes, return_index=True, return_inverse=True)
        video = first[own]
    if images.frame:
        frame = take_present(np.array(images.frame.values, np.int64), images.frame.codes, ABSENT)
    return video, np.lexsort([frame, video]).argsort().astype(np.int32)


def _ranks(consensus: Consensus) -> Indices:
    """Ranks the annotators by falling skill, and equals in an order that ignores their names."""
    done_by, place = consensus.pool.images.annotator.codes, np.zeros(len(consensus.skill), int)
    place[done_by[consensus.objects.image_order]] = np.arange(len(done_by))
    return np.lexsort([place, -consensus.skill.round(9)]).argsort().astype(np.int32)


def _pair_codes(first: Indices, second: Indices) -> Indices:
    """Numbers the distinct pairs of two columns of numbers from 0, in their sorted order."""
    keys = first.astype(np.int64) << 32 | second
    return distinct(keys).searchsorted(keys).astype(np.int32)


def _steps(source: Indices, owner: Indices, rank: Indices, time: Indices) -> _Steps:
    """Collects the steps of all annotators' tracks.

    `source`, `owner` and `rank` give each box's track, object and annotator, and `time` gives each
    object's frame.
    """
    order: Indices = stable_order(time[owner]).astype(np.int32)
    order = order[stable_order(source[order])]
    is_step = ~is_first(source[order])[1:]
    before, after = order[:-1][is_step], order[1:][is_step]
    keys: Array = owner[before] << 32 | owner[after]
    order = np.argsort(keys)
    starts = np.flatnonzero(is_first(keys[order]))
    votes, keys = np.diff(starts, append=len(keys)), keys[order[starts]]
    return _Steps(
        keys >> 32, keys & 0xFFFFFFFF, votes, np.minimum.reduceat(rank[after[order]], starts)
    )


def _are_denied(steps: _Steps, source: Indices, owner: Indices, rank: Indices) -> Array:
    """Tells for each step whether most annotators who drew both ends gave them different tracks."""
    size = np.bincount(owner)
    is_doubtful = 2 * steps.votes < np.minimum(size[steps.origin], size[steps.target])
    (first, step), (second, same_step) = (
        rows_with(owner, end[is_doubtful]) for end in (steps.origin, steps.target)
    )
    keys = (
        step.astype(np.int64) << 32 | rank[first],
        same_step.astype(np.int64) << 32 | rank[second],
    )
    _, one, other = np.intersect1d(*keys, assume_unique=True, return_indices=True)
    ballots = np.where(source[first[one]] == source[second[other]], 1, -1)
    is_denied = np.zeros(len(is_doubtful), bool)
    is_denied[is_doubtful] = np.bincount(step[one], ballots, int(is_doubtful.sum())) < 0
    return is_denied


def _follow(steps: _Steps, time: Indices) -> Indices:
    """Joins objects along the steps, and returns for each object the first one of its track."""
    origin, target, votes, rank = steps
    # Nearly every step leads to the next frame and has no rival. Those join objects into pieces.
    is_plain = time[target] == time[origin] + 1
    leaving, arriving = (np.bincount(end[is_plain], None, len(time)) for end in (origin, target))
    is_plain &= (leaving[origin] == 1) & (arriving[target] == 1)
    piece = np.arange(len(time))
    piece[target[is_plain]] = origin[is_plain]
    while (piece != (further := piece[piece])).any():
        piece = further
    end = time.copy()
    np.maximum.at(end, piece, time)

    # In the order of time, each piece continues the best backed track that has ended by then.
    rest = np.flatnonzero(piece[origin] != piece[target])
    earlier, later = piece[origin[rest]], piece[target[rest]]
    order = np.lexsort([rank[rest], -votes[rest], time[later]])
    start = np.arange(len(time))
    for before, after in zip(earlier[order].tolist(), later[order].tolist(), strict=True):
        if start[after] == after and end[start[before]] < time[after]:
            start[after] = start[before]
            end[start[before]] = end[after]
    return np.asarray(start[piece])
