"""Runs `--workers`: whole servers in processes of their own, which share the two ports."""

import ctypes
import os
import signal
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from boxscore_server.fronts.http.listener import listening_sockets
from boxscore_server.process.shared_status import SharedStatus
from boxscore_server.service.settings import Settings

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
    children: set[int] = set()
    # The signals are blocked until their handlers are set, so that a stop misses no worker.
    signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)
    for worker in range(settings.workers):
        if not (child := os.fork()):
            shared.own_index = worker
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPS)
            serve(settings, shared)
            return
        children.add(child)
    _supervise(children)


def _supervise(children: set[int]) -> None:
    """Waits for the worker processes with these ids, and passes stop signals on to them.

    If one ends, it stops the others, so that whatever restarts the server restores them all. It
    raises `OSError` if any of them failed.
    """

    def stop(*_: object) -> None:
        """Sends SIGTERM to every worker process that is still running."""
        for child in children:
            with suppress(ProcessLookupError):
                os.kill(child, signal.SIGTERM)

    for number in _STOPS:
        signal.signal(number, stop)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPS)
    statuses = []
    while children:
        child, status = os.wait()
        if child in children:
            children.remove(child)
            statuses.append(os.waitstatus_to_exitcode(status))
            stop()
    if failed := [status for status in statuses if status not in (0, -signal.SIGTERM)]:
        raise OSError(f"a worker ended with status {failed[0]}, so the others were stopped")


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
