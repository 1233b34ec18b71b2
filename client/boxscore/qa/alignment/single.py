"""Prepares one set that is not compared with another, for checking, pooling or writing."""

from dataclasses import replace
from typing import NamedTuple

from boxscore.core.types import Mask
from boxscore.qa.alignment.assembly import assemble, scored_images
from boxscore.qa.alignment.classes.naming import name_own_classes
from boxscore.qa.alignment.coordinates.sizes import SharedSizes
from boxscore.qa.alignment.images.renaming import with_new_image_names
from boxscore.qa.alignment.options import JoinOptions
from boxscore.qa.alignment.placement import place
from boxscore.qa.alignment.result import Alignment, Side
from boxscore.qa.model.concatenation import add_counts
from boxscore.qa.model.dataset import Dataset


class Standardized(NamedTuple):
    """A set that is sorted by image, has its final class names, and is in pixels if it can be."""

    dataset: Dataset
    in_pixels: Mask
    """Whether each image's boxes are in pixels. Those of the others are fractions."""


def standardize(dataset: Dataset, options: JoinOptions) -> Standardized:
    """Applies the user's options to one set: new names, image sizes and a minimum confidence."""
    placement = place([with_new_image_names(dataset, options.new_image_names)], options)
    (dataset,), (side,) = placement.sets, placement.sides
    notes = placement.all_notes()
    named = name_own_classes(dataset, options, notes)
    notes += replace(side, skipped={}).notes()
    dropped = {
        "polygon": _count_polygons(dataset, side),
        "box under the minimum confidence": side.below_confidence,
    }
    standard = replace(
        named,
        images=scored_images(placement),
        boxes=replace(side, label=named.boxes.label.take(side.position)),
        unread=add_counts([dataset.unread, dropped]),
        notes=notes,
    )
    return Standardized(standard, placement.in_pixels)


def _count_polygons(dataset: Dataset, side: Side) -> int:
    """Counts the set's tilted outlines that were no rectangles, and so are upright in `side`."""
    if dataset.boxes.quadrilateral is None:
        return 0
    was_tilted = dataset.boxes.take(side.position).is_tilted_in_fractions()
    return int((was_tilted & (side.geometry.angles() == 0)).sum())


def align_alone(
    dataset: Dataset,
    options: JoinOptions,
    is_named: bool = False,
    shared: SharedSizes | None = None,
) -> Alignment:
    """Makes an alignment whose candidate is this set, and whose reference has no boxes.

    Args:
        dataset: The set, whose images have already been renamed.
        options: What the user said about it.
        is_named: Whether its classes already have their final names.
        shared: The sizes that other annotators' sets declare.
    """
    placement = place([dataset], options, shared=shared)
    notes, (dataset,) = placement.all_notes(), placement.sets
    named = dataset if is_named else name_own_classes(dataset, options, notes)
    return assemble(placement, [named], notes, options)
