"""What the loop asks of a labeling tool. A "task" is a task of Label Studio, or a job of CVAT."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, Protocol

from boxscore.errors import InvalidRequestError
from boxscore.watch.changes import Cursor
from boxscore.watch.grading import STATUSES, Grade, Status

LATEST_TASKS = 20
"""How many tasks `Feed.latest` lists."""

log = logging.getLogger(__name__)


class Listing(NamedTuple):
    """One page of the tasks that have changed."""

    changed_at: dict[int, datetime]
    """When each task last changed, by its id."""
    next_after: int | None
    """The id after which the next page starts, or None if this is the last."""


@dataclass(frozen=True)
class Outcome:
    """What reviewing one task found and did."""

    task: int
    grades: Sequence[Grade] = ()
    """A grade for each piece of finished work on the task."""
    written_for: datetime | None = None
    """The time of the save that the review wrote something for, or None if it wrote nothing."""
    review_next: Sequence[int] = ()
    """The tasks whose verdicts may now be out of date, though they themselves have not changed."""


class Feed(Protocol):
    """The changes to a project's tasks."""

    def changed(self, cursor: Cursor, after: int) -> Listing:
        """Lists the first tasks, by id, that lie beyond the cursor and have an id over `after`."""

    def latest(self) -> dict[int, datetime]:
        """Returns when each of the few most recently changed tasks did so, by its id."""


class Project(Protocol):
    """One project in a labeling tool."""

    noun: str
    """What the tool calls a task."""
    feed: Feed

    def connect(self) -> None:
        """Checks the token, the project and the rules. It is called until it has succeeded once."""

    def review(self, tasks: Sequence[int]) -> Iterator[Outcome]:
        """Scores and updates the tasks in turn. The caller may stop after any of them."""


def only_project(titles: Mapping[int, str], variable: str) -> int:
    """Returns the number of the only project that a token can see, given each one's title.

    If there are several or none, it raises InvalidRequestError, which names the `variable` to set.
    """
    if not titles:
        raise InvalidRequestError(
            "the token can see no project. Create one, or give the token's user access to one."
        )
    projects = ", ".join(f"{number} ({title!r})" for number, title in sorted(titles.items()))
    if len(titles) > 1:
        raise InvalidRequestError(
            f"the token can see {len(titles):,} projects. Set --project or {variable} to the "
            f"number of one: {projects}"
        )
    log.info("Watching project %s, the only one that the token can see.", projects)
    return next(iter(titles))


def status_of(grades: Sequence[Grade]) -> Status | None:
    """Returns the status of a task with these grades, or None if it has no work."""
    return min((one.status for one in grades), key=STATUSES.index, default=None)
