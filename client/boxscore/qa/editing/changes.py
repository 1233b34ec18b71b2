"""The changes that an editor makes to a set's files, in the set's own names and coordinates."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from boxscore.qa.formats.source import Source
from boxscore.qa.model.classes import ClassId
from boxscore.qa.model.dataset import Dataset

CANNOT_ROTATE = "the box is rotated, and the set holds only upright ones"
"""Why a rotated box is left to a person, if the set's file could not hold it."""
MASK_NO_LONGER_FITS = "Moved boxes whose mask or keypoints were left as they were"
"""The remark that counts moved boxes with a mask."""
LACKS_MASK = "Added boxes that lack the mask or keypoints that others have"
"""The remark that counts the boxes added to a set with masks."""


class Box(NamedTuple):
    """A box before its rotation, in the pixels of its own file."""

    left: float
    top: float
    right: float
    bottom: float
    degrees: float = 0
    """The box's clockwise rotation about its centre, from 0 to 360."""
    scale: tuple[float, float] = (1, 1)
    """What divides x and y into the file's numbers: the image's size, if those are fractions."""

    def in_format(self, box_format: str) -> tuple[float, float, float, float]:
        """Returns the file's four numbers, as `xyxy`, `xyxy_inclusive`, `xywh` or `cxcywh`."""
        across, down = self.scale
        left, top = self.left / across, self.top / down
        right, bottom = self.right / across, self.bottom / down
        if box_format.startswith("xyxy"):
            end = box_format == "xyxy_inclusive"
            return left, top, right - end, bottom - end
        if box_format == "xywh":
            return left, top, right - left, bottom - top
        return (left + right) / 2, (top + bottom) / 2, right - left, bottom - top


class Label(NamedTuple):
    """A class as the set's file knows it, or is to know it."""

    name: str
    number: ClassId | None
    """The class's number, or None if the file has none for it yet."""


class NewImage(NamedTuple):
    """An image that the set lacks."""

    name: str
    coco_id: str | None
    """The image's id in the reference, if that is COCO."""
    sequence: str | None
    frame: int | None
    is_known_by_id: bool = False
    """Whether the set refers to its images by the reference's ids, and not by their names."""


@dataclass(slots=True, eq=False)
class Change:
    """All that is to be done to one box. A field that is None stays as it is."""

    row: int | None
    """The box's row in the set, or None for a box that is to be added."""
    image: int | NewImage
    """The row of the box's image in the set, or an image that is to be added."""
    size: tuple[float, float] | None = None
    """The image's width and height, if they are known."""
    is_removed: bool = False
    box: Box | None = None
    label: Label | None = None
    attributes: dict[str, object] = field(default_factory=dict)
    """The new values by the set's own names. None takes a value away."""
    track: int | str | None = None
    """The track of a new box, or the one to which an id switch moves a box of the set."""
    confidence: float | None = None
    annotator: str | None = None
    """Whose work a new box is to be part of."""
    findings: list[int] = field(default_factory=list)
    """The rows of the findings that ask for this change, apart from id switches."""
    attribute_findings: dict[str, int] = field(default_factory=dict)
    """The row of the `wrong_attribute` finding, if any, that asks for each of `attributes`."""
    obstacle: str | None = None
    """Why the change cannot be made. An editor that sets this leaves the box as it is."""
    declined: dict[int, str] = field(default_factory=dict)
    """Why some of the findings cannot be applied, by their row, although the others can."""

    @property
    def changes_track(self) -> bool:
        """Whether a box of the set goes to another track, which no obstacle prevents."""
        return self.row is not None and self.track is not None

    @property
    def is_made(self) -> bool:
        """Whether anything was done to the box. Ask after the editor has run."""
        is_blocked = self.obstacle is not None or self.declined.keys() >= set(self.findings)
        return self.changes_track or not is_blocked

    def give_up(self, obstacle: str) -> None:
        """Drops all of the change but the new track, which the box shares with many others."""
        self.obstacle, self.box, self.label, self.attributes = obstacle, None, None, {}

    @property
    def is_rotated(self) -> bool:
        """Whether the change would write a box that has an angle."""
        return self.box is not None and self.box.degrees != 0 and not self.is_removed


class Edit(NamedTuple):
    """What the editor of a format is given."""

    source: Source
    """The file to edit, or the folder of a format that has a file for each image or video."""
    dataset: Dataset
    """What the source holds, read in the way that fits the findings."""
    changes: list[Change]
    remarks: Counter[str]
    """Counts what the user should know about the changes, by a phrase that names the boxes."""


Contents = dict[Path, bytes]
"""What an editor returns: the new content of each file that it has changed or added."""
