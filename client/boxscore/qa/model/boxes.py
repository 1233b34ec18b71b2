"""The table of boxes."""

from dataclasses import dataclass, field

import numpy as np

from boxscore.core.attributes import Attributes
from boxscore.core.columns import Categorical
from boxscore.core.types import Array, Floats, Indices, Mask
from boxscore.qa.model.geometry import Geometry
from boxscore.qa.model.table import Table, optional


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BoxTable(Table):
    """A row for each box. A column that the file lacks is None."""

    image: Indices
    """Each box's row in the table of images."""
    label: Indices
    """Each box's index in the list of classes."""
    geometry: Geometry
    """Where each box is, in pixels or in fractions of its image."""
    ids: Array
    """What findings call each box: the id in its file, or else its line or number."""
    confidence: Floats
    """A model's confidence in each box, or NaN."""
    crowd: Mask
    """Whether each box marks a region to ignore, such as a group, and not one object."""
    distractor: Mask | None = optional(False)
    """Whether each box is one of MOTChallenge's distractors, which excuse one box on them."""
    is_optional: Mask | None = optional(False)
    """Whether each box need not be found, as COCO's `"ignore": 1` says."""
    area: Floats | None = optional(np.nan)
    """COCO's `area` of each box, which may be that of a mask, or NaN."""
    track: Categorical | None = optional()
    """The id of the track, within its video, that each box belongs to."""
    annotator: Indices | None = optional(-1)
    """Who drew each box, as an index into the set's annotators."""
    attributes: Attributes = field(default_factory=dict)
    """Further values that describe a box, such as whether it is occluded."""
    quadrilateral: Floats | None = optional(np.nan)
    """N×4×2 tilted corners in fractions, or NaN. Only the image's size shows whether they form a
    rotated rectangle, so until it is known `geometry` holds the upright box around them."""
    pending_rotation: Floats | None = optional(0.0)
    """N×3: a pivot in fractions, and the clockwise degrees by which to rotate the box about it
    once it is in pixels."""

    @property
    def coordinates(self) -> Floats:
        """The boxes as an array, in the format that `geometry` states."""
        return self.geometry.coordinates

    def is_tilted_in_fractions(self) -> Mask:
        """Tells for each box whether it has a tilt that only its image's size can resolve."""
        tilted = np.zeros(len(self), bool)
        if self.quadrilateral is not None:
            tilted |= ~np.isnan(self.quadrilateral[:, 0, 0])
        if self.pending_rotation is not None:
            tilted |= self.pending_rotation[:, 2] != 0
        return tilted

    def track_lengths(self) -> Indices:
        """Counts the boxes that have each of the track ids."""
        values, codes = self.track or ((), self.image[:0])
        return np.bincount(codes[codes >= 0], minlength=len(values))

    def on_different_tracks(self, first: Indices, second: Indices) -> Mask:
        """Tells for each pair of rows whether both boxes have a track id, and the ids differ."""
        if self.track is None:
            return np.zeros(len(first), bool)
        one, other = self.track.codes[first], self.track.codes[second]
        return np.asarray((one != other) & (one >= 0) & (other >= 0))
