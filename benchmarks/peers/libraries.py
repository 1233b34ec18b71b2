"""Box libraries in process: for each job, every way they offer to do it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import fastbbox
import motrics
import numpy as np
import powerboxes
import shapely
import torch
from torchvision import ops

from benchmarks.boxes import Array
from benchmarks.peers import torchvision_ops
from benchmarks.timing import Entrant

DEFAULT_THREADS = torch.get_num_threads()

# Slices that keep torchvision's many temporaries in cache.
PAIRS_AT_ONCE = (32_768, 131_072)
ROWS_AT_ONCE = (32, 128)


def four_metrics(pred: Array, target: Array) -> list[Entrant]:
    def score(part: slice) -> Array:
        return torchvision_ops.four_metrics(pred[part], target[part])

    return _torchvision(score, len(pred), PAIRS_AT_ONCE, np.hstack)


def ciou_loss_and_gradient(pred: Array, target: Array) -> list[Entrant]:
    def differentiate(part: slice) -> tuple[Array, Array]:
        return torchvision_ops.ciou_loss_and_gradient(pred[part], target[part])

    def join(parts: list[tuple[Array, Array]]) -> tuple[Array, ...]:
        return tuple(np.concatenate(arrays) for arrays in zip(*parts, strict=True))

    return _torchvision(differentiate, len(pred), PAIRS_AT_ONCE, join)


def iou_matrix(pred: Array, target: Array) -> list[Entrant]:
    return [
        *_torchvision_matrix(ops.box_iou, pred, target),
        _powerboxes("parallel", partial(powerboxes.parallel_iou_distance, pred, target)),
        _powerboxes("serial", partial(powerboxes.iou_distance, pred, target)),
        Entrant("fastbbox", "", partial(fastbbox.bbox_overlaps, pred, target)),
    ]


def ciou_matrix(pred: Array, target: Array) -> list[Entrant]:
    """Two peers skip work on disjoint boxes. They still count, and are checked on the others."""
    overlap = fastbbox.bbox_overlaps(pred, target) > 0
    true_ciou = ops.complete_box_iou(torch.from_numpy(pred), torch.from_numpy(target)).numpy()
    return [
        *_torchvision_matrix(ops.complete_box_iou, pred, target),
        Entrant(
            "powerboxes",
            "gives 0 for disjoint boxes",
            partial(powerboxes.ciou_distance, pred, target),
            lambda distance: np.where(overlap, 1 - distance, true_ciou),
        ),
        Entrant(
            "fastbbox",
            "gives diou for disjoint boxes",
            partial(fastbbox.complete_iou, pred, target),
            lambda ciou: np.where(overlap, ciou, true_ciou),
        ),
    ]


def rotated_iou_matrix(pred: Array, target: Array) -> list[Entrant]:
    clockwise = [boxes * [1.0, 1, 1, 1, -1] for boxes in (pred, target)]
    radians = [(boxes * [1, 1, 1, 1, np.pi / 180]).astype(np.float32) for boxes in clockwise]
    return [
        *_torchvision_matrix(partial(ops.box_iou, fmt="cxcywhr"), pred, target),
        _powerboxes("parallel", partial(powerboxes.parallel_rotated_iou_distance, *clockwise)),
        _powerboxes("serial", partial(powerboxes.rotated_iou_distance, *clockwise)),
        Entrant("fastbbox", "", partial(fastbbox.bbox_overlaps_obb, *radians)),
    ]


def iou_3d(pred: Array, target: Array) -> list[Entrant]:
    """motrics scores one pair in each call. Its boxes are converted beforehand, untimed."""
    # Its vertical axis is y, and its yaw is in radians.
    sides = [side[:, [0, 2, 1, 3, 4, 5, 6]] * [*[1] * 6, -np.pi / 180] for side in (pred, target)]
    forms = {
        "lists": [side.tolist() for side in sides],
        "tuples": [list(map(tuple, side.tolist())) for side in sides],
    }

    def score(preds: Any, targets: Any) -> list[float]:
        return list(map(motrics.iou_3d, preds, targets))

    return [Entrant("motrics", name, partial(score, *boxes)) for name, boxes in forms.items()]


def iou_search(pred: Array, target: Array, threshold: float) -> list[Entrant]:
    """An R-tree lists the boxes that meet, and NumPy scores those."""

    def search(shrinks: bool) -> Any:
        sides = [boxes.astype(np.float64) for boxes in (pred, target)]
        # Boxes that meet the threshold still meet once each has lost that share of its sides.
        margins = [(b[:, 2:] - b[:, :2]) * (threshold / 2 * shrinks) for b in sides]
        ours, theirs = (
            shapely.box(*(boxes + np.hstack([margin, -margin])).T)
            for boxes, margin in zip(sides, margins, strict=True)
        )
        rows, columns = shapely.STRtree(theirs).query(ours)
        a, b = (s.T.copy().take(at, axis=1) for s, at in zip(sides, (rows, columns), strict=True))
        overlap = (np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])).clip(0).prod(axis=0)
        scores = overlap / ((a[2:] - a[:2]).prod(axis=0) + (b[2:] - b[:2]).prod(axis=0) - overlap)
        kept = np.flatnonzero(scores >= threshold - 1e-9)
        return rows[kept], columns[kept], scores[kept]

    def in_order(found: Any) -> Any:
        return tuple(array[np.lexsort(found[1::-1])] for array in found)

    return [
        Entrant("shapely", f"STRtree of {kind} boxes", partial(search, kind == "shrunk"), in_order)
        for kind in ("whole", "shrunk")
    ]


def _powerboxes(setting: str, distance: Callable[[], Any]) -> Entrant:
    return Entrant("powerboxes", setting, distance, lambda answer: 1 - answer)


def _torchvision_matrix(operation: Callable[..., Any], pred: Array, target: Array) -> list[Entrant]:
    @torch.inference_mode()
    def score(rows: slice) -> Any:
        return operation(torch.from_numpy(pred[rows]), torch.from_numpy(target)).numpy()

    return _torchvision(score, len(pred), ROWS_AT_ONCE, np.vstack)


def _torchvision(
    compute: Callable[[slice], Any],
    count: int,
    slice_sizes: tuple[int, ...],
    join: Callable[[list[Any]], Any],
) -> list[Entrant]:
    """`compute` whole and in slices of each size, on one thread and on all."""

    def run(threads: int, size: int) -> Any:
        torch.set_num_threads(threads)
        parts = [compute(slice(start, start + size)) for start in range(0, count, size)]
        torch.set_num_threads(DEFAULT_THREADS)  # boxscore.torch follows this setting too.
        return parts[0] if len(parts) == 1 else join(parts)

    return [
        Entrant("torchvision", f"threads {threads}, {size:,} at once", partial(run, threads, size))
        for threads in sorted({1, DEFAULT_THREADS})
        for size in (*(size for size in slice_sizes if size < count), count)
    ]
