"""Counts what a set holds besides its boxes and classes, so that any loss of it is reported."""

from collections.abc import Collection

import numpy as np

from boxscore.core.sorting import distinct
from boxscore.qa.model.concatenation import add_counts
from boxscore.qa.model.dataset import Dataset


def count_losses(dataset: Dataset, kept: Collection[str]) -> dict[str, int]:
    """Counts everything in a set that is not among `kept`, and all that its reader passed over."""
    not_kept = {what: count for what, count in count_extras(dataset).items() if what not in kept}
    return add_counts([dataset.skipped, dataset.unread, not_kept])


def count_extras(dataset: Dataset) -> dict[str, int]:
    """Counts, for each kind of value that a set may hold, the boxes or images that have one.

    Tracks, videos and annotators are counted once each, however many boxes they have.
    """
    boxes, images = dataset.boxes, dataset.images
    counts = {
        "confidence": int((~np.isnan(boxes.confidence)).sum()),
        "crowd": int(boxes.crowd.sum()),
        "supercategory": len(dataset.classes.parents),
    }
    if boxes.is_optional is not None:
        counts["ignore"] = int(boxes.is_optional.sum())
    if boxes.area is not None:
        # An area that is not the box's own is that of a mask, and decides its size class in AP.
        is_own = np.isclose(boxes.area, boxes.geometry.areas(), rtol=0.01, atol=1)
        counts["area"] = int((~is_own & ~np.isnan(boxes.area)).sum())
    if boxes.track:
        video = images.sequence.codes[boxes.image].astype(np.int64) if images.sequence else 0
        counts["tracks"] = len(distinct((video << 32 | boxes.track.codes)[boxes.track.codes >= 0]))
    for what, column in (("annotators", images.annotator), ("sequences", images.sequence)):
        if column:
            counts[what] = len(distinct(column.codes[column.codes >= 0]))
    columns = {"frames": images.frame, "splits": images.split}
    columns |= {f"attributes.{name}": one for name, one in boxes.attributes.items()}
    columns |= {f"images.attributes.{name}": one for name, one in images.attributes.items()}
    return counts | {what: column.count_present() for what, column in columns.items() if column}
