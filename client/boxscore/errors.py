"""Every error that boxscore raises. Each names the gRPC and HTTP status that it travels as."""

from importlib.util import find_spec
from typing import ClassVar


class BoxScoreError(Exception):
    """The base of all boxscore errors. Raised as such when the service itself failed."""

    code: ClassVar[str] = "INTERNAL"
    http_status: ClassVar[int] = 500
    reason: ClassVar[str] = "internal"


class InvalidRequestError(BoxScoreError, ValueError):
    """An argument is wrong, so the same call would fail again."""

    code = "INVALID_ARGUMENT"
    http_status = 400
    reason = "invalid_request"


class InvalidBoxError(InvalidRequestError):
    """A box has a negative side, or a coordinate that is not finite or too large."""

    reason = "invalid_box"

    def __init__(self, side: str, index: int, cause: str) -> None:
        super().__init__(side, index, cause)
        self.side = side
        self.index = index
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.side}[{self.index}] {self.cause}"


class TooLargeError(InvalidRequestError):
    """The request is past a stated limit."""

    code = "RESOURCE_EXHAUSTED"
    http_status = 413
    reason = "too_large"


class AnnotationError(InvalidRequestError):
    """Annotations cannot be read, or two sets cannot be compared without guessing."""


class UnknownSizeError(AnnotationError):
    """An image's size is needed, and is unknown or in dispute."""


class ImageIdError(AnnotationError):
    """One set has only image ids, and the other none."""


class NoCommonImageError(AnnotationError):
    """Two sets share no image."""


class AuthenticationError(BoxScoreError):
    """The bearer token is missing or wrong."""

    code = "UNAUTHENTICATED"
    http_status = 401
    reason = "unauthenticated"


class UnavailableError(BoxScoreError, ConnectionError):
    """The service cannot take the call now. Trying again is safe."""

    code = "UNAVAILABLE"
    http_status = 503
    reason = "unavailable"

    def __init__(self, message: str, retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class OverloadedError(UnavailableError):
    """The service's queue is full. `retry_after` is its estimate, in seconds, of the backlog."""

    reason = "overloaded"


class DeadlineExceededError(BoxScoreError, TimeoutError):
    """The call was not answered within its timeout."""

    code = "DEADLINE_EXCEEDED"
    http_status = 504
    reason = "deadline_exceeded"


class MissingExtraError(BoxScoreError, ImportError):
    """A feature needs packages that this install lacks."""


def require_extra(feature: str, extra: str, *packages: str) -> None:
    for package in packages:
        if not find_spec(package):
            raise MissingExtraError(
                f"{feature} needs {package}: install boxscore[{extra}], as with "
                f'pip install ".[{extra}]" in a checkout'
            )
