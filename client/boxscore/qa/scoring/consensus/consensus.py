"""What a pool of annotators, taken together, says of each object."""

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
from boxscore.qa.scoring.consensus.fusion import Frames, elect, medians, robust_means, within_drawn
from boxscore.qa.scoring.consensus.objects import PAIRS_AT_A_TIME, find_objects
from boxscore.qa.scoring.consensus.skill import learn_skills

ENOUGH_WEIGHT = 0.3
"""People overlook objects far more often than they invent them, so a majority is too strict."""


class Consensus:
    def __init__(self, pool: Alignment, match: Matcher, progress: Progress | None = None) -> None:
        self.pool = pool
        self.objects = boxes, group, *_ = find_objects(pool, match, progress)
        people, done_by = pool.images.annotator
        self.person = done_by[boxes.image]
        self.first = np.flatnonzero(is_first(group))
        """Each object's first box."""
        self.picture = pool.images.number[boxes.image[self.first]]
        self.votes = np.bincount(group)
        self.voters = np.bincount(pool.images.number)[self.picture]
        """How many annotators did each object's image."""
        self._frames = Frames.of(boxes.geometry, group)
        self._drawn = self._frames.edges(boxes.coordinates, group)
        weights, self._edges = learn_skills(self._drawn, group, self.person, len(people))
        self._weights = weights[self.person]
        weight = np.bincount(pool.images.number, weights[done_by])[self.picture]
        is_backed = np.bincount(group, self._weights) >= (ENOUGH_WEIGHT - TOLERANCE) * weight
        self.is_real: Mask = (2 * self.votes >= self.voters) | (is_backed & (self.votes > 1))

    def boxes(self) -> Floats:
        group = self.objects.object
        edges = within_drawn(robust_means(self._edges, self._weights, group), self._drawn, group)
        return self._frames.boxes(edges, np.arange(len(self.first)))

    def labels(self) -> tuple[Indices, Indices]:
        """Each object's label, and how many gave it. Weights only break a tie."""
        boxes, group, *_ = self.objects
        return elect(boxes.label, self._label_votes(), group, len(self.first))

    def dissent(self, labels: Indices) -> Indices:
        """For each object, how many gave it another class than this."""
        boxes, group, *_ = self.objects
        differs = (boxes.label != labels[group]) & (boxes.label >= 0)
        return np.bincount(group[differs], minlength=len(labels))

    def against_the_others(self) -> Alignment:
        """The shared images, with what the others drew of the real objects as the reference."""
        shared = np.flatnonzero(np.bincount(self.pool.images.number)[self.pool.images.number] > 1)
        real = np.flatnonzero(self.is_real & (self.voters > 1))
        parts = [
            self._seen_by_others(real[some])
            for some in batches_by_cost((self.votes * self.voters)[real], PAIRS_AT_A_TIME)
        ]
        reference = Side.concat(parts)
        pool = replace(self.pool, reference=reference.take(stable_order(reference.image)))
        return without_lacking_classes(pool.on(shared))

    def _seen_by_others(self, objects: Indices) -> Side:
        """Each object once for each annotator of its image, unless it is theirs alone."""
        boxes, group, *_ = self.objects
        seats, which = rows_with(self.pool.images.number, self.picture[objects])
        image, objects = self.objects.seating[seats], objects[which]
        is_told = (self.votes[objects] > 1) | (boxes.image[self.first[objects]] != image)
        image, objects = image[is_told], objects[is_told]
        rows, view = rows_with(group, objects)
        is_own = boxes.image[rows] == image[view]
        # Where the others are split, nobody is wrong, so one's own label tips the vote.
        votes = np.where(is_own, 0.5, self._label_votes(rows))
        label, _ = elect(boxes.label[rows], votes, view.astype(np.int64), len(objects))
        rows, view = rows[~is_own], view[~is_own]
        edges = medians(self._edges.take(rows, axis=1), self._weights[rows], view)
        return replace(
            boxes.take(self.first[objects]),
            image=image.astype(np.int32),
            label=label.astype(np.int32),
            geometry=replace(
                boxes.geometry, coordinates=self._frames.boxes(edges.round(6), objects)
            ),
        )

    def _label_votes(self, rows: Indices | slice = slice(None)) -> Floats:
        return np.asarray(1 + 1e-3 * np.tanh(np.log(self._weights[rows])))
