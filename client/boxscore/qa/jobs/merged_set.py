"""Builds the set that `merge` returns from the objects that the annotators agree on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from boxscore.core.columns import Categorical, encode_names
from boxscore.core.runs import best_rows, is_first
from boxscore.core.sorting import distinct
from boxscore.core.types import Array, Floats, Indices
from boxscore.errors import UnknownSizeError
from boxscore.qa.alignment import JoinOptions
from boxscore.qa.alignment.pooling.pool import NO_CLASS, distinct_sizes
from boxscore.qa.alignment.result import ScoredImages
from boxscore.qa.conversion.class_numbers import number_classes
from boxscore.qa.conversion.losses import count_extras
from boxscore.qa.model.advice import SIZE_OPTIONS
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.classes import UNLABELLED
from boxscore.qa.model.concatenation import add_counts
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.model.geometry import Geometry
from boxscore.qa.model.images import ImageTable
from boxscore.qa.scoring.consensus.consensus import Consensus


def merged_dataset(
    consensus: Consensus, kept: Indices, boxes: Floats, label: Indices, options: JoinOptions
) -> tuple[Dataset, list[str]]:
    """Makes the merged set, and returns it with notes on how its classes were numbered.

    `kept` has the indices of the objects to include, and `boxes` and `label` have a row for each of
    those. Raises if some images are in pixels and others in fractions.
    """
    pooled = consensus.pool
    drawn = consensus.objects.boxes.take(consensus.first_box[kept])
    in_pixels = pooled.images.in_pixels[drawn.image]
    if in_pixels.any() and not in_pixels.all():
        raise UnknownSizeError(
            f"The boxes of {pooled.images.name[drawn.image[in_pixels.argmin()]]!r} are fractions, "
            f"and those of other images are pixels. Give its size with {SIZE_OPTIONS}."
        )
    # NO_CLASS is −1, and so picks the last name.
    names = [*pooled.classes, UNLABELLED] if NO_CLASS in label else pooled.classes
    classes, notes = number_classes(pooled.declared_classes, names, options)
    dataset = Dataset(
        source="the merged set",
        file_format="merged",
        files=pooled.files,
        images=replace(_merged_images(pooled.images), size=distinct_sizes(pooled)),
        boxes=BoxTable(
            image=consensus.image_number[kept].astype(np.int32),
            label=encode_names(names, classes.names)[1][label],
            geometry=Geometry.of(boxes, pooled.box_format),
            ids=np.arange(1, len(kept) + 1),
            confidence=consensus.votes[kept] / consensus.voters[kept],
            crowd=drawn.crowd,
        ),
        classes=classes,
        normalized=not in_pixels.all(),
    )
    return dataset, notes


def _merged_images(images: ScoredImages) -> ImageTable:
    """Returns each image once, with whatever the first annotator to say so says about it."""
    number, count = images.number, int(images.number[-1]) + 1

    def first_known(column: Categorical) -> Categorical:
        """Returns each distinct image's first value in the column that is not missing."""
        return column.take(best_rows(number, column.codes >= 0, count))

    merged = images.take(is_first(number))
    known = {
        name: first_known(column)
        for name in ("file_name", "sequence", "frame", "split")
        if (column := getattr(images, name))
    }
    return ImageTable(
        name=merged.name,
        size=merged.size,
        coco_id=_shared_ids(images, count),
        task=merged.task,
        attributes={name: first_known(column) for name, column in images.attributes.items()},
        **known,
    )


def _shared_ids(images: ScoredImages, count: int) -> Array | None:
    """Returns COCO's id of each distinct image, or None if the inputs contradict each other."""
    if images.coco_id is None:
        return None
    has_id = images.coco_id != ("-1" if images.coco_id.dtype == object else -1)
    rows = best_rows(images.number, has_id, count)
    ids = images.coco_id[rows]
    agree = (ids[images.number] == images.coco_id)[has_id].all()
    return ids if agree and len(distinct(ids[has_id[rows]])) == has_id[rows].sum() else None


def count_unmerged(teams: Sequence[Dataset], consensus: Consensus) -> dict[str, int]:
    """Counts by kind what the inputs held and a merged set lacks, such as tracks."""
    of_boxes = (
        {
            what: count
            for what, count in count_extras(team).items()
            if what in ("tracks", "area", "confidence") or what.startswith("attributes.")
        }
        for team in teams
    )
    passed_over = (counts for team in teams for counts in (team.skipped, team.unread))
    return add_counts([*passed_over, *of_boxes, {"invalid box": consensus.objects.invalid}])
