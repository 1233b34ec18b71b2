"""Makes the changes in a set that is one file, for the formats whose editors work box by box."""

from collections.abc import Callable
from typing import Protocol

from boxscore.qa.editing.changes import CANNOT_ROTATE, Change, Contents, Edit


class FileEditor(Protocol):
    """One file that is being edited."""

    @property
    def holds_rotation(self) -> bool:
        """Whether the file can hold a rotated box."""

    def add(self, change: Change) -> None:
        """Adds the change's box."""

    def alter(self, row: int, change: Change) -> None:
        """Changes or removes the box in this row of the set."""

    def encoded(self) -> bytes:
        """Returns the file with all the changes in it."""


def edit_single_file(job: Edit, make_editor: Callable[[Edit], FileEditor]) -> Contents:
    """Returns the edited file, or nothing if there is no change to make."""
    if not job.changes:
        return {}
    editor = make_editor(job)
    for change in job.changes:
        if change.is_rotated and not editor.holds_rotation:
            change.give_up(CANNOT_ROTATE)
        if not change.is_made:
            continue
        if change.row is None:
            editor.add(change)
        else:
            editor.alter(change.row, change)
    return {job.source.path: editor.encoded()}
