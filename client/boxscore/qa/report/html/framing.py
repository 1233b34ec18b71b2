"""Settles which pixels a card's boxes count in, and the window of each close view."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boxscore.core.layouts import width_of
from boxscore.core.types import Floats
from boxscore.qa.alignment.images.files import Header
from boxscore.qa.model.geometry import Geometry
from boxscore.qa.report.html.content import Card, Size

FARTHEST = 1e7
"""Browsers draw in float32, and make nonsense of a box beyond this."""
LEAST_MARGIN = 32
_SLACK = 0.02
_CHECK = "check that the boxes sit on their objects."
_TURNED = f"The picture is turned by its EXIF tag, which some tools ignore; {_CHECK}"


class Framing(NamedTuple):
    frame: Size
    follows_exif: bool
    warning: str | None = None


def framing_of(card: Card, header: Header) -> Framing:
    """The first way to lay the picture under the boxes that leaves hardly any of them outside."""
    shown, stored, declared = header.size, header.stored_size, card.frame
    if declared == shown and not card.is_frame_declared:
        declared = None  # It was taken from this very picture, and so confirms nothing.
    if card.normalized or declared == shown:
        is_open = header.is_turned and (card.normalized or shown == stored)
        return Framing(shown, True, _TURNED if is_open else None)
    turn = " after its EXIF turn" if shown != stored else ""
    lead = f"The picture is {_text(shown)}{turn}"
    if declared is None:
        ways = [Framing(shown, True, _TURNED if header.is_turned else None)]
        doubt = f"{lead}, and many boxes lie beyond it. It may not be the one that was annotated."
    else:
        lead += f", but the annotations declare {_text(declared)}."
        is_unturned = _is_alike(declared, stored) and not _is_alike(declared, shown)
        how = "shown without the turn" if is_unturned else "scaled to that size"
        ways = [
            Framing(declared, not is_unturned, f"{lead} It is {how}; {_CHECK}"),
            Framing(shown, True, f"{lead} The boxes fit only the picture's own size; {_CHECK}"),
        ]
        doubt = f"{lead} The boxes fit neither size; {_CHECK}"
    if shown != stored:
        ways.append(Framing(stored, False, f"{lead.rstrip('.')}. The boxes fit only without it."))
    corners = _corners(card, [box for boxes in card.context.values() for box in boxes])
    corners = corners[np.isfinite(corners).all(axis=1), 2:]
    outside = [int((corners > np.multiply(way.frame, 1 + _SLACK)).any(1).sum()) for way in ways]
    best = ways[outside.index(min(outside))]
    return best._replace(warning=doubt) if 2 * min(outside) > len(corners) else best


def set_windows(card: Card, least_margin: float) -> None:
    """Each is 4:3, with the item's boxes and a margin around them."""
    scale = np.array(card.frame) if card.normalized else 1
    corners = _corners(card, [shape.box for item in card.items for shape in item.shapes])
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


def _corners(card: Card, boxes: Sequence[Sequence[float | None]]) -> Floats:
    """Returns the upright box around each of some boxes of a card, as N×4 `xyxy`."""
    coordinates = np.array(boxes, float).reshape(len(boxes), width_of(card.box_format))
    return Geometry(coordinates=coordinates, box_format=card.box_format).bounds()


def _is_alike(one: Size, other: Size) -> bool:
    return abs(one[0] * other[1] / (one[1] * other[0]) - 1) < _SLACK


def _text(size: Size) -> str:
    return f"{size[0]:g} × {size[1]:g} px"
