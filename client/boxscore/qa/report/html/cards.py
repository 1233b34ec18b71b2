"""Chooses the images that the page shows, builds their cards, and says what that leaves out."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from boxscore.core.columns import as_list
from boxscore.core.results import ABSENT
from boxscore.core.runs import rank_in_run, rows_with
from boxscore.core.sorting import distinct, stable_order
from boxscore.core.types import Indices
from boxscore.core.wording import counted
from boxscore.qa.alignment import Side
from boxscore.qa.report.html.content import Card, ReviewItems

IMAGES, WORST_OVERALL, PER_KIND, PER_CLASS = 300, 100, 10, 3
"""The most cards on a page. Then, how many of those go to the worst images overall, to the worst
for each kind of finding, and to the worst for each class."""
ITEMS, ITEMS_PER_IMAGE = 15_000, 1000
"""The most findings or disputes on a page, and on one card."""
DIGITS = 6
"""How many decimals coordinates keep on the page. They may be fractions of the image."""


def choose_images(review_items: ReviewItems) -> Indices:
    """Returns the rows of the images that get a card, worst first.

    They are the worst images, and enough others that a filter for a rare kind, annotator or class
    shows some.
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
    wanted = [
        *range(WORST_OVERALL),
        *_worst_of_each(keys.kind, ranks, PER_KIND),
        *_worst_of_each(done_by[ranked], np.arange(len(ranked)), 1),
        *_worst_of_each(labels, np.tile(ranks, 2), PER_CLASS),
        *range(IMAGES),
    ]
    kept = list(dict.fromkeys(one for one in wanted if one < len(ranked)))[:IMAGES]
    return ranked[sorted(kept)]


@np.errstate(over="ignore")
def cards_of(review_items: ReviewItems, images: Indices) -> list[Card]:
    """Builds a card for each of these rows of the images, within the page's limits on items."""
    alignment, keys = review_items.alignment, review_items.keys
    order = stable_order(keys.image)
    rows, card = rows_with(keys.image[order], images)
    rows, counts = order[rows], np.bincount(card, minlength=len(images))
    share = _items_per_card(counts)
    # The kinds are interleaved, so that a card that is cut short still has some of every kind.
    by_kind = np.lexsort([keys.kind[rows], card])
    round_number = rank_in_run(card[by_kind].astype(np.int64) << 32 | keys.kind[rows][by_kind])
    interleaved = by_kind[np.lexsort([round_number, card[by_kind]])]
    items = iter(review_items.describe(rows[np.sort(interleaved[rank_in_run(card) < share])]))

    people = as_list(alignment.images.annotator.take(images))
    people = people if alignment.has_team else [None] * len(images)
    tasks = as_list(alignment.task_ids.take(images))
    own_names = as_list(alignment.images.candidate_name.take(images))
    most_boxes = 2 * min(ITEMS // max(len(images), 1), ITEMS_PER_IMAGE)
    cards = []
    for image, count, person, task, own_name in zip(
        images.tolist(), counts.tolist(), people, tasks, own_names, strict=True
    ):
        size = alignment.images.size[image]
        cuts = {f"{review_items.noun}s": (min(count, share), count)}
        context = {}
        for name in review_items.context:
            side: Side = getattr(alignment, name)
            own = _rows_of(side, image)
            cuts[f"{name} boxes"], own = (min(len(own), most_boxes), len(own)), own[:most_boxes]
            boxes, is_crowd = side.coordinates[own].round(DIGITS), side.crowd[own]
            context[name], context[f"{name} crowd"] = (
                boxes[chosen].tolist() for chosen in (~is_crowd, is_crowd)
            )
        held = [f"{kept:,} of {all:,} {what}" for what, (kept, all) in cuts.items() if kept < all]
        cards.append(
            Card(
                image=int(alignment.images.number[image]),
                names=list(dict.fromkeys(filter(None, (own_name, alignment.images.name[image])))),
                about=([person] if person else []) + ([] if task is None else [f"task {task}"]),
                canvas=None if np.isnan(size).any() else (float(size[0]), float(size[1])),
                is_size_declared=bool(alignment.images.declares_size[image]),
                normalized=not alignment.images.in_pixels[image],
                box_format=alignment.box_format,
                count=count,
                items=list(islice(items, min(count, share))),
                context=context,
                remarks=[f"The page holds {', '.join(held)} of this image."] if held else [],
            )
        )
    return cards


def omissions(review_items: ReviewItems, cards: Sequence[Card]) -> Iterator[str]:
    """Yields sentences on the items that the cards lack, and where to find them, if any."""
    keys, noun = review_items.keys, review_items.noun
    items = [item for card in cards for item in card.items]
    if len(items) == len(keys.kind):
        return
    held = len({card.image for card in cards})
    images = counted(
        len(distinct(review_items.alignment.images.number[review_items.ranked])), "image"
    )
    yield (
        f"This page holds {len(items):,} of the {counted(len(keys.kind), noun)}, on {held:,} of "
        f"the {images} with any, chosen worst first."
    )
    labels = np.concatenate([keys.reference_label, keys.candidate_label])
    classes = {
        review_items.alignment.classes[at] for at in distinct(labels[labels != ABSENT]).tolist()
    }
    if absent := classes.difference(*(item.labels for item in items)):
        yield f"It has no example of {len(absent):,} of the {len(classes):,} classes with {noun}s."
    yield review_items.complete_in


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


def _items_per_card(counts: Indices) -> int:
    """Returns the highest cap on a card's items that keeps the page within ITEMS in all.

    `counts` says how many items each card would have without a cap.
    """
    shares = np.arange(1, ITEMS_PER_IMAGE + 1)
    return int((np.minimum.outer(shares, counts).sum(axis=1) <= ITEMS).sum())


def _rows_of(side: Side, image: int) -> Indices:
    """Returns the rows of the side's boxes that are on one image."""
    return np.arange(*side.image.searchsorted(np.array([image, image + 1], np.int32)))
