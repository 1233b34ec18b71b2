"""Two sets, ready to be matched."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from boxscore.core.jobs import LabelledBoxes
from boxscore.core.types import Floats, Indices


@dataclass(frozen=True, eq=False)
class Side:
    """One set's boxes on the scored images, sorted by image and then id. Some may be invalid."""

    source: str
    image: Indices
    label: Indices
    boxes: Floats
    crowd: NDArray[np.bool_]
    ids: NDArray[Any]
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
    classes: Sequence[str]
    """The sorted names of the classes that have boxes."""
    format: Literal["xyxy", "cxcywhr"]
    normalized: bool
    """Whether coordinates are fractions, because some image's size is unknown."""
    reference: Side
    candidate: Side
    images_not_in_candidate: int
    """Their boxes count as missing, unless only common images are scored."""
    images_not_in_reference: int
    candidate_images_not_scored: int
    notes: Sequence[str]
