"""Lists what annotators differed on in a merge, and what a reviewer decided about it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from boxscore.core.columns import Coordinates, as_list, encode_values
from boxscore.core.layouts import LAYOUTS
from boxscore.core.results import ABSENT
from boxscore.core.types import Indices, Mask, Progress, StrPath
from boxscore.output.spreadsheet import Cells, write_spreadsheet
from boxscore.output.texts import rounded_texts
from boxscore.qa.report.dispute_ids import choices_of, hash_disputes
from boxscore.qa.report.dispute_kinds import (
    MERGE_MEANINGS,
    DisputeKind,
    DisputeTable,
    classify_disputes,
)
from boxscore.qa.report.finding_ids import Hashes, id_texts
from boxscore.qa.report.html.content import Item, ReviewItems
from boxscore.qa.report.html.dispute_items import DisputedObjects
from boxscore.qa.report.rows import LazyRows, names_at
from boxscore.qa.report.saved_disputes import Decisions

_CHANGES = {
    "label": "change the class to {alternative}",
    "overlooked": "drop the box",
    "dropped": "add the box",
    "attribute": "change {attribute} to {alternative}",
}
"""What accepting a dispute of each kind does to the merged set."""


class Dispute(NamedTuple):
    """One question on which annotators differ: whether an object is there, its class or a value."""

    image: str
    """The name of the object's image."""
    kind: str
    """How they differ: "label", "overlooked" (kept, though some missed it), "dropped" or
    "attribute"."""
    id: int | None
    """The object's id in the merged set, or None if it is not there."""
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
    attribute: str | None
    """The name of the disputed attribute, if the kind is "attribute"."""
    values: dict[str, int] | None
    """The votes for each value of that attribute, the winner first."""
    if_accepted: str
    """What accepting the dispute does to the merged set, such as "drop the box"."""
    dispute_id: str
    """The id by which a decision finds this dispute in a later run."""
    decision: str | None
    """What a reviewer decided, "accept" or "reject", or None."""
    comment: str | None
    """What the reviewer wrote."""

    @property
    def labels(self) -> list[str]:
        """Every class that the object was given, the one with the most votes first."""
        return list(dict.fromkeys(filter(None, [self.label, *self.drawn_by.values()])))


class Disputes(LazyRows[Dispute]):
    """The list of a merge's disputes, the most evenly split vote first."""

    def __init__(
        self, disputed: DisputedObjects, ids: Indices, decisions: Decisions, is_listed: Mask
    ) -> None:
        """Lists those of the disputes that `is_listed` marks, each with its decision.

        `ids` has every object's id in the merged set, or 0 if it is not there.
        """
        self._disputed, self._ids = disputed, ids
        self._decisions, self._is_listed = decisions, is_listed
        super().__init__(int(is_listed.sum()))

    @property
    def counts(self) -> dict[str, int]:
        """The number of disputes of each kind."""
        kinds = self._disputed.disputes.kind[self._rows]
        counts = np.bincount(kinds, minlength=len(MERGE_MEANINGS)).tolist()
        return dict(zip(MERGE_MEANINGS, counts, strict=True))

    @property
    def decided(self) -> dict[str, int]:
        """The numbers of disputes that are "accepted", "rejected" and still "open"."""
        accepted, rejected = (
            int(self._decisions.are(one)[self._rows].sum()) for one in ("accept", "reject")
        )
        return {"accepted": accepted, "rejected": rejected, "open": len(self) - accepted - rejected}

    @property
    def unanimous_boxes(self) -> int:
        """The number of merged boxes that all who did their image drew, as one class."""
        consensus, poll = self._disputed.consensus, self._disputed.poll
        kinds = classify_disputes(consensus, poll, self._ids > 0)
        return int(np.count_nonzero(kinds == DisputeKind.UNANIMOUS))

    @property
    def undecided(self) -> Self:
        """The list of those disputes that have no decision yet."""
        return self.take(self._decisions.decision.codes[self._rows] == ABSENT)

    @property
    def header(self) -> list[str]:
        """The titles of the columns of the CSV file."""
        coordinates = LAYOUTS[self._disputed.consensus.pool.box_format].coordinates
        return [*Dispute._fields[:4], *coordinates, *Dispute._fields[5:]]

    def write_csv(self, path: StrPath, progress: Progress | None) -> None:
        """Writes each dispute as a row of a CSV file that is safe to open in a spreadsheet."""
        write_spreadsheet(path, self.header, map(self._cells, self._slices(progress)))

    def review_items(self) -> ReviewItems:
        """Returns the disputes for the HTML page, with images ranked by their closest vote."""
        disputes = self._disputed.disputes.take(self._rows)
        disputed = replace(self._disputed, disputes=disputes, ids=self._ids)
        numbers, first = np.unique(disputed.consensus.image_number[disputes.object], True)
        listed = disputed.review_items(
            numbers[first.argsort()], "--disputes FILE.csv writes them all."
        )

        def describe(places: Indices) -> list[Item]:
            """Words the disputes at these places of the list, each with what accepting it does."""
            items = listed.describe(places)
            for item, dispute in zip(items, self.take(places), strict=True):
                item.advice += f" Accept to {dispute.if_accepted}."
            return items

        return listed._replace(describe=describe)

    @cached_property
    def _hashes(self) -> Hashes:
        """The number that each dispute's id is spelled from."""
        disputed = self._disputed
        return hash_disputes(disputed.consensus, disputed.poll, disputed.disputes)

    def _order(self) -> Indices:
        """Returns the listed disputes' rows: the closest vote first, then the most voters."""
        consensus, poll = self._disputed.consensus, self._disputed.poll
        rows = np.flatnonzero(self._is_listed)
        disputes, votes = self._disputed.disputes.take(rows), poll.attributes.values()
        in_favour = np.where(poll.label.runner_up == ABSENT, consensus.votes, poll.label.support)
        support = disputes.pick(in_favour, [one.support for one in votes])
        voters = disputes.pick(consensus.voters, [one.cast for one in votes])
        distance_from_tie = np.abs(support / voters - 0.5).round(9)
        return rows[np.lexsort([disputes.object, -voters, distance_from_tie])]

    def _build(self, rows: Indices) -> Iterator[Dispute]:
        """Yields a `Dispute` for each of these rows of the table of disputes."""
        consensus, poll = self._disputed.consensus, self._disputed.poll
        pool, disputes = consensus.pool, self._disputed.disputes.take(rows)
        objects, (members, _) = disputes.object, consensus.members(disputes.object)
        given_labels = zip(
            names_at(list(pool.images.annotator.values), consensus.annotator[members]),
            names_at(pool.classes, pool.candidate.label[consensus.objects.rows[members]]),
            strict=True,
        )
        votes = consensus.votes[objects].tolist()
        kinds = names_at(list(MERGE_MEANINGS), disputes.kind)
        attributes = names_at(list(consensus.attributes), disputes.attribute)
        winners, alternatives = map(as_list, choices_of(consensus, poll, disputes))
        changes = (
            _CHANGES[str(kind)].format(attribute=attribute, alternative=alternative)
            for kind, attribute, alternative in zip(kinds, attributes, alternatives, strict=True)
        )
        columns = (
            names_at(
                pool.images.name, pool.images.number.searchsorted(consensus.image_number[objects])
            ),
            kinds,
            [one or None for one in self._ids[objects].tolist()],
            names_at(pool.classes, poll.label.winner[objects]),
            map(tuple, poll.boxes[objects].tolist()),
            votes,
            consensus.voters[objects].tolist(),
            [dict(sorted(islice(given_labels, count))) for count in votes],
            attributes,
            self._values(disputes, winners, alternatives),
            changes,
            id_texts(self._hashes[rows]).tolist(),
            *(as_list(column.take(rows)) for column in self._decisions),
        )
        return map(Dispute._make, zip(*columns, strict=True))

    def _values(
        self, disputes: DisputeTable, winners: list[str], alternatives: list[str]
    ) -> list[dict[str, int] | None]:
        """Counts the votes for each value in the disputes on attributes. The others get None."""
        consensus = self._disputed.consensus
        counts: list[dict[str, int] | None] = [None] * len(winners)
        for at, attribute in enumerate(consensus.attributes.values()):
            places = np.flatnonzero(disputes.attribute == at)
            objects = disputes.object[places]
            rows = consensus.objects.rows[consensus.members(objects)[0]]
            given = iter(as_list(attribute.meaning.take(rows)))
            for place, votes in zip(
                places.tolist(), consensus.votes[objects].tolist(), strict=True
            ):
                own = Counter(sorted(filter(None, islice(given, votes))))
                leaders = dict.fromkeys([winners[place], alternatives[place]], 0)
                counts[place] = leaders | dict(own.most_common())
        return counts

    def _cells(self, rows: Indices) -> list[Cells]:
        """Returns the CSV columns for these rows of the table of disputes."""
        columns = dict(zip(Dispute._fields, zip(*self._build(rows), strict=True), strict=True))
        for name, nothing in (("drawn_by", "no class"), ("values", "")):
            columns[name] = tuple(
                one and ", ".join(f"{key}: {value or nothing}" for key, value in one.items())
                for one in columns[name]
            )
        del columns["box"]
        texts = list(map(encode_values, columns.values()))
        boxes = self._disputed.poll.boxes[self._disputed.disputes.object[rows]]
        return [*texts[:4], *map(rounded_texts, boxes.T), *texts[4:]]
