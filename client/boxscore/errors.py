"""The errors that boxscore raises. Each class names the gRPC and HTTP status that stands for it."""

from importlib.util import find_spec
from typing import ClassVar


class BoxScoreError(Exception):
    """The base of all boxscore errors. This class itself is raised when the service has failed."""

    code: ClassVar[str] = "INTERNAL"
    """The name of the gRPC status code that the service answers with."""
    http_status: ClassVar[int] = 500
    """The status code that the JSON API answers with."""
    reason: ClassVar[str] = "internal"
    """The error's short name in replies and in metrics. The SDK picks the class to raise by it."""


class InvalidRequestError(BoxScoreError, ValueError):
    """An argument is wrong, so the same call would fail again."""

    code = "INVALID_ARGUMENT"
    http_status = 400
    reason = "invalid_request"


class InvalidBoxError(InvalidRequestError):
    """A box has a negative side, or a coordinate that is not finite or too large."""

    reason = "invalid_box"

    def __init__(self, side: str, index: int, cause: str) -> None:
        """Takes the box's side, such as "pred", its index there, and what is wrong."""
        super().__init__(side, index, cause)
        self.side = side
        self.index = index
        self.cause = cause

    def __str__(self) -> str:
        """Returns a message such as "pred[3] has a negative width"."""
        return f"{self.side}[{self.index}] {self.cause}"


class TooLargeError(InvalidRequestError):
    """The request exceeds one of the documented limits on size."""

    code = "RESOURCE_EXHAUSTED"
    http_status = 413
    reason = "too_large"


class AnnotationError(InvalidRequestError):
    """Annotations cannot be read, or two sets cannot be compared without guessing."""


class UnknownSizeError(AnnotationError):
    """An image's width and height are needed, and no source gives them or the sources differ."""


class ImageIdError(AnnotationError):
    """Two sets' images cannot be joined: one set has only ids for them, and the other has none."""


class NoCommonImageError(AnnotationError):
    """Two sets that are to be compared have no image in common."""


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
        """Takes the message, and the seconds that the service asks the caller to wait, or 0."""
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
    """Raises `MissingExtraError` unless all the packages are installed.

    The message says that `feature` needs the package, and tells the user to install
    `boxscore[extra]`.
    """
    for package in packages:
        if not find_spec(package):
            raise MissingExtraError(
                f"{feature} needs {package}: install boxscore[{extra}], as with "
                f'pip install ".[{extra}]" in a checkout'
            )
