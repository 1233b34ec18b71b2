"""The table of images."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from boxscore.core.attributes import Attributes
from boxscore.core.columns import Categorical
from boxscore.core.types import Array, Floats
from boxscore.qa.model.table import Table, optional


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ImageTable(Table):
    """A row for each image, or each frame of a video. A column that the file lacks is None."""

    name: list[str]
    """What messages call each image, and what joins it to the same image of another set."""
    size: Floats
    """N×2 widths and heights in pixels, with NaN where the size is unknown."""
    original_name: Categorical | None = optional()
    """What the annotation file calls each image, if the images were renamed to be joined."""
    reading: Categorical | None = optional()
    """How the file was read, if the boxes of another set showed that the usual way is wrong."""
    file_name: Categorical | None = optional()
    """The path of each image's file, where the annotations give one that differs from `name`."""
    coco_id: Array | None = optional(-1)
    """COCO's id of each image, by which a model's results refer to it."""
    task: Array | None = optional()
    """Where each image is in its labeling tool: a `StudioTask`, a `CvatFrame` or None."""
    sequence: Categorical | None = optional()
    """The name of the video that each image is a frame of."""
    video_file: Categorical | None = optional()
    """The path or URL of that video's file, where the annotations give one."""
    frame: Categorical | None = optional()
    """Each frame's number in its video, as the file gives it."""
    split: Categorical | None = optional()
    """Whether each image is for "train", "val" or "test"."""
    annotator: Categorical | None = optional()
    """The name of the person who annotated each image, once each image has only one."""
    attributes: Attributes = field(default_factory=dict)
    """Further values that describe a whole image, such as the weather."""

    @classmethod
    def without_sizes(cls, names: Sequence[str], **columns: Any) -> Self:
        """Makes the table for a file that does not say how large its images are."""
        return cls(name=list(names), size=np.full((len(names), 2), np.nan), **columns)
