"""Sets up every two annotators of an image as a comparison."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boxscore.core.criteria import Criteria
from boxscore.core.runs import joined_ranges
from boxscore.core.subsets import batches_by_cost
from boxscore.core.types import Indices
from boxscore.qa.alignment.pooling.pool import BOXES_AT_A_TIME, without_lacking_classes
from boxscore.qa.alignment.result import Alignment


class ImagePairs(NamedTuple):
    """Pairs of rows of a pool's images. Each is two annotators' work on one image."""

    first: Indices
    second: Indices

    @staticmethod
    def among(pool: Alignment, rows: Indices) -> "ImagePairs":
        """Pairs every two of these rows that show one image. They must be sorted by image."""
        number, places = pool.images.number[rows], np.arange(len(rows))
        later = number.searchsorted(number, "right") - places - 1
        return ImagePairs(rows.repeat(later), rows[joined_ranges(places + 1, later)])

    def take(self, places: Indices) -> "ImagePairs":
        """Returns the pairs at these indices."""
        return ImagePairs(self.first[places], self.second[places])

    def batches(self, pool: Alignment) -> Iterator[Indices]:
        """Yields the indices of the pairs, in batches that bound the memory of a matching."""
        first, second = (
            np.subtract(
                *(pool.candidate.image.searchsorted(rows, end) for end in ("right", "left"))
            )
            for rows in (one.astype(pool.candidate.image.dtype) for one in self)
        )
        return batches_by_cost(1 + first + second, BOXES_AT_A_TIME)

    def comparison(self, pool: Alignment, criteria: Criteria) -> Alignment:
        """Returns an alignment with an image for each pair, and `first` as the reference.

        A crowd becomes an ordinary box, or the first annotator's crowd would excuse the second's.
        """
        both = pool.on(self.second)
        reference, candidate = (
            replace(side, crowd=np.zeros_like(side.crowd))
            for side in (pool.candidate.on(self.first), both.candidate)
        )
        in_pixels = both.images.in_pixels & pool.images.in_pixels[self.first]
        images = replace(both.images, in_pixels=in_pixels)
        both = replace(both, reference=reference, candidate=candidate, images=images)
        return without_lacking_classes(both, criteria)
