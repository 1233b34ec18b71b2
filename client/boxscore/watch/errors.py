"""The refusals of a labeling tool."""

from boxscore.errors import InvalidRequestError


class RefusedError(InvalidRequestError):
    """The tool will not do what was asked, for example because the token's user may not."""


class NotFoundError(RefusedError):
    """The tool has no such thing, or no longer has it."""
