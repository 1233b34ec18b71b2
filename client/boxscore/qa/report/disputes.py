"""The objects on which annotators differ."""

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
from boxscore.qa.report.html.content import Gallery
from boxscore.qa.report.html.dispute_items import DisputedObjects
from boxscore.qa.report.rows import LazyRows, names_at
from boxscore.qa.scoring.consensus.consensus import Consensus


class Dispute(NamedTuple):
    image: str
    kind: str
    id: int | None
    """Its id in the merged set, if it was kept."""
    label: str | None
    box: Coordinates
    votes: int
    """How many drew it."""
    voters: int
    """How many did its image."""
    drawn_by: dict[str, str | None]
    """The label that each of those who drew it gave."""

    @property
    def labels(self) -> list[str]:
        """The winner first."""
        return list(dict.fromkeys(filter(None, [self.label, *self.drawn_by.values()])))


class Disputes(LazyRows[Dispute]):
    """The most evenly split first."""

    def __init__(
        self, consensus: Consensus, boxes: Floats, labels: tuple[Indices, Indices], ids: Indices
    ) -> None:
        """`ids` is 0 for an object that was dropped."""
        self._consensus, self._boxes, self._ids = consensus, boxes, ids
        self._label, backers = labels
        against = consensus.dissent(self._label)
        self._kind = classify_disputes(consensus, against, ids > 0)
        self._lopsided = np.abs(
            np.where(against, backers, consensus.votes) / consensus.voters - 0.5
        )
        super().__init__(int((self._kind != DisputeKind.UNANIMOUS).sum()))

    @property
    def counts(self) -> dict[str, int]:
        counts = np.bincount(self._kind[self._rows], minlength=len(MERGE_MEANINGS)).tolist()
        return dict(zip(MERGE_MEANINGS, counts, strict=True))

    def write_csv(self, path: StrPath, progress: Progress | None) -> None:
        coordinates = LAYOUTS[self._consensus.pool.box_format].coordinates
        header = [*Dispute._fields[:4], *coordinates, *Dispute._fields[5:]]
        write_spreadsheet(path, header, map(self._cells, self._slices(progress)))

    def gallery(self) -> Gallery:
        """An image ranks as its most evenly split dispute does."""
        consensus, rows, ids = self._consensus, self._rows, self._ids
        pictures, first = np.unique(consensus.picture[rows], return_index=True)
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
        return disputed.gallery(pictures[first.argsort()], "--disputes FILE.csv writes them all.")

    def _order(self) -> Indices:
        rows = np.flatnonzero(self._kind != DisputeKind.UNANIMOUS)
        keys = -self._consensus.voters, self._lopsided.round(9)
        return rows[np.lexsort([key[rows] for key in keys])]

    def _build(self, rows: Indices) -> Iterator[Dispute]:
        consensus, kinds = self._consensus, list(MERGE_MEANINGS)
        pool, (drawn, group, *_) = consensus.pool, consensus.objects
        members, _ = rows_with(group, rows)
        ballots = zip(
            [pool.images.annotator.values[at] for at in consensus.person[members].tolist()],
            names_at(pool.classes, drawn.label[members]),
            strict=True,
        )
        for row, label in zip(
            rows.tolist(), names_at(pool.classes, self._label[rows]), strict=True
        ):
            votes = int(consensus.votes[row])
            yield Dispute(
                pool.images.name[drawn.image[consensus.first[row]]],
                kinds[self._kind[row]],
                int(self._ids[row]) or None,
                label,
                tuple(self._boxes[row].tolist()),
                votes,
                int(consensus.voters[row]),
                dict(sorted(islice(ballots, votes))),
            )

    def _cells(self, rows: Indices) -> list[Cells]:
        *names, _, votes, voters, ballots = zip(*self._build(rows), strict=True)
        drawn_by = [
            ", ".join(f"{name}: {label or 'no class'}" for name, label in one.items())
            for one in ballots
        ]
        each = np.arange(len(rows))
        return [
            *(Categorical(column, each) for column in names),
            *map(rounded_texts, self._boxes[rows].T),
            *(Categorical(column, each) for column in (votes, voters, drawn_by)),
        ]
