"""Computes COCO's twelve numbers of average precision and recall, as pycocotools defines them."""

from functools import partial
from typing import NamedTuple

import numpy as np

from boxscore.core.greedy import Candidates, Choices, References
from boxscore.core.parallel import in_parallel
from boxscore.core.sizes import SIZES, rounded_areas
from boxscore.core.types import Array, Floats, Indices, Settings
from boxscore.qa.alignment import Side
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.scoring.ap.curves import RECALLS, Hits, has_bit, hits_for_recalls, known_mean
from boxscore.qa.scoring.ap.ranking import Ranking
from boxscore.qa.scoring.ap.results import Outcomes
from boxscore.qa.scoring.ap.scores import Images, Scores, SortedOutcomes
from boxscore.qa.scoring.ap.settings import RANGES, settings_of_size, thresholds_met

THRESHOLDS = np.linspace(0.5, 0.95, 10)
"""The ten IoU thresholds that COCO's AP is averaged over."""
_EVERY_THRESHOLD = 0xFFFF
"""The mask of one range of sizes in which every bit is set."""
_BATCH_VALUES = 1 << 17
"""About how many outcomes of detections at thresholds are scored at once."""
_LOWER_CAPS = (1, 10)
"""The caps on the detections of one class on one image for AR1 and AR10."""


class Matched(NamedTuple):
    """The result of COCO's matching."""

    outcomes: Outcomes
    ranking: Ranking
    overlapped: Indices
    """The row of the reference box in each pair that overlaps by the lowest threshold."""


def match(images: Images, matcher: Matcher, thresholds: Floats) -> Matched:
    """Matches detections in every range of sizes. Bit i of a range stands for `thresholds[i]`."""
    reference, detections = images.reference, images.detections

    def find_choices() -> tuple[Choices, References]:
        """Finds the objects that each detection may match."""
        pairs = images.overlaps(matcher, thresholds.min(), reference.crowd)
        counts_in = _where_objects_count(reference)
        # Of two objects with the same IoU, pycocotools takes the last in the file.
        objects = References(reference.image, counts_in, reference.crowd, reference.position)
        return Choices(*pairs, thresholds_met(pairs, thresholds, reference, detections)), objects

    def rank() -> tuple[Ranking, Candidates, Settings]:
        """Sorts the detections, and finds the settings that each one's own size belongs to."""
        ranking = images.ranking()
        areas = rounded_areas(detections.coordinates, detections.geometry.box_format)
        return ranking, ranking.turns(detections), settings_of_size(areas)

    (choices, objects), (ranking, turns, own_size) = in_parallel(find_choices, rank)
    hit, matched, rank_in_image = matcher.match_greedily(turns, objects, choices)
    outcomes = Outcomes(hit, hit | ~matched & own_size, rank_in_image)
    return Matched(outcomes, ranking, choices.reference)


def count_objects(reference: Side, classes: int) -> list[Indices]:
    """Counts each class's objects to find: of all sizes, and the small, medium and large ones."""
    return [
        np.bincount(reference.label.compress(one != 0), minlength=classes)
        for one in _by_size_range(_where_objects_count(reference))
    ]


def score(outcomes: SortedOutcomes, objects: list[Indices], recalls: Floats = RECALLS) -> Scores:
    """Reduces outcomes to COCO's numbers, with the precision read off at these recalls.

    `objects` is what `count_objects` returns. If it has only the counts for all sizes, the numbers
    by size are left out.
    """
    hits, counted = map(_by_size_range, (outcomes.hit, outcomes.counts))
    ranges = [
        partial(_score_range, outcomes._replace(hit=hit, counts=counts), total, recalls, caps)
        for hit, counts, total, caps in zip(
            hits, counted, objects, [_LOWER_CAPS, (), (), ()], strict=False
        )
    ]
    (precision, (*lower, recall)), *by_size = in_parallel(*ranges)
    numbers = {"ap": precision, "ap50": precision[0], "ap75": precision[5], "ar100": recall}
    numbers |= {f"ar{cap}": one for cap, one in zip(_LOWER_CAPS, lower, strict=True)}
    for size, (own_precision, own_recall) in zip(SIZES, by_size, strict=False):
        numbers |= {f"ap_{size}": own_precision, f"ar_{size}": own_recall}
    means = {name: known_mean(one) for name, one in numbers.items()}
    return Scores(means, precision.mean(axis=0), recall.mean(axis=0))


def _where_objects_count(reference: Side) -> Settings:
    """Returns for each reference box the bit mask of the settings in which it must be found.

    These are the settings whose size range holds its area. A crowd counts in none.
    """
    areas = rounded_areas(reference.coordinates, reference.geometry.box_format)
    if reference.area is not None:
        areas = np.where(np.isnan(reference.area), areas, reference.area)
    return settings_of_size(areas) * ~reference.crowd


def _by_size_range(settings: Settings) -> list[Array]:
    """Splits 64-bit masks into four arrays of 16-bit masks: all sizes, small, medium and large."""
    return list(settings.view(np.uint16).reshape(-1, len(RANGES)).T)


def _score_range(
    outcomes: SortedOutcomes, objects: Indices, recalls: Floats, caps: tuple[int, ...]
) -> tuple[Floats, Floats]:
    """Returns AP as thresholds×classes, and recall as caps×thresholds×classes, for one size range.

    The recall under each of `caps` is followed by that of all the detections that count. `objects`
    counts each class's reference boxes, and a class with none gets NaN.
    """
    (hit, counts, rank, bounds), misses = _without_plain_misses(outcomes)
    within_caps = [hit * (rank < cap) for cap in caps]
    needed = hits_for_recalls(objects, recalls)
    precisions, found = [], []
    # Each threshold of a batch acts as a further set of classes. A small set so takes few calls of
    # NumPy, which are long enough for threads to overlap.
    batches = min(
        len(THRESHOLDS), 1 + len(THRESHOLDS) * max(len(hit), needed.size) // _BATCH_VALUES
    )
    for bits in np.array_split(np.arange(len(THRESHOLDS), dtype=np.uint16)[:, None], batches):
        starts = np.arange(len(bits))[:, None] * len(hit) + bounds[:-1]
        all_bounds = np.append(starts, len(bits) * len(hit))
        is_hit, is_counted, *capped = (
            has_bit(one, bits).ravel() for one in (hit, counts, *within_caps)
        )
        hits = Hits.of(is_hit, is_counted, all_bounds, np.tile(misses, len(bits)))
        precisions.append(hits.precisions(np.tile(needed, (len(bits), 1))).mean(axis=1))
        found_in_caps = (np.diff(np.flatnonzero(one).searchsorted(all_bounds)) for one in capped)
        found.append([*found_in_caps, hits.found])
    shape = len(THRESHOLDS), len(objects)
    total = np.where(objects > 0, objects, np.nan)
    recall = np.concatenate(found, axis=1).reshape(len(caps) + 1, *shape) / total
    return np.concatenate(precisions).reshape(shape) + 0 * total, recall


def _without_plain_misses(outcomes: SortedOutcomes) -> tuple[SortedOutcomes, Indices]:
    """Drops the detections of one size range that are ignored, or false, at every threshold.

    Those are most of a detector's boxes. Returns the others, and for each of them how many false
    ones of its class were dropped before it.
    """
    hit, counts = map(np.ascontiguousarray, outcomes[:2])
    counted = np.flatnonzero(counts != 0)
    is_false = (hit == 0) & (counts == _EVERY_THRESHOLD)
    places = np.flatnonzero(~is_false.take(counted))
    rows, counted_bounds = counted.take(places), counted.searchsorted(outcomes.bounds)
    hit, counts, rank = (column.take(rows) for column in (hit, counts, outcomes.rank))
    bounds = places.searchsorted(counted_bounds)
    misses = places - np.arange(len(rows)) - (counted_bounds - bounds)[:-1].repeat(np.diff(bounds))
    return SortedOutcomes(hit, counts, rank, bounds), misses.astype(np.int32)
