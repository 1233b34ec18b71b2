"""The options that say by which benchmark's rules average precision is computed."""

from numbers import Integral
from typing import NamedTuple

from boxscore.core.vocabulary import require_one_of
from boxscore.errors import InvalidRequestError

PROTOCOLS = ("coco", "voc07", "voc")
"""The values of `ap_protocol`: COCO's AP, Pascal VOC's of 2007, and Pascal VOC's since 2010."""
COCO_DETECTIONS = 100
"""The most detections of one class on one image that COCO's AP takes."""
NO_CAP = 10**9
"""The highest `max_detections`, which no image reaches."""


class PrecisionOptions(NamedTuple):
    """How to compute average precision. The fields are named after the keywords of `compare`."""

    ap_protocol: str
    max_detections: int
    """How many detections of one class on one image count, from the most confident down."""

    @classmethod
    def of(cls, ap_protocol: str | None, max_detections: object) -> "PrecisionOptions":
        """Validates the options. By default, the rules are COCO's, and only those have a cap."""
        protocol = "coco" if ap_protocol is None else ap_protocol
        require_one_of(PROTOCOLS, protocol, "ap_protocol")
        if max_detections is None:
            return cls(protocol, COCO_DETECTIONS if protocol == "coco" else NO_CAP)
        if (
            isinstance(max_detections, bool)
            or not isinstance(max_detections, Integral)
            or not 1 <= int(max_detections) <= NO_CAP
        ):
            raise InvalidRequestError(
                f"max_detections must be a whole number from 1 to {NO_CAP:,}, "
                f"not {max_detections!r:.40}"
            )
        return cls(protocol, int(max_detections))


def precision_options(
    ap: bool | None, ap_protocol: str | None, max_detections: int | None
) -> PrecisionOptions | None:
    """Reads the three keywords of `compare` on AP, and returns None if AP is not wanted.

    Giving `ap_protocol` or `max_detections` asks for AP too.
    """
    if ap:
        return PrecisionOptions.of(ap_protocol, max_detections)
    if ap_protocol is None and max_detections is None:
        return None
    if ap is not None:
        raise InvalidRequestError(
            "ap_protocol and max_detections say how to compute AP, but ap is false"
        )
    return PrecisionOptions.of(ap_protocol, max_detections)
