"""Pictures made small enough to embed in a page."""

import base64
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from boxscore.errors import AnnotationError
from boxscore.qa.alignment.pictures import picture_size

LONGEST_SIDE = 720
TOTAL_BYTES = 16 << 20
_AT_A_TIME = 4


class Thumbnail(NamedTuple):
    url: str
    size: tuple[int, int]
    """Of the original."""


def thumbnails(paths: Sequence[Path | None], left_out: Counter[str]) -> Iterator[Thumbnail | None]:
    """One for each path while the budget lasts. `left_out` counts the others by cause."""
    room = TOTAL_BYTES
    with ThreadPoolExecutor(_AT_A_TIME) as pool:
        for path, thumbnail in zip(paths, pool.map(_shrink, paths), strict=True):
            if thumbnail and len(thumbnail.url) <= room:
                room -= len(thumbnail.url)
                yield thumbnail
                continue
            too_many = f"past {TOTAL_BYTES >> 20} MiB of pictures"
            left_out[too_many if thumbnail else "unreadable" if path else "not found"] += 1
            yield None


def _shrink(path: Path | None) -> Thumbnail | None:
    if path is None:
        return None
    jpeg = io.BytesIO()
    try:
        size = picture_size(path)
        with Image.open(path) as original:
            original.draft("RGB", (LONGEST_SIDE, LONGEST_SIDE))
            picture = _to_rgb(ImageOps.exif_transpose(original))
        picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        picture.save(jpeg, "JPEG", quality=70, comment=b"")
    except (AnnotationError, OSError, SyntaxError, ValueError):
        return None
    return Thumbnail(f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}", size)


def _to_rgb(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):
        # Thermal and medical pictures have more than 8 bits, which would all clip to white.
        levels = np.nan_to_num(np.asarray(picture, np.float32))
        levels = (levels - levels.min()) * (255 / (np.ptp(levels) or 1))
        picture = Image.fromarray(levels.astype(np.uint8))
    return picture.convert("RGB")
