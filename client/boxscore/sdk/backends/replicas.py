"""Takes turns over a client's addresses, and steers clear of replicas that have frozen.

A frozen replica keeps its connections open, so a request to it looks like one that takes long, or
one on a slow link. It is told apart by probes: it answers none, while another replica answers.
"""

import os
import random
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from itertools import count
from threading import Lock, Thread

from boxscore.errors import BoxScoreError
from boxscore.sdk.backends.endpoint import SILENT_SECONDS, Credentials, Endpoint

PROBES = 32
"""gRPC takes turns over the replicas behind a name, so this many reach each of as many."""

_grpc_process = 0
"""The id of the process that first used gRPC."""


class Replicas:
    def __init__(self, addresses: Sequence[str], credentials: Credentials) -> None:
        self._addresses, self._credentials = addresses, credentials
        self._endpoints: list[Endpoint] = []
        self._turns = {small: count() for small in (True, False)}
        self._examined: set[Endpoint] = set()
        self._lock = Lock()
        self._is_closed = False

    def next(self, small: bool, tried: Collection[Endpoint]) -> Endpoint:
        """Connects on first use, so that a client that is still unused may cross a fork."""
        global _grpc_process
        _grpc_process = _grpc_process or os.getpid()
        if _grpc_process != os.getpid():
            raise BoxScoreError(
                "this process was forked after its parent used gRPC, which does not survive "
                'that; start processes with "spawn", or call the service only after the fork'
            )
        with self._lock:
            if self._is_closed:
                raise BoxScoreError("the client is closed")
            if not self._endpoints:
                shuffled = random.sample(self._addresses, len(self._addresses))
                self._endpoints = list(map(self._connect, shuffled))
            choices = self._endpoints
            if len(choices) > 1:
                choices = [each for each in choices if each.greeting.done()] or choices
                choices = [each for each in choices if each not in tried] or choices
            return choices[next(self._turns[small]) % len(choices)]

    def close(self) -> None:
        if _grpc_process in (0, os.getpid()):
            with self._lock:
                self._is_closed = True
            for endpoint in self._endpoints:
                endpoint.close()

    def _connect(self, address: str) -> Endpoint:
        return Endpoint(address, self._credentials, self._suspect)

    def _suspect(self, endpoint: Endpoint) -> None:
        with self._lock:
            if endpoint in self._examined or endpoint not in self._endpoints:
                return
            self._examined.add(endpoint)
        with suppress(RuntimeError):  # No thread can start once the main thread has ended.
            Thread(
                target=self._examine, args=[endpoint], name="boxscore-probe", daemon=True
            ).start()

    def _examine(self, suspect: Endpoint) -> None:
        try:
            probes = [suspect.probe(4 * SILENT_SECONDS) for _ in range(PROBES)]
            time.sleep(SILENT_SECONDS)
            self._replace_if(suspect, lambda: not all(probe.done() for probe in probes))
        except ValueError:  # The client was closed meanwhile.
            pass
        finally:
            self._examined.discard(suspect)

    def _replace_if(self, suspect: Endpoint, is_silent: Callable[[], bool]) -> None:
        """New connections leave a frozen replica out, as it greets none until it thaws."""
        if not is_silent():
            return
        fresh, deadline = self._connect(suspect.address), time.monotonic() + SILENT_SECONDS
        others = [each.probe(SILENT_SECONDS) for each in self._endpoints if each is not suspect]
        has_another = False
        while not has_another and time.monotonic() < deadline:
            time.sleep(0.02)
            has_another = any(a.done() and not a.exception() for a in (fresh.greeting, *others))
        unused = fresh
        with self._lock:
            if has_another and is_silent() and not self._is_closed:
                self._endpoints[self._endpoints.index(suspect)], unused = fresh, suspect
        unused.close()
