"""Runs an `AssignJob`, which chooses the pairs with the largest total weight."""

import numpy as np

from boxscore.core.assignment import AssignJob
from boxscore.core.types import Indices
from boxscore_server.engine.cpu.frame_solver import FrameSolver
from boxscore_server.engine.cpu.solver import Problem, Solver
from boxscore_server.engine.cpu.worker import CpuWorker
from boxscore_server.engine.matching.assignment import run_solver, scattered_order


def choose_heaviest(job: AssignJob, cpu: CpuWorker) -> Indices:
    """Returns the indices of pairs that share no member and have the largest total weight."""
    if not len(job.pairs.rows):
        return np.empty(0, np.int32)
    if job.any_best:
        return _any_heaviest(job)
    solver = FrameSolver(job)
    run_solver(solver, job.raise_if_stopped)
    return solver.chosen()


def _any_heaviest(job: AssignJob) -> Indices:
    """Solves all groups as one sparse problem, whose time depends on the pairs alone."""
    # The solver searches once for each row, so the side with fewer members becomes the rows.
    rows, columns, weights = job.pairs
    height, width = len(job.candidate.group), len(job.reference.group)
    if width < height:
        rows, columns, height, width = columns, rows, width, height
    # Each row also gets a column of its own with no weight, which stands for staying unpaired.
    unpaired = np.arange(height)
    rows, columns = np.append(rows, unpaired), np.append(columns, width + unpaired)
    costs = weights.max() - np.append(weights, np.zeros(height))
    order = np.argsort(rows, kind="stable")
    starts = np.append(0, np.bincount(rows).cumsum())
    row_order = scattered_order(np.array([height]))
    solver = Solver(Problem(starts, columns[order], costs[order], row_order))
    run_solver(solver, job.raise_if_stopped)
    chosen = order[solver.edges]
    return np.sort(chosen[chosen < len(weights)]).astype(np.int32)
