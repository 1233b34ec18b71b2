"""Non-maximum suppression (NMS): keeps the best of each cluster of overlapping boxes."""

from functools import cache

import numpy as np

from boxscore.core import limits
from boxscore.core.layouts import LAYOUTS
from boxscore.core.nms import NmsJob, NmsOptions
from boxscore.core.options import MatrixOptions
from boxscore.core.search_bounds import is_bounded, search_intervals
from boxscore.core.types import Floats, Indices
from boxscore.core.vocabulary import FAMILIES, INVALID
from boxscore.errors import InvalidBoxError, TooLargeError
from boxscore_server.engine.cpu import index, interval_tree, ordering, stages, suppression
from boxscore_server.engine.cpu.worker import CpuWorker
from boxscore_server.engine.validation import explain

_SLACK = 2e-6
"""A margin on the threshold that is larger than any score's rounding error."""


def suppress(job: NmsJob, _cpu: CpuWorker | None = None) -> Indices:
    """Returns the indices of the boxes that NMS keeps, highest score first.

    It uses one thread, and takes a worker only because every function in `CPU_ONLY` does.
    Raises `InvalidBoxError` for an invalid box or a NaN score, and `TooLargeError` after
    `limits.NMS_STEPS` steps.
    """
    options, boxes = job.options, np.ascontiguousarray(job.boxes, np.float64)
    intervals = _plain_intervals(boxes, options)
    if intervals is None:
        intervals = _checked_intervals(job, boxes)
    ranking = _ranking(np.ascontiguousarray(job.scores, np.float64))
    if options.threshold >= 1:  # No score is above 1, and a pile would be scored all against all.
        return ranking
    order = ordering.spatial_order()(intervals, job.groups)
    tree = interval_tree.build_tree()(intervals, job.groups, order)
    scratch = np.empty(suppression.SCRATCH_SHAPE, np.intp)
    scoring = *_stages(options.format, options.metric), options.nwd_scale, options.threshold
    rank = kept = all_steps = 0
    while True:
        rank, kept, steps = suppression.suppress()(
            *scoring, boxes, order, *tree, scratch, ranking, rank, kept
        )
        if rank == job.size:
            return ranking[:kept].copy()
        job.raise_if_stopped()
        if (all_steps := all_steps + steps) > limits.NMS_STEPS:
            raise TooLargeError(
                f"NMS would take over {limits.NMS_STEPS:,} steps, which is the limit, because "
                "many boxes lie close together and are all kept; lower the threshold, or drop "
                "the boxes with low scores first"
            )


@cache
def _stages(box_format: str, metric: str) -> tuple[int, int]:
    """Returns the addresses of the stages that measure pairs of boxes, and that score them."""
    return stages.measure(box_format), stages.score(metric, FAMILIES[box_format].axes)


def _ranking(scores: Floats) -> Indices:
    """Returns the indices of the scores from the highest down. Ties go to the lower index."""
    ranking = np.empty(len(scores), np.int64)
    if not suppression.write_rank_keys()(scores, ranking):
        raise InvalidBoxError("scores", int(np.isnan(scores).argmax()), "is NaN")
    ranking.sort()
    if suppression.read_rank_keys()(scores, ranking):
        return ranking
    return ranking.take(np.argsort(-scores.take(ranking), kind="stable"))


def _plain_intervals(boxes: Floats, options: NmsOptions) -> Floats | None:
    """Returns the search intervals of plain upright boxes under IoU or DIoU, and otherwise None."""
    layout, share = LAYOUTS[options.format], options.threshold - _SLACK
    if layout.has_angle or options.metric not in ("iou", "diou") or share <= 0:
        return None
    intervals = np.empty((2, ordering.AXES, len(boxes)))
    meanings = layout.has_sizes, layout.is_centred, float(layout.is_inclusive)
    are_plain = suppression.write_plain_intervals()(boxes, *meanings, share, intervals)
    return intervals if are_plain else None


def _checked_intervals(job: NmsJob, boxes: Floats) -> Floats:
    """Returns the search intervals of the job's boxes, given as float64. An invalid one raises."""
    box_format, metric, threshold, nwd_scale = job.options
    grades = index.grades_against_themselves(boxes, box_format)
    if (first := grades.tobytes().find(INVALID)) >= 0:
        raise InvalidBoxError("boxes", first, explain(job.boxes[first], box_format))
    search = MatrixOptions(box_format, metric, "raise", nwd_scale, threshold, None)
    # Only the two metrics of Gaussians can be above 0 for boxes that do not overlap.
    if is_bounded(search) or (threshold >= 0 and metric not in ("nwd", "probiou")):
        intervals = search_intervals(boxes, search)
    else:
        intervals = np.empty((2, ordering.AXES, len(boxes)))
        intervals[0], intervals[1] = -np.inf, np.inf
    index.leave_out_hopeless(intervals, grades, metric, must_be_positive=threshold >= 0)
    return intervals
