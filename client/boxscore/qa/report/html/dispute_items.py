"""Words the objects on which annotators differ for the page, each with everyone's box of it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from boxscore.core.columns import Categorical
from boxscore.core.findings import FindingKeys
from boxscore.core.results import ABSENT
from boxscore.core.runs import rows_with
from boxscore.core.sorting import distinct
from boxscore.core.types import Floats, Indices, Mask
from boxscore.core.wording import counted, listed
from boxscore.qa.alignment import Alignment
from boxscore.qa.alignment.pooling.pool import distinct_sizes
from boxscore.qa.report.dispute_kinds import AGREE_MEANINGS, classify_disputes
from boxscore.qa.report.html.content import Item, ReviewItems, Shape
from boxscore.qa.report.html.instructions import describe_box
from boxscore.qa.report.html.wording import quoted
from boxscore.qa.report.rows import names_at
from boxscore.qa.scoring.consensus.consensus import Consensus


@dataclass(frozen=True)
class DisputedObjects:
    """The disputed objects of `merge` or `agree`, with what the page needs to describe them."""

    consensus: Consensus
    boxes: Floats
    """The average box of every object of the consensus, disputed or not."""
    label: Indices
    """The class with the most votes for every object of the consensus."""
    objects: Indices
    """The indices of the disputed objects, in the order in which to list them."""
    kinds: Indices
    """The `DisputeKind` of each disputed object."""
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
        number, label = self.consensus.image_number[self.objects], self.label[self.objects]
        counts = np.bincount(self.kinds, minlength=len(self.meanings)).tolist()
        return ReviewItems(
            self._by_distinct_image,
            ranked[np.isin(ranked, number)],
            FindingKeys(number, self.kinds, label, np.full(len(label), ABSENT)),
            lambda rows: list(map(self._item, self.objects[rows], self.kinds[rows])),
            "dispute",
            self.meanings,
            dict(zip(self.meanings, counts, strict=True)),
            {"reference": self._consensus_name, "candidate": "an annotator's box"},
            ["reference"],
            complete_in,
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
        drawn = consensus.objects.boxes.take(consensus.first_box)
        # An annotator who drew nothing may not know the unit.
        in_pixels = pool.distinct.images.in_pixels.copy()
        in_pixels[consensus.image_number] = pool.images.in_pixels[drawn.image]
        objects = replace(
            drawn,
            image=consensus.image_number.astype(np.int32),
            label=self.label,
            geometry=replace(drawn.geometry, coordinates=self.boxes),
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
        return replace(pool.distinct, images=images, reference=objects.take(self.is_kept))

    def _item(self, index: int, kind: int) -> Item:
        """Describes the object with this index: who drew it as what, and who did not."""
        consensus, pool = self.consensus, self.consensus.pool
        drawn, (people, done_by) = consensus.objects.boxes, pool.images.annotator
        number = consensus.image_number[[index]]
        members = slice(
            consensus.first_box[index], consensus.first_box[index] + consensus.votes[index]
        )
        drawings = sorted(
            zip(
                [people[at] for at in consensus.annotator[members].tolist()],
                names_at(pool.classes, drawn.label[members]),
                map(tuple, drawn.coordinates[members].tolist()),
                strict=True,
            )
        )
        (winner,) = names_at(pool.classes, self.label[[index]])
        by_label: dict[str | None, list[str]] = defaultdict(list, {winner: []})
        for name, label, _ in drawings:
            by_label[label].append(name)
        drawers = [name for name, _, _ in drawings]
        voters = {people[at] for at in done_by[rows_with(pool.images.number, number)[0]].tolist()}
        others = sorted(voters.difference(drawers))
        dissenters = [name for name, label, _ in drawings if label not in (winner, None)]

        sentences = [
            f"Drawn as {quoted(label)} by {_name_list(who)}." for label, who in by_label.items()
        ]
        if len(by_label) == 1:
            sentences = [f"Drawn by {_name_list(drawers)}."]
        if others:
            sentences.append(f"Not drawn by {_name_list(others)}.")
        box = tuple(self.boxes[index].tolist())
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
            Shape("candidate", f"{name}: {label or 'no class'}", own)
            for name, label, own in drawings
        ]
        if self.is_kept[index]:
            shapes.append(Shape("reference", self._consensus_name, box))
        labels = list(filter(None, by_label))
        return Item(
            kind=list(self.meanings)[kind],
            labels=labels,
            annotators=(dissenters + others if self.is_kept[index] else drawers) or drawers,
            title=" or ".join(labels),
            advice=" ".join(sentences),
            details=" · ".join(details),
            shapes=shapes,
        )


def _name_list(people: list[str]) -> str:
    """Lists annotators' names, with "#" before one in digits, which would read as a count."""
    return listed([f"#{name}" if name.isdecimal() else name for name in people])


def box_keys(image: Indices, position: Indices) -> Indices:
    """Returns an integer that identifies each box, from its image's row and its row as read."""
    return image.astype(np.int64) << 32 | position


def disagreement_items(consensus: Consensus, unmatched: Indices, ranked: Indices) -> ReviewItems:
    """Returns the items of the page of `agree`: the objects with a box that found no match.

    `unmatched` has the `box_keys` of those boxes, and `ranked` has the numbers of the images, worst
    first.
    """
    (drawn, group, *_), label = consensus.objects, consensus.labels()[0]
    objects = distinct(group[np.isin(box_keys(drawn.image, drawn.position), unmatched)])
    is_kept = 2 * consensus.votes >= consensus.voters
    kinds = classify_disputes(consensus, consensus.dissent(label), is_kept)[objects]
    disputed = DisputedObjects(
        consensus, consensus.boxes(), label, objects, kinds, AGREE_MEANINGS, is_kept
    )
    review_items = disputed.review_items(ranked, "--json --top N names the N most disputed images.")
    unseen = consensus.objects.invalid + consensus.objects.repeats
    remark = (
        f"The numbers above also count {counted(unseen, 'invalid or repeated box')}, which "
        "`boxscore check` shows and this page does not."
    )
    return review_items._replace(left_out=[remark] if unseen else [])
