"""The job in which candidates take turns to choose the best free reference, image by image.

Average precision is made of such matchings. It needs one for every setting, which is an IoU
threshold with a range of sizes. Each setting is one bit of a 64-bit mask, so one pass serves them
all. Each of the four ranges has 16 bits, with one for each threshold.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxscore.core import limits
from boxscore.core.jobs import Job
from boxscore.core.results import GreedyMatches
from boxscore.core.types import Floats, Indices, Mask, Settings
from boxscore.errors import InvalidRequestError


class Candidates(NamedTuple):
    """The boxes that choose, sorted by image."""

    image: Indices
    """The number of each one's image, in ascending order."""
    label: Indices
    """The number of each one's class."""
    turn: Indices
    """When each one chooses, lowest first. On an image, the classes go one after another."""


class References(NamedTuple):
    """The boxes that are chosen, sorted by image."""

    image: Indices
    """The number of each one's image, in ascending order."""
    counts_in: Settings
    """The settings in which each one must be found. In the others, it is chosen only by a candidate
    that can have none which must be found."""
    is_crowd: Mask
    """Whether any number of candidates may choose each one."""
    precedence: Indices
    """A number for each one. Of two with the same score, the higher number is chosen."""


class Choices(NamedTuple):
    """The pairs of a candidate and a reference that may match, sorted by candidate."""

    candidate: Indices
    """The row of each pair's candidate."""
    reference: Indices
    """The row of each pair's reference, which is on the same image."""
    score: Floats
    """How well the two overlap. A candidate prefers a higher score."""
    met: NDArray[np.uint16]
    """The thresholds that each pair meets, with a bit for each."""


COLUMN_TYPES = {
    "candidate_images": np.int32,
    "candidate_labels": np.int32,
    "candidate_turns": np.int32,
    "reference_images": np.int32,
    "reference_settings": np.uint64,
    "reference_crowds": np.uint8,
    "reference_precedences": np.int32,
    "pair_candidates": np.int32,
    "pair_references": np.int32,
    "pair_scores": np.float64,
    "pair_thresholds": np.uint16,
}
"""The name and the type of each of a job's columns, in their order in a request."""


@dataclass(slots=True, eq=False)
class GreedyJob(Job[GreedyMatches]):
    """A job that lets each candidate in turn take the best free reference, in every setting."""

    queue_group = "compare"

    candidates: Candidates
    references: References
    choices: Choices

    def __post_init__(self) -> None:
        """Sets `size` to the number of pairs, and raises if the columns do not fit together."""
        tables = {"candidate": self.candidates, "reference": self.references, "pair": self.choices}
        for name, columns in tables.items():
            if len(lengths := set(map(len, columns))) > 1:
                raise InvalidRequestError(f"the {name} columns differ in length: {sorted(lengths)}")
        images = []
        for name, image, rows in (
            ("candidate", self.candidates.image, self.choices.candidate),
            ("reference", self.references.image, self.choices.reference),
        ):
            if (image[1:] < image[:-1]).any():
                raise InvalidRequestError(f"the {name} images are not in ascending order")
            if len(rows) and (rows.min() < 0 or rows.max() >= len(image)):
                raise InvalidRequestError(f"a pair names a {name} that the request does not have")
            images.append(image.take(rows))
        if (self.choices.candidate[1:] < self.choices.candidate[:-1]).any():
            raise InvalidRequestError("the pairs are not sorted by candidate")
        if (images[0] != images[1]).any():
            raise InvalidRequestError("a pair's reference and candidate are on different images")
        if np.isnan(self.choices.score).any():
            raise InvalidRequestError("a pair's score is NaN")
        self.size = len(self.choices.score)

    @property
    def columns(self) -> list[NDArray[np.generic]]:
        """All the columns, as contiguous arrays of the COLUMN_TYPES."""
        columns = zip(
            (*self.candidates, *self.references, *self.choices), COLUMN_TYPES.values(), strict=True
        )
        return [np.require(one, dtype, ("C", "A")) for one, dtype in columns]

    @property
    def load(self) -> int:
        """The room that the job takes in a queue, from its boxes and its pairs."""
        return len(self.candidates.image) + len(self.references.image) + self.size

    @property
    def effort(self) -> int:
        """The job's rough CPU time, in upright pairs. Even an empty job takes many NumPy calls."""
        return 8 * self.load + (1 << 16)

    def check_limits(self) -> None:
        """Raises `TooLargeError` for too many boxes or pairs."""
        advice = "send fewer images in a request, as the SDK does"
        boxes = max(len(self.candidates.image), len(self.references.image))
        limits.require_within(limits.MATRIX_VALUES, boxes, "boxes on a side", advice)
        limits.require_within(limits.MATRIX_VALUES, self.size, "pairs", advice)
