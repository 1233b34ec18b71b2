"""Computes COCO's twelve numbers of average precision and recall for two aligned sets."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from boxscore.core.criteria import Criteria, compare_options
from boxscore.core.runs import rank_in_run
from boxscore.core.sizes import SIZES, rounded_areas
from boxscore.core.sorting import stable_order
from boxscore.core.types import Array, Floats, Indices, Mask
from boxscore.errors import AnnotationError
from boxscore.qa.alignment import Alignment, Side
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.alignment.pooling.stacking import Stack
from boxscore.qa.scoring.ap import curves, greedy

THRESHOLDS = np.linspace(0.5, 0.95, 10)
"""The ten IoU thresholds that COCO's AP is averaged over."""
MOST_DETECTIONS = (1, 10, 100)
"""COCO's caps on the detections of one class in one image, for AR1, AR10 and AR100."""


@dataclass(frozen=True)
class AveragePrecision:
    """COCO's average precision (AP) and recall (AR), from 0 to 1.

    None means no object counts. `ap50` and `ap75` are at one IoU, and the others are averaged over
    THRESHOLDS. `ar1`, `ar10` and `ar100` allow so many detections of a class on an image. The
    small, medium and large ones count only objects of that size.
    """

    ap: float | None
    ap50: float | None
    ap75: float | None
    ap_small: float | None
    ap_medium: float | None
    ap_large: float | None
    ar1: float | None
    ar10: float | None
    ar100: float | None
    ar_small: float | None
    ar_medium: float | None
    ar_large: float | None
    classes: dict[str, float | None]
    """The `ap` of each class, by name."""
    best_confidence: float | None
    """The minimum confidence that gives the highest F1 at the comparison's IoU."""
    best_f1: float | None
    """The F1 at that confidence, over all detections however many an image has."""
    ap_uncapped: float | None
    """`ap` over all detections, without COCO's cap of 100 for each class and image."""
    notes: Sequence[str]
    """Sentences on why these numbers may differ from what the user expects."""

    def as_dict(self) -> dict[str, Any]:
        """Returns every field but the notes, ready for JSON."""
        return {name: value for name, value in asdict(self).items() if name != "notes"}


class Outcomes(NamedTuple):
    """How each detection fared in COCO's matching.

    This depends on its own image alone, so the outcomes of separate images can be joined, which
    their APs cannot.
    """

    hit: greedy.Settings
    """Each detection's bit mask of the settings in which it is a true positive. A setting is one
    IoU threshold with one range of sizes."""
    counts: greedy.Settings
    """Each detection's bit mask of the settings in which it is not ignored."""
    rank: Indices
    """Each detection's rank by confidence in its image and class, from 0 and capped at 100."""
    meets_id_zero: bool
    """Whether a detection overlaps a COCO annotation with the id 0, which pycocotools
    mishandles."""


def average_precision(
    alignment: Alignment, criteria: Criteria, match: Matcher
) -> tuple[AveragePrecision, Outcomes]:
    """Computes COCO's numbers for the candidate, and returns them with each detection's outcome.

    Of the criteria, `iou` is the threshold for the best F1, and the others play no part. Raises if
    a candidate box has no confidence.
    """
    reference, detections, classes = (
        alignment.reference,
        alignment.candidate,
        len(alignment.classes),
    )
    if unscored := int(np.isnan(detections.confidence).sum()):
        raise AnnotationError(
            f"AP ranks boxes by confidence, and {unscored:,} of the {len(detections):,} in "
            f"{detections.source} have none. Give a model's output as the candidate, or "
            "leave out --ap."
        )
    by_class = _by_class_and_confidence(alignment)
    by_image = by_class[stable_order(detections.image[by_class])]
    rank, priority = np.empty((2, len(detections)), np.int32)
    rank[by_image] = rank_in_run(
        (detections.image.astype(np.int64) * classes + detections.label)[by_image]
    )
    priority[by_class] = np.arange(len(detections))

    thresholds = np.append(THRESHOLDS, criteria.iou)
    options = compare_options(alignment.box_format, thresholds.min())
    edges = match.overlaps(options, reference.labelled, detections.labelled, alignment.images.name)
    object_counts = _where_objects_count(reference)
    met = greedy.settings_met(edges, thresholds, reference, detections)
    hit, matched = greedy.match_greedily(edges, met, object_counts, reference, priority)
    counts = hit | ~matched & greedy.settings_of_size(
        rounded_areas(detections.coordinates, alignment.box_format)
    )
    met_rows = edges.columns[reference.ids[edges.columns] == 0]
    meets_id_zero = reference.area is not None and (~np.isnan(reference.area[met_rows])).any()
    ranks = rank.clip(max=MOST_DETECTIONS[-1]).astype(np.int8)
    outcomes = Outcomes(hit, counts, ranks, bool(meets_id_zero))
    return _summary(alignment, outcomes, object_counts, by_class), outcomes


def combined_precision(
    stack: Stack, parts: Sequence[Outcomes]
) -> tuple[AveragePrecision, Outcomes]:
    """Computes COCO's numbers for several comparisons together, from the outcomes of each.

    `stack` holds their alignments as one. The joined outcomes are returned too.
    """
    *columns, meets_id_zero = zip(*parts, strict=True)
    hit, counts, rank = map(stack.by_candidate, columns)
    whole, outcomes = stack.alignment, Outcomes(hit, counts, rank, any(meets_id_zero))
    return _summary(
        whole, outcomes, _where_objects_count(whole.reference), _by_class_and_confidence(whole)
    ), outcomes


def _where_objects_count(reference: Side) -> greedy.Settings:
    """Returns for each reference box the bit mask of the settings in which it must be found.

    These are the settings whose size range holds its area. A crowd counts in none.
    """
    areas = rounded_areas(reference.coordinates, reference.geometry.box_format)
    if reference.area is not None:
        areas = np.where(np.isnan(reference.area), areas, reference.area)
    return greedy.settings_of_size(areas) * ~reference.crowd


def _summary(
    alignment: Alignment, outcomes: Outcomes, object_counts: greedy.Settings, by_class: Indices
) -> AveragePrecision:
    """Reduces the detections' outcomes to COCO's numbers.

    `object_counts` has the bit mask of the settings in which each reference box counts, and
    `by_class` lists the detections by class and then by falling confidence.
    """
    reference, detections, classes = (
        alignment.reference,
        alignment.candidate,
        len(alignment.classes),
    )
    hit, counts, rank, meets_id_zero = outcomes
    ranks = rank[by_class]
    is_within_cap = ranks < MOST_DETECTIONS[-1]
    uncapped = hit[by_class], counts[by_class]
    capped = uncapped if is_within_cap.all() else [one * is_within_cap for one in uncapped]
    hits, counted, objects = (_by_size_range(one) for one in (*capped, object_counts))
    objects = [
        np.bincount(reference.label.compress(one != 0), minlength=classes) for one in objects
    ]
    if not alignment.images.in_pixels[reference.image].all():  # Without pixels, no box has a size.
        objects[1:] = [0 * one for one in objects[1:]]
    bounds = np.append(0, np.bincount(detections.label, minlength=classes).cumsum())
    (precision, recalls), *by_size = (
        _curves(*size_range, bounds, ranks)
        for size_range in zip(hits, counted, objects, strict=True)
    )
    is_hit, is_counted = (
        _has_bit(_by_size_range(one)[0], len(THRESHOLDS)) for one in (hit, counts)
    )
    confidence, f1 = _best_threshold(
        detections.confidence, is_hit, is_counted, int(objects[0].sum())
    )
    notes = [_id_zero_note(reference)] if meets_id_zero else []
    without_cap = precision
    if beyond := int((~is_within_cap).sum()):
        all_hits, all_counted = (_by_size_range(one)[0] for one in uncapped)
        without_cap, _ = _curves(all_hits, all_counted, objects[0], bounds, ranks)
        notes.append(
            f"COCO's AP takes only the {MOST_DETECTIONS[-1]} most confident boxes of a class on an "
            f"image, which leaves out {beyond:,}. "
            f"Without that cap, AP is {_mean(without_cap) or 0:.4f}."
        )
    sizes = dict(zip(SIZES, by_size, strict=True))
    return AveragePrecision(
        ap=_mean(precision),
        ap50=_mean(precision[0]),
        ap75=_mean(precision[5]),
        **{f"ap_{size}": _mean(one[0]) for size, one in sizes.items()},
        **{f"ar{most}": _mean(one) for most, one in zip(MOST_DETECTIONS, recalls, strict=True)},
        **{f"ar_{size}": _mean(one[1][-1]) for size, one in sizes.items()},
        classes=dict(zip(alignment.classes, map(_mean, precision.T), strict=True)),
        best_confidence=confidence,
        best_f1=f1,
        ap_uncapped=_mean(without_cap),
        notes=notes,
    )


def _by_class_and_confidence(alignment: Alignment) -> Indices:
    """Returns the candidate's rows, sorted by class and then by falling confidence.

    Ties go by the image's id and then by the order in the file, as in pycocotools.
    """
    detections = alignment.candidate
    ids = alignment.images.coco_id
    image_rank = np.arange(len(alignment.images))
    if ids is not None:
        image_rank = np.argsort(np.argsort(ids, kind="stable"))
    order = stable_order(detections.position)
    order = order[stable_order(image_rank[detections.image[order]])]
    order = order[stable_order(np.unique(-detections.confidence, return_inverse=True)[1][order])]
    return np.asarray(order[stable_order(detections.label[order])])


def _by_size_range(settings: greedy.Settings) -> list[Array]:
    """Splits 64-bit masks into four arrays of 16-bit masks: all sizes, small, medium and large."""
    return list(settings.view(np.uint16).reshape(-1, len(greedy.RANGES)).T)


def _curves(
    hit: Array, counts: Array, objects: Indices, bounds: Indices, rank: Indices
) -> tuple[Floats, Floats]:
    """Returns AP as thresholds×classes, and recall as caps×thresholds×classes, for one size range.

    `hit` and `counts` have a bit for each threshold at which a detection is a true positive, and is
    not ignored. `objects` counts each class's reference boxes, and a class with none gets NaN.
    `bounds` divides the sorted detections by class, and `rank` is as in `Outcomes`.
    """
    rows = np.flatnonzero(counts != 0)
    hit, counts, rank = hit[rows], counts[rows], rank[rows]
    bounds = rows.searchsorted(bounds)
    needed = curves.hits_for_recalls(objects)
    precision = np.empty((len(THRESHOLDS), len(objects)))
    found = np.empty((len(MOST_DETECTIONS), *precision.shape))
    for bit in range(len(THRESHOLDS)):
        hits = np.flatnonzero(_has_bit(hit, bit))
        precision[bit] = curves.mean_precisions(hits, _has_bit(counts, bit), bounds, needed)
        ranks = rank[hits]
        found[:, bit] = [
            np.diff(hits.compress(ranks < most).searchsorted(bounds)) for most in MOST_DETECTIONS
        ]
    total = np.where(objects > 0, objects, np.nan)
    return precision + 0 * total, found / total


def _has_bit(masks: Array, bit: int) -> Mask:
    """Tells for each bit mask whether the bit with this index is set."""
    return np.asarray(masks & (1 << bit) != 0)


def _best_threshold(
    confidence: Floats, is_hit: Mask, is_counted: Mask, objects: int
) -> tuple[float | None, float | None]:
    """Returns the minimum confidence that gives the highest F1, and that F1.

    The arrays have a value for each detection, and `objects` is the number of reference boxes. Both
    results are None if there is no true positive.
    """
    if not is_hit.any():
        return None, None
    cuts, counted = (np.sort(confidence.compress(one)) for one in (is_hit, is_counted))
    hits, kept = (len(one) - one.searchsorted(cuts) for one in (cuts, counted))
    f1 = 2 * hits / (kept + objects)
    return float(cuts[f1.argmax()]), float(f1.max())


def _mean(values: Floats) -> float | None:
    """Returns the mean of the values that are not NaN, or None if there are none."""
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else None


def _id_zero_note(reference: Side) -> str:
    """Returns the note on why pycocotools gives a lower AP if an annotation's id is 0."""
    return (
        f"An annotation of {reference.source} has the id 0. pycocotools takes a match with it for "
        "none, and so gives a lower AP until the ids start at 1."
    )
