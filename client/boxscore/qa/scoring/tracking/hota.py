"""HOTA (Luiten and others, 2021), which matches boxes by how well their whole tracks align."""

import numpy as np

from boxscore.core.assignment import TRACKEVAL_TOLERANCE
from boxscore.core.runs import rank_in_run
from boxscore.core.types import Array, Floats, Indices
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.scoring.tracking.clips import Clips

THRESHOLDS = np.arange(0.05, 0.99, 0.05)
"""The 19 IoU thresholds that HOTA is averaged over, rounded as TrackEval has them."""

_LANES, _BLOCK = 8, 128
"""NumPy adds a row in 8 running sums, after halving it into blocks of at most 128 numbers."""


def hota_sums(clips: Clips, match: Matcher) -> tuple[Array, Floats, Floats]:
    """Returns the matches, their total IoU and their total association, each as clips×19."""
    overlaps, links = clips.overlaps, clips.links
    lengths = (
        clips.reference.track_length[links.reference]
        + clips.candidate.track_length[links.candidate]
    )
    shared = np.bincount(links.of_overlap, _shares_of_overlap(clips), len(lengths))
    weights = (shared / (lengths - shared)).take(links.of_overlap) * overlaps.scores
    pairs, link, ious = overlaps._replace(scores=weights), links.of_overlap, overlaps.scores
    if not (has_weight := weights > 0).all():
        pairs, link, ious = pairs.take(has_weight), link[has_weight], ious[has_weight]
    chosen = match.assign(clips.reference.members(), clips.candidate.members(), pairs)
    link, ious = link[chosen], ious[chosen]

    # A match's level is the number of thresholds that it meets.
    level = (ious >= THRESHOLDS[:, None] - TRACKEVAL_TOLERANCE).sum(axis=0, dtype=np.int8)
    link_clip, levels = clips.reference.track_clip[links.reference], len(THRESHOLDS) + 1
    cells = link_clip[link] * levels + level
    matches, total_ious = (
        np.bincount(cells, values, clips.count * levels).reshape(-1, levels)[:, :0:-1].cumsum(1)
        for values in (None, ious)
    )
    association = np.empty(matches.shape)
    together = np.bincount(link, minlength=len(lengths))
    used = np.flatnonzero(together)
    lengths, link_clip = lengths[used], link_clip[used]
    for at in range(len(THRESHOLDS)):
        np.subtract.at(together, link[level == at], 1)
        times = together[used]
        association[:, at] = np.bincount(link_clip, times * times / (lengths - times), clips.count)
    return matches[:, ::-1], total_ious[:, ::-1], association


def _shares_of_overlap(clips: Clips) -> Floats:
    """Returns each pair's IoU as a share of all the IoUs that either of its boxes has."""
    candidates, references, ious = clips.overlaps
    reference, candidate = clips.reference.frame, clips.candidate.frame
    frames = max(reference.max(initial=0), candidate.max(initial=0)) + 1
    heights, widths = (np.bincount(one, minlength=frames) for one in (reference, candidate))
    # TrackEval sums a frame's matrix, in which a reference is a row. NumPy adds its columns from
    # top to bottom, unless there is only one, which it treats as a row.
    column = rank_in_run(candidate).take(candidates)
    of_reference = _row_sums(references, column, ious, widths.take(reference))
    of_candidate: Array = np.bincount(candidates, ious, len(candidate))
    if (is_alone := (widths == 1) & (heights >= _LANES)).any():
        row, lengths = rank_in_run(reference).take(references), heights * is_alone
        of_candidate = _row_sums(candidates, row, ious, lengths.take(candidate))
    total = of_candidate.take(candidates) + of_reference.take(references) - ious
    return np.divide(ious, total, out=np.zeros(len(ious)), where=total > TRACKEVAL_TOLERANCE)


def _row_sums(rows: Indices, columns: Indices, values: Floats, lengths: Indices) -> Floats:
    """Sums sparse rows of these lengths, and rounds as NumPy does when it sums dense ones.

    The order of a sum changes only its last digit, but that digit decides between two matches that
    are otherwise tied. A row's values must come in the order of their columns.
    """
    count = len(lengths)
    if lengths.max(initial=0) > _BLOCK:
        # Each long row is cut in two. A second half that has values becomes a new last row.
        first_half = np.where(lengths > _BLOCK, lengths // (2 * _LANES) * _LANES, lengths)
        moves = (lengths > _BLOCK)[rows] & (columns >= first_half[rows])
        split = np.bincount(rows[moves], minlength=count) > 0
        second_row = count + split.cumsum() - 1
        halves = _row_sums(
            np.where(moves, second_row[rows], rows),
            columns - moves * first_half[rows],
            values,
            np.append(first_half, (lengths - first_half)[split]),
        )
        halves[np.flatnonzero(split)] += halves[count:]
        return halves[:count]
    is_left_over = columns >= (lengths // _LANES * _LANES).take(rows)
    cells = (columns & (_LANES - 1)) * count + rows
    lanes = np.bincount(cells, values * ~is_left_over, _LANES * count).reshape(_LANES, count)
    while len(lanes) > 1:
        lanes = lanes[::2] + lanes[1::2]
    sums: Floats = lanes[0].astype(np.float64, copy=False)
    left_over = np.flatnonzero(is_left_over)
    np.add.at(sums, rows.take(left_over), values.take(left_over))
    return sums
