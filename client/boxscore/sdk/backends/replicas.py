"""Balances requests over a client's addresses, and avoids replicas that have frozen.

A frozen replica keeps its connections open, so a request to it looks like one that takes long, or
one on a slow link. Probes tell them apart: a frozen replica answers none, while another answers.
"""

import os
import random
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from itertools import count
from threading import Lock, Thread

from boxscore.core.threads import shielded
from boxscore.errors import BoxScoreError
from boxscore.sdk.backends.endpoint import SILENT_SECONDS, Credentials, Endpoint

PROBES = 32
"""How many probes go to an address. gRPC sends each to the next replica behind that name."""

_grpc_process = 0
"""The id of the process that first used gRPC, or 0. A child forked after that cannot use it."""


class Replicas:
    """The endpoints of a client, one for each address, and the choice of one for each request."""

    def __init__(self, addresses: Sequence[str], credentials: Credentials) -> None:
        self._addresses, self._credentials = addresses, credentials
        self._endpoints: list[Endpoint] = []
        self._round_robin = {small: count() for small in (True, False)}
        """A counter for small requests (True) and one for large, which picks the next endpoint."""
        self._being_probed: set[Endpoint] = set()
        """The endpoints that a thread is probing now."""
        self._lock = Lock()
        """Guards changes to the endpoints. Because of Ctrl-C, the main thread never takes it."""
        self._is_closed = False

    def choose(self, small: bool, tried: Collection[Endpoint]) -> Endpoint:
        """Returns the next endpoint in rotation for a small or a large request.

        It prefers endpoints that have answered before, and that are not in `tried`. It connects on
        first use, so that a client that has not been used survives a fork.
        """
        global _grpc_process
        if not _grpc_process:
            _grpc_process = os.getpid()
            # gRPC's fork handlers can crash a child that never uses gRPC, such as a data loader's.
            os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
        elif _grpc_process != os.getpid():
            raise BoxScoreError(
                "this process was forked after its parent used gRPC, which does not survive "
                'that; start processes with "spawn", or call the service only after the fork'
            )
        if not self._endpoints:
            shielded(self._connect_all)
        if self._is_closed:
            raise BoxScoreError("the client is closed")
        choices = self._endpoints
        if len(choices) > 1:
            choices = [each for each in choices if each.has_answered.is_set()] or choices
            choices = [each for each in choices if each not in tried] or choices
        return choices[next(self._round_robin[small]) % len(choices)]

    def close(self) -> None:
        """Closes every endpoint. It does nothing in a forked child, where gRPC is unusable."""
        if _grpc_process in (0, os.getpid()):
            shielded(self._close_all)

    def _close_all(self) -> None:
        """Closes every endpoint, and lets no new one open."""
        with self._lock:
            self._is_closed = True
        for endpoint in self._endpoints:
            endpoint.close()

    def _connect_all(self) -> None:
        """Opens an endpoint for each address, unless that is done or the client is closed."""
        with self._lock:
            if not self._endpoints and not self._is_closed:
                shuffled = random.sample(self._addresses, len(self._addresses))
                self._endpoints = list(map(self._connect, shuffled))

    def _connect(self, address: str) -> Endpoint:
        """Opens new connections to the address."""
        return Endpoint(address, self._credentials, self._probe_in_background)

    def _probe_in_background(self, endpoint: Endpoint) -> None:
        """Starts a thread that probes a slow endpoint, unless one is already doing so."""
        with self._lock:
            if endpoint in self._being_probed or endpoint not in self._endpoints:
                return
            self._being_probed.add(endpoint)
        with suppress(RuntimeError):  # No thread can start once the main thread has ended.
            Thread(target=self._probe, args=[endpoint], name="boxscore-probe", daemon=True).start()

    def _probe(self, suspect: Endpoint) -> None:
        """Sends health checks to the endpoint's replicas, and replaces it if one has frozen."""
        try:
            probes = [suspect.probe(4 * SILENT_SECONDS) for _ in range(PROBES)]
            time.sleep(SILENT_SECONDS)
            self._replace_if_frozen(suspect, lambda: not all(probe.done() for probe in probes))
        except ValueError:  # The client was closed meanwhile.
            pass
        finally:
            self._being_probed.discard(suspect)

    def _replace_if_frozen(self, suspect: Endpoint, is_silent: Callable[[], bool]) -> None:
        """Reconnects an endpoint that stays silent while another replica answers.

        The new connections leave a frozen replica out, because it completes no handshake.
        """
        if not is_silent():
            return
        fresh, deadline = self._connect(suspect.address), time.monotonic() + SILENT_SECONDS
        others = [each.probe(SILENT_SECONDS) for each in self._endpoints if each is not suspect]
        has_another = False
        while not has_another and time.monotonic() < deadline:
            time.sleep(0.02)
            has_another = any(a.done() and not a.exception() for a in (fresh.first_answer, *others))
        unused = fresh
        with self._lock:
            if has_another and is_silent() and not self._is_closed:
                self._endpoints[self._endpoints.index(suspect)], unused = fresh, suspect
        unused.close()
