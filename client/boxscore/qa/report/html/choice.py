"""Chooses the images that a page shows, or shares all of them among several pages."""

import numpy as np

from boxscore.core.results import ABSENT
from boxscore.core.runs import rank_in_run
from boxscore.core.sorting import distinct
from boxscore.core.types import Indices
from boxscore.qa.report.html.content import ReviewItems

IMAGES, WORST_OVERALL, PER_KIND, PER_CLASS = 300, 100, 10, 3
"""The most cards on a page. Then, how many of those go to the worst images overall, to the worst
for each kind of finding, and to the worst for each class."""
ITEMS, ITEMS_PER_IMAGE = 15_000, 1000
"""The most findings or disputes on a page, and on one card."""
MOST_TOPICS = 50
"""How many of the commonest confusions of classes or of values each get an image on the page."""
IMAGES_PER_FILE = 150
"""The most cards in each file that together show all images. So few leave room for thumbnails."""


def choose_images(review_items: ReviewItems) -> Indices:
    """Returns the rows of the images that get a card, worst first.

    They are the worst images, and enough others that a filter for a rare kind, annotator, confusion
    or class shows some.
    """
    keys, ranked, done_by = (
        review_items.keys,
        review_items.ranked,
        review_items.alignment.images.annotator.codes,
    )
    rank = np.zeros(len(review_items.alignment.images), np.int64)
    rank[ranked] = np.arange(len(ranked))
    ranks = rank[keys.image]
    labels = np.concatenate([keys.reference_label, keys.candidate_label])
    topics = review_items.topics() if review_items.topics else np.full(len(ranks), ABSENT)
    wanted = [
        *range(WORST_OVERALL),
        *_worst_of_each(keys.kind, ranks, PER_KIND),
        *_worst_of_each(done_by[ranked], np.arange(len(ranked)), 1),
        *_worst_of_each(np.where(topics < MOST_TOPICS, topics, ABSENT), ranks, 1),
        *_worst_of_each(labels, np.tile(ranks, 2), PER_CLASS),
        *range(IMAGES),
    ]
    kept = list(dict.fromkeys(one for one in wanted if one < len(ranked)))[:IMAGES]
    return ranked[sorted(kept)]


def paginate(review_items: ReviewItems) -> list[Indices]:
    """Returns the rows of the images for each of as many pages as all need, the worst first."""
    count, ranked = len(review_items.alignment.images), review_items.ranked
    images = np.append(ranked, np.setdiff1d(np.arange(count), ranked))
    items = np.bincount(review_items.keys.image, minlength=count).clip(max=ITEMS_PER_IMAGE)
    pages: list[Indices] = []
    while len(images) or not pages:
        fitting = np.count_nonzero(items[images[:IMAGES_PER_FILE]].cumsum() <= ITEMS)
        pages.append(images[:fitting])
        images = images[fitting:]
    return pages


def _worst_of_each(groups: Indices, ranks: Indices, count: int) -> list[int]:
    """Returns the `count` lowest ranks of each group, where rank 0 is the worst image.

    Every group's lowest comes first, then every group's second, and so on. Rows whose group is
    ABSENT are left out.
    """
    packed = groups.astype(np.int64) << 32 | ranks
    groups, ranks = np.divmod(distinct(packed[groups != ABSENT]), 1 << 32)
    round_number = rank_in_run(groups)
    ranks, round_number = ranks[round_number < count], round_number[round_number < count]
    return [int(rank) for rank in ranks[np.lexsort([ranks, round_number])]]
