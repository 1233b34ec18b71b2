"""Keeps the GPU worker in service while it works, and lets the CPU answer while it does not."""

import logging
import time
from collections.abc import Callable, Sequence
from threading import Event, Lock, Thread

from boxscore.core.jobs import ScoringJob
from boxscore.errors import MissingExtraError
from boxscore_server.engine.worker import NoDeviceError, Outcome, Worker

log = logging.getLogger(__name__)

FIRST_PAUSE = 2.0
"""The seconds to wait before starting a failed GPU again. The wait doubles each time."""
MAX_PAUSE = 600.0
"""The longest wait, in seconds. A GPU that has worked for this long gets FIRST_PAUSE again."""


class Accelerator:
    """The supervisor of the GPU worker, which drops it on any failure and starts it again later."""

    def __init__(self, start: Callable[[], Worker], worker: Worker | None = None) -> None:
        """Takes `start`, which returns a tested worker or raises, and any running worker."""
        self._start = start
        self.worker = worker
        """The GPU worker while it is in service.

        It is None before its start and after a failure.
        """
        self._on_failure: Callable[[], object] = lambda: None
        self._has_failed = Event()
        """The event that tells the supervising thread that the worker was taken out of service."""
        self._lock = Lock()

    def supervise(self, on_failure: Callable[[], object]) -> None:
        """Starts the thread that starts and restarts the GPU.

        `on_failure` is called at each failure.
        """
        self._on_failure = on_failure
        Thread(target=self._supervise, name="boxscore-gpu-start", daemon=True).start()

    def run(self, batch: Sequence[ScoringJob]) -> list[Outcome] | None:
        """Runs the batch on the GPU, and returns an outcome for each job.

        It returns None if the GPU is out of service or has just failed, and the CPU must then run
        the batch.
        """
        if (worker := self.worker) is None:
            return None
        try:
            return worker.run(batch)
        except Exception as error:
            self._report(error)
        with self._lock:
            if self.worker is worker:
                self.worker = None
                self._has_failed.set()
        return None

    def _supervise(self) -> None:
        """Starts the GPU, and again after each failure and a pause. It ends if there is no GPU."""
        pause = FIRST_PAUSE
        while self._try_to_start():
            if self.worker or self._has_failed.is_set():
                started = time.monotonic()
                self._has_failed.wait()
                self._has_failed.clear()
                pause = FIRST_PAUSE if time.monotonic() - started > MAX_PAUSE else pause
            time.sleep(pause)
            pause = min(2 * pause, MAX_PAUSE)

    def _try_to_start(self) -> bool:
        """Starts the worker if there is none.

        Returns False only if there is no device to try again.
        """
        try:
            if self.worker is None and not self._has_failed.is_set():
                self.worker = worker = self._start()
                log.info("%s has passed its check, and joins the CPU", worker.name)
        except (NoDeviceError, MissingExtraError) as error:
            log.info("the CPU takes all work, since %s", error)
            return False
        except Exception as error:
            self._report(error)
        return True

    def _report(self, error: Exception) -> None:
        """Logs a failure of the GPU, and calls `on_failure`."""
        log.error("the GPU has failed, so the CPU answers until it passes its check: %r", error)
        self._on_failure()
