"""Learns which jobs the GPU answers sooner than the CPU."""

import time
from collections.abc import Callable, Hashable
from threading import Lock, Thread

from boxscore.core.jobs import ScoreJob, ScoringJob

RunJob = Callable[[ScoringJob], object]

ROUNDS = 3
LEAD = 0.8
"""The GPU must take at most this share of the CPU's time, since one trial is noisy."""
REST = 10
"""After a trial, none starts for so many times its length."""
MOST_KINDS = 4096


class Router:
    """A job of a new kind or size goes to the CPU. In the background, it is then timed on both."""

    def __init__(self, on_cpu: RunJob, on_gpu: RunJob) -> None:
        """Each returns None if it failed."""
        self._runs = on_cpu, on_gpu
        self._gpu_wins: dict[Hashable, bool] = {}
        self._trial = Lock()

    def prefers_gpu(self, job: ScoringJob) -> bool:
        wins = self._gpu_wins.get(_kind_of(job))
        if wins is None and self._trial.acquire(blocking=False):
            Thread(target=self._try, args=([job],), name="boxscore-trial", daemon=True).start()
        return bool(wins)

    def _try(self, held: list[ScoringJob]) -> None:
        started = time.monotonic()
        try:
            self._measure(held.pop())  # Popped, so that the job's memory is free during the rest.
            time.sleep(REST * (time.monotonic() - started))
        finally:
            self._trial.release()

    def _measure(self, job: ScoringJob) -> None:
        best = [float("inf")] * 2
        for _ in range(ROUNDS):
            for worker, run in enumerate(self._runs):
                started = time.perf_counter()
                if run(job) is None:
                    return
                best[worker] = min(best[worker], time.perf_counter() - started)
        if len(self._gpu_wins) >= MOST_KINDS:
            self._gpu_wins.clear()
        self._gpu_wins[_kind_of(job)] = best[1] < LEAD * best[0]


def _kind_of(job: ScoringJob) -> Hashable:
    """What decides a job's time, with its sizes to a factor of two."""
    shared = (
        job.options.format,
        job.pred.dtype,
        len(job.pred).bit_length(),
        len(job.target).bit_length(),
    )
    if isinstance(job, ScoreJob):
        return shared, job.options.metrics, job.options.losses, job.options.gradients
    return shared, job.options.metric, job.options.is_sparse, (job.options.top_k or 0).bit_length()
