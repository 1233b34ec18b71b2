"""Each kind of job as one launch.

A task is a generator. It queues its uploads, its kernel and its downloads, and yields. Resumed
once the device has finished, it yields a result for each of its jobs.
"""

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
from boxscore_server.engine.gpu.source import pack_metrics

Task: TypeAlias = Iterator[Sequence[Result]]

ENTRY = np.dtype([("row", np.int32), ("column", np.int32), ("score", np.float64)])
SLICE_PER_ENTRY = 512
"""Slices of a row give the card more threads, but the host must rank each one's best."""


def score(jobs: Sequence[ScoreJob], device: torch.device) -> Task:
    """Jobs of one kind, as one."""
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


def matrix(job: MatrixJob, device: torch.device) -> Task:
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
    search = _best if options.top_k and job.size else _from_threshold
    found = yield from search(job, pred, target, settings | {"lowest": options.lowest})
    yield [found._replace(scores=found.scores.astype(dtype))]


def _from_threshold(
    job: MatrixJob, pred: Tensor, target: Tensor, settings: Keywords
) -> Generator[tuple[()], None, SparseScores]:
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


def _best(
    job: MatrixJob, pred: Tensor, target: Tensor, settings: Keywords
) -> Generator[tuple[()], None, SparseScores]:
    rows, columns = len(pred), len(target)
    room = min(job.options.top_k or 0, columns)
    slices = max(1, columns // (room * SLICE_PER_ENTRY))
    values = pred.new_empty(rows, slices * room * ENTRY.itemsize, dtype=torch.uint8)
    sizes = {"rows": rows, "columns": columns, "slices": slices, "room": room}
    format = job.options.format
    launch(format, "best", rows * slices, pred, target=target, values=values, **sizes, **settings)
    heaps = _download(values).view(ENTRY)
    yield ()
    return SparseScores.best_of(heaps["column"], heaps["score"], room)


def _upload(parts: Sequence[Array], dtype: np.dtype[np.generic], device: torch.device) -> Tensor:
    shape = sum(map(len, parts)), parts[0].shape[1]
    pinned = torch.empty(shape, dtype=getattr(torch, dtype.name), pin_memory=device.type == "cuda")
    np.concatenate(parts, out=pinned.numpy())
    return pinned.to(device, non_blocking=True)


def _download(tensor: Tensor) -> Array:
    """Pinned memory, which holds the tensor's values once the stream has finished."""
    return tensor.to("cpu", non_blocking=True).numpy()
