"""The columns that COCO's annotations are read into, and the table that gathers them."""

from typing import NamedTuple

import numpy as np

from boxscore.core.types import Array, Floats, Mask
from boxscore.qa.model.columns import id_column

NO_NAMES = np.empty(0, object)
"""The `file_name` column of annotations of which none names its image."""
_SPARE_ROOM = 1.1
"""How many times the expected number of annotations the table makes room for."""


class CocoColumns(NamedTuple):
    """A column for each standard field of a list of annotations. NaN is a number that is absent."""

    image_id: Array
    category_id: Array
    id: Array
    has_box: Mask
    """Whether each annotation has a box. One that has only a caption or keypoints does not."""
    xywh: Floats
    """N×4 boxes. An oriented one is given as it lies before its rotation."""
    rotation: Floats
    """The clockwise degrees of Ultralytics' oriented boxes, and 0 for others."""
    score: Floats
    area: Floats
    crowd: Mask
    """Whether each annotation is marked `iscrowd`."""
    is_oriented: Mask
    """Whether each annotation has Ultralytics' `rbox`."""
    file_name: Array
    """The name of each annotation's image, or an empty array if no annotation has one."""


class GrowingColumns:
    """Gathers batches of annotations in columns that are made once, at their expected length.

    Keeping the batches and joining them at the end would make reading a sixth slower, since the
    system hands out memory for many small arrays more slowly than for a few large ones.
    """

    def __init__(self, text_bytes: int) -> None:
        """Takes the size of the whole JSON text, from which the length is estimated."""
        self._bytes_left = text_bytes
        self._columns: list[Array] = []
        self._names = [NO_NAMES]
        self.count = 0
        """How many annotations have been added."""

    def add(self, batch: CocoColumns, text_bytes: int) -> None:
        """Appends annotations whose JSON had this size."""
        *parts, names = batch
        start, self.count = self.count, self.count + len(batch.id)
        self._bytes_left = max(self._bytes_left - text_bytes, 0)
        if not start or self.count > len(self._columns[0]):
            expected = self._bytes_left * len(batch.id) / text_bytes
            room = int((self.count + expected) * _SPARE_ROOM)
            columns = self._columns if start else parts
            self._columns = [_with_room(one[:start], room) for one in columns]
        for at, part in enumerate(parts):
            if part.dtype == object:
                self._columns[at] = self._columns[at].astype(object, copy=False)
            self._columns[at][start : self.count] = part
        self._names.append(names)

    def finish(self) -> CocoColumns:
        """Returns the columns, and lets go of them. If some ids are text, all become text."""
        columns = [one[: self.count] for one in self._columns]
        columns = [id_column(one.tolist()) if one.dtype == object else one for one in columns]
        self._columns = []
        return CocoColumns._make([*columns, np.concatenate(self._names)])


def _with_room(column: Array, length: int) -> Array:
    """Copies a column to the start of a longer one. The rest takes no memory until it is filled."""
    longer = np.empty((length, *column.shape[1:]), column.dtype, order="F")
    longer[: len(column)] = column
    return longer
