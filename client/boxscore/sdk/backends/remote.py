"""Runs requests on a service: balanced over its addresses, and retried while that is safe."""

import os
import random
import time
from collections.abc import Callable, Sequence
from itertools import count, cycle
from pathlib import Path
from threading import Lock
from typing import TypeVar

from boxscore.core.jobs import CompareJob, Job, MatrixJob, ScoreJob
from boxscore.core.limits import SMALL_PAIRS
from boxscore.core.results import Matching, ScoreResult, ServiceInfo, SparseScores
from boxscore.core.types import Floats, StrPath
from boxscore.errors import (
    BoxScoreError,
    DeadlineExceededError,
    InvalidRequestError,
    UnavailableError,
)
from boxscore.sdk.backends.endpoint import Endpoint, UnreachableError
from boxscore.sdk.call import Call
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import compare, framing, matrix, score
from boxscore.wire.errors import read_error

Reply = TypeVar("Reply")

FIRST_BACKOFF, LONGEST_BACKOFF = 0.01, 0.5
FIRST_CONTACT_SECONDS = 3.0
"""How long to try an address that has never answered, which is more likely wrong than down."""

_grpc_process = 0
"""The id of the process that first used gRPC."""


class Remote:
    is_remote = True

    def __init__(self, addresses: Sequence[str], token: str | None, tls: bool | StrPath) -> None:
        if not addresses or not all(addresses):
            raise InvalidRequestError('give an address, such as "localhost:50051"')
        if token and not (token.isascii() and token.isprintable()):
            raise InvalidRequestError("the token holds a line break or other unusual character")
        self._addresses, self._token = list(addresses), token
        self._tls = tls if isinstance(tls, bool) else _read_certificate(tls)
        # Small requests have connections of their own, so they never queue behind megabytes.
        self._endpoints: dict[bool, cycle[Endpoint]] = {}
        self._opened: list[Endpoint] = []
        self._connecting = Lock()
        self._has_answered = False

    def score(self, job: ScoreJob, call: Call) -> ScoreResult:
        parts, small = score.write_request(job), job.load <= SMALL_PAIRS
        return self._retry(call, small, lambda to, by: _score_on_lane(job, parts, to, call, by))

    def matrix(self, job: MatrixJob, call: Call) -> Floats:
        reply = self._unary(matrix.METHOD, matrix.write_request(job), job, call)
        return matrix.read_dense_reply(reply, job)

    def sparse(self, job: MatrixJob, call: Call) -> SparseScores:
        reply = self._unary(matrix.METHOD, matrix.write_request(job), job, call)
        return matrix.read_sparse_reply(reply, job)

    def compare(self, job: CompareJob, call: Call) -> Matching:
        reply = self._unary(compare.METHOD, compare.write_request(job), job, call)
        return compare.read_reply(reply)

    def info(self, call: Call) -> ServiceInfo:
        reply = self._retry(call, True, lambda to, by: to.call("GetInfo", b"", call, by))
        info = pb.GetInfoResponse.FromString(reply)
        return ServiceInfo(info.version, info.device, dict(info.limits))

    def close(self) -> None:
        if _grpc_process == os.getpid():
            for endpoint in self._opened:
                endpoint.close()

    def _unary(self, method: str, parts: framing.Parts, job: Job, call: Call) -> bytes:
        request, small = framing.join(parts), job.load <= SMALL_PAIRS
        return self._retry(call, small, lambda to, by: to.call(method, request, call, by))

    def _next_endpoint(self, small: bool) -> Endpoint:
        """Connects on first use, so that a client that is still unused may cross a fork."""
        global _grpc_process
        _grpc_process = _grpc_process or os.getpid()
        if _grpc_process != os.getpid():
            raise BoxScoreError(
                "this process was forked after its parent used gRPC, which does not survive "
                'that; start processes with "spawn", or call the service only after the fork'
            )
        with self._connecting:
            if small not in self._endpoints:
                addresses = random.sample(self._addresses, len(self._addresses))
                endpoints = [Endpoint(to, self._token, self._tls, small) for to in addresses]
                self._opened += endpoints
                self._endpoints[small] = cycle(endpoints)
            return next(self._endpoints[small])

    def _retry(self, call: Call, small: bool, attempt: Callable[[Endpoint, float], Reply]) -> Reply:
        """Calls `attempt` with an endpoint and a deadline, until it is not `UNAVAILABLE`."""
        started, deadline = time.monotonic(), call.deadline()
        backoff = FIRST_BACKOFF
        for failures in count(1):
            try:
                reply = attempt(self._next_endpoint(small), deadline)
                break
            except UnavailableError as error:
                self._has_answered |= not isinstance(error, UnreachableError)
                if failures % len(self._addresses):
                    continue
                pause = max(backoff, error.retry_after) * random.uniform(0.5, 1.5)
                backoff = min(2 * backoff, LONGEST_BACKOFF)
                patient = self._has_answered or call.is_patient
                limit = deadline if patient else min(deadline, started + FIRST_CONTACT_SECONDS)
                if time.monotonic() + pause + FIRST_BACKOFF >= limit:
                    raise self._given_up(error) from None
                time.sleep(pause)
            except ValueError as error:
                if isinstance(error, BoxScoreError):
                    raise
                raise BoxScoreError("the client is closed") from error
        self._has_answered = True
        return reply

    def _given_up(self, error: UnavailableError) -> UnavailableError:
        if not isinstance(error, UnreachableError):
            return error
        addresses = ", ".join(self._addresses)
        return UnavailableError(
            f"cannot reach boxscore at {addresses}; start it with `boxscore serve`, or check "
            f"the address and whether it uses TLS ({error})"
        )


def _score_on_lane(
    job: ScoreJob, parts: framing.Parts, endpoint: Endpoint, call: Call, deadline: float
) -> ScoreResult:
    reply = endpoint.call_on_lane(framing.join(framing.nest(parts)), call, deadline)
    if reply is not None:
        (response, failure), _ = framing.split_leading(reply, 2)
        if not failure:
            return score.read_reply(response, job)
        error = read_error(framing.parse(pb.Error, failure))
        if not isinstance(error, DeadlineExceededError):  # that would be the lane's deadline
            raise error
    return score.read_reply(endpoint.call(score.METHOD, framing.join(parts), call, deadline), job)


def _read_certificate(path: StrPath) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InvalidRequestError(f"cannot read the CA certificate: {error}") from None
