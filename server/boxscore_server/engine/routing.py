"""Learns which jobs the GPU answers sooner than the CPU."""

import time
from collections.abc import Callable, Hashable
from threading import Lock, Thread

from boxscore.core.jobs import MatrixJob, ScoreJob, ScoringJob
from boxscore_server.engine.cpu.search import is_worth_indexing, whole_matrix
from boxscore_server.engine.gpu.sizing import leaves_gpu_idle

RunJob = Callable[[ScoringJob], object]
"""A function that runs one job on one device, and returns None if the device has failed."""

ROUNDS = 3
"""How many times a trial runs the job on each device. The best time counts."""
MAX_GPU_TIME_RATIO = 0.8
"""The share of the CPU's time that the GPU must stay under to win, since a trial is noisy."""
PAUSE_FACTOR = 10
"""The pause after a trial, as a multiple of the trial's length, in which no other starts."""
MAX_TIMING_KEYS = 4096
"""The most results of trials that are remembered. At this number, all are forgotten."""


def needs_cpu(job: ScoringJob) -> bool:
    """Says whether a job is of a kind that no GPU is given, not even in a trial."""
    if not isinstance(job, MatrixJob):
        return False
    # Searching through a spatial index is full of branches, which a GPU is poor at.
    uses_index = is_worth_indexing(job.options, whole_matrix(job.pred, job.target))
    return bool(uses_index[0]) or leaves_gpu_idle(job)


class Router:
    """The chooser between CPU and GPU, which times each new shape of job on both in the background.

    Until that trial has ended, jobs of that shape go to the CPU.
    """

    def __init__(self, on_cpu: RunJob, on_gpu: RunJob) -> None:
        """Takes the functions that run a job on the CPU and on the GPU."""
        self._runs = on_cpu, on_gpu
        self._gpu_wins: dict[Hashable, bool] = {}
        """Whether the GPU won the trial, for each `_timing_key` that has had one."""
        self._trial = Lock()
        """The lock that is held during a trial and the pause after it."""

    def prefers_gpu(self, job: ScoringJob) -> bool:
        """Says whether the GPU was faster for jobs like this one. If unknown, it starts a trial."""
        wins = self._gpu_wins.get(_timing_key(job))
        if wins is None and self._trial.acquire(blocking=False):
            Thread(
                target=self._run_trial, args=([job],), name="boxscore-trial", daemon=True
            ).start()
        return bool(wins)

    def _run_trial(self, held: list[ScoringJob]) -> None:
        """Times the only job in `held` on both devices, pauses, and then allows the next trial."""
        started = time.monotonic()
        try:
            self._record(held.pop())  # Popping frees the job's memory before the pause.
            time.sleep(PAUSE_FACTOR * (time.monotonic() - started))
        finally:
            self._trial.release()

    def _record(self, job: ScoringJob) -> None:
        """Times the job on both devices, and remembers the winner for all jobs like it."""
        wins = self._is_faster_on_gpu(job)
        if len(self._gpu_wins) >= MAX_TIMING_KEYS:
            self._gpu_wins.clear()
        self._gpu_wins[_timing_key(job)] = wins

    def _is_faster_on_gpu(self, job: ScoringJob) -> bool:
        """Times the job on both devices, and says whether the GPU has won.

        A failure counts as a loss. Otherwise each such job would take the GPU out of service again.
        """
        best = [float("inf")] * 2
        for _ in range(ROUNDS):
            for worker, run in enumerate(self._runs):
                started = time.perf_counter()
                if run(job) is None:
                    return False
                best[worker] = min(best[worker], time.perf_counter() - started)
        return best[1] < MAX_GPU_TIME_RATIO * best[0]


def _timing_key(job: ScoringJob) -> Hashable:
    """Returns a key that jobs share if they have the same outputs, and sizes of one power of 2."""
    shared = (
        job.options.format,
        job.pred.dtype,
        len(job.pred).bit_length(),
        len(job.target).bit_length(),
    )
    if isinstance(job, ScoreJob):
        return shared, job.options.metrics, job.options.losses, job.options.gradients
    return shared, job.options.metric, job.options.is_sparse, (job.options.top_k or 0).bit_length()
