"""The steps from two annotation sets to an `Alignment`."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from boxscore.core.types import Floats, Indices, StrPath
from boxscore.core.vocabulary import require_one_of
from boxscore.errors import AnnotationError
from boxscore.qa.alignment.classes import ClassNames, name_classes, takes_given_names
from boxscore.qa.alignment.coordinates import count_end_pixels, to_pixels
from boxscore.qa.alignment.images import join_images
from boxscore.qa.alignment.renaming import NewNames, renamed
from boxscore.qa.alignment.result import Alignment, Side
from boxscore.qa.alignment.sizes import SIZE_OPTIONS, ImageSize, settle_sizes
from boxscore.qa.annotations import EVERYONE, AnnotationSet
from boxscore.qa.columns import to_stored_format, with_angles

UNLISTED_IMAGES = ("ignore", "extra")


def align(
    reference: AnnotationSet,
    candidate: AnnotationSet,
    *,
    classes: ClassNames | None = None,
    images: StrPath | None = None,
    image_size: ImageSize | None = None,
    unlisted_images: str | None = None,
    min_confidence: float | None = None,
    inclusive: bool = False,
    common_images_only: bool = False,
    ignore_folders: bool = False,
    rename_images: NewNames | None = None,
) -> Alignment:
    """Join two sets' images and classes, and bring their boxes to one format.

    Args:
        reference: The boxes that are taken as right.
        candidate: The boxes that are checked.
        classes: Names for a side that has only class numbers: a list, a mapping or a file.
        images: A folder of the pictures, for sizes that the sets do not settle.
        image_size: (width, height) or "WxH" of the images whose size is still unknown.
        unlisted_images: "ignore" or "extra", for candidate images that the reference lacks.
        min_confidence: Drops the boxes of either side that have a lower confidence.
        inclusive: Counts both end pixels of each box, as Pascal VOC does.
        common_images_only: Scores only the images that both sides have.
        ignore_folders: Joins images whose names agree though their folders differ.
        rename_images: New names for the candidate's images: a mapping, or a CSV of from and to.

    Raises:
        AnnotationError: If going on would take a guess. It names the option that settles it.
    """
    if unlisted_images is not None:
        require_one_of(UNLISTED_IMAGES, unlisted_images, "unlisted_images")
    if min_confidence is not None and math.isnan(min_confidence):
        raise AnnotationError("min_confidence is not a number")
    candidate = renamed(candidate, rename_images)
    sets = _one_annotator(reference, "reference"), _one_annotator(candidate, "candidate")
    notes = [f"{side.source}: {note}" for side in sets for note in side.notes]
    joined = join_images(
        *sets,
        unlisted=unlisted_images,
        common_only=common_images_only,
        ignore_folders=ignore_folders,
    )
    sizes = settle_sizes(sets, joined, images, image_size, notes)
    if min_confidence is not None and np.isnan(sets[1].confidence).all():
        notes.append(f"{sets[1].source} has no confidences, so none of its boxes was filtered.")
    if classes is not None and not any(map(takes_given_names, sets)):
        notes.append("Both sets name their classes, so the names given were not used.")
    ours, theirs = selections = [
        _select(side, place, name_classes(side, other, classes, notes), min_confidence)
        for side, other, place in zip(sets, sets[::-1], joined.places, strict=True)
    ]

    normalized = _stays_normalized(selections, sizes, joined.names, inclusive)
    boxes = [selection.boxes(None if normalized else sizes, notes) for selection in selections]
    if inclusive:
        boxes = list(map(count_end_pixels, boxes))
    is_rotated = any(side.shape[1] == 5 for side in boxes)
    if is_rotated:
        boxes = list(map(with_angles, boxes))
    class_names = sorted(ours.used_classes | theirs.used_classes)
    return Alignment(
        images=joined.names,
        sizes=sizes,
        classes=class_names,
        format="cxcywhr" if is_rotated else "xyxy",
        normalized=normalized,
        reference=ours.to_side(boxes[0], class_names, theirs),
        candidate=theirs.to_side(boxes[1], class_names, ours),
        images_not_in_candidate=joined.not_in_candidate,
        images_not_in_reference=joined.not_in_reference,
        candidate_images_not_scored=int((joined.places[1] < 0).sum()),
        notes=list(dict.fromkeys(notes)),
    )


def _one_annotator(annotations: AnnotationSet, role: str) -> AnnotationSet:
    if len(annotations.annotators) > 1:
        listing = ", ".join(map(str, annotations.annotators))
        raise AnnotationError(
            f"{annotations.source} holds the work of {listing}. "
            f"Choose one with --{role}-annotator (annotator= of boxscore.read), or {EVERYONE!r} if "
            "the people shared the images out."
        )
    return annotations.by(annotations.annotators[0].name) if annotations.annotators else annotations


@dataclass(frozen=True)
class _Selection:
    """The boxes of a set that are scored, in their final order."""

    annotations: AnnotationSet
    rows: NDArray[np.int64]
    image: Indices
    label: Indices
    class_names: Sequence[str]
    used_classes: set[str]
    below_confidence: int

    @property
    def corners(self) -> Floats | None:
        if self.annotations.corners is None:
            return None
        corners = self.annotations.corners[self.rows]
        return None if np.isnan(corners).all() else corners

    def boxes(self, sizes: Floats | None, notes: list[str]) -> Floats:
        """In pixels, if there are sizes."""
        boxes = self.annotations.boxes.take(self.rows, axis=0)
        if boxes.shape[1] == 5:
            return to_stored_format(boxes, "cxcywhr")  # The rotated ones may all be left out.
        if sizes is None or not self.annotations.normalized:
            return boxes
        boxes, polygons = to_pixels(boxes, self.corners, sizes[self.image])
        if polygons:
            notes.append(
                f"{self.annotations.source}: {polygons:,} polygons of four points are not "
                "rectangles, and were read as their bounding boxes."
            )
        return boxes

    def to_side(self, boxes: Floats, classes: list[str], other: "_Selection") -> Side:
        index = {name: place for place, name in enumerate(classes)}
        relabel = np.array([index.get(name, -1) for name in self.class_names], np.int32)
        return Side(
            source=self.annotations.source,
            image=self.image,
            label=relabel.take(self.label),
            boxes=boxes,
            crowd=self.annotations.crowd.take(self.rows),
            ids=self.annotations.ids.take(self.rows),
            confidence=self.annotations.confidence.take(self.rows),
            own_classes=sorted(self.used_classes - other.used_classes),
            below_confidence=self.below_confidence,
            skipped=dict(self.annotations.skipped),
        )


def _select(
    annotations: AnnotationSet, place: Indices, names: Sequence[str], min_confidence: float | None
) -> _Selection:
    names = [unicodedata.normalize("NFC", name) for name in names]
    image = place.take(annotations.image)
    below_confidence = 0
    if min_confidence is not None:
        unsure = (annotations.confidence < min_confidence) & (image >= 0)
        below_confidence = int(unsure.sum())
        image[unsure] = -1
    ids = annotations.ids
    by_id = np.arange(len(ids)) if (ids[1:] >= ids[:-1]).all() else np.argsort(ids)
    # Sorting one packed key is several times as fast as a stable argsort or a lexsort.
    keys = image.take(by_id).astype(np.int64) << 32 | np.arange(len(ids))
    keys.sort()
    keys = keys[np.searchsorted(keys, 0) :]
    rows = by_id.take(keys & 0xFFFFFFFF)
    label = annotations.label.take(rows)
    used = {names[index] for index in np.flatnonzero(np.bincount(label)).tolist()}
    image = (keys >> 32).astype(np.int32)
    return _Selection(annotations, rows, image, label, names, used, below_confidence)


def _stays_normalized(
    selections: list[_Selection], sizes: Floats, images: Sequence[str], inclusive: bool
) -> bool:
    """Whether to compare fractions. Stops where pixels are needed but a size is unknown."""
    unknown = np.isnan(sizes[:, 0])
    for side in selections:
        if not side.annotations.normalized or not len(unsized := side.image[unknown[side.image]]):
            continue
        if any(len(one.rows) and not one.annotations.normalized for one in selections):
            need = "to be compared with pixels"
        elif any(one.corners is not None for one in selections):
            need = "to tell the shape of tilted boxes"
        elif inclusive:
            need = "to count end pixels"
        else:
            return True
        raise AnnotationError(
            f"{side.annotations.source} holds fractions of the image, which need its size {need}. "
            f"The size of {len(np.unique(unsized)):,} images is unknown, such as "
            f"{images[unsized[0]]!r}. Give it with {SIZE_OPTIONS}."
        )
    return False
