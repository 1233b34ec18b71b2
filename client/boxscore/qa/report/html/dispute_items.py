"""Objects on which annotators differ, for a page: each with everyone's box of it."""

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
from boxscore.qa.report.html.content import Gallery, Item, Shape
from boxscore.qa.report.html.directions import place
from boxscore.qa.report.html.figures import quoted
from boxscore.qa.report.rows import names_at
from boxscore.qa.scoring.consensus.consensus import Consensus


@dataclass(frozen=True)
class DisputedObjects:
    consensus: Consensus
    boxes: Floats
    label: Indices
    """What the annotators, taken together, make of every object."""
    objects: Indices
    """Those in dispute, in the order to list them."""
    kinds: Indices
    """Of each of those, as places in `meanings`."""
    meanings: Mapping[str, str]
    is_kept: Mask
    ids: Indices | None = None
    """In the merged set, if there is one."""

    def gallery(self, ranked: Indices, complete_in: str) -> Gallery:
        picture, label = self.consensus.picture[self.objects], self.label[self.objects]
        counts = np.bincount(self.kinds, minlength=len(self.meanings)).tolist()
        return Gallery(
            self._pictures,
            ranked[np.isin(ranked, picture)],
            FindingKeys(picture, self.kinds, label, np.full(len(label), ABSENT)),
            lambda rows: list(map(self._item, self.objects[rows], self.kinds[rows])),
            "dispute",
            self.meanings,
            dict(zip(self.meanings, counts, strict=True)),
            {"reference": self._together, "candidate": "an annotator's box"},
            ["reference"],
            complete_in,
        )

    @property
    def _together(self) -> str:
        return "the annotators' average" if self.ids is None else "the merged box"

    @cached_property
    def _pictures(self) -> Alignment:
        """Each image once, with the objects that are kept as its reference."""
        consensus, pool = self.consensus, self.consensus.pool
        starts = pool.images.number.searchsorted(np.arange(len(pool.distinct.images)))
        drawn = consensus.objects.boxes.take(consensus.first)
        # An annotator who drew nothing may not know the unit.
        in_pixels = pool.distinct.images.in_pixels.copy()
        in_pixels[consensus.picture] = pool.images.in_pixels[drawn.image]
        objects = replace(
            drawn,
            image=consensus.picture.astype(np.int32),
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

    def _item(self, one: int, kind: int) -> Item:
        consensus, pool = self.consensus, self.consensus.pool
        drawn, (people, done_by) = consensus.objects.boxes, pool.images.annotator
        picture = consensus.picture[[one]]
        members = slice(consensus.first[one], consensus.first[one] + consensus.votes[one])
        ballots = sorted(
            zip(
                [people[at] for at in consensus.person[members].tolist()],
                names_at(pool.classes, drawn.label[members]),
                map(tuple, drawn.coordinates[members].tolist()),
                strict=True,
            )
        )
        (winner,) = names_at(pool.classes, self.label[[one]])
        backers: dict[str | None, list[str]] = defaultdict(list, {winner: []})
        for name, label, _ in ballots:
            backers[label].append(name)
        drawers = [name for name, _, _ in ballots]
        voters = {people[at] for at in done_by[rows_with(pool.images.number, picture)[0]].tolist()}
        others = sorted(voters.difference(drawers))
        dissenters = [name for name, label, _ in ballots if label not in (winner, None)]

        sentences = [
            f"Drawn as {quoted(label)} by {_named(who)}." for label, who in backers.items()
        ]
        if len(backers) == 1:
            sentences = [f"Drawn by {_named(drawers)}."]
        if others:
            sentences.append(f"Not drawn by {_named(others)}.")
        box = tuple(self.boxes[one].tolist())
        details = [f"{len(drawers)} of {len(voters)} drew it"]
        if self.ids is not None:
            details.append(f"merged box #{self.ids[one]}" if self.ids[one] else "not kept")
        details.append(
            place(
                box,
                pool.box_format,
                bool(self._pictures.images.in_pixels[picture[0]]),
                pool.is_inclusive,
            )
        )
        shapes = [
            Shape("candidate", f"{name}: {label or 'no class'}", own)
            for name, label, own in ballots
        ]
        if self.is_kept[one]:
            shapes.append(Shape("reference", self._together, box))
        labels = list(filter(None, backers))
        return Item(
            kind=list(self.meanings)[kind],
            labels=labels,
            annotators=(dissenters + others if self.is_kept[one] else drawers) or drawers,
            title=" or ".join(labels),
            advice=" ".join(sentences),
            details=" · ".join(details),
            shapes=shapes,
        )


def _named(people: list[str]) -> str:
    """A bare number would read as a count."""
    return listed([f"#{name}" if name.isdecimal() else name for name in people])


def box_keys(image: Indices, position: Indices) -> Indices:
    """A number for each box of a pool, whatever order it is put in."""
    return image.astype(np.int64) << 32 | position


def disagreements(consensus: Consensus, unmatched: Indices, ranked: Indices) -> Gallery:
    """The objects with a box that some other annotator left `unmatched`, as `box_keys`."""
    (drawn, group, *_), label = consensus.objects, consensus.labels()[0]
    objects = distinct(group[np.isin(box_keys(drawn.image, drawn.position), unmatched)])
    is_kept = 2 * consensus.votes >= consensus.voters
    kinds = classify_disputes(consensus, consensus.dissent(label), is_kept)[objects]
    disputed = DisputedObjects(
        consensus, consensus.boxes(), label, objects, kinds, AGREE_MEANINGS, is_kept
    )
    gallery = disputed.gallery(ranked, "--json --top N names the N most disputed images.")
    unseen = consensus.objects.invalid + consensus.objects.repeats
    remark = (
        f"The numbers above also count {counted(unseen, 'invalid or repeated box')}, which "
        "`boxscore check` shows and this page does not."
    )
    return gallery._replace(left_out=[remark] if unseen else [])
