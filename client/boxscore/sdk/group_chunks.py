"""Splits an assignment or a greedy matching of any size into requests of whole groups."""

from collections.abc import Callable, Iterator
from itertools import pairwise, starmap

import numpy as np

from boxscore.core import limits
from boxscore.core.assignment import AssignJob, Members
from boxscore.core.greedy import Candidates, Choices, GreedyJob, References
from boxscore.core.jobs import image_groups
from boxscore.core.results import SparseScores
from boxscore.core.types import Floats, Indices

REQUEST_ROWS = 1 << 18
"""The number of members and pairs, together, to aim for in one request."""


def assign_in_chunks(
    run: Callable[[AssignJob], Indices],
    reference: Members,
    candidate: Members,
    pairs: SparseScores,
    any_best: bool,
) -> Indices:
    """Returns the indices of the chosen pairs.

    `run` runs one request, and `AssignJob` describes the other arguments.

    With tracks, each group depends on the one before. So a request starts with the last group of
    the request before, in which it offers only the pairs that were chosen there.
    """
    groups = image_groups(candidate.group, reference.group)
    groups = np.column_stack([groups, pairs.rows.searchsorted(groups[:, :2])])
    sizes = groups[:, 1::2] - groups[:, ::2]
    # `shares` is the fraction of a request that each group fills.
    shares = sizes.sum(1) / REQUEST_ROWS
    if not any_best:
        shares += sizes[:, 0] * sizes[:, 1] / (limits.COMPARE_PAIRS / 4)
    firsts = _first_groups(shares)
    parts = [np.empty(0, np.intp)]
    for first, stop in pairwise([0, *firsts, len(groups)] if len(groups) else []):
        start = first - 1 if first and len(reference.track) else first
        (top, left, _), (bottom, right, last_pair) = groups[start, ::2], groups[stop - 1, 1::2]
        carried = parts[-1][parts[-1] >= groups[start, 4]]
        offered = np.append(carried, np.arange(groups[first, 4], last_pair))
        own = pairs.take(offered if len(carried) else slice(groups[first, 4], last_pair))
        sides = reference.take(slice(left, right)), candidate.take(slice(top, bottom))
        chosen = run(AssignJob(*sides, own.shifted(-top, -left), any_best))
        parts.append(offered[chosen[len(carried) :]])
    return np.concatenate(parts)


def greedy_jobs(
    candidates: Candidates, references: References, choices: Choices
) -> Iterator[GreedyJob]:
    """Yields one job or more, each of whole images, which together have every candidate."""
    images = candidates.image, references.image, candidates.image.take(choices.candidate)
    count = 1 + max(int(one.max(initial=0)) for one in images)
    shares = np.sum([np.bincount(one, minlength=count) for one in images], 0) / REQUEST_ROWS
    bounds = np.array([0, *_first_groups(shares), count], np.int32)
    for candidate_rows, reference_rows, pairs in zip(
        *(starmap(slice, pairwise(one.searchsorted(bounds).tolist())) for one in images),
        strict=True,
    ):
        rows, columns, scores, met = (column[pairs] for column in choices)
        yield GreedyJob(
            Candidates._make(column[candidate_rows] for column in candidates),
            References._make(column[reference_rows] for column in references),
            Choices(rows - candidate_rows.start, columns - reference_rows.start, scores, met),
        )


def _first_groups(shares: Floats) -> Indices:
    """Returns the first group of each request after the first, given how much each group fills."""
    return np.flatnonzero(np.diff(shares.cumsum().astype(int)) | (shares[:-1] > 1)) + 1
