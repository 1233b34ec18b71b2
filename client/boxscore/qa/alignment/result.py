"""Two sets, ready to be matched."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from boxscore.core.jobs import LabelledBoxes
from boxscore.core.types import Array, Floats, Indices, Mask


@dataclass(frozen=True, eq=False)
class Side:
    """One set's boxes on the scored images, sorted by image and then id. Some may be invalid."""

    source: str
    image: Indices
    label: Indices
    boxes: Floats
    crowd: Mask
    ids: Array
    confidence: Floats
    own_classes: Sequence[str]
    """Classes that have boxes on this side and none on the other."""
    below_confidence: int
    """How many boxes `min_confidence` removed."""
    skipped: Mapping[str, int]

    def __len__(self) -> int:
        return len(self.boxes)

    @property
    def labelled(self) -> LabelledBoxes:
        return LabelledBoxes(self.boxes, self.image, self.label, self.crowd)


@dataclass(frozen=True, eq=False)
class Alignment:
    images: Sequence[str]
    """The scored images, sorted, under the reference's names for them."""
    sizes: Floats
    """Width and height of each image, NaN where unknown."""
    in_pixels: Mask
    """For each image. Where it is False, the size is unknown and boxes are fractions."""
    classes: Sequence[str]
    """The sorted names of the classes that have boxes."""
    declared_classes: Collection[str]
    format: Literal["xyxy", "cxcywhr"]
    reference: Side
    candidate: Side
    images_not_in_candidate: int
    images_not_in_reference: int
    unshared_examples: tuple[str, str]
    """An image of each of those two kinds, if there is one."""
    scores_missing_images: bool
    """Whether the boxes of an image that the candidate lacks count as missing."""
    candidate_images_not_scored: int
    notes: Sequence[str]
    files: Sequence[str]
    """The absolute paths of the inputs."""

    @property
    def normalized(self) -> bool:
        """Whether most images' boxes are fractions."""
        return bool(2 * np.count_nonzero(self.in_pixels) < len(self.in_pixels))
