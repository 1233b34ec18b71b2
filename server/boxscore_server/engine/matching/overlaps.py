"""Finds the boxes that overlap within each image.

Rows are candidates, and columns are references.
"""

import math

import numpy as np

from boxscore.core import limits
from boxscore.core.jobs import CompareJob, LabelledBoxes, OverlapJob, image_groups
from boxscore.core.options import TOLERANCE, matrix_options
from boxscore.core.results import SparseScores
from boxscore.core.types import Floats, Indices, Mask
from boxscore.errors import TooLargeError
from boxscore_server.engine.cpu.search import search
from boxscore_server.engine.cpu.worker import CpuWorker
from boxscore_server.engine.matching.edges import grown

_ANY_OVERLAP = math.nextafter(TOLERANCE, 1)
"""The lowest threshold that a score of 0 does not meet, given the tolerance of thresholds."""


class OverlapFinder:
    """The searches for overlapping boxes within the images of one job."""

    def __init__(self, job: CompareJob | OverlapJob, threads: int) -> None:
        self._job, self._threads = job, threads

    def of_any_label(self, threshold: float) -> SparseScores:
        """Returns the pairs within each image that reach this IoU, whatever their classes."""
        job = self._job
        sides = job.candidate.boxes, job.reference.boxes
        return self._search(job.options.format, "iou", threshold, *sides, job.groups)

    def near(
        self, metric: str, threshold: float, side: LabelledBoxes, chosen: Mask, among: Mask
    ) -> SparseScores:
        """Returns the pairs of `near_any_label` whose two boxes have the same class."""
        edges = self.near_any_label(metric, threshold, side, chosen, among)
        return edges.take(side.label[edges.rows] == self._job.reference.label[edges.columns])

    def near_any_label(
        self,
        metric: str,
        threshold: float,
        side: LabelledBoxes,
        chosen: Mask,
        among: Mask,
        grow_by: float | None = None,
    ) -> SparseScores:
        """Returns the pairs within each image that score at least `threshold` by `metric`.

        Rows are the boxes of `side` that the mask `chosen` marks, and columns are the references
        that the mask `among` marks. With `grow_by`, the boxes are `grown` by so many pixels first.
        """
        reference, box_format = self._job.reference, self._job.options.format
        rows, columns = np.flatnonzero(chosen), np.flatnonzero(among)
        if not len(rows) or not len(columns):
            return SparseScores(rows[:0], columns[:0], np.empty(0))
        groups = image_groups(side.image[rows], reference.image[columns])
        pred, target = side.boxes.take(rows, axis=0), reference.boxes.take(columns, axis=0)
        if grow_by is not None:
            pred, target = (grown(boxes, box_format, grow_by) for boxes in (pred, target))
            box_format = "xyxy"
        found = self._search(box_format, metric, threshold, pred, target, groups)
        return SparseScores(rows[found.rows], columns[found.columns], found.scores)

    def _search(
        self,
        box_format: str,
        metric: str,
        threshold: float,
        pred: Floats,
        target: Floats,
        groups: Indices,
    ) -> SparseScores:
        """Returns the pairs that meet the threshold within each image.

        `groups` gives each image's rows in `pred` and `target`. Too many pairs raise
        `TooLargeError`.
        """
        options = matrix_options(box_format, metric, threshold=threshold)
        try:
            return search(
                options, pred, target, groups, self._threads, check=self._job.raise_if_stopped
            )
        except TooLargeError:
            raise TooLargeError(
                f"over {limits.MATRIX_VALUES:,} pairs of boxes overlap by {metric} {threshold:g}, "
                "which is the limit; remove piles of near-identical boxes first, with client.nms"
            ) from None


def find_overlaps(job: OverlapJob, cpu: CpuWorker) -> SparseScores:
    """Returns every candidate and reference of one image and class that meet the job's IoU.

    For a reference crowd, IoA is used in place of IoU.
    """
    finder, iou = OverlapFinder(job, cpu.threads), job.options.criteria.iou or _ANY_OVERLAP
    edges, crowds = finder.of_any_label(iou), job.reference.crowd
    if not (crowds.any() or job.candidate.label.any() or job.reference.label.any()):
        return edges
    alike = job.candidate.label[edges.rows] == job.reference.label[edges.columns]
    everyone = np.ones(len(job.candidate.boxes), bool)
    in_crowds = finder.near("ioa", iou, job.candidate, everyone, crowds)
    edges = edges.take(alike & ~crowds[edges.columns])
    return SparseScores.by_row([edges, in_crowds]) if len(in_crowds.rows) else edges
