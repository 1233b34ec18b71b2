"""Converts boxscore's exceptions to protobuf `Error` messages, and back."""

from boxscore import errors
from boxscore.v1 import boxscore_pb2 as pb

TRAILER = "boxscore-error-bin"
"""The key of the gRPC trailer in which a failed call carries its `Error` message."""

_BY_REASON: dict[str, type[errors.BoxScoreError]] = {
    error_type.reason: error_type
    for error_type in (
        errors.InvalidRequestError,
        errors.TooLargeError,
        errors.AuthenticationError,
        errors.UnavailableError,
        errors.DeadlineExceededError,
    )
}
"""The exception class for each reason whose exception takes only a message."""


def write_error(error: errors.BoxScoreError) -> pb.Error:
    """Returns the `Error` message for an exception, with its box or its delay if it has one."""
    message = pb.Error(reason=error.reason, message=str(error))
    if isinstance(error, errors.InvalidBoxError):
        message.side, message.index, message.cause = error.side, error.index, error.cause
    if isinstance(error, errors.UnavailableError):
        message.retry_after_seconds = error.retry_after
    return message


def read_error(message: pb.Error) -> errors.BoxScoreError:
    """Returns the exception that an `Error` message stands for, ready to be raised."""
    if message.reason == errors.InvalidBoxError.reason:
        return errors.InvalidBoxError(message.side, message.index, message.cause)
    if message.reason == errors.OverloadedError.reason:
        return errors.OverloadedError(message.message, message.retry_after_seconds)
    return _BY_REASON.get(message.reason, errors.BoxScoreError)(message.message)
