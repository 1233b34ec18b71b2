"""Fits an image file under a card's boxes, and chooses the part that each close view shows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boxscore.core.layouts import width_of
from boxscore.core.types import Floats
from boxscore.qa.alignment.images.files import ImageHeader
from boxscore.qa.model.geometry import Geometry
from boxscore.qa.report.html.content import Card, Size

FARTHEST = 1e7
"""The largest coordinate that is drawn. Browsers draw in float32, and garble a box beyond it."""
LEAST_MARGIN = 32
"""The least margin around the boxes of a close view, in pixels of the image file."""
_TOLERANCE = 0.02
"""The share by which a box may overhang its image, or two aspect ratios may differ, unremarked."""
_ASK_TO_CHECK = "check that the boxes sit on their objects."
_EXIF_WARNING = (
    f"The image file is turned by its EXIF tag, which some tools ignore; {_ASK_TO_CHECK}"
)


class Placement(NamedTuple):
    """One way to lay an image file under a card's boxes."""

    canvas: Size
    """The width and height, in the boxes' pixels, that the image file is stretched to."""
    follows_exif: bool
    """Whether the image file is rotated as its EXIF tag says."""
    warning: str | None = None
    """A sentence for the user, if the boxes might not sit on their objects this way."""


def place_image(card: Card, header: ImageHeader) -> Placement:
    """Chooses the size and rotation of an image file that leave the fewest boxes outside it.

    `header` gives the file's own size and EXIF rotation. The size that the annotations declare wins
    a tie.
    """
    shown, stored, declared = header.size, header.stored_size, card.canvas
    if declared == shown and not card.is_size_declared:
        # That size was read from this very file, and so confirms nothing.
        declared = None
    if card.normalized or declared == shown:
        is_uncertain = header.has_exif_rotation and (card.normalized or shown == stored)
        return Placement(shown, True, _EXIF_WARNING if is_uncertain else None)
    exif_phrase = " after its EXIF turn" if shown != stored else ""
    preface = f"The image file is {_size_text(shown)}{exif_phrase}"
    if declared is None:
        options = [Placement(shown, True, _EXIF_WARNING if header.has_exif_rotation else None)]
        misfit = (
            f"{preface}, and many boxes lie beyond it. It may not be the one that was annotated."
        )
    else:
        preface += f", but the annotations declare {_size_text(declared)}."
        is_unturned = _has_same_aspect(declared, stored) and not _has_same_aspect(declared, shown)
        how = "shown without the turn" if is_unturned else "scaled to that size"
        options = [
            Placement(declared, not is_unturned, f"{preface} It is {how}; {_ASK_TO_CHECK}"),
            Placement(
                shown, True, f"{preface} The boxes fit only the file's own size; {_ASK_TO_CHECK}"
            ),
        ]
        misfit = f"{preface} The boxes fit neither size; {_ASK_TO_CHECK}"
    if shown != stored:
        options.append(
            Placement(stored, False, f"{preface.rstrip('.')}. The boxes fit only without it.")
        )
    corners = _bounds(card, [box for boxes in card.context.values() for box in boxes])
    corners = corners[np.isfinite(corners).all(axis=1), 2:]
    outside = [
        int((corners > np.multiply(option.canvas, 1 + _TOLERANCE)).any(1).sum())
        for option in options
    ]
    best = options[outside.index(min(outside))]
    return best._replace(warning=misfit) if 2 * min(outside) > len(corners) else best


def set_windows(card: Card, least_margin: float) -> None:
    """Sets the window of each of the card's items: a 4:3 view of its boxes, with a margin.

    `least_margin` is in the canvas's pixels.
    """
    if not card.count:
        return
    scale = np.array(card.canvas) if card.normalized else 1
    corners = _bounds(card, [shape.box for item in card.items for shape in item.shapes])
    corners[~(np.abs(corners) < FARTHEST).all(axis=1)] = np.nan
    starts = np.cumsum([0, *(len(item.shapes) for item in card.items[:-1])])
    low, high = (
        end.reduceat(end(corners[:, :2], corners[:, 2:]), starts) * scale
        for end in (np.fmin, np.fmax)
    )
    height = ((high - low) * (3 / 4, 1)).max(axis=1)
    margin = np.maximum(height / 4, least_margin)
    extent = np.outer(height + 2 * np.where(margin, margin, LEAST_MARGIN), (4 / 3, 1))
    windows = np.hstack([(low + high - extent) / 2, extent]).tolist()
    for item, window in zip(card.items, windows, strict=True):
        item.window = None if math.isnan(window[0]) else tuple(window)


def _bounds(card: Card, boxes: Sequence[Sequence[float | None]]) -> Floats:
    """Returns the upright box around each of some boxes of a card, as N×4 `xyxy`."""
    coordinates = np.array(boxes, float).reshape(len(boxes), width_of(card.box_format))
    return Geometry(coordinates=coordinates, box_format=card.box_format).bounds()


def _has_same_aspect(one: Size, other: Size) -> bool:
    """Tells whether two sizes have the same aspect ratio, to within 2%."""
    return abs(one[0] * other[1] / (one[1] * other[0]) - 1) < _TOLERANCE


def _size_text(size: Size) -> str:
    """Writes a size as in "640 × 480 px"."""
    return f"{size[0]:g} × {size[1]:g} px"
