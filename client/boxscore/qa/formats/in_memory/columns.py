"""Joins the arrays that each image has into columns with a row for each box."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn

import numpy as np

from boxscore.core.types import Array, Floats, Indices
from boxscore.errors import AnnotationError
from boxscore.qa.formats.arrays import without_tensors

Fields = Mapping[str, Any]
"""One image's arrays under torchmetrics' keys, such as "boxes". A missing one may be None."""


def join_arrays(parts: Sequence[Any]) -> Array:
    """Copies arrays or tensors into one array, one after another."""
    return np.concatenate([without_tensors(part) for part in parts])


class ImageColumns:
    """The fields of several images, which are checked and joined as they are asked for."""

    def __init__(
        self,
        images: Sequence[Fields],
        place: Callable[[int], str],
        join: Callable[[Sequence[Any]], Array] = join_arrays,
    ) -> None:
        """`place` names the image with an index in errors, and `join` is like `join_arrays`."""
        self._images, self._place, self._join = images, place, join
        self.counts: Indices = np.array(
            [self._count_boxes(at) for at in range(len(images))], np.int64
        )
        """The number of boxes on each image."""
        self._with_boxes: list[int] = np.flatnonzero(self.counts).tolist()

    def has(self, key: str) -> bool:
        """Tells whether any image with boxes has this field."""
        return any(self._images[at].get(key) is not None for at in self._with_boxes)

    def values(self, key: str, default: object = None, shape: tuple[int, ...] = ()) -> Array:
        """Returns a field of all boxes, each in this shape. Without a `default`, it is required."""
        if not self._with_boxes or (default is not None and not self.has(key)):
            return np.full((self.counts.sum(), *shape), 0 if default is None else default)
        counts, parts = self.counts.tolist(), []
        for at in self._with_boxes:
            part, wanted = self._field(at, key), (counts[at], *shape)
            if part is None and default is None:
                raise AnnotationError(f"{self._place(at)} has boxes but no {key!r}")
            if part is not None and part.shape != wanted:
                raise AnnotationError(
                    f"{self._place(at)}: {key!r} has the shape {tuple(part.shape)}, not {wanted}"
                )
            parts.append(np.full(wanted, default) if part is None else part)
        return self._join(parts)

    def numbers(
        self, key: str, default: float | None = None, shape: tuple[int, ...] = ()
    ) -> Floats:
        """Returns a field as `values` does, and checks that it holds numbers."""
        values = self.values(key, default, shape)
        try:
            return values.astype(np.float64, copy=False)
        except (TypeError, ValueError) as error:
            raise AnnotationError(f"{key!r} holds a value that is no number: {error}") from None

    def whole_numbers(self, key: str, default: int | None = None) -> Indices:
        """Returns a field of integers. Floats such as 3.0, which YOLO gives, count as those."""
        values = self.values(key, default)
        if values.dtype.kind not in "iub":
            values = self.numbers(key, default)
            for row in np.flatnonzero(~(np.abs(values) < 2**53) | (values != values.round()))[:1]:
                self.refuse(key, row, f"is {values[row]}, which is not a whole number")
        return values.astype(np.int64, copy=False)

    def areas(self) -> Floats:
        """Returns each box's stated area, or NaN. As in torchmetrics, 0 states no area."""
        areas = self.numbers("area", np.nan)
        return np.where(areas > 0, areas, np.nan)

    def refuse(self, key: str, row: int, problem: str) -> NoReturn:
        """Raises an error that names the image and the box of a row of the joined columns."""
        at = int(self.counts.cumsum().searchsorted(row, "right"))
        box = row - self.counts[:at].sum()
        raise AnnotationError(f"{self._place(at)}: {key!r} of box {box} {problem}")

    def _count_boxes(self, at: int) -> int:
        """Counts one image's boxes, and checks that an image with none has no labels either."""
        if not isinstance(self._images[at], Mapping):
            kind = type(self._images[at]).__name__
            raise AnnotationError(f"{self._place(at)} is a {kind}, not a dictionary with 'boxes'")
        boxes = self._field(at, "boxes")
        if boxes is None or not boxes.shape:
            raise AnnotationError(f"{self._place(at)} has no array under 'boxes'")
        if 0 not in boxes.shape:
            return int(boxes.shape[0])
        if (labels := self._field(at, "labels")) is not None and 0 not in labels.shape:
            raise AnnotationError(f"{self._place(at)} has labels but no boxes")
        return 0

    def _field(self, at: int, key: str) -> Any:
        """Returns a field of one image as an array or a tensor, or None if the image lacks it."""
        value = self._images[at].get(key)
        if value is None or hasattr(value, "shape"):
            return value
        try:
            return np.asarray(without_tensors(value))
        except (TypeError, ValueError) as error:
            raise AnnotationError(f"{self._place(at)}: {key!r} is no array: {error}") from None
