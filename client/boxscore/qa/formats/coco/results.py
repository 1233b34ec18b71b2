"""Works out what the image ids of a results list refer to.

COCO's own lists use the data set's ids. Ultralytics uses the stem of the image's name, as a
number if it is one, and its newer versions add the whole name as `file_name`.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from boxscore.core.columns import encode_names
from boxscore.qa.formats.coco.columns import CocoColumns
from boxscore.qa.model.advice import RENAME_IMAGES
from boxscore.qa.model.dataset import Alternative, Ambiguities, Dataset
from boxscore.qa.model.images import ImageTable

_ADVICE = f"Name its images with {RENAME_IMAGES}."


def as_results(dataset: Dataset, columns: CocoColumns) -> Dataset:
    """Names the images after `file_name` if every result has one, and records the other reading."""
    names = columns.file_name.tolist()
    if not names or len(names) < len(columns.id) or not all(names):
        is_ultralytics = columns.image_id.dtype == object or columns.is_oriented.any()
        as_stems = Alternative("its image ids as the names of the images", _ADVICE, _as_stems, True)
        ambiguities = Ambiguities(
            alternatives=[as_stems], first_class="0 or 1" if is_ultralytics else "usual"
        )
        return replace(dataset, ambiguities=ambiguities)
    pairs, image = encode_names(list(zip(columns.image_id.tolist(), names, strict=True)))
    ids = np.array([id for id, _ in pairs], columns.image_id.dtype)
    description = "its image ids as COCO's, whatever its file names"
    as_ids = Alternative(description, _ADVICE, partial(replace, has_image_names=False), True)
    return replace(
        dataset.with_boxes(image=image),
        images=ImageTable.without_sizes([str(name) for _, name in pairs], coco_id=ids),
        has_image_names=True,
        ambiguities=Ambiguities(alternatives=[as_ids], first_class="1"),
    )


def _as_stems(dataset: Dataset) -> Dataset:
    """Returns the set with its image ids taken as the stems of file names, as Ultralytics means."""
    ambiguities = replace(dataset.ambiguities, first_class="0 or 1")
    return replace(dataset.with_images(coco_id=None), ambiguities=ambiguities)
