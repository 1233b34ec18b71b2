"""Runs requests on a service: balanced over its addresses, and retried while that is safe."""

import random
import time
from collections.abc import Sequence
from pathlib import Path

from boxscore.core.jobs import Job, JobResult
from boxscore.core.limits import SMALL_PAIRS
from boxscore.core.results import ServiceInfo
from boxscore.core.types import StrPath
from boxscore.errors import InvalidRequestError, UnavailableError
from boxscore.sdk.backends.endpoint import Credentials, Endpoint, UnreachableError
from boxscore.sdk.backends.replicas import Replicas
from boxscore.sdk.call import Call
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import framing
from boxscore.wire.rpcs import RPCS

FIRST_BACKOFF, LONGEST_BACKOFF = 0.01, 0.5
FIRST_CONTACT_SECONDS = 3.0
"""How long to try an address that has never answered, which is more likely wrong than down."""


class Remote:
    is_remote = True

    def __init__(
        self, addresses: Sequence[str], token: str | None, tls: bool | bytes | StrPath
    ) -> None:
        if not addresses or not all(addresses):
            raise InvalidRequestError('give an address, such as "localhost:50051"')
        if token and not (token.isascii() and token.isprintable()):
            raise InvalidRequestError("the token holds a line break or other unusual character")
        self._addresses = list(addresses)
        trust = tls if isinstance(tls, bool | bytes) else _read_certificate(tls)
        self._credentials = Credentials(token, trust)
        self._replicas = Replicas(self._addresses, self._credentials)
        self._has_answered = False

    def __reduce__(self) -> tuple[object, ...]:
        """With the certificate itself, as its file may not be on the other machine."""
        return Remote, (self._addresses, self._credentials.token, self._credentials.tls)

    def run(self, job: Job[JobResult], call: Call) -> JobResult:
        rpc = RPCS[type(job)]
        request = framing.join(rpc.write_request(job))
        reply = self._send(rpc.method, request, job.load <= SMALL_PAIRS, call)
        result: JobResult = rpc.read_reply(reply, job)
        return result

    def info(self, call: Call) -> ServiceInfo:
        reply = self._send("GetInfo", b"", True, call)
        info = pb.GetInfoResponse.FromString(bytes(reply))
        return ServiceInfo(info.version, info.device, dict(info.limits))

    def close(self) -> None:
        self._replicas.close()

    def _send(self, method: str, request: bytes, small: bool, call: Call) -> framing.Data:
        """Tries the replicas in turn, until the outcome is not `UNAVAILABLE`."""
        started, deadline = time.monotonic(), call.deadline()
        backoff = FIRST_BACKOFF
        tried: list[Endpoint] = []
        while True:
            endpoint = self._replicas.next(small, tried)
            try:
                reply = endpoint.call(method, request, small, call, deadline)
                break
            except UnavailableError as error:
                self._has_answered |= not isinstance(error, UnreachableError)
                tried.append(endpoint)
                if len(tried) < len(self._addresses):
                    continue
                tried.clear()
                pause = max(backoff, error.retry_after) * random.uniform(0.5, 1.5)
                backoff = min(2 * backoff, LONGEST_BACKOFF)
                patient = self._has_answered or call.is_patient
                limit = deadline if patient else min(deadline, started + FIRST_CONTACT_SECONDS)
                if time.monotonic() + pause + FIRST_BACKOFF >= limit:
                    raise self._given_up(error) from None
                endpoint.pause(pause, small)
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


def _read_certificate(path: StrPath) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InvalidRequestError(f"cannot read the CA certificate: {error}") from None
