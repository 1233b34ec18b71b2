"""A set of annotations as the rest of boxscore sees it: two tables, and facts about their file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from boxscore.core.types import Indices
from boxscore.core.wording import counted
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.classes import Classes
from boxscore.qa.model.images import ImageTable


@dataclass(frozen=True, eq=False)
class Annotator:
    """A person or a model whose boxes are in a set."""

    name: str
    images: Indices
    """The rows of the images that they annotated, including those that they left empty."""
    is_model: bool = False
    email: str = ""
    skipped: Mapping[str, int] = field(default_factory=dict)
    """How many of their shapes were not read, by reason."""
    selection: "Dataset | None" = None
    """The boxes of "ground-truth", which is not an author but a choice among the others' work."""

    def __str__(self) -> str:
        email = f"{self.email}, " if self.email else ""
        return f"{self.name} ({email}{counted(len(self.images), 'image')})"


def annotators_of(names: Sequence[str], person: Indices, image: Indices) -> list[Annotator]:
    """Makes an annotator of each name, from rows that each give a person's index and an image."""
    done = np.split(image[np.argsort(person)], np.bincount(person, minlength=len(names)).cumsum())
    return [Annotator(name or "unnamed", np.unique(done[at])) for at, name in enumerate(names)]


class Alternative(NamedTuple):
    """Another way to read a file. Alignment takes it if the other set's boxes support it."""

    description: str
    """Completes the words "was read with", as in "x and y as the centre"."""
    advice: str
    """Tells the user how to settle the question if the boxes do not."""
    apply: "Callable[[Dataset], Dataset]"
    """Returns the set as read in this way, with its images and boxes in the same order."""
    is_about_images: bool = False
    """Whether it changes which images the boxes are on, and not the boxes."""


@dataclass(frozen=True, kw_only=True)
class Ambiguities:
    """What a reader could not tell from the file alone, for alignment to settle."""

    alternatives: Sequence[Alternative] = ()
    """The other ways in which the file can be read."""
    frame_names: "Callable[[Dataset, Dataset], Mapping[str, list[str]]] | None" = None
    """Takes this set, which only numbers its frames, and another. Returns the other names that its
    frames may have there, each list under a description that completes "was read with"."""
    unlisted_frames: Literal["unscored", "extra", "refused"] = "unscored"
    """What to do with a candidate's frames that lie outside a video of this set."""
    is_untyped: bool = False
    """Whether the file says neither if it holds pixels, nor if a class in digits is a name."""
    first_class: Literal["usual", "0 or 1", "1"] = "usual"
    """The number that the program which wrote the file gives to the first class."""
    class_attributes: Sequence[str] = ()
    """The attributes that could be the real class, as any text column of a table can."""
    confidence_problem: str = ""
    """Why a minimum confidence cannot be applied without a guess, and what to do about it."""
    has_unknown_encoding: bool = False
    """Whether image names come from a zip archive that does not state their encoding."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Dataset:
    """Boxes on images, in their file's own units. Users see it through an `AnnotationSet`."""

    source: str
    """What messages call the set, which is usually its path."""
    file_format: str
    """The format that it was read from, such as "coco", or else "arrays" or "merged"."""
    files: Sequence[str] = ()
    """The absolute paths that were read, which no output may replace."""

    images: ImageTable
    boxes: BoxTable
    classes: Classes
    normalized: bool = False
    """Whether coordinates are fractions of the image's sides, and not pixels."""
    has_image_names: bool = True
    """Whether the file names its images. A COCO results list has only their ids."""
    lists_images: bool = True
    """Whether the file also lists the images that have no boxes."""
    ignored_boxes: BoxTable | None = None
    """The boxes that MOT ground truth flags as not to be scored. They count in `skipped`, and only
    help to decide which candidate box a distractor excuses."""
    attribute_controls: Mapping[str, str] = field(default_factory=dict)
    """The kind of Label Studio control, such as "textarea", that each attribute came from."""

    annotators: Sequence[Annotator] = ()
    """Everyone whose work is in the set, if the file says."""
    is_share: bool = False
    """Whether the set is one person's part of a file that several people annotated."""

    ambiguities: Ambiguities = field(default_factory=Ambiguities)
    skipped: Mapping[str, int] = field(default_factory=dict)
    """How many shapes and files were not read as boxes, by reason."""
    unread: Mapping[str, int] = field(default_factory=dict)
    """How many details that play no part in scoring were passed over, such as a box's mask."""
    notes: Sequence[str] = ()
    """Sentences on anything unusual in how the file was read."""

    def __len__(self) -> int:
        return len(self.boxes)

    @property
    def authors(self) -> list[Annotator]:
        """The people and models who drew boxes, which is every annotator but "ground-truth"."""
        return [one for one in self.annotators if one.selection is None]

    def with_images(self, **columns: Any) -> Self:
        """Returns a copy in which these columns of the table of images are replaced."""
        return replace(self, images=replace(self.images, **columns))

    def with_boxes(self, **columns: Any) -> Self:
        """Returns a copy in which these columns of the table of boxes are replaced."""
        return replace(self, boxes=replace(self.boxes, **columns))

    def without_notes(self, *notes: str) -> Self:
        """Returns a copy that lacks these notes, for a reading that makes them untrue."""
        return replace(self, notes=[note for note in self.notes if note not in notes])
