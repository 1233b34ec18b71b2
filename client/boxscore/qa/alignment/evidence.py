"""Measures how well the boxes of two sets cover each other, whatever their classes.

A wrong reading of a file scatters its boxes, so these overlaps tell readings apart.
"""

from typing import NamedTuple

import numpy as np

from boxscore.core.criteria import compare_options
from boxscore.core.jobs import LabelledBoxes
from boxscore.core.runs import rows_with
from boxscore.core.sorting import distinct
from boxscore.core.subsets import even_sample
from boxscore.core.types import Floats, Indices, Mask
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.alignment.placement import Placement
from boxscore.qa.alignment.result import Side

DECISIVE = 3
"""One reading must be right this many times as often as another, where just one of them is."""
SAMPLE_BOXES = 1000
"""The most boxes of one image that a sample takes."""


class Overlaps(NamedTuple):
    """The pairs of a reference's box and a candidate's that match if classes play no part."""

    rows: tuple[Indices, Indices]
    """The reference's box and the candidate's box of each pair, as rows of their sets."""
    image: Indices
    """The scored image of each pair."""
    ious: Floats
    """The IoU of each pair."""
    possible: int
    """How many pairs there could be at most."""


def find_overlaps(
    placement: Placement, match: Matcher, most_images: int | None = None, among: Mask | None = None
) -> Overlaps:
    """Matches boxes on all images, or on an even sample of them. `among` narrows the images."""
    reference, candidate = placement.sides
    references, candidates = _sample(placement, most_images, among)
    sides = unlabelled(reference, references), unlabelled(candidate, candidates)
    options = compare_options(candidate.geometry.box_format)
    matching = match(options, *sides, placement.joined.names)
    pairs = references[matching.matches[:, 0]], candidates[matching.matches[:, 1]]
    rows = reference.position[pairs[0]], candidate.position[pairs[1]]
    possible = min(len(references), len(candidates))
    return Overlaps(rows, reference.image[pairs[0]], matching.match_ious, possible)


def mostly_overlap(
    placement: Placement, match: Matcher, most_images: int, among: Mask | None
) -> bool:
    """Tells whether over half of a sample's boxes overlap one of the other side."""
    sides = list(map(unlabelled, placement.sides, _sample(placement, most_images, among)))
    options = compare_options(placement.sides[0].geometry.box_format)
    edges = match.overlaps(options, sides[0], sides[1], placement.joined.names)
    met = min(len(distinct(edges.rows)), len(distinct(edges.columns)))
    return 2 * met > min(len(side.boxes) for side in sides)


def unlabelled(side: Side, rows: Indices) -> LabelledBoxes:
    """Returns some of a side's boxes for the engine, all of one class and none a crowd."""
    zeros = np.zeros(len(rows), np.int32)
    return LabelledBoxes(side.coordinates.take(rows, axis=0), side.image[rows], zeros, zeros > 0)


def _sample(placement: Placement, most_images: int | None, among: Mask | None) -> list[Indices]:
    """Chooses the rows of each side to look at, on images where the candidate has boxes."""
    reference, candidate = placement.sides
    images = candidate.image if among is None else candidate.image[among[candidate.image]]
    images = distinct(images if most_images is None else even_sample(images, most_images))
    references, candidates = (rows_with(side.image, images)[0] for side in placement.sides)
    rows = [
        _surest(reference, references, len(candidates)),
        _surest(candidate, candidates, len(references)),
    ]
    return rows if most_images is None else _leftmost(placement, rows)


def _surest(side: Side, rows: Indices, other_count: int) -> Indices:
    """Keeps a model's most confident rows, as its hundreds of guesses would cover any box."""
    confidence = side.confidence[rows]
    if len(rows) <= (kept := other_count + other_count // 2 + 8) or np.isnan(confidence).any():
        return rows
    return rows.compress(confidence >= np.partition(confidence, -kept)[-kept])


@np.errstate(invalid="ignore")
def _leftmost(placement: Placement, chosen: list[Indices]) -> list[Indices]:
    """Cuts each crowded image down to a strip, since a crowd is slow to match without classes."""
    ends, columns = np.full(len(placement.joined.names), np.inf), []
    for side, rows in zip(placement.sides, chosen, strict=True):
        image, x = side.image[rows], side.geometry.take(rows).centres()[:, 0]
        columns.append((rows, image, x))
        for crowded in np.flatnonzero(np.bincount(image) > SAMPLE_BOXES):
            own = x[slice(*image.searchsorted([crowded, crowded + 1]))]
            ends[crowded] = min(ends[crowded], np.partition(own, SAMPLE_BOXES)[SAMPLE_BOXES])
    return [rows[x <= ends[image]] for rows, image, x in columns]
