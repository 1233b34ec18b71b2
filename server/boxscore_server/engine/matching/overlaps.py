"""Finds the boxes that overlap within each image.

Rows are candidates, and columns are references.
"""

import numpy as np

from boxscore.core import limits
from boxscore.core.jobs import CompareJob, LabelledBoxes, OverlapJob, image_groups
from boxscore.core.options import matrix_options
from boxscore.core.results import SparseScores
from boxscore.core.types import Floats, Indices, Mask
from boxscore.errors import TooLargeError
from boxscore_server.engine.cpu.search import search
from boxscore_server.engine.cpu.worker import CpuWorker


class OverlapFinder:
    """The searches for overlapping boxes within the images of one job."""

    def __init__(self, job: CompareJob | OverlapJob, threads: int) -> None:
        self._job, self._threads = job, threads

    def of_any_label(self) -> SparseScores:
        """Returns the pairs within each image that meet the job's IoU, whatever their classes."""
        job = self._job
        sides = job.candidate.boxes, job.reference.boxes
        return self._search("iou", job.options.iou, *sides, job.groups)

    def near(
        self, metric: str, threshold: float, side: LabelledBoxes, chosen: Mask, among: Mask
    ) -> SparseScores:
        """Returns the pairs of one image and class that score at least `threshold` by `metric`.

        Rows are the boxes of `side` that the mask `chosen` marks, and columns are the references
        that the mask `among` marks.
        """
        reference = self._job.reference
        rows, columns = np.flatnonzero(chosen), np.flatnonzero(among)
        if not len(rows) or not len(columns):
            return SparseScores(rows[:0], columns[:0], np.empty(0))
        groups = image_groups(side.image[rows], reference.image[columns])
        sides = side.boxes.take(rows, axis=0), reference.boxes.take(columns, axis=0)
        found = self._search(metric, threshold, *sides, groups)
        edges = SparseScores(rows[found.rows], columns[found.columns], found.scores)
        return edges.take(side.label[edges.rows] == reference.label[edges.columns])

    def _search(
        self, metric: str, threshold: float, pred: Floats, target: Floats, groups: Indices
    ) -> SparseScores:
        """Returns the pairs that meet the threshold within each image.

        `groups` gives each image's rows in `pred` and `target`. Too many pairs raise
        `TooLargeError`.
        """
        options = matrix_options(self._job.options.format, metric, threshold=threshold)
        try:
            return search(
                options, pred, target, groups, self._threads, check=self._job.raise_if_stopped
            )
        except TooLargeError:
            raise TooLargeError(
                f"over {limits.MATRIX_VALUES:,} pairs of boxes overlap by {metric} {threshold:g}, "
                "which is the limit; remove piles of near-identical boxes, as NMS does"
            ) from None


def find_overlaps(job: OverlapJob, cpu: CpuWorker) -> SparseScores:
    """Returns every candidate and reference of one image and class that meet the job's IoU.

    For a reference crowd, IoA is used in place of IoU.
    """
    finder = OverlapFinder(job, cpu.threads)
    edges, crowds = finder.of_any_label(), job.reference.crowd
    alike = job.candidate.label[edges.rows] == job.reference.label[edges.columns]
    everyone = np.ones(len(job.candidate.boxes), bool)
    in_crowds = finder.near("ioa", job.options.iou, job.candidate, everyone, crowds)
    edges = edges.take(alike & ~crowds[edges.columns])
    return SparseScores.by_row([edges, in_crowds]) if len(in_crowds.rows) else edges
