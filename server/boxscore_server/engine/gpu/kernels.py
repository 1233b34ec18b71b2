"""What the device computes for each kind of job."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.utils._pytree import tree_map

from boxscore.core import limits
from boxscore.core.jobs import check_entries
from boxscore.core.options import MatrixOptions, ScoreOptions
from boxscore.core.vocabulary import ROTATED
from boxscore_server.engine.gpu import tensors
from boxscore_server.geometry.formats import SHAPES
from boxscore_server.geometry.metrics import grade, meets, perfect_score

GRADIENT_PAIRS = 1 << 18
"""Autograd keeps about 2 kB a pair, so gradients are taken this many at a time."""


class Kernels:
    """Takes boxes as N×4 (or 5) tensors, and gives the arrays of a result as tensors."""

    def __init__(self, compiler: str | None) -> None:
        """`compiler` names the torch.compile backend that fuses the formulas, if any."""

        @cache
        def fused(function: Callable[..., Tensor], *constants: str) -> Callable[..., Tensor]:
            def kernel(*arguments: Any) -> Tensor:
                return function(*constants, *arguments)

            if compiler is None:
                return kernel
            # torch limits the graphs of one code object, so each kernel has its own.
            kernel.__code__ = kernel.__code__.replace(co_name="_".join(constants))
            # This stops multiplies and adds from fusing, after which a·b − b·a is not 0.
            exact: Any = {"emulate_precision_casts": True} if compiler == "inductor" else None
            return torch.compile(
                kernel, backend=compiler, dynamic=True, fullgraph=True, options=exact
            )

        self._fused = fused

    def score(self, options: ScoreOptions, pred: Tensor, target: Tensor) -> list[Tensor]:
        dtype, pred, target = pred.dtype, _coordinates(pred), _coordinates(target)
        kernel = self._fused(tensors.all_scores, options.format)
        stacked = kernel(pred, target, pred.new_full((), options.nwd_scale))
        scores = dict(zip(tensors.NAMES[options.format], stacked, strict=True))
        rows = [scores[name] for name in options.metrics]
        rows += [perfect_score(name) - scores[name] for name in options.losses]
        values = torch.stack(rows) if rows else stacked[:0]
        grades = grade(scores["iou"], options.good_from, options.excellent_from)
        outputs = [values.to(dtype), grades.to(torch.uint8)]
        if options.gradients:
            pieces = zip(
                pred.split(GRADIENT_PAIRS, 1), target.split(GRADIENT_PAIRS, 1), strict=True
            )
            gradients = torch.cat([tensors.gradients(options, *two, dtype) for two in pieces], 1)
            outputs.append(gradients.masked_fill_(scores["iou"].isnan()[:, None], math.nan))
        return outputs

    def matrix(self, options: MatrixOptions, pred: Tensor, target: Tensor) -> list[Tensor]:
        return [self._cells(options, pred, target).to(pred.dtype)]

    def sparse(self, options: MatrixOptions, pred: Tensor, target: Tensor) -> list[Tensor]:
        threshold = -math.inf if options.threshold is None else options.threshold
        height = max(1, limits.MATRIX_VALUES // max(1, len(target)))
        bands, found = [], 0
        for number, band in enumerate(pred.split(height)):
            scores, order = self._cells(options, band, target), None
            if options.top_k:
                # topk would pick among equal scores at random.
                ranked = scores.sort(dim=1, descending=True, stable=True)
                scores, order = (part[:, : options.top_k] for part in ranked)
            rows, places = meets(scores, threshold).nonzero(as_tuple=True)
            check_entries(found := found + len(rows))
            columns = places if order is None else order[rows, places]
            bands.append((rows + number * height, columns, scores[rows, places].to(pred.dtype)))
        return [torch.cat(column) for column in zip(*bands, strict=True)]

    def _cells(self, options: MatrixOptions, pred: Tensor, target: Tensor) -> Tensor:
        # Once read, the boxes of all upright formats are alike, and share one kernel.
        family = options.format if options.format == ROTATED else "xyxy"
        return self._fused(tensors.box_scores, family, options.metric)(
            _read(options.format, _coordinates(pred)[:, :, None]),
            _read(options.format, _coordinates(target)[:, None, :]),
            pred.new_full((), options.nwd_scale, dtype=torch.float64),
        )


def _coordinates(boxes: Tensor) -> Tensor:
    return boxes.new_empty(boxes.shape[::-1], dtype=torch.float64).copy_(boxes.T)


def _read(format: str, coordinates: Tensor) -> Any:
    """Boxes in which every field is a tensor of its own, whatever the format."""
    zeros = torch.zeros_like(coordinates[0])
    return tree_map(lambda field: field + zeros, SHAPES[format].read(coordinates))
