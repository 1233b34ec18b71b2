"""Words the objects on which annotators differ for the page, each with everyone's box of it."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from pathlib import Path

import numpy as np

from boxscore.core.columns import Categorical, as_list
from boxscore.core.findings import FindingKeys
from boxscore.core.results import ABSENT
from boxscore.core.runs import rows_with
from boxscore.core.sorting import distinct
from boxscore.core.types import Indices, Mask
from boxscore.core.wording import counted, listed
from boxscore.qa.alignment import Alignment
from boxscore.qa.alignment.pooling.pool import distinct_sizes
from boxscore.qa.report.dispute_kinds import AGREE_MEANINGS, DisputeTable, classify_disputes
from boxscore.qa.report.html.content import DecisionFile, DrawnBoxes, Item, ReviewItems, Shape
from boxscore.qa.report.html.instructions import describe_box
from boxscore.qa.report.html.wording import alternating, quoted, value_confusion
from boxscore.qa.report.rows import names_at
from boxscore.qa.scoring.consensus.consensus import Consensus, Poll


@dataclass(frozen=True)
class DisputedObjects:
    """The disputed objects of `merge` or `agree`, with what the page needs to describe them."""

    consensus: Consensus
    poll: Poll
    disputes: DisputeTable
    """The disputes, in the order in which to list them."""
    meanings: Mapping[str, str]
    """The name and the explanation of each kind, in the order of `DisputeKind`."""
    is_kept: Mask
    """Whether enough annotators drew each object of the consensus for it to be taken as real."""
    ids: Indices | None = None
    """Every object's id in the merged set, or 0 if it was dropped. None if nothing was merged."""

    def review_items(self, ranked: Indices, complete_in: str) -> ReviewItems:
        """Returns the disputes for the page.

        `ranked` has the numbers of the images, worst first, and `complete_in` tells the user where
        to find the disputes that do not fit on the page.
        """
        objects, kinds, _ = self.disputes
        number, label = self.consensus.image_number[objects], self.poll.label.winner[objects]
        counts = np.bincount(kinds, minlength=len(self.meanings)).tolist()
        return ReviewItems(
            self._by_distinct_image,
            ranked[np.isin(ranked, number)],
            FindingKeys(number, kinds, label, np.full(len(label), ABSENT)),
            lambda rows: list(map(self._item, *self.disputes.take(rows))),
            "dispute",
            self.meanings,
            dict(zip(self.meanings, counts, strict=True)),
            {"reference": self._consensus_name, "candidate": "an annotator's box"},
            ["reference"],
            complete_in,
            drawn_boxes=self._drawn_boxes,
        )

    def _drawn_boxes(self) -> DrawnBoxes:
        """Returns the annotators' boxes of the objects that several drew, each with the average."""
        consensus, drawn = self.consensus, self.consensus.pool.candidate
        shared = np.flatnonzero(self.is_kept & (consensus.votes > 1))
        members, of_object = consensus.members(shared)
        rows, objects = consensus.objects.rows[members], shared[of_object]
        geometry = drawn.geometry.take(rows)
        return DrawnBoxes(
            consensus.image_number[objects],
            consensus.annotator[members],
            drawn.label[rows],
            geometry,
            replace(geometry, coordinates=self.poll.boxes[objects]),
        )

    @property
    def _consensus_name(self) -> str:
        """What the page calls the box that is made from all annotators' boxes."""
        return "the annotators' average" if self.ids is None else "the merged box"

    @cached_property
    def _by_distinct_image(self) -> Alignment:
        """An alignment that has each image once, with the kept objects as its reference."""
        consensus, pool = self.consensus, self.consensus.pool
        starts = pool.images.number.searchsorted(np.arange(len(pool.distinct.images)))
        drawn_on = pool.candidate.image[consensus.objects.rows[consensus.first_box]]
        # An annotator who drew nothing may not know the unit.
        in_pixels = pool.distinct.images.in_pixels.copy()
        in_pixels[consensus.image_number] = pool.images.in_pixels[drawn_on]
        kept = np.flatnonzero(self.is_kept)
        objects = consensus.as_side(
            kept, consensus.image_number[kept], self.poll.label.winner[kept], self.poll.boxes[kept]
        )
        nobody = np.full(len(starts), ABSENT)
        images = replace(
            pool.distinct.images,
            size=distinct_sizes(pool),
            declares_size=np.logical_or.reduceat(pool.images.declares_size, starts),
            in_pixels=in_pixels,
            candidate_name=Categorical([], nobody),
            annotator=Categorical(pool.images.annotator.values, nobody),
        )
        return replace(pool.distinct, images=images, reference=objects)

    def _item(self, index: int, kind: int, attribute: int) -> Item:
        """Describes a dispute on the object with this index: who said what, and who did not."""
        consensus, pool = self.consensus, self.consensus.pool
        people, done_by = pool.images.annotator
        number = consensus.image_number[[index]]
        members, _ = consensus.members(np.array([index]))
        names = [people[at] for at in consensus.annotator[members].tolist()]
        drawers, rows = sorted(names), consensus.objects.rows[members[np.argsort(names)]]
        voters = {people[at] for at in done_by[rows_with(pool.images.number, number)[0]].tolist()}

        given = names_at(pool.classes, pool.candidate.label[rows])
        (winner,) = names_at(pool.classes, self.poll.label.winner[[index]])
        labels = list(dict.fromkeys(filter(None, [winner, *given])))
        if attribute == ABSENT:
            title, nothing, topics = alternating(labels, " or "), "no class", []
            by_label, absent = _by_choice(drawers, given, winner), sorted(voters - set(drawers))
            sentences = [
                f"Drawn as {quoted(label)} by {_name_list(who)}." for label, who in by_label.items()
            ]
            if len(by_label) == 1:
                sentences = [f"Drawn by {_name_list(drawers)}."]
            if absent:
                sentences.append(f"Not drawn by {_name_list(absent)}.")
        else:
            name, (_, meaning, *_) = list(consensus.attributes.items())[attribute]
            given, nothing, absent = as_list(meaning.take(rows)), "no value", []
            (winner,) = as_list(meaning._replace(codes=self.poll.attributes[name].winner[[index]]))
            by_value = _by_choice(drawers, given, winner)
            title = [name, " is ", *alternating(filter(None, by_value), " or ")]
            topics = [name, *(value_confusion(name, *two) for two in permutations(by_value, 2))]
            sentences = [
                f"{quoted(name)} is {quoted(value)} for {_name_list(who)} "
                f"({counted(len(who), 'vote')})."
                if value
                else f"{quoted(name)} is not set for {_name_list(who)}."
                for value, who in by_value.items()
            ]
        dissenters = [
            who for who, own in zip(drawers, given, strict=True) if own not in (winner, None)
        ]
        box = tuple(self.poll.boxes[index].tolist())
        details = [f"{len(drawers)} of {len(voters)} drew it"]
        if self.ids is not None:
            details.append(f"merged box #{self.ids[index]}" if self.ids[index] else "not kept")
        details.append(
            describe_box(
                box,
                pool.box_format,
                bool(self._by_distinct_image.images.in_pixels[number[0]]),
                pool.is_inclusive,
            )
        )
        shapes = [
            Shape("candidate", f"{who}: {choice or nothing}", tuple(own))
            for who, choice, own in zip(
                drawers, given, pool.candidate.coordinates[rows].tolist(), strict=True
            )
        ]
        if self.is_kept[index]:
            shapes.append(Shape("reference", self._consensus_name, box))
        return Item(
            kind=list(self.meanings)[kind],
            labels=labels,
            annotators=(dissenters + absent if self.is_kept[index] else drawers) or drawers,
            title=title,
            advice=" ".join(sentences),
            details=" · ".join(details),
            shapes=shapes,
            topics=topics,
        )


def open_to_decisions(
    items: ReviewItems,
    ids_at: Callable[[Indices], list[str]],
    write: Callable[[Indices, Path], None],
) -> ReviewItems:
    """Returns a merge's items with what the page needs to decide them and save the decisions.

    For some positions in the list of disputes, `ids_at` gives their ids and `write` their CSV file.
    """

    def describe(rows: Indices) -> list[Item]:
        """Words the disputes at these positions, each with its id."""
        described = items.describe(rows)
        for item, id in zip(described, ids_at(rows), strict=True):
            item.ids = [id]
        return described

    file = DecisionFile("disputes.csv", "dispute", "dispute_id", len(items.keys.kind), write)
    phrases = {
        "accept_means": "Accept: make the change that the dispute names",
        "reject_means": "Reject: keep what the vote decided",
    }
    return items._replace(describe=describe, file=file, phrases=phrases)


def _by_choice(
    people: list[str], choices: list[str | None], winner: str | None
) -> dict[str | None, list[str]]:
    """Groups annotators by the class or value that each chose, with the winner first."""
    groups: dict[str | None, list[str]] = defaultdict(list, {winner: []})
    for name, choice in zip(people, choices, strict=True):
        groups[choice].append(name)
    return groups


def _name_list(people: list[str]) -> str:
    """Lists annotators' names, with "#" before one in digits, which would read as a count."""
    return listed([f"#{name}" if name.isdecimal() else name for name in people])


def disagreement_items(
    consensus: Consensus, is_unmatched: Mask, differing: Sequence[Mask], ranked: Indices
) -> ReviewItems:
    """Returns the items of the page of `agree`: the objects on which some two annotators differ.

    Args:
        consensus: The annotators' objects.
        is_unmatched: Whether each box of the pool found no match in some other annotator's work.
        differing: For each attribute, whether each box of the pool has a match with another value.
        ranked: The numbers of the images, worst first.
    """
    (rows, group, *_), poll = consensus.objects, consensus.poll()
    objects, *by_attribute = (distinct(group[one[rows]]) for one in (is_unmatched, *differing))
    is_kept = 2 * consensus.votes >= consensus.voters
    disputes = DisputeTable.of(objects, classify_disputes(consensus, poll, is_kept), by_attribute)
    disputed = DisputedObjects(consensus, poll, disputes, AGREE_MEANINGS, is_kept)
    review_items = disputed.review_items(ranked, "--json --top N names the N most disputed images.")
    unseen = consensus.objects.invalid + consensus.objects.repeats
    remark = (
        f"The numbers above also count {counted(unseen, 'invalid or repeated box')}, which "
        "`boxscore check` shows and this page does not."
    )
    return review_items._replace(left_out=[remark] if unseen else [])
