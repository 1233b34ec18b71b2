"""Findings of a check, before they become a report."""

from typing import NamedTuple

import numpy as np

from boxscore.core.results import ABSENT
from boxscore.core.types import Floats, Indices


class Suspects(NamedTuple):
    """Those of one kind. Each field has a value for each, or one for all."""

    kind: str
    suspicion: Floats | float
    boxes: Indices | int = ABSENT
    """Rows of the set."""
    others: Indices | int = ABSENT
    """The boxes that speak against them: rows of the set, or of the model's output."""
    ious: Floats | float = np.nan

    def at_least(self, suspicion: float) -> "Suspects":
        keep = self.suspicion >= suspicion
        return Suspects(
            self.kind, *(np.broadcast_to(one, np.shape(keep))[keep] for one in self[1:])
        )
