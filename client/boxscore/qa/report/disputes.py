"""Lists the objects on which annotators differed in a merge."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from boxscore.core.columns import Categorical, Coordinates
from boxscore.core.layouts import LAYOUTS
from boxscore.core.runs import rows_with
from boxscore.core.types import Floats, Indices, Progress, StrPath
from boxscore.output.spreadsheet import Cells, write_spreadsheet
from boxscore.output.texts import rounded_texts
from boxscore.qa.report.dispute_kinds import MERGE_MEANINGS, DisputeKind, classify_disputes
from boxscore.qa.report.html.content import ReviewItems
from boxscore.qa.report.html.dispute_items import DisputedObjects
from boxscore.qa.report.rows import LazyRows, names_at
from boxscore.qa.scoring.consensus.consensus import Consensus


class Dispute(NamedTuple):
    """One object that some annotators did not draw, or gave another class."""

    image: str
    """The name of the object's image."""
    kind: str
    """How they differ: "label", "overlooked" (kept, though some missed it) or "dropped"."""
    id: int | None
    """The object's id in the merged set, or None if it was dropped."""
    label: str | None
    """The class with the most votes, or None if nobody gave one."""
    box: Coordinates
    """The average of the annotators' boxes, as `xyxy`, or as `cxcywhr` if any box is rotated."""
    votes: int
    """How many annotators drew the object."""
    voters: int
    """How many annotators worked on the object's image."""
    drawn_by: dict[str, str | None]
    """The class that each annotator who drew the object gave it, by the annotator's name."""

    @property
    def labels(self) -> list[str]:
        """Every class that the object was given, the one with the most votes first."""
        return list(dict.fromkeys(filter(None, [self.label, *self.drawn_by.values()])))


class Disputes(LazyRows[Dispute]):
    """The list of a merge's disputes, the most evenly split vote first."""

    def __init__(
        self, consensus: Consensus, boxes: Floats, labels: tuple[Indices, Indices], ids: Indices
    ) -> None:
        """Finds the disputed objects of a consensus.

        Each array has a row for every object: its merged box, its class with the votes for that,
        and its id in the merged set, which is 0 if it was dropped.
        """
        self._consensus, self._boxes, self._ids = consensus, boxes, ids
        self._label, winning_votes = labels
        dissent = consensus.dissent(self._label)
        self._kind = classify_disputes(consensus, dissent, ids > 0)
        self._distance_from_tie = np.abs(
            np.where(dissent, winning_votes, consensus.votes) / consensus.voters - 0.5
        )
        super().__init__(int((self._kind != DisputeKind.UNANIMOUS).sum()))

    @property
    def counts(self) -> dict[str, int]:
        """The number of disputes of each kind."""
        counts = np.bincount(self._kind[self._rows], minlength=len(MERGE_MEANINGS)).tolist()
        return dict(zip(MERGE_MEANINGS, counts, strict=True))

    def write_csv(self, path: StrPath, progress: Progress | None) -> None:
        """Writes each dispute as a row of a CSV file that is safe to open in a spreadsheet."""
        coordinates = LAYOUTS[self._consensus.pool.box_format].coordinates
        header = [*Dispute._fields[:4], *coordinates, *Dispute._fields[5:]]
        write_spreadsheet(path, header, map(self._cells, self._slices(progress)))

    def review_items(self) -> ReviewItems:
        """Returns the disputes for the HTML page, with images ranked by their closest vote."""
        consensus, rows, ids = self._consensus, self._rows, self._ids
        numbers, first = np.unique(consensus.image_number[rows], return_index=True)
        disputed = DisputedObjects(
            consensus,
            self._boxes,
            self._label,
            rows,
            self._kind[rows],
            MERGE_MEANINGS,
            ids > 0,
            ids,
        )
        return disputed.review_items(
            numbers[first.argsort()], "--disputes FILE.csv writes them all."
        )

    def _order(self) -> Indices:
        """Returns the disputed objects' indices: the closest vote first, then the most voters."""
        rows = np.flatnonzero(self._kind != DisputeKind.UNANIMOUS)
        keys = -self._consensus.voters, self._distance_from_tie.round(9)
        return rows[np.lexsort([key[rows] for key in keys])]

    def _build(self, rows: Indices) -> Iterator[Dispute]:
        """Yields a `Dispute` for each of the objects with these indices."""
        consensus, kinds = self._consensus, list(MERGE_MEANINGS)
        pool, (drawn, group, *_) = consensus.pool, consensus.objects
        members, _ = rows_with(group, rows)
        given_labels = zip(
            [pool.images.annotator.values[at] for at in consensus.annotator[members].tolist()],
            names_at(pool.classes, drawn.label[members]),
            strict=True,
        )
        for row, label in zip(
            rows.tolist(), names_at(pool.classes, self._label[rows]), strict=True
        ):
            votes = int(consensus.votes[row])
            yield Dispute(
                pool.images.name[drawn.image[consensus.first_box[row]]],
                kinds[self._kind[row]],
                int(self._ids[row]) or None,
                label,
                tuple(self._boxes[row].tolist()),
                votes,
                int(consensus.voters[row]),
                dict(sorted(islice(given_labels, votes))),
            )

    def _cells(self, rows: Indices) -> list[Cells]:
        """Returns the CSV columns for the objects with these indices."""
        *names, _, votes, voters, given_labels = zip(*self._build(rows), strict=True)
        drawn_by = [
            ", ".join(f"{name}: {label or 'no class'}" for name, label in one.items())
            for one in given_labels
        ]
        each = np.arange(len(rows))
        return [
            *(Categorical(column, each) for column in names),
            *map(rounded_texts, self._boxes[rows].T),
            *(Categorical(column, each) for column in (votes, voters, drawn_by)),
        ]
