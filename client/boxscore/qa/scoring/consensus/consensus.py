"""Works out what several annotators, taken together, say about each object."""

from dataclasses import replace

import numpy as np

from boxscore.core.options import TOLERANCE
from boxscore.core.runs import is_first, rows_with
from boxscore.core.sorting import stable_order
from boxscore.core.subsets import batches_by_cost
from boxscore.core.types import Floats, Indices, Mask, Progress
from boxscore.qa.alignment import Alignment, Side
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.alignment.pooling.pool import without_lacking_classes
from boxscore.qa.scoring.consensus.fusion import (
    ObjectAxes,
    clip_to_drawn,
    medians,
    robust_means,
    winning_labels,
)
from boxscore.qa.scoring.consensus.objects import PAIRS_AT_A_TIME, find_objects
from boxscore.qa.scoring.consensus.skill import learn_skills

ENOUGH_WEIGHT = 0.3
"""The share of an image's annotators, weighted by skill, that makes an object real if at least two
drew it. People overlook objects far more often than they invent them, so a majority is too
strict."""


class Consensus:
    """The objects that several annotators drew, with the votes for each."""

    def __init__(self, pool: Alignment, match: Matcher, progress: Progress | None = None) -> None:
        """Groups the boxes into objects, and learns how precisely each annotator draws.

        `pool` has everyone's boxes as its candidate, and a row of images for each annotator of each
        image.
        """
        self.pool = pool
        self.objects = boxes, group, *_ = find_objects(pool, match, progress)
        """The annotators' boxes, grouped by the object that they show."""
        people, done_by = pool.images.annotator
        self.annotator = done_by[boxes.image]
        """The index of the annotator who drew each of `objects.boxes`."""
        self.first_box = np.flatnonzero(is_first(group))
        """The row in `objects.boxes` of each object's first box."""
        self.image_number = pool.images.number[boxes.image[self.first_box]]
        """The number of each object's image among the distinct images."""
        self.votes = np.bincount(group)
        """How many annotators drew each object."""
        self.voters = np.bincount(pool.images.number)[self.image_number]
        """How many annotators worked on each object's image."""
        self._axes = ObjectAxes.of(boxes.geometry, group)
        self._drawn = self._axes.edges(boxes.coordinates, group)
        weights, self._edges = learn_skills(self._drawn, group, self.annotator, len(people))
        self._weights = weights[self.annotator]
        weight = np.bincount(pool.images.number, weights[done_by])[self.image_number]
        is_backed = np.bincount(group, self._weights) >= (ENOUGH_WEIGHT - TOLERANCE) * weight
        self.is_real: Mask = (2 * self.votes >= self.voters) | (is_backed & (self.votes > 1))
        """Whether each object was drawn by half of its voters, or by enough skilled ones."""

    def boxes(self) -> Floats:
        """Returns the weighted mean of the boxes drawn for each object, in the pool's format."""
        group = self.objects.object
        edges = clip_to_drawn(robust_means(self._edges, self._weights, group), self._drawn, group)
        return self._axes.boxes(edges, np.arange(len(self.first_box)))

    def labels(self) -> tuple[Indices, Indices]:
        """Returns each object's most voted class, and how many gave it. Skill only breaks ties."""
        boxes, group, *_ = self.objects
        return winning_labels(boxes.label, self._label_votes(), group, len(self.first_box))

    def dissent(self, labels: Indices) -> Indices:
        """Counts for each object the annotators who gave it another class than that in `labels`."""
        boxes, group, *_ = self.objects
        differs = (boxes.label != labels[group]) & (boxes.label >= 0)
        return np.bincount(group[differs], minlength=len(labels))

    def against_the_others(self) -> Alignment:
        """Returns a comparison of each annotator's boxes with the consensus of the others.

        It holds only the real objects, on the images that several people annotated.
        """
        shared = np.flatnonzero(np.bincount(self.pool.images.number)[self.pool.images.number] > 1)
        real = np.flatnonzero(self.is_real & (self.voters > 1))
        parts = [
            self._reference_for_each(real[some])
            for some in batches_by_cost((self.votes * self.voters)[real], PAIRS_AT_A_TIME)
        ]
        reference = Side.concat(parts)
        pool = replace(self.pool, reference=reference.take(stable_order(reference.image)))
        return without_lacking_classes(pool.on(shared))

    def _reference_for_each(self, objects: Indices) -> Side:
        """Returns each object's box once for each annotator of its image, as the others drew it.

        An annotator gets no box for an object that only they drew.
        """
        boxes, group, *_ = self.objects
        slots, which = rows_with(self.pool.images.number, self.image_number[objects])
        image, objects = self.objects.image_order[slots], objects[which]
        has_other_boxes = (self.votes[objects] > 1) | (
            boxes.image[self.first_box[objects]] != image
        )
        image, objects = image[has_other_boxes], objects[has_other_boxes]
        rows, view = rows_with(group, objects)
        is_own = boxes.image[rows] == image[view]
        # Where the others are split, nobody is wrong, so one's own label tips the vote.
        votes = np.where(is_own, 0.5, self._label_votes(rows))
        label, _ = winning_labels(boxes.label[rows], votes, view.astype(np.int64), len(objects))
        rows, view = rows[~is_own], view[~is_own]
        edges = medians(self._edges.take(rows, axis=1), self._weights[rows], view)
        return replace(
            boxes.take(self.first_box[objects]),
            image=image.astype(np.int32),
            label=label.astype(np.int32),
            geometry=replace(boxes.geometry, coordinates=self._axes.boxes(edges.round(6), objects)),
        )

    def _label_votes(self, rows: Indices | slice = slice(None)) -> Floats:
        """Returns the weight of each box's vote for its class: 1, nudged by skill to break ties."""
        return np.asarray(1 + 1e-3 * np.tanh(np.log(self._weights[rows])))
