"""The names of box formats, metrics, grades and findings. The .proto's enums declare them."""

from collections.abc import Collection
from typing import Any, NamedTuple

from google.protobuf.descriptor import EnumDescriptor

from boxscore.errors import InvalidRequestError
from boxscore.v1 import boxscore_pb2 as pb


class Names(dict[str, Any]):
    """A mapping from a protobuf enum's short names to its numbers. METRIC_IOU is named "iou"."""

    def __init__(self, enum: EnumDescriptor) -> None:
        """Takes every value of the enum but the first, which is the one ending in UNSPECIFIED."""
        unspecified, *values = enum.values
        prefix = unspecified.name.removesuffix("UNSPECIFIED")
        super().__init__({v.name.removeprefix(prefix).lower(): v.number for v in values})
        self._by_number = {number: name for name, number in self.items()}

    def name(self, number: int) -> str:
        """Returns the short name of an enum number.

        It returns "unspecified" for 0 and the digits of an unknown number, both of which validation
        refuses.
        """
        return self._by_number.get(number) or (str(number) if number else "unspecified")


BOX_FORMATS = Names(pb.Format.DESCRIPTOR)
"""The enum number of each box format, by name, such as "xyxy"."""
LOSSES = Names(pb.Metric.DESCRIPTOR)
"""The enum number of each loss, by name: every metric, and "log_iou"."""
GRADES = Names(pb.Grade.DESCRIPTOR)
"""The enum number of each grade, by name, such as "good"."""
ON_INVALID = Names(pb.OnInvalid.DESCRIPTOR)
"""The enum numbers of the two ways to treat an invalid box, "raise" and "nan"."""
FINDING_KINDS = Names(pb.FindingKind.DESCRIPTOR)
"""The enum number of each kind of finding in a comparison, by name, such as "missing"."""
_KINDS_OF_REPORTS = (
    *("id_switch", "repeated_id", "jump", "gap"),
    *("conflict", "outside", "outlier", "too_small", "unknown_class"),
)
ALL_FINDING_KINDS = FINDING_KINDS | {
    kind: number for number, kind in enumerate(_KINDS_OF_REPORTS, len(FINDING_KINDS) + 1)
}
"""FINDING_KINDS, and numbers for the kinds that only reports have, and no message."""
DTYPES = Names(pb.Dtype.DESCRIPTOR)
"""The enum number of each type of packed number, by its NumPy name."""

METRICS = tuple(name for name in LOSSES if name != "log_iou")
"""The names of all the scores."""
ROTATED = "cxcywhr"
"""The name of the only 2D box format that has an angle."""
CUBOID = "cxcyczlwhr"
"""The name of the format of 3D boxes."""
INVALID = GRADES["invalid"]
"""The grade code of a pair that has an invalid box."""


class Family(NamedTuple):
    """A kind of box, such as rotated boxes. The box formats of one family share their formulas."""

    name: str
    """What a message calls these boxes, such as "rotated"."""
    sides: tuple[str, ...]
    """The name of each side of a box, in the order of its coordinates."""
    losses: tuple[str, ...]
    """The metrics and losses that are defined for these boxes."""
    default_metrics: tuple[str, ...] = ("iou",)
    """The scores that are given if the caller names none."""
    pair_cost: int = 1
    """How many times as long a pair takes to score as a pair of upright boxes."""
    cell_cost: int = 1
    """How many times as long a cell of a matrix takes to score as one of upright boxes."""

    @property
    def axes(self) -> int:
        """The number of dimensions that a box has: 2 or 3."""
        return len(self.sides)


_UPRIGHT = Family("upright", ("width", "height"), tuple(LOSSES), ("iou", "giou", "diou", "ciou"))
_OF_ANY_SHAPE = ("iou", "diou", "ioa", "ios", "log_iou")
"""The metrics and losses that need only sizes, centres, an intersection and an enclosing box."""
FAMILIES = dict.fromkeys(BOX_FORMATS, _UPRIGHT) | {
    ROTATED: Family(
        "rotated", ("width", "height"), (*_OF_ANY_SHAPE, "probiou"), pair_cost=4, cell_cost=16
    ),
    CUBOID: Family("3D", ("length", "width", "height"), _OF_ANY_SHAPE, pair_cost=5, cell_cost=16),
}
"""The family of each box format, by the format's name."""
FORMATS_2D = tuple(name for name, family in FAMILIES.items() if family.axes == 2)
"""The names of the box formats that an annotation may have."""


def supported(names: Collection[str], box_format: str) -> tuple[str, ...]:
    """Returns the metrics or losses among `names` that are defined for this box format."""
    return tuple(name for name in names if name in FAMILIES[box_format].losses)


def require_supported(choices: Collection[str], name: str, box_format: str) -> None:
    """Raises `InvalidRequestError` unless the named metric or loss is defined for the box format.

    The message lists those of the `choices` that are.
    """
    family = FAMILIES[box_format]
    if name not in family.losses:
        defined = ", ".join(supported(choices, box_format))
        raise InvalidRequestError(
            f"{name} has no agreed form for {family.name} boxes; use one of {defined}"
        )


def require_2d(box_format: object, role: str) -> None:
    """Raises `InvalidRequestError` unless `box_format` names a format that annotations may have.

    The message calls the value by `role`, such as "format".
    """
    if isinstance(box_format, str) and box_format in FAMILIES and box_format not in FORMATS_2D:
        raise InvalidRequestError(
            f"{role} is {box_format!r}, but annotations are 2D, and 3D boxes can only be scored "
            f"and searched; use one of {', '.join(FORMATS_2D)}"
        )
    require_one_of(FORMATS_2D, box_format, role)


def require_one_of(choices: Collection[str], name: object, role: str) -> None:
    """Raises `InvalidRequestError` unless `name` is one of the choices.

    The message calls the value by `role`, such as "metric", and lists the choices.
    """
    if not isinstance(name, str) or name not in choices:
        raise InvalidRequestError(f"{role} is {name!r:.40}; use one of {', '.join(choices)}")
