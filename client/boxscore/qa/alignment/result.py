"""Two sets, ready to be matched."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from boxscore.core.columns import Coded
from boxscore.core.findings import FindingTable
from boxscore.core.groups import is_first, rows_with
from boxscore.core.jobs import LabelledBoxes
from boxscore.core.options import compare_options
from boxscore.core.results import ABSENT, Matching
from boxscore.core.tally import Tallies
from boxscore.core.types import Array, Floats, Indices, Mask, Progress
from boxscore.core.wording import counted, itemized, listed, require_known
from boxscore.qa.columns import NameColumn, id_column
from boxscore.qa.matcher import Matcher

BOX_COLUMNS = ("image", "label", "boxes", "crowd", "ids", "confidence", "position", "area")
IMAGE_COLUMNS = (
    "picture",
    "sizes",
    "declares_size",
    "in_pixels",
    "image_ids",
    "candidate_images",
    "tasks",
)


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
    position: Indices
    """Where each box is in its file."""
    area: Floats
    """What the file declares, which may be that of a mask. NaN if nothing."""
    own_classes: Sequence[str] = ()
    """Classes that have boxes on this side and none on the other."""
    own_names: Mapping[str, str] = field(default_factory=dict)
    """What the file calls the classes that were renamed."""
    below_confidence: int = 0
    """How many boxes `min_confidence` removed."""
    skipped: Mapping[str, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.boxes)

    @property
    def labelled(self) -> LabelledBoxes:
        return LabelledBoxes(self.boxes, self.image, self.label, self.crowd)

    def notes(self, crowds: int = 0) -> Iterator[str]:
        """What was left out, with so many crowds."""
        if self.own_classes:
            yield f"Classes only in {self.source}: {listed(self.own_classes)}."
        if self.skipped:
            yield f"Skipped in {self.source}: {itemized(self.skipped)}."
        if self.below_confidence:
            boxes = counted(self.below_confidence, "box")
            yield f"Dropped {boxes} of {self.source} under the minimum confidence."
        if crowds:
            yield f"Set aside {counted(crowds, 'crowd box')} of {self.source}."

    def take(self, rows: Indices) -> "Side":
        columns = {name: getattr(self, name).take(rows, axis=0) for name in BOX_COLUMNS}
        return replace(self, **columns)

    def on(self, images: Indices) -> "Side":
        """The boxes of these images, which may repeat, and are numbered anew."""
        rows, image = rows_with(self.image, images.astype(self.image.dtype))
        return replace(self.take(rows), image=image)

    def joined(self, *others: "Side") -> "Side":
        """With the others' boxes after its own, and so out of order."""
        sides = self, *others
        columns = {
            name: np.concatenate([getattr(one, name) for one in sides]) for name in BOX_COLUMNS
        }
        return replace(self, **columns)  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False, kw_only=True)
class Alignment:
    images: Sequence[str]
    """The scored images, sorted, under the reference's names for them. One that several
    annotators did comes once for each."""
    picture: Indices
    """For each of those, its number among the distinct images."""
    sizes: Floats
    """Width and height of each image, NaN where unknown."""
    declares_size: Mask
    """Whether a set gave that size, and not only a picture or the user."""
    in_pixels: Mask
    """For each image. Where it is False, the size is unknown and boxes are fractions."""
    image_ids: Array
    """COCO's, or −1 if there are none."""
    candidate_images: Array
    """The candidate's own name for each image, or None."""
    tasks: Array
    """The `StudioTask` or `Frame` of each of the candidate's images, or None."""
    annotators: NameColumn
    """Who did each of the candidate's images, or −1."""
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
    ignores_folders: bool
    """Whether one name means one image, whatever its folders."""
    is_inclusive: bool
    """Whether the files' right and bottom are one less than those of these boxes."""
    notes: Sequence[str]
    files: Sequence[str]
    """The absolute paths of the inputs."""

    @cached_property
    def distinct(self) -> "Alignment":
        """With each image once. Of the candidate, that keeps only the first annotator's work."""
        first = is_first(self.picture)
        return self if first.all() else self.on(np.flatnonzero(first))

    @property
    def has_team(self) -> bool:
        """Whether it is worth saying who did an image."""
        return len(self.annotators.names) > 1

    @cached_property
    def task_ids(self) -> Coded:
        """For each image."""
        is_known = self.tasks.astype(bool)
        ids = id_column([task.id for task in self.tasks[is_known]])
        return Coded(ids, np.where(is_known, is_known.cumsum() - 1, ABSENT))

    def matched(self, match: Matcher, iou: float, progress: Progress | None = None) -> Matching:
        sides = self.reference.labelled, self.candidate.labelled
        return match(compare_options(self.format, iou), *sides, self.images, progress)

    def table(self, matching: Matching) -> FindingTable:
        sides = self.reference.labelled, self.candidate.labelled
        return FindingTable(matching, *sides, self.format, self.classes)

    def tallies(self, matching: Matching) -> Tallies:
        """By image."""
        return Tallies.of(matching, self.reference.image, self.candidate.image, len(self.images))

    def require_classes(self, names: Iterable[str | None]) -> None:
        for name in names:
            if name is not None:
                require_known(name, self.declared_classes, "class")

    def on(self, images: Indices) -> "Alignment":
        """Only these images, which may repeat."""
        return replace(
            self,
            images=[self.images[at] for at in images.tolist()],
            annotators=self.annotators.take(images),
            reference=self.reference.on(images),
            candidate=self.candidate.on(images),
            **{name: getattr(self, name)[images] for name in IMAGE_COLUMNS},
        )
