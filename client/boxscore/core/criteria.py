"""What counts as a match, and which unmatched boxes count in nothing, for each class."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from boxscore.core import limits
from boxscore.core.layouts import LAYOUTS
from boxscore.core.options import (
    MATCH_IOU,
    MIN_MATCH_IOU,
    PIXEL_TOLERANCE,
    as_names,
    number_between,
)
from boxscore.core.types import Floats, Indices, Mask
from boxscore.core.vocabulary import require_2d, require_one_of
from boxscore.core.wording import composed
from boxscore.errors import InvalidRequestError

REGION_IOA = 0.5
"""The share of a box that must lie in a region for the box to be inside it."""

Criterion = Literal["iou", "edge_tolerance", "min_size"]
"""The name of a number that each class may have its own value of."""
PerClass = Mapping[str, Mapping[str, float]]
"""The criteria of some classes, as in `{"car": {"iou": 0.7}}`."""

_RANGES = {
    "iou": (MIN_MATCH_IOU, 1),
    "edge_tolerance": (0, limits.MAX_COORDINATE),
    "min_size": (0, limits.MAX_COORDINATE),
}
"""The lowest and highest value of each criterion."""


class Criteria(NamedTuple):
    """The validated criteria by which boxes are matched. Make them with `Criteria.of`.

    Classes go by name. The engine knows only their numbers, which `numbered` puts in their place.
    """

    iou: float = MATCH_IOU
    """The lowest IoU of a match."""
    edge_tolerance: float | None = None
    """The pixels within which all edges make a match. A match with an edge further off is loose."""
    min_size: float | None = None
    """The pixels that an unmatched box's shorter side must have for the box to count."""
    ignore_classes: tuple[str, ...] = ()
    """The classes whose reference boxes are regions, in which unmatched boxes do not count."""
    per_class: PerClass = {}  # noqa: RUF012 (it is never changed, and must be picklable)
    """The values that some classes have in place of the first three fields."""

    @classmethod
    def of(
        cls,
        iou: float = MATCH_IOU,
        edge_tolerance: float | None = None,
        min_size: float | None = None,
        ignore_classes: str | Iterable[str | int] = (),
        per_class: PerClass | None = None,
    ) -> Self:
        """Validates the criteria, and raises `InvalidRequestError` for a bad one."""
        regions = tuple(sorted(set(as_names(ignore_classes, "ignore_classes"))))
        per_class = {} if per_class is None else per_class
        if not isinstance(per_class, Mapping):
            raise InvalidRequestError('per_class must be a mapping, as in {"car": {"iou": 0.7}}')
        count = len(regions) + len(per_class)
        limits.require_within(limits.CRITERIA_CLASSES, count, "classes in the spec", "give fewer")
        return cls(
            _checked("iou", iou),
            None if edge_tolerance is None else _checked("edge_tolerance", edge_tolerance),
            None if min_size is None else _checked("min_size", min_size),
            regions,
            {composed(name): _checked_class(name, own) for name, own in per_class.items()},
        )

    @property
    def class_names(self) -> list[str]:
        """The classes that these criteria name."""
        return [*self.ignore_classes, *self.per_class]

    @property
    def is_plain(self) -> bool:
        """Whether one IoU is all that these criteria ask for."""
        return self == Criteria(self.iou)

    def uses(self, criterion: Criterion) -> bool:
        """Tells whether any class has a value for this criterion."""
        own = any(criterion in one for one in self.per_class.values())
        return own or getattr(self, criterion) is not None

    def as_dict(self) -> dict[str, Any]:
        """Returns the fields, ready for JSON."""
        return self._asdict() | {"ignore_classes": list(self.ignore_classes)}

    def at_iou(self, iou: float) -> Self:
        """Returns the criteria with which this IoU alone decides a match, for every class."""
        sizes = {
            name: {"min_size": own["min_size"]}
            for name, own in self.per_class.items()
            if "min_size" in own
        }
        return self._replace(iou=iou, edge_tolerance=None, per_class=sizes)

    def numbered(self, classes: Sequence[str]) -> Self:
        """Replaces each class's name by its index in `classes`, as text. Others are dropped."""
        if not self.class_names:
            return self
        number = {name: str(at) for at, name in enumerate(classes)}
        return self._replace(
            ignore_classes=tuple(number[one] for one in self.ignore_classes if one in number),
            per_class={number[one]: own for one, own in self.per_class.items() if one in number},
        )

    def for_labels(self, criterion: Criterion, labels: Indices) -> Floats:
        """Returns a criterion's value for each class number, or NaN. Use it after `numbered`."""
        shared = getattr(self, criterion)
        values = np.broadcast_to(np.nan if shared is None else shared, len(labels))
        own = sorted(
            (int(name), one[criterion]) for name, one in self.per_class.items() if criterion in one
        )
        if not own:
            return values
        numbers, own_values = np.array(own).T
        at = numbers.searchsorted(labels).clip(max=len(own) - 1)
        return np.where(numbers[at] == labels, own_values[at], values)

    def are_regions(self, labels: Indices) -> Mask:
        """Tells for each class number whether it is ignored. Use it after `numbered`."""
        if not self.ignore_classes:
            return np.zeros(len(labels), bool)
        return np.isin(labels, list(map(int, self.ignore_classes)))

    def are_too_small(self, labels: Indices, boxes: Floats, box_format: str) -> Mask:
        """Tells for each box whether a side is under `min_size`. Use it after `numbered`."""
        if not self.uses("min_size"):
            return np.zeros(len(labels), bool)
        shorter = np.minimum(*LAYOUTS[box_format].sides(boxes))
        return np.asarray(shorter < self.for_labels("min_size", labels) - PIXEL_TOLERANCE)


class CompareOptions(NamedTuple):
    """The validated options of a job that sets candidates against references."""

    format: str
    """The box format of both sides, such as "xyxy"."""
    criteria: Criteria
    """What counts as a match. A search for overlaps uses only its `iou`."""


def compare_options(format: str, iou: float = MATCH_IOU) -> CompareOptions:
    """Validates the options of a comparison in which one IoU decides every match."""
    require_2d(format, "format")
    return CompareOptions(format, Criteria(_checked("iou", iou)))


def _checked(criterion: str, value: object, place: str = "") -> float:
    """Returns a criterion's value if it is in range. `place` follows its name in the error."""
    return number_between(*_RANGES[criterion], value, criterion + place)


def _checked_class(name: str, own: object) -> dict[str, float]:
    """Validates the criteria of the class with this name."""
    place = f" of the class {name!r:.100}"
    if not isinstance(own, Mapping):
        raise InvalidRequestError(f"the criteria{place} must be a table, such as iou = 0.7")
    for key in own:
        require_one_of(_RANGES, key, f"a key{place}")
    return {key: _checked(key, value, place) for key, value in own.items()}
