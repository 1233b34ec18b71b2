"""From two aligned sets to COCO's twelve numbers."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from boxscore.core.options import compare_options
from boxscore.core.runs import rank_in_run
from boxscore.core.sorting import stable_order
from boxscore.core.types import Array, Floats, Indices, Mask
from boxscore.errors import AnnotationError
from boxscore.qa.alignment import Alignment, Side
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.alignment.pooling.stacking import Stack
from boxscore.qa.scoring.ap import curves, greedy
from boxscore.qa.scoring.ap.sizes import SIZES, rounded_areas

THRESHOLDS = np.linspace(0.5, 0.95, 10)
MOST_DETECTIONS = (1, 10, 100)
"""Of one class in one image."""


@dataclass(frozen=True)
class AveragePrecision:
    """A number is None where no object counts for it."""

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
    """`ap` by class."""
    best_confidence: float | None
    """The minimum confidence that gives the highest F1 at the comparison's IoU."""
    best_f1: float | None
    """The F1 at that confidence, over all detections however many an image has."""
    ap_uncapped: float | None
    """`ap` over all detections, without COCO's cap of 100 for each class and image."""
    notes: Sequence[str]

    def as_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "notes"}


class Outcomes(NamedTuple):
    """How each detection fared. That depends on its image alone, which AP itself does not."""

    hit: greedy.Settings
    counts: greedy.Settings
    place: Indices
    """Its rank in its image and class, up to the last of MOST_DETECTIONS."""
    meets_id_zero: bool


def average_precision(
    alignment: Alignment, iou: float, match: Matcher
) -> tuple[AveragePrecision, Outcomes]:
    truth, found, classes = alignment.reference, alignment.candidate, len(alignment.classes)
    if unsure := int(np.isnan(found.confidence).sum()):
        raise AnnotationError(
            f"AP ranks boxes by confidence, and {unsure:,} of the {len(found):,} in {found.source} "
            "have none. Give a model's output as the candidate, or leave out --ap."
        )
    by_class = _ranked(alignment)
    by_image = by_class[stable_order(found.image[by_class])]
    place, turn = np.empty((2, len(found)), np.int32)
    place[by_image] = rank_in_run((found.image.astype(np.int64) * classes + found.label)[by_image])
    turn[by_class] = np.arange(len(found))

    thresholds = np.append(THRESHOLDS, iou)
    options = compare_options(alignment.box_format, thresholds.min())
    edges = match.overlaps(options, truth.labelled, found.labelled, alignment.images.name)
    wanted = _wanted(truth)
    met = greedy.settings_met(edges, thresholds, truth, found)
    hit, matched = greedy.match_greedily(edges, met, wanted, truth, turn)
    counts = hit | ~matched & greedy.settings_of_size(rounded_areas(found.geometry))
    met_rows = edges.columns[truth.ids[edges.columns] == 0]
    meets_id_zero = truth.area is not None and (~np.isnan(truth.area[met_rows])).any()
    places = place.clip(max=MOST_DETECTIONS[-1]).astype(np.int8)
    outcomes = Outcomes(hit, counts, places, bool(meets_id_zero))
    return _summary(alignment, outcomes, wanted, by_class), outcomes


def combined_precision(
    stack: Stack, parts: Sequence[Outcomes]
) -> tuple[AveragePrecision, Outcomes]:
    """`average_precision` of the whole, from the outcomes of its parts."""
    *columns, meets_id_zero = zip(*parts, strict=True)
    hit, counts, place = map(stack.by_candidate, columns)
    whole, outcomes = stack.alignment, Outcomes(hit, counts, place, any(meets_id_zero))
    return _summary(whole, outcomes, _wanted(whole.reference), _ranked(whole)), outcomes


def _wanted(truth: Side) -> greedy.Settings:
    """Where each object counts."""
    areas = rounded_areas(truth.geometry)
    if truth.area is not None:
        areas = np.where(np.isnan(truth.area), areas, truth.area)
    return greedy.settings_of_size(areas) * ~truth.crowd


def _summary(
    alignment: Alignment, outcomes: Outcomes, wanted: greedy.Settings, by_class: Indices
) -> AveragePrecision:
    truth, found, classes = alignment.reference, alignment.candidate, len(alignment.classes)
    hit, counts, place, meets_id_zero = outcomes
    places = place[by_class]
    is_within_cap = places < MOST_DETECTIONS[-1]
    uncapped = hit[by_class], counts[by_class]
    capped = uncapped if is_within_cap.all() else [one * is_within_cap for one in uncapped]
    hits, counted, objects = (_lanes(one) for one in (*capped, wanted))
    objects = [np.bincount(truth.label.compress(one != 0), minlength=classes) for one in objects]
    if not alignment.images.in_pixels[truth.image].all():  # Without pixels, no box has a size.
        objects[1:] = [0 * one for one in objects[1:]]
    bounds = np.append(0, np.bincount(found.label, minlength=classes).cumsum())
    (precision, recalls), *by_size = (
        _curves(*lane, bounds, places) for lane in zip(hits, counted, objects, strict=True)
    )
    is_hit, is_counted = (_has(_lanes(one)[0], len(THRESHOLDS)) for one in (hit, counts))
    confidence, f1 = _best_cut(found.confidence, is_hit, is_counted, int(objects[0].sum()))
    notes = [_id_zero_note(truth)] if meets_id_zero else []
    without_cap = precision
    if beyond := int((~is_within_cap).sum()):
        all_hits, all_counted = (_lanes(one)[0] for one in uncapped)
        without_cap, _ = _curves(all_hits, all_counted, objects[0], bounds, places)
        notes.append(
            f"COCO's AP takes only the {MOST_DETECTIONS[-1]} surest boxes of a class on an image, "
            f"which leaves out {beyond:,}. Without that cap, AP is {_mean(without_cap) or 0:.4f}."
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


def _ranked(alignment: Alignment) -> Indices:
    """By class, and surest first. Ties go by the image's id, and then by the place in the file."""
    found = alignment.candidate
    ids = alignment.images.coco_id
    image_rank = np.arange(len(alignment.images))
    if ids is not None:
        image_rank = np.argsort(np.argsort(ids, kind="stable"))
    order = stable_order(found.position)
    order = order[stable_order(image_rank[found.image[order]])]
    order = order[stable_order(np.unique(-found.confidence, return_inverse=True)[1][order])]
    return np.asarray(order[stable_order(found.label[order])])


def _lanes(settings: greedy.Settings) -> list[Array]:
    return list(settings.view(np.uint16).reshape(-1, len(greedy.RANGES)).T)


def _curves(
    hit: Array, counts: Array, objects: Indices, bounds: Indices, place: Indices
) -> tuple[Floats, Floats]:
    """AP by threshold and class, and the same of recall for each of MOST_DETECTIONS, in one range.

    `bounds` divides the detections by class. A class with no object has NaN.
    """
    rows = np.flatnonzero(counts != 0)
    hit, counts, place = hit[rows], counts[rows], place[rows]
    bounds = rows.searchsorted(bounds)
    needed = curves.hits_for_recalls(objects)
    precision = np.empty((len(THRESHOLDS), len(objects)))
    found = np.empty((len(MOST_DETECTIONS), *precision.shape))
    for bit in range(len(THRESHOLDS)):
        hits = np.flatnonzero(_has(hit, bit))
        precision[bit] = curves.mean_precisions(hits, _has(counts, bit), bounds, needed)
        places = place[hits]
        found[:, bit] = [
            np.diff(hits.compress(places < most).searchsorted(bounds)) for most in MOST_DETECTIONS
        ]
    total = np.where(objects > 0, objects, np.nan)
    return precision + 0 * total, found / total


def _has(lane: Array, bit: int) -> Mask:
    return np.asarray(lane & (1 << bit) != 0)


def _best_cut(
    confidence: Floats, is_hit: Mask, counts: Mask, objects: int
) -> tuple[float | None, float | None]:
    """The best cut is at a hit's confidence, and takes all that tie with it."""
    if not is_hit.any():
        return None, None
    cuts, counted = (np.sort(confidence.compress(one)) for one in (is_hit, counts))
    hits, kept = (len(one) - one.searchsorted(cuts) for one in (cuts, counted))
    f1 = 2 * hits / (kept + objects)
    return float(cuts[f1.argmax()]), float(f1.max())


def _mean(values: Floats) -> float | None:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else None


def _id_zero_note(truth: Side) -> str:
    return (
        f"An annotation of {truth.source} has the id 0. pycocotools takes a match with it for "
        "none, and so gives a lower AP until the ids start at 1."
    )
