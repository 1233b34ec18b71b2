"""Embeds a thumbnail for each card, and sharp close-ups of the items that a thumbnail blurs."""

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
from boxscore.qa.alignment.images.files import ImageHeader, open_image, read_header
from boxscore.qa.report.html.canvas import LEAST_MARGIN, place_image, set_windows
from boxscore.qa.report.html.content import Card, CloseUp, Item, Size

LONGEST_SIDE, CLOSE_UP_WIDTH = 720, 560
"""The most pixels on the longer side of a thumbnail, and of a close-up."""
THUMBNAIL_BYTES = CLOSE_UP_BYTES = 24 << 20
"""The most bytes that a page spends on thumbnails, and again on close-ups."""
MOST_PIXELS = 178_000_000
"""The most pixels that are decoded of one image. A larger JPEG is decoded at a lower resolution."""
_LEAST_GAIN = 1.5
"""How many times as sharp as the thumbnail a close-up must be for it to be embedded."""
_TINY_WINDOW, _TINY_SHARE = 200, 1 / 4
"""A view under this many pixels wide, and under this share of its image, always gets a close-up.
It is enlarged so much that even a thumbnail's compression would smear it."""
_LIGHT = 170
"""The mean grey level, of 255, above which a drawing would be hard to see on white."""
_THREADS = 4
"""How many image files are decoded at once."""


class _NoThumbnail(NamedTuple):
    """The reason why a card gets no thumbnail, such as "unreadable"."""

    cause: str


def embed_thumbnails(
    cards: Sequence[Card], image_files: Sequence[Path | str], progress: Progress | None
) -> tuple[list[str], list[str | None]]:
    """Gives the cards their thumbnails and close-ups, within the page's budget of bytes.

    `image_files` has each card's path, or a text on why it has none. Returns the data URLs that
    `card.thumbnail` now indexes, and for each card the reason why it has no thumbnail, or None.
    """
    indices: dict[str, int] = {}
    causes: list[str | None] = []
    headers = [
        one if isinstance(one, str) else read_header(one) or "unreadable" for one in image_files
    ]
    needs = [
        min(card.count, len(card.items)) * _need_for_close_ups(one.size)
        if isinstance(one, ImageHeader)
        else 0
        for card, one in zip(cards, headers, strict=True)
    ]
    bytes_left, all_needs = THUMBNAIL_BYTES, max(sum(needs), 1)
    shares = [CLOSE_UP_BYTES * need / all_needs for need in needs]
    with (
        warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
        ThreadPoolExecutor(_THREADS) as pool,
    ):
        for card, url in zip(
            cards, pool.map(_embed, cards, image_files, headers, shares), strict=True
        ):
            if isinstance(url, str) and url not in indices:
                if len(url) <= bytes_left:
                    indices[url], bytes_left = len(indices), bytes_left - len(url)
                else:
                    url = _NoThumbnail(f"past the page's {THUMBNAIL_BYTES >> 20} MiB of thumbnails")
            card.thumbnail = indices[url] if isinstance(url, str) else None
            causes.append(None if isinstance(url, str) else url.cause)
            if progress:
                progress(len(causes), len(cards))
    return list(indices), causes


def _need_for_close_ups(size: tuple[int, int]) -> float:
    """Returns the weight of one item on an image of this size, when close-ups share their bytes."""
    if max(size) >= _LEAST_GAIN * LONGEST_SIDE:
        return 1
    # Only a tiny view gets a close-up here, which takes few bytes.
    return 1 / 4 if size[0] * _TINY_SHARE > 2 * LEAST_MARGIN else 0


def _embed(
    card: Card, path: Path | str, header: ImageHeader | str, bytes_left: float
) -> str | _NoThumbnail:
    """Returns one card's thumbnail as a data URL, or the reason why there is none.

    It also sets the card's canvas and windows, and adds close-ups until they fill `bytes_left`. A
    text as `header` says why the file cannot be used.
    """
    if isinstance(header, str):
        return _NoThumbnail(header)
    canvas, follows_exif, warning = place_image(card, header)
    width, height = header.size if follows_exif else header.stored_size
    card.canvas = canvas
    set_windows(card, LEAST_MARGIN * canvas[0] / width)
    # The share of the file's resolution that the thumbnail keeps, and then that each close-up
    # keeps.
    whole = min(1, LONGEST_SIDE / max(width, height))
    views = [(one.window[2] * width / canvas[0], one) for one in card.items if one.window]
    zooms = [
        (zoom, item)
        for pixels, item in sorted(views, key=lambda view: view[0])
        if (zoom := min(1, CLOSE_UP_WIDTH / pixels)) >= _LEAST_GAIN * whole
        or pixels < min(_TINY_WINDOW, _TINY_SHARE * width)
    ]
    try:
        bitmap = _decoded(
            Path(path), zooms[0][0] if zooms else whole, follows_exif and header.has_exif_rotation
        )
    except Image.DecompressionBombError:
        return _NoThumbnail("too large to decode")
    except (OSError, SyntaxError, ValueError):
        return _NoThumbnail("unreadable")
    if warning:
        card.remarks.append(warning)
    for _, item in zooms:
        item.is_blurred = bytes_left <= 0
        if bytes_left > 0 and (close_up := _close_up(bitmap, canvas, item)):
            item.close_up, bytes_left = close_up, bytes_left - len(close_up.url)
    bitmap.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return _as_url(bitmap, 70)


def _decoded(path: Path, zoom: float, follows_exif: bool) -> Image.Image:
    """Decodes an image file as RGB, with at least the share `zoom` of its resolution if it fits.

    JPEG decodes several times as fast at a lower resolution.
    """
    with open_bytes(path) as file, open_image(file) as opened:
        if opened.width * opened.height > MOST_PIXELS:
            zoom = min(zoom, (MOST_PIXELS / opened.width / opened.height) ** 0.5 / 2)
        opened.draft("RGB", (math.ceil(opened.width * zoom), math.ceil(opened.height * zoom)))
        if opened.width * opened.height > MOST_PIXELS:
            raise Image.DecompressionBombError
        opened.load()
        bitmap: Image.Image = ImageOps.exif_transpose(opened) if follows_exif else opened
        if bitmap.mode.startswith(("I", "F")):
            # Thermal and medical images have more than 8 bits, which would all clip to white.
            levels = np.nan_to_num(np.asarray(bitmap, np.float32))
            levels = (levels - levels.min()) * (255 / (np.ptp(levels) or 1))
            bitmap = Image.fromarray(levels.astype(np.uint8))
        if bitmap.has_transparency_data:
            return _on_contrasting_ground(bitmap.convert("RGBA"))
        return bitmap if bitmap.mode == "RGB" else bitmap.convert("RGB")


def _on_contrasting_ground(bitmap: Image.Image) -> Image.Image:
    """Lays an RGBA image on white, or on dark grey if what it shows is light."""
    opacity = bitmap.getchannel("A")
    counts = bitmap.convert("L").histogram(opacity)
    is_light = np.dot(counts, np.arange(256)) > _LIGHT * sum(counts)
    ground = Image.new("RGB", bitmap.size, "#333" if is_light else "white")
    ground.paste(bitmap, mask=opacity)
    return ground


def _close_up(bitmap: Image.Image, canvas: Size, item: Item) -> CloseUp | None:
    """Crops the item's window from the decoded image, or returns None if it lies outside."""
    start, extent = np.reshape(item.window or (), (2, 2))
    scale = np.divide(bitmap.size, canvas)
    low, high = (
        np.floor(start * scale).clip(0),
        np.ceil((start + extent) * scale).clip(0, bitmap.size),
    )
    if (high <= low).any():
        return None
    crop = bitmap.crop((*low, *high))
    crop.thumbnail((CLOSE_UP_WIDTH, CLOSE_UP_WIDTH))
    (left, top), (width, height) = (low / scale).tolist(), ((high - low) / scale).tolist()
    # Where each pixel will be large on the screen, compression would show.
    quality = 92 if crop.width < CLOSE_UP_WIDTH / 2 else 70
    return CloseUp(_as_url(crop, quality), (left, top, width, height), crop.width)


def _as_url(bitmap: Image.Image, quality: int) -> str:
    """Encodes an image as the data URL of a JPEG with this quality, from 0 to 100."""
    jpeg = io.BytesIO()
    bitmap.save(jpeg, "JPEG", quality=quality, subsampling=0 if quality > 90 else 2, comment=b"")
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
