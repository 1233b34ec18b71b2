"""The names and numbers of a video's frames, which several formats share."""

import re

from boxscore.errors import AnnotationError

MAX_FRAMES = 1 << 20
"""The most frames that the videos of one file may have."""

_CVAT_FRAME = re.compile(r"(?:^|/)frame_(\d{6,9})(?:\.\w+)?$")
"""Matches CVAT's name for a frame, such as "frame_000012". Group 1 is the number."""


def require_frames_within_limit(count: float, source: str) -> None:
    """Raises AnnotationError, which starts with `source`, if `count` is over MAX_FRAMES."""
    if count > MAX_FRAMES:
        raise AnnotationError(f"{source}: over the limit of {MAX_FRAMES:,} frames")


def cvat_frame_name(number: int) -> str:
    """Returns what CVAT calls a frame in all its exports, such as "frame_000007"."""
    return f"frame_{number:06}"


def cvat_frame_number(image_name: str) -> int | None:
    """Returns the number in a name such as "frame_000007.png", or None for any other name."""
    found = _CVAT_FRAME.search(image_name)
    return int(found[1]) if found else None
