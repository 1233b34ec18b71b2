"""Runs each kind of scoring job as one kernel launch on the GPU."""

from collections.abc import Generator, Iterator, Sequence
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor

from boxscore.core import limits
from boxscore.core.jobs import MatrixJob, ScoreJob, check_entries
from boxscore.core.results import Result, ScoreResult, SparseScores
from boxscore.core.types import Array, Keywords
from boxscore_server.engine.gpu.launches import launch, launch_matrix
from boxscore_server.engine.gpu.sizing import top_k_slices
from boxscore_server.engine.gpu.source import pack_metrics

GpuTask: TypeAlias = Iterator[Sequence[Result]]
"""A generator that runs jobs on the GPU in two steps.

First it queues its uploads, its kernel and its downloads, and yields nothing of use. Resumed once
the device has finished, it yields a result for each of its jobs.
"""

ENTRY = np.dtype([("row", np.int32), ("column", np.int32), ("score", np.float64)])
"""The layout in which the search kernels write one entry of a sparse matrix."""


def score(jobs: Sequence[ScoreJob], device: torch.device) -> GpuTask:
    """Returns the task that scores jobs of pairs with one merge key, in a single launch."""
    options, dtype = jobs[0].options, jobs[0].dtype
    pred = _upload([job.per_pair(job.pred) for job in jobs], dtype, device)
    target = _upload([job.per_pair(job.target) for job in jobs], dtype, device)
    size, losses = len(pred), len(options.losses)
    outputs = {
        "values": pred.new_empty(len(options.metrics) + losses, size),
        "grades": pred.new_empty(size, dtype=torch.uint8),
    }
    if options.gradients:
        outputs["gradients"] = pred.new_empty(losses, *pred.shape)
    launch(
        options.format,
        "pairs_with_gradients" if options.gradients else "pairs",
        size,
        pred,
        target=target,
        rows=size,
        metrics=pack_metrics(options.metrics),
        losses=pack_metrics(options.losses),
        nwd_scale=options.nwd_scale,
        good_from=options.good_from,
        excellent_from=options.excellent_from,
        **outputs,
    )
    values, grades, *rest = map(_download, outputs.values())
    yield ()
    merged = ScoreResult(options, values, grades, rest[0] if rest else None)
    yield merged.split([job.size for job in jobs])


def matrix(job: MatrixJob, device: torch.device) -> GpuTask:
    """Returns the task that scores one dense or sparse matrix."""
    options, dtype = job.options, job.pred.dtype
    pred, target = (_upload([side], dtype, device) for side in (job.pred, job.target))
    settings: Keywords = {"metrics": pack_metrics([options.metric]), "nwd_scale": options.nwd_scale}
    if not options.is_sparse:
        values = pred.new_empty(len(pred), len(target))
        launch_matrix(options.format, pred[None], target[None], values=values, **settings)
        cells = _download(values)
        yield ()
        yield [cells]
        return
    search = _search_top_k if options.top_k and job.size else _search_by_threshold
    found = yield from search(job, pred, target, settings | {"lowest": options.lowest})
    yield [found._replace(scores=found.scores.astype(dtype))]


def _search_by_threshold(
    job: MatrixJob, pred: Tensor, target: Tensor, settings: Keywords
) -> Generator[tuple[()], None, SparseScores]:
    """Queues the search for all cells from the threshold up, yields, and returns the entries."""
    room = min(job.size, limits.MATRIX_VALUES)
    values = pred.new_empty(room * ENTRY.itemsize, dtype=torch.uint8)
    found = pred.new_zeros(1, dtype=torch.int64)
    sides = pred[None], target[None]
    launch_matrix(job.options.format, *sides, values=values, found=found, room=room, **settings)
    counts = _download(found)
    yield ()
    check_entries(counts[0])
    entries = values[: counts[0] * ENTRY.itemsize].cpu().numpy().view(ENTRY)
    return SparseScores(entries["row"], entries["column"], entries["score"]).in_order()


def _search_top_k(
    job: MatrixJob, pred: Tensor, target: Tensor, settings: Keywords
) -> Generator[tuple[()], None, SparseScores]:
    """Queues the search for each row's `top_k` best cells, yields, and returns the entries."""
    rows, columns = len(pred), len(target)
    room = min(job.options.top_k or 0, columns)
    slices = top_k_slices(job)
    values = pred.new_empty(rows, slices * room * ENTRY.itemsize, dtype=torch.uint8)
    sizes = {"rows": rows, "columns": columns, "slices": slices, "room": room}
    box_format = job.options.format
    launch(
        box_format, "best", rows * slices, pred, target=target, values=values, **sizes, **settings
    )
    heaps = _download(values).view(ENTRY)
    yield ()
    return SparseScores.best_of(heaps["column"], heaps["score"], room)


def _upload(parts: Sequence[Array], dtype: np.dtype[np.generic], device: torch.device) -> Tensor:
    """Joins arrays of boxes in pinned memory, and starts to copy them to the device."""
    shape = sum(map(len, parts)), parts[0].shape[1]
    pinned = torch.empty(shape, dtype=getattr(torch, dtype.name), pin_memory=device.type == "cuda")
    np.concatenate(parts, out=pinned.numpy())
    return pinned.to(device, non_blocking=True)


def _download(tensor: Tensor) -> Array:
    """Starts to copy a tensor to the host. The array is filled once the stream has finished."""
    return tensor.to("cpu", non_blocking=True).numpy()
