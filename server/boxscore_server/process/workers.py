"""Runs `--workers`: whole servers in processes of their own, which share the two ports."""

import ctypes
import logging
import math
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from boxscore_server.fronts.http.listener import listening_sockets
from boxscore_server.process.shared_status import FROZEN_SECONDS, SharedStatus
from boxscore_server.service.settings import Settings

log = logging.getLogger(__name__)

POLL_SECONDS = 0.1
"""How often the parent looks for worker processes that have ended or frozen."""
_PR_SET_PDEATHSIG = 1
"""The `prctl` option that makes Linux send a signal to a process when its parent dies."""
_STOPS = (signal.SIGTERM, signal.SIGINT)
"""The signals that stop the server."""


def run(settings: Settings, serve: Callable[[Settings, SharedStatus], object]) -> None:
    """Forks the worker processes, each of which calls `serve`.

    It returns in each worker process when that has finished serving, and in the parent when all of
    them have ended.
    """
    settings, shared = _with_free_ports(settings), SharedStatus(settings.workers)
    children: dict[int, int] = {}
    # The signals are blocked until their handlers are set, so that a stop misses no worker.
    signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)
    for worker in range(settings.workers):
        if not (child := os.fork()):
            shared.own_index = worker
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPS)
            serve(settings, shared)
            return
        children[worker] = child
    _Supervisor(children, shared).run()


class _Supervisor:
    """The parent's watch over the worker processes, to which it passes stop signals on.

    If one ends, it stops the others, so that whatever restarts the server restores them all.
    """

    def __init__(self, children: dict[int, int], shared: SharedStatus) -> None:
        """Takes the process id of each worker's number, and the status that they publish."""
        self._children, self._shared = children, shared
        self._statuses: list[int] = []
        self._frozen: set[int] = set()
        """The numbers of the workers that have been logged as frozen, and still are."""
        self._kill_from = math.inf
        """The `time.monotonic` time from which a frozen worker is killed. A stop sets it."""

    def run(self) -> None:
        """Waits until all worker processes have ended, and raises `OSError` if any failed."""
        for number in _STOPS:
            signal.signal(number, self._stop)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPS)
        while self._children:
            time.sleep(POLL_SECONDS)
            for worker, child in list(self._children.items()):
                self._check(worker, child)
        if failed := [status for status in self._statuses if status not in (0, -signal.SIGTERM)]:
            raise OSError(f"a worker ended with status {failed[0]}, so the others were stopped")

    def _stop(self, *_: object) -> None:
        """Asks every worker process that is still running to drain and exit."""
        self._kill_from = min(self._kill_from, time.monotonic() + FROZEN_SECONDS)
        for child in self._children.values():
            with suppress(ProcessLookupError):
                os.kill(child, signal.SIGTERM)
                os.kill(child, signal.SIGCONT)  # A suspended process handles no signal.

    def _check(self, worker: int, child: int) -> None:
        """Notices if a worker process has ended, was suspended, or has stopped responding."""
        has_changed, status = os.waitpid(child, os.WNOHANG | os.WUNTRACED)
        if has_changed and os.WIFSTOPPED(status):
            log.error("worker %d (process %d) was suspended", worker, child)
        elif has_changed:
            del self._children[worker]
            self._statuses.append(os.waitstatus_to_exitcode(status))
            self._stop()
        elif not self._shared.is_frozen(worker):
            if worker in self._frozen:
                self._frozen.remove(worker)
                log.info("worker %d (process %d) responds again", worker, child)
        elif time.monotonic() > self._kill_from:
            log.error("worker %d (process %d) is frozen and cannot stop; killing it", worker, child)
            os.kill(child, signal.SIGKILL)
        elif worker not in self._frozen:
            self._frozen.add(worker)
            log.error("worker %d (process %d) is frozen, so the server is not ready", worker, child)


def _with_free_ports(settings: Settings) -> Settings:
    """Returns the settings with a real port in place of each 0, and raises if a port is in use.

    Both ports are bound without sharing for a moment, because the worker processes would otherwise
    share them with an unrelated server too.
    """
    grpc = listening_sockets(settings, settings.port, is_shared=False)
    http = listening_sockets(settings, settings.http_port, is_shared=False)
    ports = grpc[0].getsockname()[1], http[0].getsockname()[1]
    for each in (*grpc, *http):
        each.close()
    # The token has been read, and giving both would be an error.
    return replace(settings, port=ports[0], http_port=ports[1], token_file=None)
