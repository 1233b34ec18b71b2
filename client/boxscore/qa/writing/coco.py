"""From an `AnnotationSet` to a COCO document."""

from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from boxscore.core.columns import without_nan
from boxscore.core.groups import distinct
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.columns import sides_of, stored_corners, with_angles
from boxscore.qa.writing.json_lists import write_list
from boxscore.qa.writing.shapes import in_batches, known_sizes, tidy


class _Annotation(msgspec.Struct, gc=False, omit_defaults=True):
    id: int
    image_id: int | str
    category_id: int | str
    bbox: tuple[float, ...]
    area: float
    iscrowd: int
    score: float | None = None
    attributes: dict[str, float] | None = None


@np.errstate(invalid="ignore", over="ignore")
def write(annotations: AnnotationSet, path: Path) -> None:
    """Angles are written as CVAT does, in clockwise degrees."""
    boxes, ids = annotations.boxes, annotations.ids
    xywh = tidy(np.column_stack([stored_corners(boxes)[:, :2], *sides_of(boxes)]))
    areas = tidy(xywh[:, 2] * xywh[:, 3])
    if annotations.areas is not None:
        areas = np.where(np.isnan(annotations.areas), areas, annotations.areas)
    # pycocotools needs ids that are distinct numbers above 0.
    if ids.dtype == object or ids.min(initial=1) < 1 or len(distinct(ids)) < len(ids):
        ids = np.arange(1, len(ids) + 1)
    assert annotations.image_ids is not None
    image_ids, class_ids = annotations.image_ids, np.array(annotations.class_ids, object)
    degrees = with_angles(boxes)[:, 4]
    rows = chain.from_iterable(
        map(
            _Annotation,
            ids[some].tolist(),
            image_ids[annotations.image[some]].tolist(),
            class_ids[annotations.label[some]].tolist(),
            zip(*xywh[some].T.tolist(), strict=True),
            areas[some].tolist(),
            (1 * annotations.crowd[some]).tolist(),
            without_nan(annotations.confidence[some]),
            [{"rotation": -one} if one else None for one in degrees[some].tolist()],
        )
        for some in in_batches(np.arange(len(boxes)))
    )
    if not annotations.has_image_names:  # A results list stays one.
        write_list(rows, path)
        return
    images = zip(image_ids.tolist(), annotations.images, known_sizes(annotations), strict=True)
    head = {
        "info": {},
        "images": [{"id": id, "file_name": name, **size} for id, name, size in images],
        "categories": _categories(annotations),
    }
    write_list(rows, path, msgspec.json.encode(head)[:-1] + b',"annotations":', b"}")


def _categories(annotations: AnnotationSet) -> list[dict[str, Any]]:
    names = dict(zip(annotations.class_ids or (), annotations.classes, strict=True))
    parent = {"supercategory": names[0]} if annotations.has_root_class else {}
    ids = sorted(names, key=lambda id: (isinstance(id, str), id))
    return [{"id": id, "name": names[id], **(parent if id else {})} for id in ids]
