"""What `Client` and `AsyncClient` share: how they are made, and how arguments become jobs."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, Self, TypedDict, TypeVar

from boxscore.core.arrays import as_pairs, as_sides
from boxscore.core.jobs import MatrixJob, ScoreJob
from boxscore.core.options import MatrixOptions, ScoreOptions
from boxscore.core.types import Boxes, Progress, StrPath
from boxscore.errors import InvalidRequestError
from boxscore.sdk.backends.protocol import Backend
from boxscore.sdk.call import Call, checked_timeout
from boxscore.sdk.image_chunks import SessionMatcher
from boxscore.sdk.session import Session

Outcome = TypeVar("Outcome")

DEFAULT_TIMEOUT = 30.0
"""The seconds that a client allows each request, unless it is given another timeout."""


class MatrixKeywords(TypedDict, total=False):
    """The keyword options that every scoring method takes. `Client.score` describes them."""

    on_invalid: Literal["raise", "nan"]
    nwd_scale: float


class ScoreKeywords(MatrixKeywords, total=False):
    """The keyword options of `score` and `score_stream`. `Client.score` describes them."""

    metrics: Iterable[str] | None
    losses: Iterable[str]
    gradients: bool
    good_from: float
    excellent_from: float


class BaseClient:
    """The base of `Client` and `AsyncClient`, which holds the session and the default timeout."""

    def __init__(
        self,
        address: str | Sequence[str] = "localhost:50051",
        *,
        timeout: float = DEFAULT_TIMEOUT,
        token: str | None = None,
        tls: bool | StrPath = False,
    ) -> None:
        """Makes a client of a service. It connects on first use.

        Args:
            address: `host:port`, or a list of them. Calls are balanced over every replica
                that they resolve to.
            timeout: Seconds for each request, retries included. A large call makes many requests;
                a method's own `timeout` bounds a whole call.
            token: The service's bearer token.
            tls: True to trust the public authorities, or the path of a CA certificate.
        """
        from boxscore.sdk.backends.remote import Remote

        self._open(Remote([address] if isinstance(address, str) else address, token, tls), timeout)

    @classmethod
    def local(cls, *, timeout: float = DEFAULT_TIMEOUT) -> Self:
        """Returns a client that needs no service, because it runs the engine in this process.

        It uses the CPU. `timeout` is the seconds allowed for each request.
        """
        from boxscore.sdk.backends.embedded import Embedded

        client = cls.__new__(cls)
        client._open(Embedded(), timeout)
        return client

    def __getstate__(self) -> tuple[Backend, float]:
        """Returns the state to pickle: the settings and the token, but no connection or thread."""
        return self._session.backend, self._timeout

    def __setstate__(self, state: tuple[Backend, float]) -> None:
        """Restores a pickled client, which connects again on first use."""
        self._open(*state)

    def _open(self, backend: Backend, timeout: float) -> None:
        """Sets the client up with a backend, and with the seconds allowed for each request."""
        self._timeout = checked_timeout(timeout)
        self._session = Session(backend)

    def _call(self, timeout: float | None, progress: Progress | None = None) -> Call:
        """Begins a call, and returns its deadline and progress callback. Raises if closed."""
        self._session.require_usable()
        return Call(self._timeout, timeout, progress)

    def _with_matcher(
        self, work: Callable[[SessionMatcher, Progress | None], Outcome], call: Call
    ) -> Outcome:
        """Runs a function of annotation QA with this call's matcher and progress callback."""
        return work(SessionMatcher(self._session, call), call.progress)


def score_job(pred: Boxes, target: Boxes, options: ScoreOptions) -> ScoreJob:
    """Converts a caller's boxes to arrays, and returns the job that scores them in pairs."""
    return ScoreJob(options, *as_pairs(pred, target, options.format))


def matrix_job(pred: Boxes, target: Boxes, options: MatrixOptions) -> MatrixJob:
    """Converts a caller's boxes to arrays, and returns the job that scores all against all."""
    return MatrixJob(options, *as_sides(pred, target, options.format))


def sparse_job(pred: Boxes, target: Boxes, options: MatrixOptions) -> MatrixJob:
    """Returns the job for a sparse matrix. Raises unless the options have a threshold or top_k."""
    if not options.is_sparse:
        raise InvalidRequestError("give threshold, top_k or both, to say which pairs to keep")
    return matrix_job(pred, target, options)
