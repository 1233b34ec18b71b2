"""Reads a reviewer's decisions from a file of disputes, also after a spreadsheet has saved it."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from boxscore.core.columns import Categorical, as_list, take_optional
from boxscore.core.results import ABSENT
from boxscore.core.types import Array, Indices, Mask, StrPath
from boxscore.core.wording import counted
from boxscore.errors import AnnotationError
from boxscore.parsing.files import read_bytes
from boxscore.parsing.table import column_key, read_table
from boxscore.qa.model.columns import find_ids
from boxscore.qa.report.saved_columns import DECISIONS, one_of, text_column

_REQUIRED = ("dispute_id", "decision")


class Decisions(NamedTuple):
    """What a reviewer said about each of some disputes."""

    decision: Categorical
    """Each dispute's "accept" or "reject", if it was decided."""
    comment: Categorical

    @staticmethod
    def undecided(count: int) -> "Decisions":
        """Returns the decisions on so many disputes that nobody has looked at."""
        nothing = Categorical([], np.broadcast_to(np.int32(ABSENT), count))
        return Decisions(nothing, nothing)

    def are(self, decision: str) -> Mask:
        """Tells for each dispute whether it has this decision."""
        values, codes = self.decision
        return np.isin(codes, [at for at, one in enumerate(values) if one == decision])


class SavedDisputes(NamedTuple):
    """The rows of a file of disputes that have a decision or a comment."""

    source: str
    lines: Indices
    """The line of each row in the file."""
    ids: Array
    """Each row's `dispute_id`, or an empty text."""
    decisions: Decisions

    def decisions_on(self, ids: Array) -> tuple[Decisions, list[str]]:
        """Returns the decisions on the disputes with these ids, and notes on unused comments.

        Raises if the file decides any other dispute, or decides one in both ways.
        """
        found, (decision, comment) = find_ids(self.ids, ids), self.decisions
        if len(strays := np.flatnonzero((found == ABSENT) & (decision.codes != ABSENT))):
            raise AnnotationError(
                f"{self.source}, line {self.lines[strays[0]]}: this merge has no dispute with the "
                f"id {self.ids[strays[0]]!r:.40} ({counted(len(strays), 'such decision')} in all). "
                "Give the files and the options of the merge that wrote it, or clear the decision."
            )
        columns = []
        for column in (decision, comment):
            rows = np.flatnonzero((found != ABSENT) & (column.codes != ABSENT))
            row_of = np.full(len(ids), ABSENT)
            row_of[found[rows]] = rows
            columns.append(take_optional(column, row_of))
        is_other = (decision.codes != ABSENT) & (
            decision.codes != take_optional(columns[0], found).codes
        )
        for row in np.flatnonzero(is_other)[:1]:
            raise AnnotationError(
                f"{self.source}, line {self.lines[row]}: a later line decides the dispute "
                f"{self.ids[row]} the other way"
            )
        unused = int(
            (comment.codes != take_optional(columns[1], found).codes)[comment.codes != ABSENT].sum()
        )
        note = (
            f"Left out {counted(unused, 'comment')} of {self.source}, on disputes that this merge "
            "lacks or that a later line comments on."
        )
        return Decisions(*columns), [note] if unused else []


def read_disputes(path: StrPath) -> SavedDisputes:
    """Reads the decisions and comments in a CSV file of disputes. Its other columns play no part.

    Raises:
        AnnotationError: If the file lacks `dispute_id` or `decision`, or a decision is unknown.
    """
    table = read_table(
        read_bytes(path),
        str(path),
        is_header=set(map(column_key, _REQUIRED)).issubset,
        expected=f"the columns {' and '.join(_REQUIRED)}, which `merge --disputes` writes",
    )
    ids, decision, comment = (text_column(table, name) for name in (*_REQUIRED, "comment"))
    decision = one_of(
        decision, "decision", DECISIONS, lambda row: f"{path}, line {table.lines[row]}"
    )
    rows = np.flatnonzero((decision.codes != ABSENT) | (comment.codes != ABSENT))
    return SavedDisputes(
        str(Path(path)),
        np.array(table.lines, int)[rows],
        np.array([(one or "").lower() for one in as_list(ids.take(rows))], object),
        Decisions(decision.take(rows), comment.take(rows)),
    )
