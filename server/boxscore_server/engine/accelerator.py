"""Keeps the GPU worker in service while it works, and out of the way while it does not."""

import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from threading import Event, Lock, Thread

from boxscore.core.jobs import ScoringJob
from boxscore_server.engine.worker import NoDeviceError, Outcome, Worker

log = logging.getLogger(__name__)

FIRST_PAUSE, LONGEST_PAUSE = 2.0, 600.0


class Accelerator:
    def __init__(self, start: Callable[[], Worker], worker: Worker | None = None) -> None:
        """`start` gives a worker that has passed its check, or raises."""
        self._start = start
        self.worker = worker
        """None until it has joined, and after a failure."""
        self.tried: Future[None] = Future()
        """Done after the first attempt to start, with its imports."""
        self._on_failure: Callable[[], object] = lambda: None
        self._has_left, self._lock = Event(), Lock()

    def supervise(self, on_failure: Callable[[], object]) -> None:
        self._on_failure = on_failure
        self.tried.set_running_or_notify_cancel()
        Thread(target=self._supervise, name="boxscore-gpu-start", daemon=True).start()

    def run(self, batch: Sequence[ScoringJob]) -> list[Outcome] | None:
        """None if the GPU is out, or has just failed. The CPU must then answer."""
        if (worker := self.worker) is None:
            return None
        try:
            return worker.run(batch)
        except Exception as error:
            self._report(error)
        with self._lock:
            if self.worker is worker:
                self.worker = None
                self._has_left.set()
        return None

    def _supervise(self) -> None:
        pause = FIRST_PAUSE
        while self._join():
            if self.worker or self._has_left.is_set():
                joined = time.monotonic()
                self._has_left.wait()
                self._has_left.clear()
                pause = FIRST_PAUSE if time.monotonic() - joined > LONGEST_PAUSE else pause
            time.sleep(pause)
            pause = min(2 * pause, LONGEST_PAUSE)

    def _join(self) -> bool:
        """Whether there is a device to try again."""
        try:
            if self.worker is None and not self._has_left.is_set():
                self.worker = worker = self._start()
                log.info("%s has passed its check, and joins the CPU", worker.name)
        except NoDeviceError as error:
            log.info("the CPU takes all work, since %s", error)
            return False
        except Exception as error:
            self._report(error)
        finally:
            if not self.tried.done():
                self.tried.set_result(None)
        return True

    def _report(self, error: Exception) -> None:
        log.error("the GPU has failed, so the CPU answers until it passes its check: %r", error)
        self._on_failure()
