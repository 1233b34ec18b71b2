"""Samples both sets' boxes, and pairs them within each image whether or not they overlap."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from boxscore.core import limits
from boxscore.core.findings import FindingTable
from boxscore.core.jobs import LabelledBoxes
from boxscore.core.layouts import LAYOUTS
from boxscore.core.runs import joined_ranges, rows_with
from boxscore.core.subsets import even_sample
from boxscore.core.types import Floats, Indices, Mask

MOST_IMAGES, BOX_BUDGET = 200, 20_000
"""The most images to sample, and about how many boxes those images may hold in all."""
MOST_REFERENCES, FEWEST_REFERENCES, PAIR_BUDGET = 400, 8, 50_000
"""The bounds on the number of sampled reference boxes, and about how many pairs they may form."""


@dataclass(frozen=True)
class Sample:
    """P pairs of boxes: R sampled references, each paired with every candidate of its image.

    A box is a 2×2 array, [[left, top], [right, bottom]], taken before any rotation.
    """

    reference: Floats
    """[P, 2, 2]: each pair's reference box."""
    candidate: Floats
    """[P, 2, 2]: each pair's candidate box."""
    angles: Floats | None
    """[P, 2]: the reference's and the candidate's angle in degrees. None if the format has none."""
    sizes: Floats
    """[P, 1, 2]: the width and height of each pair's image."""
    is_same_label: Floats
    """[P]: 1.0 if the pair's boxes have the same class, and otherwise 0.0."""
    starts: Indices
    """[R]: the index of each reference's first pair. The pairs of a reference are adjacent."""
    matchable: float
    """An estimate of how many of the R references could be matched one to one with a candidate."""
    averages: tuple[Floats, Floats]
    """The mean reference box and the mean candidate box of the sampled images, each [2, 2]."""

    @cached_property
    def _reference_sizes(self) -> Floats:
        """[P, 2, 2]: the width and height of each pair's reference, repeated for both corners."""
        return np.diff(self.reference, axis=1).repeat(2, axis=1)

    def errors(self, candidate: Floats) -> Floats:
        """Measures how far each of the [P, 2, 2] `candidate` boxes is from its pair's reference.

        Returns [P]: the largest distance between corresponding edges, as a fraction of the
        reference's width or height. It is infinite if a coordinate is NaN.
        """
        gaps = np.abs(candidate - self.reference) / self._reference_sizes
        left, top, right, bottom = gaps.reshape(-1, 4).T
        errors: Floats = np.maximum(np.maximum(left, top), np.maximum(right, bottom))
        errors[np.isnan(errors)] = np.inf
        return errors

    def least_errors(self, errors: Floats) -> Floats:
        """Reduces the pairs' errors [P] to the smallest error of each reference, as [R]."""
        return np.minimum.reduceat(errors, self.starts)

    def closest_pairs(self, errors: Floats) -> Indices:
        """Returns [R]: the index of each reference's first pair with the smallest of `errors`."""
        least = np.repeat(self.least_errors(errors), np.diff(self.starts, append=len(errors)))
        found = np.flatnonzero(errors == least)
        return found[found.searchsorted(self.starts)]


def take_sample(table: FindingTable, sizes: Floats, is_usable: Mask) -> Sample | None:
    """Samples pairs of boxes from a comparison, whatever their order in the files.

    `sizes` is [images, 2], with each image's width and height, and `is_usable` marks the images to
    sample from. Returns None if none of them has usable boxes in both sets.
    """

    def corners(boxes: Floats) -> Floats:
        """Converts boxes in the comparison's box format to corners of [N, 2, 2]."""
        return LAYOUTS[table.box_format].corners(boxes).reshape(-1, 2, 2)

    reference, candidate = sides = table.reference, table.candidate
    counts = np.array([np.bincount(side.image, minlength=len(sizes)) for side in sides])
    if not len(images := np.flatnonzero(counts.all(axis=0) & is_usable)):
        return None
    boxes_per_image = counts[:, images].sum(0).mean()
    images = even_sample(images, int(np.clip(BOX_BUDGET / boxes_per_image, 1, MOST_IMAGES)))
    # A candidate with a negative size stays, since a mix-up of box formats can cause that.
    reference_rows, candidate_rows = (_usable_rows(side, images) for side in sides)
    has_area = (np.diff(corners(reference.boxes[reference_rows]), axis=1) > 0).all(axis=(1, 2))
    has_candidates = np.isin(reference.image[reference_rows], candidate.image[candidate_rows])
    reference_rows = reference_rows[has_area & has_candidates]
    if not len(reference_rows):
        return None
    averages = (
        corners(reference.boxes[reference_rows]).mean(0),
        corners(candidate.boxes[candidate_rows]).mean(0),
    )
    first, stop = (
        candidate.image[candidate_rows].searchsorted(reference.image[reference_rows], end)
        for end in ("left", "right")
    )
    wanted = np.clip(PAIR_BUDGET / (stop - first).mean(), FEWEST_REFERENCES, MOST_REFERENCES)
    kept = even_sample(np.arange(len(reference_rows)), int(wanted))
    reference_rows, first, lengths = reference_rows[kept], first[kept], (stop - first)[kept]
    matchable = np.minimum(1, lengths / counts[0, reference.image[reference_rows]]).sum()
    starts = lengths.cumsum() - lengths
    reference_rows = reference_rows.repeat(lengths)
    candidate_rows = candidate_rows[joined_ranges(first, lengths)]
    angles = None
    if LAYOUTS[table.box_format].has_angle:
        angles = np.column_stack(
            [reference.boxes[reference_rows, 4], candidate.boxes[candidate_rows, 4]]
        )
    return Sample(
        reference=corners(reference.boxes[reference_rows]),
        candidate=corners(candidate.boxes[candidate_rows]),
        angles=angles,
        sizes=sizes[reference.image[reference_rows], None],
        is_same_label=(reference.label[reference_rows] == candidate.label[candidate_rows]).astype(
            float
        ),
        starts=starts,
        matchable=float(matchable),
        averages=averages,
    )


def _usable_rows(side: LabelledBoxes, images: Indices) -> Indices:
    """Lists the rows of the boxes on `images`, leaving out crowds and out-of-range coordinates.

    The rows are sorted by image and then by coordinates, so the file's order does not matter.
    """
    rows, _ = rows_with(side.image, images.astype(side.image.dtype))
    rows = rows[~side.crowd[rows] & (np.abs(side.boxes[rows]) <= limits.MAX_COORDINATE).all(axis=1)]
    return rows[np.lexsort([side.label[rows], *side.boxes[rows].T, side.image[rows]])]
