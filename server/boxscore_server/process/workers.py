"""`--workers`: whole servers in processes of their own, over which Linux spreads connections."""

import ctypes
import os
import signal
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from boxscore_server.fronts.http.listener import listening_sockets
from boxscore_server.process.shared_status import Board
from boxscore_server.service.settings import Settings

_PR_SET_PDEATHSIG = 1
_STOPS = (signal.SIGTERM, signal.SIGINT)


def run(settings: Settings, serve: Callable[[Settings, Board], object]) -> None:
    """Returns in each worker when it has served, and in the parent when all have."""
    settings, board = _with_free_ports(settings), Board(settings.workers)
    children: set[int] = set()
    # Held back until there are handlers, so that no worker is left out of a stop.
    signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)
    for worker in range(settings.workers):
        if not (child := os.fork()):
            board.own = worker
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPS)
            serve(settings, board)
            return
        children.add(child)
    _supervise(children)


def _supervise(children: set[int]) -> None:
    """If one ends, all do, so that whatever restarts a server also restores its workers."""

    def stop(*_: object) -> None:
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
    """Workers would share a port with another server too, so both are first bound unshared."""
    grpc = listening_sockets(settings, settings.port, is_shared=False)
    http = listening_sockets(settings, settings.http_port, is_shared=False)
    ports = grpc[0].getsockname()[1], http[0].getsockname()[1]
    for each in (*grpc, *http):
        each.close()
    # The token has been read, and giving both would be an error.
    return replace(settings, port=ports[0], http_port=ports[1], token_file=None)
