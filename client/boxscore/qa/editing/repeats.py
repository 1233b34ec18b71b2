"""Recognises findings that were applied before, although their own box still seems to fit."""

from collections.abc import Sequence

import numpy as np

from boxscore.core.columns import as_list
from boxscore.core.results import ABSENT
from boxscore.core.runs import joined_ranges
from boxscore.core.types import Floats, Indices, Mask
from boxscore.qa.alignment import JoinOptions
from boxscore.qa.editing.changes import Change, NewImage
from boxscore.qa.editing.fitting import Fit
from boxscore.qa.editing.images import namesakes
from boxscore.qa.editing.labels import Labels
from boxscore.qa.editing.requests import Request


def find_repeated_work(
    fit: Fit,
    labels: Labels,
    chosen: Sequence[Request],
    added: Sequence[tuple[Request, Change]],
    changed: Sequence[Change],
    options: JoinOptions,
) -> dict[int, str]:
    """Returns a cause for each finding that would add a box twice, or remove an object's last."""
    boxes = fit.dataset.boxes
    stays = ~boxes.crowd & ~(boxes.confidence < (options.min_confidence or -np.inf))
    stays[[one.row or 0 for one in changed if one.is_removed or one.box or one.label]] = False
    duplicates = [one.row for one in chosen if one.kind == "duplicate"]
    return dict.fromkeys(
        _already_there(fit, labels, added, stays, options), "that box is there already"
    ) | dict.fromkeys(_last_boxes(fit, duplicates), "the box is its object's only one")


def _already_there(
    fit: Fit,
    labels: Labels,
    added: Sequence[tuple[Request, Change]],
    stays: Mask,
    options: JoinOptions,
) -> list[int]:
    """Returns the rows of the findings whose new box is one of those that stay as they are."""
    boxes, own = fit.dataset.boxes, fit.geometry.coordinates
    new = sorted({one.image.name for _, one in added if isinstance(one.image, NewImage)})
    joined = namesakes(fit.dataset, new, options)
    images = np.array(
        [
            joined.get(one.image.name, ABSENT) if isinstance(one.image, NewImage) else one.image
            for _, one in added
        ],
        np.intp,
    )
    wanted = fit.saved.reference.coordinates[[one.row for one, _ in added]]
    rows = np.flatnonzero(stays)
    index, near = _pairs(
        boxes.image[rows], own[rows, 0], images, wanted[:, 0], 2 * fit.tolerance + 1e-3
    )
    is_same = fit.are_at(rows[near], wanted[index])
    index, rows = index[is_same], rows[near[is_same]]
    tracks = as_list(boxes.track.take(rows)) if boxes.track else [None] * len(rows)
    found = []
    for at, row, track in zip(index.tolist(), rows.tolist(), tracks, strict=True):
        (request, change), label = added[at], int(boxes.label[row])
        is_theirs = boxes.annotator is None or boxes.annotator[row] == fit.person(change.annotator)
        is_of_class = labels.is_called(label, request.reference_label)
        # One person may stand right behind another.
        is_hidden = request.continued_track is not None and str(track) != request.continued_track
        if is_theirs and (is_of_class or labels.has_number(label, request)) and not is_hidden:
            found.append(request.row)
    return found


def _last_boxes(fit: Fit, duplicates: list[int]) -> list[int]:
    """Returns the rows of the duplicates whose object no other box touches.

    Where ids are lines, the box that was kept may have moved up to the line of the removed one.
    """
    image, bounds = fit.dataset.boxes.image, fit.geometry.bounds()
    rows, left = (
        np.array([fit.boxes[one] for one in duplicates], np.intp),
        np.array(duplicates, np.intp),
    )
    others = np.setdiff1d(fit.neighbours(np.unique(image[rows]))[0], rows)
    # The kept box nearly always starts close by, and is hardly ten times as wide as its object.
    for widths in (0.25, 10):
        wanted = fit.saved.reference.take(left).bounds()
        reach = widths * (wanted[:, 2] - wanted[:, 0]) + fit.tolerance
        index, near = _pairs(image[others], bounds[others, 0], image[rows], wanted[:, 0], reach)
        pair = bounds[others[near]], wanted[index]
        touches = (np.maximum(*pair)[:, :2] <= np.minimum(*pair)[:, 2:]).all(axis=1)
        rows, left = np.delete(rows, index[touches]), np.delete(left, index[touches])
    return list(left.tolist())


def _pairs(
    image: Indices, x: Floats, wanted_image: Indices, wanted_x: Floats, reach: Floats | float
) -> tuple[Indices, Indices]:
    """Pairs each wanted box with the boxes of its image whose x is within reach, as two indices."""
    # NumPy sorts complex numbers by their real part, and then by their imaginary part.
    keys = image + 1j * np.nan_to_num(x)
    order = np.argsort(keys)
    first, last = (
        keys[order].searchsorted(wanted_image + 1j * np.nan_to_num(wanted_x + sign * reach))
        for sign in (-1, 1)
    )
    return np.arange(len(first)).repeat(last - first), order[joined_ranges(first, last - first)]
