"""The kinds of job that run alone on the CPU, and the function that runs each.

Their work is full of branches, on small groups of boxes, so a GPU or a batch would gain nothing.
"""

from collections.abc import Callable
from typing import Any

from boxscore.core.assignment import AssignJob
from boxscore.core.greedy import GreedyJob
from boxscore.core.jobs import AnyJob, CompareJob, OverlapJob
from boxscore.core.nms import NmsJob
from boxscore.core.results import Result
from boxscore_server.engine.cpu.greedy import match_greedily
from boxscore_server.engine.cpu.worker import CpuWorker
from boxscore_server.engine.matching.heaviest import choose_heaviest
from boxscore_server.engine.matching.matcher import compare
from boxscore_server.engine.matching.overlaps import find_overlaps
from boxscore_server.engine.nms import suppress

CPU_ONLY: dict[type[AnyJob], Callable[[Any, CpuWorker], Result]] = {
    CompareJob: compare,
    OverlapJob: find_overlaps,
    AssignJob: choose_heaviest,
    GreedyJob: lambda job, cpu: match_greedily(job, cpu.threads),
    NmsJob: suppress,
}
"""The function that returns a job's result, for each class of job that is not a `ScoringJob`."""
