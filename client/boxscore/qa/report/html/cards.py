"""Builds the cards of the images on a page, and says what the page leaves out."""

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
from boxscore.qa.report.html.choice import ITEMS, ITEMS_PER_IMAGE
from boxscore.qa.report.html.content import Card, Item, ReviewItems

DIGITS = 6
"""How many decimals coordinates keep on the page. They may be fractions of the image."""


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
    chosen = rows[np.sort(interleaved[rank_in_run(card) < share])]
    described = review_items.describe(chosen)
    for item, rank in zip(described, chosen.tolist(), strict=True):
        item.rank = rank
    items, continued = iter(described), set(np.intersect1d(review_items.continued, images).tolist())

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
                boxes[style].tolist() for style in (~is_crowd, is_crowd)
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
                items=list(islice(items, min(count, share)))
                or [_stand_in(review_items.noun, person, image in continued)],
                noun=review_items.noun,
                context=context,
                remarks=[f"The page holds {', '.join(held)} of this image."] if held else [],
            )
        )
    return cards


def _stand_in(noun: str, annotator: str | None, is_continued: bool) -> Item:
    """Returns the item by which an image with nothing to decide is listed and opened."""
    advice = f"Its {noun}s are shown on other frames of their tracks."
    return Item(
        kind="continued" if is_continued else "clean",
        labels=[],
        annotators=[annotator] if annotator else [],
        title=[],
        advice=advice if is_continued else f"No {noun}s.",
        details="",
        shapes=[],
    )


def omissions(review_items: ReviewItems, cards: Sequence[Card], all_images: bool) -> Iterator[str]:
    """Yields sentences on the items that the cards lack, and where to find them, if any.

    With `all_images`, the other images are on other pages, so only a crowded one can lack items.
    """
    keys, noun = review_items.keys, review_items.noun
    items = [item for card in cards for item in card.items]
    if all_images or len(items) == len(keys.kind):
        if any(card.count > len(card.items) for card in cards):
            yield f"Some images have more {noun}s than a card holds. {review_items.complete_in}"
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
    yield f"{review_items.complete_in} --all-images shows every image."


def _items_per_card(counts: Indices) -> int:
    """Returns the highest cap on a card's items that keeps the page within ITEMS in all.

    `counts` says how many items each card would have without a cap.
    """
    shares = np.arange(1, ITEMS_PER_IMAGE + 1)
    return int((np.minimum.outer(shares, counts).sum(axis=1) <= ITEMS).sum())


def _rows_of(side: Side, image: int) -> Indices:
    """Returns the rows of the side's boxes that are on one image."""
    return np.arange(*side.image.searchsorted(np.array([image, image + 1], np.int32)))
