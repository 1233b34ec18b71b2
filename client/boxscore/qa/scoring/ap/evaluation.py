"""Computes the average precision of two aligned sets, by the rules that the options name."""

from collections.abc import Sequence
from dataclasses import fields
from functools import partial

import numpy as np

from boxscore.core.parallel import in_parallel
from boxscore.core.types import Floats, Indices
from boxscore.core.wording import counted
from boxscore.errors import AnnotationError, InvalidRequestError, UnknownSizeError
from boxscore.qa.alignment import Alignment
from boxscore.qa.alignment.coordinates.pixels import counting_end_pixels
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.alignment.pooling.stacking import Stack
from boxscore.qa.scoring.ap import coco, voc
from boxscore.qa.scoring.ap.curves import RECALLS, Hits, best_threshold, has_bit, hits_for_recalls
from boxscore.qa.scoring.ap.options import PrecisionOptions
from boxscore.qa.scoring.ap.ranking import Ranking
from boxscore.qa.scoring.ap.results import AveragePrecision, Curve, Outcomes
from boxscore.qa.scoring.ap.scores import OWN_IOU_BIT, Images, SortedOutcomes

_TWELVE = [one.name for one in fields(AveragePrecision)][:12]
"""The names of COCO's twelve numbers."""
_AS_VOC = "AP follows Pascal VOC's devkit, which counts both end pixels of each box."
_AS_DOTA = "AP follows DOTA's devkit for rotated boxes, so a match must exceed the IoU threshold."
_ID_ZERO = (
    "An annotation of {source} has the id 0. pycocotools takes a match with it for none, and so "
    "gives a lower AP until the ids start at 1."
)


def average_precision(
    alignment: Alignment, options: PrecisionOptions, iou: float, match: Matcher, is_dota: bool
) -> tuple[AveragePrecision, Outcomes]:
    """Computes the candidate's AP, and returns it with each detection's outcome.

    `iou` is the threshold for the curves, the best F1 and Pascal VOC's AP. `is_dota` says whether
    the reference was read from DOTA's files. Raises if a candidate box has no confidence.
    """
    detections = alignment.candidate
    if unscored := int(np.isnan(detections.confidence).sum()):
        raise AnnotationError(
            f"AP ranks boxes by confidence, and {unscored:,} of the {len(detections):,} in "
            f"{detections.source} have none. Give a model's output as the candidate, or "
            "leave out --ap."
        )
    if options.ap_protocol == "coco":
        outcomes, ranking = _match_as_coco(alignment, match, iou)
    else:
        is_dota = is_dota or detections.geometry.is_rotated
        outcomes, ranking = _match_as_voc(alignment, match, iou, is_dota)
    return _summary(alignment, options, outcomes, ranking), outcomes


def combined_precision(
    stack: Stack, options: PrecisionOptions, parts: Sequence[Outcomes]
) -> tuple[AveragePrecision, Outcomes]:
    """Computes the AP of several comparisons together, from the outcomes of each.

    `stack` holds their alignments as one. The joined outcomes are returned too.
    """
    *columns, each_notes = zip(*parts, strict=True)
    notes = list(dict.fromkeys(note for own in each_notes for note in own))
    if _AS_VOC in notes and _AS_DOTA in notes:
        raise InvalidRequestError(
            "Some reports have rotated boxes and others have none, so their AP followed DOTA's "
            "rules in some and Pascal VOC's in others. Compare all the images in one call."
        )
    hit, counts, rank = map(stack.by_candidate, columns)
    whole, outcomes = stack.alignment, Outcomes(hit, counts, rank, notes)
    return _summary(whole, options, outcomes, _images(whole).ranking()), outcomes


def _images(alignment: Alignment) -> Images:
    """Returns what is scored. Ties go by COCO's id of the image, as in pycocotools."""
    ids = alignment.images.coco_id
    image_rank = np.arange(len(alignment.images))
    if ids is not None:
        image_rank = np.argsort(np.argsort(ids, kind="stable"))
    sides = alignment.reference, alignment.candidate
    return Images(*sides, len(alignment.classes), alignment.images.name, image_rank)


def _match_as_coco(alignment: Alignment, match: Matcher, iou: float) -> tuple[Outcomes, Ranking]:
    """Matches by COCO's rules, and notes if pycocotools would miss one of the matches."""
    reference, thresholds = alignment.reference, np.insert(coco.THRESHOLDS, OWN_IOU_BIT, iou)
    outcomes, ranking, overlapped = coco.match(_images(alignment), match, thresholds)
    if alignment.images.coco_id is None or reference.area is None:
        return outcomes, ranking
    if np.isnan(reference.area[overlapped[reference.ids[overlapped] == 0]]).all():
        return outcomes, ranking
    return outcomes._replace(notes=[_ID_ZERO]), ranking


def _match_as_voc(
    alignment: Alignment, match: Matcher, iou: float, is_dota: bool
) -> tuple[Outcomes, Ranking]:
    """Matches as Pascal VOC's devkit does, or as DOTA's does, and notes which."""
    reference, detections = alignment.reference, alignment.candidate
    if not is_dota and not alignment.is_inclusive:
        for image in reference.image[~alignment.images.in_pixels[reference.image]][:1].tolist():
            raise UnknownSizeError(
                "Pascal VOC's AP counts both end pixels of each box, but the boxes of "
                f"{alignment.images.name[image]} are fractions of an image whose size is unknown. "
                "Give --images or --image-size (images= or image_size= in Python)."
            )
        reference, detections = map(counting_end_pixels, (reference, detections))
    images = _images(alignment)._replace(reference=reference, detections=detections)
    outcomes, ranking = voc.match(images, match, iou, is_strict=is_dota)
    return outcomes._replace(notes=[_AS_DOTA if is_dota else _AS_VOC]), ranking


def _summary(
    alignment: Alignment, options: PrecisionOptions, outcomes: Outcomes, ranking: Ranking
) -> AveragePrecision:
    """Reduces the detections' outcomes to the numbers and curves of a report."""
    reference, detections = alignment.reference, alignment.candidate
    protocol, cap = options
    notes = [note.format(source=reference.source) for note in outcomes.notes]
    uncapped = SortedOutcomes.of(outcomes, ranking)
    capped = uncapped.capped(cap)
    if protocol == "coco":
        objects, *by_size = coco.count_objects(reference, ranking.classes)
        if not alignment.images.in_pixels[reference.image].all():
            by_size = []  # Without pixels, no box has a size.
        score = partial(coco.score, capped, [objects, *by_size])
        score_all_sizes = partial(coco.score, objects=[objects])
    else:
        objects = voc.count_objects(reference, ranking.classes)
        score_all_sizes = partial(voc.score, objects=objects, at_eleven_recalls=protocol == "voc07")
        score = partial(score_all_sizes, capped)
        if difficult := len(reference) - int(objects.sum()):
            notes.append(f"AP leaves out {counted(difficult, 'object')} marked difficult or crowd.")

    def at_own_iou() -> tuple[float | None, float | None, dict[str, Curve]]:
        """Returns the confidence with the best F1, that F1, and the curves."""
        confidences = detections.confidence.take(ranking.order)
        is_hit, is_counted = (has_bit(one, OWN_IOU_BIT) for one in (uncapped.hit, uncapped.counts))
        best = best_threshold(confidences, is_hit, is_counted, int(objects.sum()))
        is_within_cap = uncapped.rank < cap
        hits = Hits.of(is_hit & is_within_cap, is_counted & is_within_cap, ranking.bounds)
        return *best, _curves(alignment.classes, hits, objects, confidences)

    scores, (confidence, f1, curves) = in_parallel(score, at_own_iou)
    without_cap = scores.numbers["ap"]
    if beyond := int((outcomes.rank >= cap).sum()):
        without_cap = score_all_sizes(uncapped).numbers["ap"]
        notes.append(
            f"AP takes only the {cap:,} most confident boxes of a class on an image, which leaves "
            f"out {beyond:,}. Without that cap, AP is {without_cap or 0:.4f}. "
            "--max-detections sets the cap."
        )
    return AveragePrecision(
        **{name: scores.numbers.get(name) for name in _TWELVE},
        classes={
            name: None if np.isnan(one) else one
            for name, one in zip(alignment.classes, scores.ap.tolist(), strict=True)
        },
        best_confidence=confidence,
        best_f1=f1,
        ap_uncapped=without_cap,
        notes=notes,
        options=options,
        curves=curves,
    )


def _curves(
    classes: Sequence[str], hits: Hits, objects: Indices, confidences: Floats
) -> dict[str, Curve]:
    """Returns the curve of each class that has objects. `confidences` are in ranked order."""
    needed = hits_for_recalls(objects, RECALLS)
    precision = hits.precisions(needed)
    confidence = np.append(confidences, np.nan)[hits.rows_reaching(needed)]
    return {
        classes[at]: Curve(precision[at], RECALLS.copy(), confidence[at])
        for at in np.flatnonzero(objects).tolist()
    }
