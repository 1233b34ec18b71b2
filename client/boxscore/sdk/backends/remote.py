"""The backend that sends requests to a service, balanced over its addresses and with retries."""

import random
import time
from collections.abc import Sequence
from pathlib import Path

from boxscore.core.jobs import Job, JobResult
from boxscore.core.limits import SMALL_PAIRS
from boxscore.core.results import ServiceInfo
from boxscore.core.threads import shielded
from boxscore.core.types import StrPath
from boxscore.errors import InvalidRequestError, UnavailableError
from boxscore.sdk.backends.endpoint import Credentials, Endpoint, UnreachableError
from boxscore.sdk.backends.replicas import Replicas
from boxscore.sdk.call import Call
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import framing
from boxscore.wire.rpcs import RPCS

FIRST_BACKOFF = 0.01
"""The seconds to pause before the first retry. The pause doubles with each retry."""
MAX_BACKOFF = 0.5
"""The seconds at which the pause between retries stops doubling."""
FIRST_CONTACT_SECONDS = 3.0
"""How long to retry a service that has never answered, whose address is probably wrong."""


class Remote:
    """The backend that runs jobs on a service over gRPC."""

    is_remote = True

    def __init__(
        self, addresses: Sequence[str], token: str | None, tls: bool | bytes | StrPath
    ) -> None:
        """Validates the settings, and connects on first use.

        `tls` is True to trust the public authorities, or a CA certificate as bytes or as a path.
        """
        if not addresses or not all(addresses):
            raise InvalidRequestError('give an address, such as "localhost:50051"')
        if token and not (token.isascii() and token.isprintable()):
            raise InvalidRequestError("the token holds a line break or other unusual character")
        self._addresses = list(addresses)
        trust = tls if isinstance(tls, bool | bytes) else _read_certificate(tls)
        self._credentials = Credentials(token, trust)
        self._replicas = Replicas(self._addresses, self._credentials)
        self._has_answered = False
        """Whether any replica has ever answered this client, even with a refusal."""

    def __reduce__(self) -> tuple[object, ...]:
        """Pickles the settings.

        The certificate goes as bytes, since its file may not be on the machine that unpickles it.
        """
        return Remote, (self._addresses, self._credentials.token, self._credentials.tls)

    def run(self, job: Job[JobResult], call: Call) -> JobResult:
        """Sends the job through the gRPC method for its kind, and returns the decoded result."""
        rpc = RPCS[type(job)]
        request = framing.join(rpc.write_request(job))
        reply = self._send(rpc.method, request, job.load <= SMALL_PAIRS, call)
        result: JobResult = rpc.read_reply(reply, job)
        return result

    def info(self, call: Call) -> ServiceInfo:
        """Asks the service for its version, device and limits."""
        reply = self._send("GetInfo", b"", True, call)
        info = pb.GetInfoResponse.FromString(bytes(reply))
        return ServiceInfo(info.version, info.device, dict(info.limits))

    def close(self) -> None:
        """Closes the connections to every address."""
        self._replicas.close()

    def _send(self, method: str, request: bytes, small: bool, call: Call) -> framing.Data:
        """Sends a request and returns the reply's bytes, retrying while the service is unavailable.

        It tries each address in turn, and backs off between rounds, until the call's deadline.
        """
        started, deadline = time.monotonic(), call.deadline()
        backoff = FIRST_BACKOFF
        tried: list[Endpoint] = []
        while True:
            endpoint = self._replicas.choose(small, tried)
            try:
                reply = endpoint.call(method, request, small, call, deadline)
                break
            except UnavailableError as error:
                if not isinstance(error, UnreachableError):
                    self._has_answered = True
                tried.append(endpoint)
                if len(tried) < len(self._addresses):
                    continue
                tried.clear()
                pause = max(backoff, error.retry_after) * random.uniform(0.5, 1.5)
                backoff = min(2 * backoff, MAX_BACKOFF)
                limit = deadline
                if not (self._has_answered or call.has_own_timeout):
                    limit = min(deadline, started + FIRST_CONTACT_SECONDS)
                if time.monotonic() + pause + FIRST_BACKOFF >= limit:
                    raise self._final_error(error) from None
                shielded(endpoint.wait_before_retry, pause, small)
        self._has_answered = True
        return reply

    def _final_error(self, error: UnavailableError) -> UnavailableError:
        """Returns the error to raise after the last retry, with advice if nothing answered."""
        if not isinstance(error, UnreachableError):
            return error
        addresses = ", ".join(self._addresses)
        return UnavailableError(
            f"cannot reach boxscore at {addresses}; start it with `boxscore serve`, or check "
            f"the address and whether it uses TLS ({error})"
        )


def _read_certificate(path: StrPath) -> bytes:
    """Returns the bytes of a CA certificate's file, or raises `InvalidRequestError`."""
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InvalidRequestError(f"cannot read the CA certificate: {error}") from None
