"""The peers of `merge` and `check`, each with its input made ready beforehand."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from boxscore import AnnotationSet
from boxscore.core.types import Array, Floats, Indices


class Fused(NamedTuple):
    image: Indices
    label: Indices
    boxes: Floats
    score: Floats


def boxes_fusion(team: AnnotationSet, iou: float) -> Callable[[], Fused]:
    """ensemble-boxes' weighted boxes fusion. Its score is the share of the annotators."""
    from ensemble_boxes import weighted_boxes_fusion

    scale = team.boxes.max()
    inputs = [
        (
            [team.boxes[rows].clip(0) / scale for rows in works],
            [np.ones(len(rows)) for rows in works],
            [team.label[rows] for rows in works],
        )
        for works in _works(team)
    ]

    def fuse() -> Fused:
        with warnings.catch_warnings(action="ignore"):
            found = [weighted_boxes_fusion(*one, iou_thr=iou) for one in inputs]
        return _joined([(boxes * scale, scores, labels) for boxes, scores, labels in found])

    return fuse


def intersect_merge(team: AnnotationSet, iou: float) -> Fused:
    """Datumaro's, which CVAT uses. It gets an image at a time, with those who did it."""
    import datumaro
    from datumaro.components.merge.intersect_merge import IntersectMerge

    def dataset(rows: Indices) -> Any:
        xywh = np.hstack([team.boxes[rows, :2], team.boxes[rows, 2:] - team.boxes[rows, :2]])
        boxes = zip(xywh.tolist(), team.label[rows].tolist(), strict=True)
        drawn = [datumaro.Bbox(*box, label=label) for box, label in boxes]
        item = datumaro.DatasetItem("image", annotations=drawn)
        return datumaro.Dataset.from_iterable([item], categories=list(team.classes))

    found = []
    for works in _works(team):
        merger = IntersectMerge(conf=IntersectMerge.Conf(pairwise_dist=iou))
        (item,) = merger.merge(list(map(dataset, works)))
        rows = [[*one.points, one.attributes["score"], one.label] for one in item.annotations]
        table = np.array(rows).reshape(-1, 6)
        found.append((table[:, :4], table[:, 4], table[:, 5]))
    return _joined(found)


def object_lab(
    checked: AnnotationSet, model: AnnotationSet, overlaps: bool
) -> Callable[[], Floats]:
    """cleanlab's suspicion of each image. The sets number their images and classes alike."""
    from cleanlab.object_detection.rank import get_label_quality_scores

    inputs = _object_lab_inputs(checked, model)
    options = {"overlapping_label_check": overlaps, "verbose": False}
    return lambda: 1 - get_label_quality_scores(*inputs, **options)


def object_lab_by_thresholds(checked: AnnotationSet, model: AnnotationSet) -> dict[str, Floats]:
    """Returns ObjectLab's suspicion of each image, for each pair of its confidence thresholds.

    By default only a confidence above 0.95 shows a missing box, which few detectors reach. cleanlab
    takes other thresholds only in its functions for each kind of error, so their scores are joined
    here as it joins them, by a geometric mean.
    """
    from cleanlab.internal.constants import ALPHA, TINY_VALUE
    from cleanlab.object_detection import rank

    shared = rank._get_valid_inputs_for_compute_scores(ALPHA, *_object_lab_inputs(checked, model))

    def log_quality(score_boxes: Callable[..., Any], **options: float) -> Any:
        scores = rank.pool_box_scores_per_image(score_boxes(auxiliary_inputs=shared, **options))
        return np.log(TINY_VALUE + scores)

    by_high = {
        high: log_quality(rank.compute_overlooked_box_scores, high_probability_threshold=high)
        + log_quality(
            rank.compute_swap_box_scores,
            high_probability_threshold=high,
            overlapping_label_check=False,
        )
        for high in (0.3, 0.5, 0.7, 0.85, 0.95)
    }
    by_low = {
        low: log_quality(rank.compute_badloc_box_scores, low_probability_threshold=low)
        for low in (0.1, 0.5, 0.8)
    }
    return {
        f"thresholds {low} and {high}": -(by_low[low] + by_high[high])
        for low in by_low
        for high in by_high
    }


def _object_lab_inputs(checked: AnnotationSet, model: AnnotationSet) -> tuple[list[Any], list[Any]]:
    """Returns the labels and the predictions of each image, in cleanlab's form."""
    labels = [
        {"bboxes": checked.boxes[rows], "labels": checked.label[rows]}
        for rows in _by_image(checked)
    ]
    scored, predictions = np.column_stack([model.boxes, model.confidence]), []
    for rows in _by_image(model):
        predictions.append(by_class := np.empty(len(checked.classes), object))
        for label in range(len(by_class)):
            by_class[label] = scored[rows[model.label[rows] == label]]
    return labels, predictions


def _by_image(annotations: AnnotationSet) -> list[Indices]:
    ends = np.bincount(annotations.image, minlength=len(annotations.images)).cumsum()
    return np.split(np.argsort(annotations.image, kind="stable"), ends[:-1])


def _works(team: AnnotationSet) -> Iterator[list[Indices]]:
    """Yields for each image the rows of each annotator."""
    assert team.annotator is not None
    for rows in _by_image(team):
        people = team.annotator[rows]
        yield [rows[people == person] for person in np.unique(people)] or [rows]


def _joined(by_image: list[tuple[Array, Array, Array]]) -> Fused:
    boxes, scores, labels = map(np.concatenate, zip(*by_image, strict=True))
    image = np.arange(len(by_image)).repeat([len(one[0]) for one in by_image])
    return Fused(image, labels.astype(int), boxes, scores)
