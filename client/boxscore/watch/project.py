"""What the loop asks of a labeling tool. A "task" is a task of Label Studio, or a job of CVAT."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from boxscore.watch.grading import STATUSES, Grade, Status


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


class Project(Protocol):
    """One project in a labeling tool."""

    noun: str
    """What the tool calls a task."""

    def connect(self) -> None:
        """Checks the token, the project and the rules. It is called until it has succeeded once."""

    def changed(self, since: datetime, above: int) -> dict[int, datetime]:
        """Returns when each task last changed, if that is after `since` or its id is `above`."""

    def review(self, tasks: Sequence[int]) -> Iterator[Outcome]:
        """Scores and updates the tasks in turn. The caller may stop after any of them."""


def status_of(grades: Sequence[Grade]) -> Status | None:
    """Returns the status of a task with these grades, or None if it has no work."""
    return min((one.status for one in grades), key=STATUSES.index, default=None)
