"""Puts the boxes of one or two sets on the same images and in the same coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from boxscore.core.sorting import stable_order
from boxscore.core.types import Floats, Indices, Mask
from boxscore.core.wording import counted
from boxscore.errors import AnnotationError, UnknownSizeError
from boxscore.qa.alignment.coordinates import pixels
from boxscore.qa.alignment.coordinates.sizes import SharedSizes, Sizes, settle_sizes
from boxscore.qa.alignment.image_joining import JoinedImages, join_images, list_images
from boxscore.qa.alignment.options import JoinOptions
from boxscore.qa.alignment.result import Side
from boxscore.qa.model.advice import SIZE_OPTIONS
from boxscore.qa.model.columns import are_percentages
from boxscore.qa.model.dataset import Dataset


@dataclass(frozen=True)
class Placement:
    """Sets whose boxes can be laid over each other. Their classes are not yet joined."""

    sets: Sequence[Dataset]
    """The reference and the candidate, or a single set."""
    sides: Sequence[Side]
    """The boxes of each set that are scored. Their labels still refer to the set's own classes."""
    joined: JoinedImages
    """The scored images, and where each set's own images are among them."""
    sizes: Sizes
    """The size in pixels that was chosen for each scored image."""
    in_pixels: Mask
    """Whether each scored image's boxes are in pixels. Those of the others stay fractions."""
    notes: list[str]

    def all_notes(self) -> list[str]:
        """Returns the readers' notes on each set, followed by those on placing them."""
        return [f"{one.source}: {note}" for one in self.sets for note in one.notes] + self.notes

    def swapped(self) -> "Placement":
        """Returns the placement with the reference and the candidate exchanged."""
        joined = replace(
            self.joined,
            rows=self.joined.rows[::-1],
            not_in_candidate=self.joined.not_in_reference,
            not_in_reference=self.joined.not_in_candidate,
            examples=self.joined.examples[::-1],
        )
        return replace(self, joined=joined, sets=self.sets[::-1], sides=self.sides[::-1])


def place(
    sets: Sequence[Dataset],
    options: JoinOptions,
    true_sizes: Floats | None = None,
    shared: SharedSizes | None = None,
) -> Placement:
    """Joins the images of a reference and a candidate, or lists one set's, and places the boxes.

    Args:
        sets: One set or two.
        options: What the user said about them.
        true_sizes: For each scored image, a size that replaces what the sets declare, or NaN.
        shared: What further sets, such as other annotators', declare about the same images.
    """
    notes: list[str] = []
    sets = [_with_unit(one, [other for other in sets if other is not one], notes) for one in sets]
    joined = join_images(sets[0], sets[1], options) if len(sets) > 1 else list_images(sets[0])
    sizes = settle_sizes(sets, joined, options, true_sizes, shared)
    sides = [
        _scored_boxes(one, rows, options.min_confidence, notes)
        for one, rows in zip(sets, joined.rows, strict=True)
    ]
    in_pixels = _in_pixels(sets, sides, sizes, joined, options.inclusive)
    for at, (one, declared) in enumerate(zip(sets, sizes.declared, strict=True)):
        side = sides[at]
        if one.normalized:
            side = pixels.from_fractions(side, np.nan_to_num(sizes.settled, nan=1), notes)
        else:
            side = pixels.rescaled(side, np.nan_to_num(sizes.settled / declared, nan=1))
        sides[at] = pixels.counting_end_pixels(side) if options.inclusive else side
    if any(side.geometry.is_rotated for side in sides):
        sides = [replace(side, geometry=side.geometry.with_angles()) for side in sides]
    return Placement(sets, sides, joined, sizes, in_pixels, notes + sizes.notes)


def _with_unit(dataset: Dataset, others: list[Dataset], notes: list[str]) -> Dataset:
    """Marks a table as holding fractions if its numbers are that small, and the others' are not."""
    is_open = dataset.ambiguities.is_untyped and not dataset.normalized
    if not is_open or not dataset.boxes.geometry.look_like_fractions():
        return dataset
    if any(not one.normalized and one.boxes.geometry.look_like_fractions() for one in others):
        return dataset
    notes.append(
        f"{dataset.source} was read as fractions of the image, since its boxes end within 1."
    )
    return replace(dataset, normalized=True)


def _scored_boxes(
    dataset: Dataset, image_rows: Indices, min_confidence: float | None, notes: list[str]
) -> Side:
    """Returns the boxes that are sure enough and on scored images, sorted by image and then id."""
    boxes = dataset.boxes
    image, below_confidence = image_rows.take(boxes.image), 0
    if min_confidence is not None:
        unsure = (boxes.confidence < _lowest_confidence(dataset, min_confidence, notes)) & (
            image >= 0
        )
        below_confidence = int(unsure.sum())
        image[unsure] = -1
    ids = boxes.ids
    by_id = None if (ids[1:] >= ids[:-1]).all() else np.argsort(ids)
    rows = stable_order(image) if by_id is None else by_id.take(stable_order(image.take(by_id)))
    rows = rows[np.count_nonzero(image < 0) :]
    scored = replace(boxes, image=image).take(rows)
    scored = replace(scored, geometry=scored.geometry.simplified())  # All rotated ones may be gone.
    return Side(
        **scored.columns(),
        position=rows,
        source=dataset.source,
        below_confidence=below_confidence,
        skipped=dict(dataset.skipped),
    )


def _lowest_confidence(dataset: Dataset, minimum: float, notes: list[str]) -> float:
    """Returns the minimum confidence on this set's own scale, which may run to 1 or to 100."""
    source, confidence = dataset.source, dataset.boxes.confidence
    if problem := dataset.ambiguities.confidence_problem:
        raise AnnotationError(f"{source}: --min-confidence cannot be applied safely: {problem}.")
    known = confidence[~np.isnan(confidence)]
    if 0 < minimum <= 1 and are_percentages(known):
        notes.append(
            f"The confidences of {source} run up to {known.max():g}, so they were read as "
            f"percentages from 0 to 100, and the minimum as {100 * minimum:g}."
        )
        return round(100 * minimum, 9)
    if len(known) and known.min() >= 0 and minimum > 1 >= round(known.max(), 3):
        raise AnnotationError(
            f"The confidences of {source} run from 0 to 1, so --min-confidence {minimum:g} would "
            f"drop every box. Give a fraction, such as {min(minimum, 100) / 100:g}."
        )
    return minimum


def _in_pixels(
    sets: Sequence[Dataset], sides: list[Side], sizes: Sizes, joined: JoinedImages, inclusive: bool
) -> Mask:
    """Tells for each image whether its boxes will be in pixels. Raises if that needs a size."""
    units = {one.normalized for one, side in zip(sets, sides, strict=True) if len(side)}
    has_pixels, has_fractions = False in units, True in units
    for side in (side for one, side in zip(sets, sides, strict=True) if one.normalized):
        is_unsized = np.isnan(sizes.settled[side.image, 0])
        if has_pixels:
            need = "to be compared with pixels"
        elif inclusive:
            need = "to count end pixels"
        else:
            need = "to tell the shape of tilted boxes"
            is_unsized &= side.is_tilted_in_fractions()
        if len(unsized := np.unique(side.image[is_unsized])):
            name = joined.names[unsized[0]]
            cause = f" (its file: {sizes.unusable[name]})" if name in sizes.unusable else ""
            option = "--image-size WxH (image_size= in Python)" if cause else SIZE_OPTIONS
            raise UnknownSizeError(
                f"{side.source} holds fractions of the image, which need its size {need}. "
                f"The size of {counted(len(unsized), 'image')} is unknown, such as "
                f"{name!r}{cause}. Give it with {option}."
            )
    return np.asarray(~np.isnan(sizes.settled[:, 0]) | has_pixels | (not has_fractions))
