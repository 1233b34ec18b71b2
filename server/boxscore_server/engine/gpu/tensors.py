"""The formulas on torch tensors, and their gradients by autograd.

Boxes here are float64 with the coordinates of a box along the first axis: 4×N, or 5×N.
"""

import math
from typing import Any

import torch
from torch import Tensor

from boxscore.core.options import ScoreOptions
from boxscore.core.vocabulary import LOSSES, supported
from boxscore_server.geometry.formats import SHAPES, is_in_range
from boxscore_server.geometry.metrics import FORMULAS, loss_gradient

NAMES = {format: supported(LOSSES, format) for format in SHAPES}


def all_scores(format: str, pred: Tensor, target: Tensor, nwd_scale: Tensor) -> Tensor:
    """A row for each of `NAMES[format]`, with NaN for invalid pairs."""
    read, is_ordered, measure = SHAPES[format]
    first, second = read(pred), read(target)
    valid = is_in_range(pred) & is_in_range(target) & is_ordered(first) & is_ordered(second)
    pair = measure(first, second, nwd_scale)
    return torch.stack([FORMULAS[name](pair) for name in NAMES[format]]).where(valid, math.nan)


def box_scores(format: str, metric: str, pred: Any, target: Any, nwd_scale: Tensor) -> Tensor:
    """One metric of boxes that have been read. Their shapes broadcast."""
    scores: Tensor = FORMULAS[metric](SHAPES[format].measure(pred, target, nwd_scale))
    return scores


def gradients(options: ScoreOptions, pred: Tensor, target: Tensor, dtype: torch.dtype) -> Tensor:
    """d loss / d pred for each loss, as L×N×4 (or 5). A value too large for `dtype` saturates."""
    read, _, measure = SHAPES[options.format]
    coordinates = [row.detach().requires_grad_() for row in pred]
    pair = measure(read(coordinates), read(target), options.nwd_scale)
    tables = []
    for name in options.losses:
        score = FORMULAS[name](pair)
        columns = torch.autograd.grad(
            score,
            coordinates,
            loss_gradient(name, score),
            retain_graph=True,
            materialize_grads=True,
        )
        tables.append(torch.stack(columns, dim=1).to(dtype))
    return torch.stack(tables).nan_to_num_()
