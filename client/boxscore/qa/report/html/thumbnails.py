"""Embeds each card's picture, shrunk, and sharp close-ups of the items that shrinking blurs."""

import base64
import io
import math
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from boxscore.core.types import Progress
from boxscore.parsing.files import open_bytes
from boxscore.qa.alignment.images.files import Header, read_header
from boxscore.qa.report.html.content import Card, CloseUp, Item, Size
from boxscore.qa.report.html.framing import LEAST_MARGIN, framing_of, set_windows

LONGEST_SIDE, CLOSE_UP_WIDTH = 720, 560
PICTURE_BYTES = CLOSE_UP_BYTES = 24 << 20
_WORTHWHILE = 1.5
"""How many times as sharp as the whole picture a close-up must be."""
_AT_A_TIME = 4


class _Absent(NamedTuple):
    cause: str


def illustrate(
    cards: Sequence[Card], found: Sequence[Path | str], progress: Progress | None
) -> tuple[list[str], list[str | None]]:
    """Returns the pictures that the cards now point into, and for each card why it has none."""
    places: dict[str, int] = {}
    causes: list[str | None] = []
    headers = [one if isinstance(one, str) else read_header(one) or "unreadable" for one in found]
    needs = [
        len(card.items)
        if isinstance(one, Header) and max(one.size) >= _WORTHWHILE * LONGEST_SIDE
        else 0
        for card, one in zip(cards, headers, strict=True)
    ]
    room, all_needs = PICTURE_BYTES, max(sum(needs), 1)
    shares = [CLOSE_UP_BYTES * need / all_needs for need in needs]
    with (
        warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
        ThreadPoolExecutor(_AT_A_TIME) as pool,
    ):
        for card, url in zip(cards, pool.map(_embed, cards, found, headers, shares), strict=True):
            if isinstance(url, str) and url not in places:
                if len(url) <= room:
                    places[url], room = len(places), room - len(url)
                else:
                    url = _Absent(f"past the page's {PICTURE_BYTES >> 20} MiB of pictures")
            card.picture = places[url] if isinstance(url, str) else None
            causes.append(None if isinstance(url, str) else url.cause)
            if progress:
                progress(len(causes), len(cards))
    return list(places), causes


def _embed(card: Card, path: Path | str, header: Header | str, room: float) -> str | _Absent:
    if isinstance(header, str):
        return _Absent(header)
    if math.prod(header.size) > 2 * (Image.MAX_IMAGE_PIXELS or math.inf):
        return _Absent("too large to decode")
    frame, follows_exif, warning = framing_of(card, header)
    width, height = header.size if follows_exif else header.stored_size
    card.frame = frame
    set_windows(card, LEAST_MARGIN * frame[0] / width)
    # The share of the original's resolution that the whole picture keeps, and each close-up.
    whole = min(1, LONGEST_SIDE / max(width, height))
    zooms = [
        (min(1, CLOSE_UP_WIDTH * frame[0] / (item.window[2] * width)), item)
        for item in card.items
        if item.window
    ]
    zooms = sorted((one for one in zooms if one[0] >= _WORTHWHILE * whole), key=lambda one: -one[0])
    try:
        picture = _decoded(
            Path(path), zooms[0][0] if zooms else whole, follows_exif and header.is_turned
        )
    except (OSError, SyntaxError, ValueError):
        return _Absent("unreadable")
    if warning:
        card.remarks.append(warning)
    for _, item in zooms:
        item.is_blurred = room <= 0
        if room > 0 and (close_up := _close_up(picture, frame, item)):
            item.close_up, room = close_up, room - len(close_up.url)
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return _as_url(picture, 70)


def _decoded(path: Path, zoom: float, turn: bool) -> Image.Image:
    """With at least this share of its resolution. JPEG decodes several times as fast at less."""
    with open_bytes(path) as file, Image.open(file) as opened:
        opened.draft("RGB", (math.ceil(opened.width * zoom), math.ceil(opened.height * zoom)))
        opened.load()
        picture: Image.Image = ImageOps.exif_transpose(opened) if turn else opened
        if picture.mode.startswith(("I", "F")):
            # Thermal and medical pictures have more than 8 bits, which would all clip to white.
            levels = np.nan_to_num(np.asarray(picture, np.float32))
            levels = (levels - levels.min()) * (255 / (np.ptp(levels) or 1))
            picture = Image.fromarray(levels.astype(np.uint8))
        return picture if picture.mode == "RGB" else picture.convert("RGB")


def _close_up(picture: Image.Image, frame: Size, item: Item) -> CloseUp | None:
    """The whole pixels under the item's window, if it has any."""
    start, extent = np.reshape(item.window or (), (2, 2))
    scale = np.divide(picture.size, frame)
    low, high = (
        np.floor(start * scale).clip(0),
        np.ceil((start + extent) * scale).clip(0, picture.size),
    )
    if (high <= low).any():
        return None
    crop = picture.crop((*low, *high))
    crop.thumbnail((CLOSE_UP_WIDTH, CLOSE_UP_WIDTH))
    (left, top), (width, height) = (low / scale).tolist(), ((high - low) / scale).tolist()
    # Where each pixel will be large on the screen, compression would show.
    quality = 92 if crop.width < CLOSE_UP_WIDTH / 2 else 70
    return CloseUp(_as_url(crop, quality), (left, top, width, height), crop.width)


def _as_url(picture: Image.Image, quality: int) -> str:
    jpeg = io.BytesIO()
    picture.save(jpeg, "JPEG", quality=quality, subsampling=0 if quality > 90 else 2, comment=b"")
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
