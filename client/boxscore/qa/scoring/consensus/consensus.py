"""Works out what several annotators, taken together, say about each object."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boxscore.core.columns import Categorical
from boxscore.core.criteria import Criteria
from boxscore.core.options import TOLERANCE
from boxscore.core.results import ABSENT
from boxscore.core.runs import is_first, joined_ranges, rows_with
from boxscore.core.types import Floats, Indices, Mask, Progress, Rows
from boxscore.qa.alignment import Alignment, Side
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.alignment.pooling.pool import Pool, without_lacking_classes
from boxscore.qa.scoring.consensus.fusion import ObjectAxes, fuse, medians, object_batches
from boxscore.qa.scoring.consensus.objects import find_objects
from boxscore.qa.scoring.consensus.skill import learn_skills
from boxscore.qa.scoring.consensus.votes import Vote, count_votes, winners

ENOUGH_WEIGHT = 0.3
"""The share of an image's annotators, weighted by skill, that makes an object real if at least two
drew it. People overlook objects far more often than they invent them, so a majority is too
strict."""


class Poll(NamedTuple):
    """What the annotators together make of each object, whether or not it is real."""

    boxes: Floats
    """The weighted mean of the boxes that were drawn, in the pool's format."""
    label: Vote
    """The vote on the class."""
    attributes: dict[str, Vote]
    """The vote on each attribute, by its name. The choices are the codes of its `meaning`."""


class Consensus:
    """The objects that several annotators drew, with the votes for each."""

    def __init__(
        self, pooled: Pool, criteria: Criteria, match: Matcher, progress: Progress | None = None
    ) -> None:
        """Groups the boxes into objects, and learns how precisely each annotator draws."""
        self.pool, self.attributes = pool, _ = pooled
        self.criteria = criteria
        self.objects = rows, group, *_ = find_objects(pooled, criteria, match, progress)
        """The annotators' boxes, grouped by the object that they show."""
        people, done_by = pool.images.annotator
        self.annotator = done_by[pool.candidate.image[rows]]
        """The index of the annotator who drew each of `objects.rows`."""
        self.first_box = np.flatnonzero(is_first(group)).astype(np.int32)
        """The index in `objects.rows` of each object's first box."""
        self.image_number = pool.images.number[pool.candidate.image[rows[self.first_box]]]
        """The number of each object's image among the distinct images."""
        self.votes = np.bincount(group).astype(np.int32)
        """How many annotators drew each object."""
        self.voters = np.bincount(pool.images.number).astype(np.int32)[self.image_number]
        """How many annotators worked on each object's image."""
        self._axes = ObjectAxes.of(pool.candidate.geometry, rows[self.first_box])
        self._skills = learn_skills(self._drawn, group, self.annotator, len(people))
        self.skill = self._skills.weights
        """The weight of each annotator, which is the inverse variance of their edges."""
        self._ballot = 1 + 1e-3 * np.tanh(np.log(self.skill))
        """The weight of each annotator's vote: 1, nudged by skill to break ties."""
        weight = np.bincount(pool.images.number, self.skill[done_by])[self.image_number]
        backing = np.bincount(group, self.skill[self.annotator])
        is_backed = (backing >= (ENOUGH_WEIGHT - TOLERANCE) * weight) & (self.votes > 1)
        self.is_real: Mask = (2 * self.votes >= self.voters) | is_backed
        """Whether each object was drawn by half of its voters, or by enough skilled ones."""

    def poll(self) -> Poll:
        """Averages each object's boxes, and holds the votes on its class and its attributes."""
        edges = fuse(self._drawn, self._plain, self.skill[self.annotator], self.objects.object)
        return Poll(
            self._axes.boxes(edges, np.arange(len(self.votes))),
            self._vote(self.pool.candidate.label),
            {name: self._vote(one.meaning.codes) for name, one in self.attributes.items()},
        )

    def members(self, objects: Indices) -> tuple[Indices, Indices]:
        """Returns the indices in `objects.rows` of these objects' boxes, and which each is of."""
        votes = self.votes[objects]
        return joined_ranges(self.first_box[objects], votes), np.arange(len(objects)).repeat(votes)

    def as_side(self, objects: Indices, image: Indices, label: Indices, boxes: Floats) -> Side:
        """Makes a table with a box for each of these objects, which is a crowd if it was drawn so.

        The other arguments have a row for each of `objects`.
        """
        first = self.pool.candidate.take(self.objects.rows[self.first_box[objects]])
        geometry = replace(first.geometry, coordinates=boxes)
        return replace(first, image=image.astype(np.int32), label=label, geometry=geometry)

    def against_the_others(self, images: Indices) -> Alignment:
        """Compares the boxes on these rows of the pool's images with the consensus of the others.

        The reference has each real object that someone else drew. Its attributes are the others'
        votes, as codes of `meaning`.
        """
        drawn, rows = self.pool.candidate, self.objects.rows
        objects, image = rows_with(self.image_number, self.pool.images.number[images])
        is_not_first = drawn.image[rows[self.first_box[objects]]] != images[image]
        is_asked = self.is_real[objects] & ((self.votes[objects] > 1) | is_not_first)
        objects, image = objects[is_asked], image[is_asked]
        members, view = self.members(objects)
        rows = rows[members]
        is_own = drawn.image[rows] == images[image][view]
        # Where the others are split, nobody is wrong, so one's own choice tips the vote.
        ballots = np.where(is_own, 0.5, self._ballot[self.annotator[members]])
        attributes = {}
        for name, one in self.attributes.items():
            choices = one.meaning.codes[rows]
            others_voted, is_spelled = (
                np.bincount(view, has, len(objects)) > 0
                for has in ((choices != ABSENT) & ~is_own, one.spelling.codes[rows] != ABSENT)
            )
            codes = np.where(others_voted & is_spelled, winners(choices, ballots, view), ABSENT)
            attributes[name] = Categorical(one.meaning.values, codes)
        label = winners(drawn.label[rows], ballots, view)
        members, view = members[~is_own], view[~is_own]
        weights = self.skill[self.annotator[members]]
        edges = medians(self._plain(members), weights, view).round(6)
        reference = self.as_side(objects, image, label, self._axes.boxes(edges, objects))
        both = replace(self.pool.on(images), reference=replace(reference, attributes=attributes))
        return without_lacking_classes(both, self.criteria)

    def _vote(self, choices: Indices) -> Vote:
        """Holds a vote on each object, given a choice for each box of the pool."""
        parts = (
            count_votes(choices[self.objects.rows[some]], self._ballot[self.annotator[some]], group)
            for some, group in object_batches(self.objects.object)
        )
        return Vote(*map(np.concatenate, zip(*parts, strict=True)))

    def _drawn(self, members: Rows) -> Floats:
        """Returns the 4×N or 5×N edges of some of `objects.rows`, along their objects' axes."""
        rows, group, *_ = self.objects
        boxes = self.pool.candidate.coordinates.take(rows[members], axis=0)
        return self._axes.edges(boxes, group[members])

    def _plain(self, members: Rows) -> Floats:
        """Returns those edges without the margins that their annotators usually leave."""
        group, annotator = self.objects.object[members], self.annotator[members]
        return self._skills.without_margins(self._drawn(members), group, annotator)
