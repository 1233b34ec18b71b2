"""Lists the images that a page does not show, so that a search for one can say where it is."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from boxscore.core.columns import as_list
from boxscore.core.types import Indices
from boxscore.qa.report.html.content import ImageIndex, ReviewItems

MOST_NAMES = 50_000
"""The most images whose names a page knows, apart from those that it shows."""


def image_index(review_items: ReviewItems, pages: Sequence[Indices]) -> ImageIndex:
    """Groups the images' names by where they are. `pages` has the rows of each page's images."""
    images = review_items.alignment.images
    # An image that several annotators did is clean only if all their work on it is.
    place = np.full(len(images), "clean", object)
    for rows, name in (review_items.continued, "continued"), (review_items.ranked, "left_out"):
        place[np.isin(images.number, images.number[rows])] = name
    for number, rows in enumerate(pages, 1):
        place[rows] = str(number)
    is_listed = np.ones(len(images), bool)
    if len(pages) == 1:
        is_listed = ~np.isin(images.number, images.number[pages[0]])
    rows = np.flatnonzero(is_listed)
    rows = rows[np.argsort(place[rows] == "clean", kind="stable")][:MOST_NAMES]

    groups: dict[str, dict[tuple[str, ...], None]] = defaultdict(dict)
    own_names = as_list(images.candidate_name.take(rows))
    for row, own_name in zip(rows.tolist(), own_names, strict=True):
        groups[place[row]][tuple(dict.fromkeys(filter(None, (own_name, images.name[row]))))] = None
    names = {where: list(map(list, group)) for where, group in groups.items()}
    return ImageIndex(
        names, list(images.annotator.values[:MOST_NAMES]), len(rows) == int(is_listed.sum())
    )
