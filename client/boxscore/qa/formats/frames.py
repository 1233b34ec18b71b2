"""The names and numbers of a video's frames, which several formats share."""

import re

MAX_FRAMES = 1 << 20

_CVAT_FRAME = re.compile(r"(?:^|/)frame_(\d{6,9})(?:\.\w+)?$")


def cvat_frame_name(number: int) -> str:
    """Returns what CVAT calls a frame in all its exports, such as "frame_000007"."""
    return f"frame_{number:06}"


def cvat_frame_number(image_name: str) -> int | None:
    """Returns the number in a name such as "frame_000007.png", or None for any other name."""
    found = _CVAT_FRAME.search(image_name)
    return int(found[1]) if found else None
