"""The findings of a check, as arrays, before they become a report."""

from typing import NamedTuple

import numpy as np

from boxscore.core.results import ABSENT
from boxscore.core.types import Floats, Indices, Mask


class Suspects(NamedTuple):
    """A check's findings of one kind. Each field is an array, or one value that holds for all."""

    kind: str
    """The name of the kind of finding, such as "duplicate"."""
    suspicion: Floats | float
    """How likely each finding is a real mistake, from 0 to 1."""
    boxes: Indices | int = ABSENT
    """The row of each suspect box in the set, or ABSENT if the mistake is a missing box."""
    evidence: Indices | int = ABSENT
    """The row of the box that shows each mistake, or ABSENT. It is an earlier box of the set for a
    repeat, a box between a track's neighbours for a gap or a jump, and otherwise a prediction."""
    ious: Floats | float = np.nan
    """The IoU of each suspect box with its evidence, or NaN."""

    def at_least(self, suspicion: float) -> "Suspects":
        """Returns the findings whose suspicion is at least this."""
        return self.take(np.asarray(self.suspicion >= suspicion))

    def take(self, keep: Mask) -> "Suspects":
        """Returns the findings that a mask chooses."""
        return Suspects(self.kind, *(np.broadcast_to(one, keep.shape)[keep] for one in self[1:]))
