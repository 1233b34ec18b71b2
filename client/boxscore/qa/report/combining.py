"""Checks that the reports on the parts of a comparison can be combined."""

from collections.abc import Mapping, Sequence

from boxscore.errors import InvalidRequestError


def require_same_settings(settings: Sequence[Mapping[str, object]]) -> None:
    """Raises unless there is a report, and all were made with the same value of each keyword."""
    if not settings:
        raise InvalidRequestError("There are no reports to combine.")
    first, *others = settings
    for at, other in enumerate(others, 1):
        for name, value in first.items():
            if other[name] != value:
                raise InvalidRequestError(
                    f"reports[0] was made with {name}={value!r}, and reports[{at}] with "
                    f"{name}={other[name]!r}. Compare every part with the same settings."
                )
