"""Finds the heaviest assignment in each frame of a video, and breaks ties as SciPy does.

TrackEval hands each frame's whole matrix to `linear_sum_assignment`, so where two answers are
equally good, its scores depend on which one SciPy gives. This solver is the same method (Crouse,
"On implementing 2D rectangular assignment algorithms", 2016). It visits rows and columns in the
same order and rounds in the same way, but it never builds the matrix, and it can be paused.

Here the rows are the side of a frame that has fewer members, and the columns are the other. An
edge is a cell that has a weight. Its cost is minus that weight, and any other cell costs 0.
"""

from functools import cache
from typing import Any

import numpy as np
from numba import boolean, float64, int32, intp

from boxscore.core.assignment import CONTINUITY_BONUS, AssignJob
from boxscore.core.types import Indices
from boxscore_server.engine.cpu.compiler import compile_kernel, subroutine

FREE = -1
"""The partner of a row or a column that has none."""
_CLEARLY_NEGATIVE = -1e-6
"""A reduced cost that no cell without an edge can reach, even by rounding."""


class FrameSolver:
    """Solves the groups of one job in instalments. Call `advance` until `is_done`."""

    def __init__(self, job: AssignJob) -> None:
        candidates, references, weights = job.pairs
        spans = candidates.searchsorted(job.groups[:, :2].astype(candidates.dtype))
        self._groups = np.column_stack([job.groups, spans]).astype(np.intp)
        sizes = np.diff(self._groups.reshape(-1, 3, 2)).max(axis=0, initial=0).ravel()
        tracks = job.reference.track
        if len(tracks) and not 0 <= tracks.min() <= tracks.max() < len(tracks):
            tracks = np.unique(tracks, return_inverse=True)[1]
        self.is_chosen = np.zeros(len(weights), bool)
        """Whether each of the job's pairs is in the assignment. This is the solution."""
        self._progress = np.zeros(2, np.intp)
        self._arrays = (
            *(np.array(one, np.int32) for one in (candidates, references)),
            np.array(weights),
            *(np.array(one, np.int32) for one in (job.candidate.track, tracks)),
            np.full((len(tracks), 2), -2, np.intp),
            np.empty((6, sizes[:2].max() + 2), np.intp),
            np.zeros((4, sizes[:2].max())),
            np.empty((2, sizes[2]), np.intp),
            np.empty(sizes[2]),
        )

    @property
    def is_done(self) -> bool:
        """Whether every group has been solved."""
        return bool(self._progress[0] == len(self._groups))

    def advance(self, steps: int) -> int:
        """Assigns more rows until about `steps` cells were looked at, and returns how many were."""
        state = self.is_chosen, self._progress
        return int(solve_frames()(self._groups, *self._arrays, *state, CONTINUITY_BONUS, steps))

    def chosen(self) -> Indices:
        """Returns the indices of the chosen pairs, as int32."""
        return np.flatnonzero(self.is_chosen).astype(np.int32)


@cache
def solve_frames() -> Any:
    """Returns `_solve_frames`, the solver's outer loop, compiled."""
    numbers, table, floats = int32[::1], intp[:, ::1], float64[::1]
    job = table, numbers, numbers, floats, numbers, numbers
    state = table, table, float64[:, ::1], table, floats, boolean[::1], intp[::1]
    return compile_kernel(_solve_frames, "solve_frames", *job, *state, float64, intp)


def _solve_frames(
    groups: Any,
    candidates: Any,
    references: Any,
    weights: Any,
    candidate_tracks: Any,
    reference_tracks: Any,
    last_pairing: Any,
    indices: Any,
    costs: Any,
    edge_indices: Any,
    edge_costs: Any,
    is_chosen: Any,
    progress: Any,
    bonus: float,
    most_steps: int,
) -> int:
    """Solves groups from the group and the row in `progress` on, and returns the steps taken.

    A row of `groups` has the start and the stop of a group's candidates, references and pairs.
    `last_pairing` has, for each reference track, the last group in which it was paired and the
    candidate track that it had there. The next four arrays are the workspace of one group.
    """
    starts, column_of, row_of = indices[0], indices[1], indices[2]
    edge_columns, edge_pairs = edge_indices[0], edge_indices[1]
    follows_tracks, steps = len(reference_tracks) > 0, 0
    while progress[0] < len(groups) and steps < most_steps:
        group = progress[0]
        first_candidate, first_reference = groups[group, 0], groups[group, 2]
        first_pair, last_pair = groups[group, 4], groups[group, 5]
        height, width = groups[group, 3] - first_reference, groups[group, 1] - first_candidate
        rows, top, columns, left = references, first_reference, candidates, first_candidate
        if width < height:
            rows, top, columns, left, height, width = columns, left, rows, top, width, height

        if progress[1] == 0:
            # A counting sort puts the edges of row r from `starts[r]` up to `starts[r + 1]`.
            for at in range(width + 2):
                starts[at], column_of[at], row_of[at] = 0, FREE, FREE
            for at in range(width):
                costs[0, at] = costs[1, at] = 0.0
            for pair in range(first_pair, last_pair):
                starts[rows[pair] - top + 2] += 1
            for row in range(height):
                starts[row + 2] += starts[row + 1]
            for pair in range(first_pair, last_pair):
                edge, weight = starts[rows[pair] - top + 1], weights[pair]
                starts[rows[pair] - top + 1] += 1
                if follows_tracks:
                    track = reference_tracks[references[pair]]
                    is_same = last_pairing[track, 1] == candidate_tracks[candidates[pair]]
                    if is_same and last_pairing[track, 0] == group - 1:
                        weight += bonus
                edge_columns[edge], edge_pairs[edge] = columns[pair] - left, pair
                edge_costs[edge] = -weight
            steps += width + last_pair - first_pair

        while progress[1] < height and first_pair < last_pair:
            row = progress[1]
            if not _take_best_column(row, indices, costs, edge_columns, edge_costs):
                steps += _add_row(row, width, indices, costs, edge_columns, edge_costs)
            progress[1] += 1
            if steps >= most_steps:
                return steps

        for row in range(height):
            for edge in range(starts[row], starts[row + 1]):
                if edge_columns[edge] == column_of[row]:
                    pair = edge_pairs[edge]
                    is_chosen[pair] = True
                    if follows_tracks:
                        track = reference_tracks[references[pair]]
                        last_pairing[track, 0] = group
                        last_pairing[track, 1] = candidate_tracks[candidates[pair]]
        progress[0], progress[1] = group + 1, 0
    return steps


@subroutine
def _take_best_column(
    row: int, indices: Any, costs: Any, edge_columns: Any, edge_costs: Any
) -> bool:
    """Gives the row its one best column if that is free, and tells whether it did.

    `_add_row` would do exactly the same, after a look at every column. Most rows end here.
    """
    starts, column_of, row_of = indices[0], indices[1], indices[2]
    row_potential, column_potential = costs[0], costs[1]
    best, lowest = FREE, _CLEARLY_NEGATIVE
    for edge in range(starts[row], starts[row + 1]):
        length = edge_costs[edge] - column_potential[edge_columns[edge]]
        if length < lowest:
            best, lowest = edge_columns[edge], length
        elif length == lowest:
            best = FREE
    if best == FREE or row_of[best] != FREE:
        return False
    column_of[row], row_of[best], row_potential[row] = best, row, lowest
    return True


@subroutine
def _add_row(
    root: int, width: int, indices: Any, costs: Any, edge_columns: Any, edge_costs: Any
) -> int:
    """Adds the row `root` along the shortest path to a free column, and returns the steps taken."""
    starts, column_of, row_of = indices[0], indices[1], indices[2]
    via_row, unsettled, settled = indices[3], indices[4], indices[5]
    row_potential, column_potential, distance, row_costs = costs[0], costs[1], costs[2], costs[3]
    for slot in range(width):
        unsettled[slot], distance[slot] = width - 1 - slot, np.inf

    row, column, count, nearest = root, 0, 0, 0.0
    while row != FREE:
        for edge in range(starts[row], starts[row + 1]):
            row_costs[edge_columns[edge]] = edge_costs[edge]
        best, base, nearest, potential = 0, nearest, np.inf, row_potential[row]
        for slot in range(width - count):
            column = unsettled[slot]
            length = base + row_costs[column] - potential - column_potential[column]
            if length < distance[column]:
                distance[column], via_row[column] = length, row
            length = distance[column]
            if length < nearest or (length == nearest and row_of[column] == FREE):
                best, nearest = slot, length
        for edge in range(starts[row], starts[row + 1]):
            row_costs[edge_columns[edge]] = 0.0
        column = settled[count] = unsettled[best]
        count += 1
        unsettled[best], row = unsettled[width - count], row_of[column]

    row_potential[root] += nearest
    for slot in range(count - 1):
        change = nearest - distance[settled[slot]]
        row_potential[row_of[settled[slot]]] += change
        column_potential[settled[slot]] -= change
    while row != root:
        row = row_of[column] = via_row[column]
        column_of[row], column = column, column_of[row]
    return count * width
