"""The names of box formats, metrics, grades and findings. The .proto's enums declare them."""

from collections.abc import Collection
from typing import Any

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
DEFAULT_METRICS = ("iou", "giou", "diou", "ciou")
"""The scores that are given if the caller names none."""
ROTATED = "cxcywhr"
"""The name of the only box format that has an angle."""
ROTATED_LOSSES = ("iou", "ioa", "ios", "probiou", "log_iou")
"""The metrics and losses that are defined for rotated boxes."""
INVALID = GRADES["invalid"]
"""The grade code of a pair that has an invalid box."""


def supported(names: Collection[str], box_format: str) -> tuple[str, ...]:
    """Returns the metrics or losses among `names` that are defined for this box format."""
    return tuple(name for name in names if box_format != ROTATED or name in ROTATED_LOSSES)


def require_one_of(choices: Collection[str], name: object, role: str) -> None:
    """Raises `InvalidRequestError` unless `name` is one of the choices.

    The message calls the value by `role`, such as "metric", and lists the choices.
    """
    if not isinstance(name, str) or name not in choices:
        raise InvalidRequestError(f"{role} is {name!r:.40}; use one of {', '.join(choices)}")
